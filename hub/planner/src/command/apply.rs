//! Creating and changing objects.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use slicefed_crds::{
    hub::{ClusterSpec, Document, Id, Kind, Metadata, Spec, Taint},
    limits,
    problem::Problem,
    values::{LabelKey, Labels},
    view::{Applied, Change, Refusal},
    work::{Manifest, ObjectKey, Stamp},
};

use super::{
    Rejected, admission,
    completion::{Completer, is_published},
};
use crate::state::{Hashed, LastApplied, Object, Past, World};

/// A change to parts of one object.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub set_labels: Labels,
    pub remove_labels: Vec<LabelKey>,
    pub overwrite: bool,
    pub cordoned: Option<bool>,
    pub drained: Option<bool>,
    pub repair_paused: Option<bool>,
    pub add_taints: Vec<Taint>,
    pub remove_taints: Vec<LabelKey>,
}

/// Who changed a spec, when and how.
#[derive(Clone, Copy)]
pub(super) struct Authorship<'a> {
    pub author: &'a str,
    pub cause: &'a str,
    pub now: Timestamp,
}

impl World {
    /// Stores every document and plans for them, or changes nothing. It needs no transaction around it.
    pub fn apply(
        &mut self,
        documents: Vec<Document>,
        author: &str,
        now: Timestamp,
    ) -> Result<Vec<Applied>, Vec<Refusal>> {
        self.admit(documents, Authorship { author, cause: "apply", now })
    }

    pub(super) fn admit(&mut self, documents: Vec<Document>, by: Authorship) -> Result<Vec<Applied>, Vec<Refusal>> {
        let mut next = self.clone();
        let applied = next.merge_all(documents, by)?;
        admission::check_objects(self, &next, &applied)?;
        next.replan(self, by.now);
        admission::check_plans(self, &next, &applied)?;
        *self = next;
        Ok(applied)
    }

    /// What others draw on goes first, whatever the order of the documents.
    fn merge_all(&mut self, documents: Vec<Document>, by: Authorship) -> Result<Vec<Applied>, Vec<Refusal>> {
        let mut completer = Completer::new(documents.iter().map(|document| &document.spec));
        let mut documents: Vec<_> = documents.into_iter().enumerate().collect();
        documents.sort_by_cached_key(|(_, document)| (document.spec.kind(), document.identity().1));
        let (mut applied, mut refusals, mut seen) = (BTreeMap::new(), Vec::new(), HashMap::new());
        for (position, mut document) in documents {
            let id = document.id();
            let is_known = match (seen.insert(document.identity(), position), &mut document.spec) {
                (Some(first), _) => {
                    Err(Problem::at("metadata.name", format!("document {} is {id} too; give it once", first + 1)))
                }
                (_, Spec::SliceTemplate(template)) => is_published(self, &id, template),
                (_, Spec::NetworkIntent(intent)) => {
                    completer.complete(self, &id, intent);
                    Ok(false)
                }
                _ => Ok(false),
            };
            match is_known {
                Err(problem) => refusals.push(Refusal { document: position, problem }),
                // An earlier version, applied again, must not become the newest.
                Ok(true) if *self.objects[&id].spec != document.spec => {
                    drop(applied.insert(position, Applied { id, change: Change::Unchanged }))
                }
                Ok(_) => drop(applied.insert(position, self.merge(document, by))),
            }
        }
        if refusals.is_empty() { Ok(applied.into_values().collect()) } else { Err(refusals) }
    }

    /// Like kubectl's apply, it keeps what other commands set and no applied file ever mentioned.
    fn merge(&mut self, document: Document, by: Authorship) -> Applied {
        let id = document.id();
        let Document { mut metadata, mut spec } = document;
        let cluster = if let Spec::Cluster(cluster) = &spec { Some(cluster.clone()) } else { None };
        let last_applied = LastApplied { labels: metadata.labels.keys().cloned().collect(), cluster };
        if let Some(old) = self.objects.get(&id) {
            for (key, value) in old.metadata.labels.iter().filter(|(key, _)| !old.last_applied.labels.contains(*key)) {
                metadata.labels.entry(key.clone()).or_insert_with(|| value.clone());
            }
            if let (Spec::Cluster(new), Spec::Cluster(live)) = (&mut spec, &*old.spec) {
                keep_live_settings(new, live, &old.last_applied.cluster.clone().unwrap_or_default());
            }
        }
        let change = self.write(&id, metadata, spec, last_applied, by);
        Applied { id, change }
    }

    pub(super) fn write(
        &mut self,
        id: &Id,
        mut metadata: Metadata,
        mut spec: Spec,
        last_applied: LastApplied,
        by: Authorship,
    ) -> Change {
        let old = self.objects.get(id).cloned();
        let same_spec = old.as_ref().filter(|old| *old.spec == spec && !old.is_deleting());
        metadata.creation_timestamp = old.as_ref().map_or(Some(by.now), |old| old.metadata.creation_timestamp);
        metadata.generation = old.as_ref().map_or(0, |old| old.metadata.generation) + u64::from(same_spec.is_none());
        metadata.deletion_timestamp = None;

        if let Some(old) = same_spec {
            let change = if old.metadata == metadata { Change::Unchanged } else { Change::Configured };
            // Only a cluster's labels decide anything.
            let edited =
                if old.metadata.labels != metadata.labels && !id.kind.is_source() { self.stamp() } else { old.edited };
            let object = Object { metadata, edited, last_applied, ..Object::clone(old) };
            if object != **old {
                self.objects.insert(id.clone(), Arc::new(object));
            }
            return change;
        }

        let edited = self.stamp();
        let introduced = old.as_ref().map(|old| inherit_manifests(&mut spec, old, edited)).unwrap_or_default();
        let spec = Hashed { digest: self.key.digest_json("spec", &spec), value: Arc::new(spec) };
        let mut history = old.as_ref().map(|old| old.history.clone()).unwrap_or_default();
        if id.kind.is_source() || id.kind == Kind::SliceTemplate {
            let (author, cause) = (by.author.to_owned(), by.cause.to_owned());
            history.push(Past { generation: metadata.generation, spec: spec.clone(), author, time: by.now, cause });
        }
        // An intent may be pinned to any version of a template.
        if id.kind.is_source() {
            history.drain(..history.len().saturating_sub(limits::HISTORY));
        }
        self.objects.insert(id.clone(), Arc::new(Object { metadata, spec, edited, history, introduced, last_applied }));
        if old.is_some() { Change::Configured } else { Change::Created }
    }

    pub fn edit(&mut self, id: &Id, edit: Edit, author: &str, now: Timestamp) -> Result<Applied, Rejected> {
        let object = self.find(id)?;
        if object.is_deleting() {
            return Err(Rejected::Invalid(format!("{} is being deleted", id.argument())));
        }
        let (mut metadata, mut spec) = (object.metadata.clone(), Spec::clone(&object.spec));
        for (key, value) in edit.set_labels {
            if let Some(held) =
                metadata.labels.insert(key.clone(), value.clone()).filter(|held| *held != value && !edit.overwrite)
            {
                return Err(Rejected::Invalid(format!("{key} is {held} already, and --overwrite is false")));
            }
        }
        metadata.labels.retain(|key, _| !edit.remove_labels.contains(key));
        if let Spec::Cluster(cluster) = &mut spec {
            cluster.cordoned = edit.cordoned.unwrap_or(cluster.cordoned);
            cluster.drained = edit.drained.unwrap_or(cluster.drained);
            cluster.repair_paused = edit.repair_paused.unwrap_or(cluster.repair_paused);
            let is_replaced = |key: &LabelKey| edit.add_taints.iter().any(|taint| taint.key == *key);
            cluster.taints.retain(|taint| !edit.remove_taints.contains(&taint.key) && !is_replaced(&taint.key));
            cluster.taints.extend(edit.add_taints);
        } else if edit.cordoned.or(edit.drained).or(edit.repair_paused).is_some()
            || edit.add_taints.len() + edit.remove_taints.len() > 0
        {
            return Err(Rejected::Invalid("only a cluster can be cordoned, drained, tainted or paused".into()));
        }
        let change =
            self.write(id, metadata, spec, object.last_applied.clone(), Authorship { author, cause: "edit", now });
        Ok(Applied { id: id.clone(), change })
    }
}

fn keep_live_settings(new: &mut ClusterSpec, live: &ClusterSpec, last: &ClusterSpec) {
    fn keep<T: PartialEq + Clone>(new: &mut T, live: &T, last: &T) {
        if new == last {
            *new = live.clone();
        }
    }
    keep(&mut new.cordoned, &live.cordoned, &last.cordoned);
    keep(&mut new.drained, &live.drained, &last.drained);
    keep(&mut new.repair_paused, &live.repair_paused, &last.repair_paused);
    keep(&mut new.taints, &live.taints, &last.taints);
}

/// Shares unchanged manifests with the old spec, and returns when each later one was added.
fn inherit_manifests(spec: &mut Spec, old: &Object, edited: Stamp) -> BTreeMap<ObjectKey, Stamp> {
    let (Some(manifests), Spec::FleetBundle(earlier)) = (spec.manifests_mut(), &*old.spec) else {
        return BTreeMap::new();
    };
    let earlier: HashMap<&ObjectKey, &Manifest> =
        earlier.manifests.iter().map(|manifest| (manifest.key(), manifest)).collect();
    let added = manifests.iter_mut().filter_map(|manifest| {
        let Some(same) = earlier.get(manifest.key()) else { return Some((manifest.key().clone(), edited)) };
        if *same == manifest {
            *manifest = (*same).clone();
        }
        old.introduced.get_key_value(manifest.key()).map(|(key, added)| (key.clone(), *added))
    });
    added.collect()
}
