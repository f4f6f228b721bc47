//! What an apply would do. It is the apply itself, run on a copy.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    hub::{Document, Id, Kind},
    values::{Name, Period},
    view::{Diff, ObjectDiff, Preview, Refusal, Removal, StagePreview, WorkPreview},
    work::{Content, DeletionPolicy, Manifest, ObjectKey},
};

use crate::{
    changed_keys,
    plan::stages::{budget, entries},
    render::references,
    state::{HashKey, Hashed, Version, Wait, Want, Work, World},
};

/// Content that an agent should check by server-side dry run.
pub struct DryRun {
    pub work: Id,
    pub cluster: Name,
    pub content: Hashed<Content>,
}

impl Work {
    fn running(&self, cluster: &Name) -> Option<&Version> {
        self.sites.get(cluster).filter(|site| site.removal.is_none()).map(|site| &site.current)
    }

    /// After a rollback, what is pending is not sent.
    fn is_held_back(&self, cluster: &Name) -> bool {
        self.progress.rolled_back.is_some()
            && (self.running(cluster).is_some() || self.pending[cluster].wait == Wait::RolledBack)
    }

    /// What a cluster holds once everything pending has been ordered.
    fn destined(&self, cluster: &Name) -> Option<&Version> {
        match self.pending.get(cluster).map(|pending| &pending.want) {
            Some(Want::Put(_)) if self.is_held_back(cluster) => self.running(cluster),
            Some(Want::Put(draft)) => Some(draft),
            Some(Want::Remove { .. }) => None,
            Some(Want::Nothing) | None => self.running(cluster),
        }
    }
}

impl World {
    pub fn preview(&self, documents: Vec<Document>, now: Timestamp) -> (Preview, Vec<DryRun>) {
        let (mut after, mut preview, mut dry_runs) = (self.clone(), Preview::default(), Vec::new());
        match after.apply(documents, "", now) {
            Ok(applied) => preview.applied = applied,
            Err(refusals) => preview.refusals = refusals,
        }
        preview.notices = after.notices(self);
        let none = Work::default();
        for (id, new) in changed_keys(&self.works, &after.works).filter_map(|id| after.works.get_key_value(id)) {
            let old = self.works.get(id).unwrap_or(&none);
            let touched: BTreeSet<_> =
                changed_keys(&old.sites, &new.sites).chain(changed_keys(&old.pending, &new.pending)).collect();
            let (mut gone, mut changes) = (Vec::new(), Vec::new());
            for cluster in touched {
                let digest = |version: Option<&Version>| version.map(|version| version.content.digest);
                match (old.running(cluster), new.destined(cluster)) {
                    (from, to) if digest(to) == digest(from) || digest(to) == digest(old.destined(cluster)) => {}
                    (from, Some(to)) => changes.push((cluster, from, to)),
                    (_, None) => gone.push(cluster),
                }
            }
            preview.notices.extend(new.pending.values().find_map(|pending| {
                let Wait::Unheard(unheard) = &pending.wait else { return None };
                Some(format!("{}: new clusters cannot be shown until {unheard} has reconnected", id.argument()))
            }));
            let orphaned = after.objects[id].delivery().policy.deletion_policy == DeletionPolicy::Orphan;
            preview.removals.extend((!gone.is_empty()).then(|| self.removal(id, gone, orphaned)));
            if changes.is_empty() {
                continue;
            }
            let work = after.preview_work(id, &changes);
            preview.removals.extend(work.diffs.iter().filter_map(|diff| {
                let objects: Vec<_> = diff
                    .objects
                    .iter()
                    .filter(|object| object.after.is_none())
                    .map(|object| object.object.clone())
                    .collect();
                (!objects.is_empty()).then(|| Removal {
                    work: id.clone(),
                    clusters: diff.clusters.clone(),
                    objects,
                    orphaned,
                })
            }));
            preview.works.push(work);
            dry_runs.extend(changes.iter().map(|(cluster, _, to)| DryRun {
                work: id.clone(),
                cluster: (*cluster).clone(),
                content: to.content.clone(),
            }));
        }
        (preview, dry_runs)
    }

    fn preview_work(&self, id: &Id, changes: &[(&Name, Option<&Version>, &Version)]) -> WorkPreview {
        let names = |is_new: bool| {
            changes.iter().filter(|(_, from, _)| from.is_none() == is_new).map(|(name, ..)| (*name).clone()).collect()
        };
        let allocated = changes.iter().filter(|(_, from, to)| from.is_none_or(|from| from.allocation != to.allocation));
        let (mut diffs, mut by_content, mut by_likeness) = (Vec::<Diff>::new(), BTreeMap::new(), BTreeMap::new());
        for (cluster, from, to) in changes {
            let index =
                *by_content.entry((from.map(|from| from.content.digest), to.content.digest)).or_insert_with(|| {
                    let diff = compare(from.map(|from| &*from.content), &to.content);
                    *by_likeness.entry(likeness(&diff)).or_insert_with(|| {
                        diffs.push(diff);
                        diffs.len() - 1
                    })
                });
            diffs[index].clusters.push((*cluster).clone());
        }
        WorkPreview {
            work: id.clone(),
            added: names(true),
            updated: names(false),
            allocations: allocated
                .filter_map(|(name, _, to)| Some(((*name).clone(), to.allocation.clone()?)))
                .collect(),
            stages: self.preview_stages(id, &changes.iter().map(|(name, ..)| *name).collect()),
            diffs,
            checks: Vec::new(),
        }
    }

    fn preview_stages(&self, id: &Id, changed: &BTreeSet<&Name>) -> Vec<StagePreview> {
        let rollout = self.objects[id].delivery().rollout;
        let entries = entries(self, id, &self.works[id], rollout);
        let stages = (0..=rollout.stages.len()).filter_map(|index| {
            let members: Vec<_> =
                entries.iter().filter(|entry| entry.stage == index && changed.contains(entry.name)).collect();
            let is_budgeted = members.iter().any(|entry| entry.has_run());
            let stage = rollout.stages.get(index);
            let within_groups = rollout.max_unavailable_per.as_ref().map_or(members.len(), |per_group| {
                let groups: BTreeSet<_> = members.iter().map(|entry| entry.group).collect();
                let at_once = groups.into_iter().map(|group| {
                    let size = entries.iter().filter(|entry| entry.group == group).count();
                    per_group.value.of(size).min(members.iter().filter(|entry| entry.group == group).count())
                });
                at_once.sum()
            });
            (!members.is_empty()).then(|| StagePreview {
                name: stage.map_or(if index == 0 { "all" } else { "the rest" }, |stage| &stage.name).to_owned(),
                clusters: members.iter().map(|entry| entry.name.clone()).collect(),
                at_once: if is_budgeted { budget(rollout, index, &entries).min(within_groups) } else { members.len() },
                approval: stage.is_some_and(|stage| stage.approval),
                soak: stage.map_or(Period::default(), |stage| stage.soak),
            })
        });
        stages.collect()
    }
}

fn compare(from: Option<&Content>, to: &Content) -> Diff {
    let keys: BTreeSet<&ObjectKey> =
        from.into_iter().chain([to]).flat_map(|content| &content.objects).map(Manifest::key).collect();
    let objects: Vec<_> = (keys.into_iter())
        .filter_map(|key| {
            let (before, after) = (from.and_then(|from| from.get(key)), to.get(key));
            (before != after).then(|| ObjectDiff {
                object: key.clone(),
                before: before.map(|before| before.redacted(None).to_value()),
                after: after.map(|after| after.redacted(before).to_value()),
            })
        })
        .collect();
    Diff { clusters: Vec::new(), restarts: objects.iter().flat_map(restarts).collect(), objects }
}

/// Equal for differences that are alike but for each site's own pool and TACs.
fn likeness(diff: &Diff) -> String {
    let without_site = |object: &Option<Value>| {
        let mut object = object.clone()?;
        if object["kind"] == "NetworkSlice" {
            (object["spec"]["uePool"], object["spec"]["tacs"]) = (Value::Null, Value::Null);
        }
        Some(object)
    };
    json!(
        diff.objects
            .iter()
            .map(|object| [without_site(&object.before), without_site(&object.after)])
            .collect::<Vec<_>>()
    )
    .to_string()
}

fn restarts(diff: &ObjectDiff) -> Vec<ObjectKey> {
    let (Some(before), Some(after), key) = (&diff.before, &diff.after, &diff.object) else { return Vec::new() };
    let differs = |field: &str| before["spec"][field] != after["spec"][field];
    match (key.group.as_str(), key.kind.as_str()) {
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") if differs("template") => vec![key.clone()],
        ("slicefed.dev", "NetworkFunction") if before["spec"] != after["spec"] => vec![key.clone()],
        ("slicefed.dev", "NetworkSlice") => (slicefed_crds::spoke::SLICE_FUNCTIONS.into_iter())
            .filter(|(_, fields)| fields.iter().any(|field| differs(field)))
            .map(|(suffix, _)| {
                ObjectKey::new(API_VERSION, "NetworkFunction", &key.namespace, &format!("{}-{suffix}", key.name))
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Runs admission on documents alone. A core, pool or template that is not among them is taken to exist.
pub fn check_offline(documents: &[Document]) -> Vec<Refusal> {
    let mut world = World::new(HashKey([0; 32]));
    world.start(Timestamp::UNIX_EPOCH);
    let given: BTreeSet<Id> = documents.iter().map(Document::id).chain(world.objects.keys().cloned()).collect();
    let missing: BTreeSet<Id> = documents
        .iter()
        .flat_map(|document| references(&document.spec))
        .map(|(_, id)| id)
        .filter(|id| !given.contains(id))
        .collect();
    // Each stand-in gets an identity of its own, so that it causes no clash.
    let stand_ins = missing.iter().zip(0u32..).filter_map(|(id, index)| {
        let spec = match id.kind {
            Kind::MobileCore => json!({"plmns": [{"mcc": "000", "mnc": format!("{:03}", index % 1000)}], "nrfUri": "http://nrf"}),
            Kind::AddressPool => json!({"cidrs": [format!("0.{}.{}.0/24", index >> 8, index & 255)]}),
            _ => json!({"sst": 255 - index % 128, "maxUEs": 1, "qos": {"fiveQi": 9, "uplinkPerUE": "0 bps", "downlinkPerUE": "0 bps"}}),
        };
        Document::parse(json!({"apiVersion": API_VERSION, "kind": id.kind, "metadata": {"name": id.name}, "spec": spec})).ok()
    });
    world.apply(stand_ins.collect(), "", Timestamp::UNIX_EPOCH).ok();
    world.apply(documents.to_vec(), "", Timestamp::UNIX_EPOCH).err().unwrap_or_default()
}
