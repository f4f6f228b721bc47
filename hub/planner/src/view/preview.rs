//! What an apply would do. It is the apply itself, run on a copy.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::Ipv4Addr,
};

use jiff::Timestamp;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    hub::{Document, Id, Kind, SharedRestarts},
    spoke::{NetworkSliceSpec, Plane, Role},
    values::{Name, Period},
    view::{Diff, ObjectDiff, Preview, Removal, StagePreview, WorkPreview},
    work::{Content, DeletionPolicy, Manifest, ObjectKey},
};

use crate::{
    changed_keys,
    plan::stages::{budget, entries},
    render::function_key,
    state::{Hashed, RemovalOrder, Version, Wait, Want, Work, World},
};

/// Content that an agent should check by server-side dry run.
pub struct DryRun {
    pub work: Id,
    pub cluster: Name,
    pub content: Hashed<Content>,
}

impl Work {
    pub(crate) fn running(&self, cluster: &Name) -> Option<&Version> {
        self.sites.get(cluster).filter(|site| site.removal.is_none()).map(|site| &site.current)
    }

    /// After a rollback, what is pending is not sent.
    fn is_held_back(&self, cluster: &Name) -> bool {
        self.progress.rolled_back.is_some()
            && (self.running(cluster).is_some() || self.pending[cluster].wait == Wait::RolledBack)
    }

    pub(crate) fn destined_clusters(&self) -> impl Iterator<Item = &Name> {
        self.clusters().filter(|cluster| self.destined(cluster).is_some())
    }

    /// What a cluster holds once everything pending has been ordered.
    pub(crate) fn destined(&self, cluster: &Name) -> Option<&Version> {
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
        after.let_homes_go(now);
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
            let mut work = after.preview_work(id, &changes);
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
            preview.notices.extend(after.shared_restart(id, &mut work));
            preview.works.push(work);
            dry_runs.extend(changes.iter().map(|(cluster, _, to)| DryRun {
                work: id.clone(),
                cluster: (*cluster).clone(),
                content: to.content.clone(),
            }));
        }
        (preview, dry_runs)
    }

    /// Another cluster takes over a core's shared functions only once its home has been ordered away.
    fn let_homes_go(&mut self, now: Timestamp) {
        let before = self.clone();
        for (id, _) in before.of_kind(Kind::MobileCore) {
            for (home, ..) in before
                .core_sites(id)
                .filter(|(name, _, site)| site.is_home && before.works[id].destined(name).is_none())
            {
                self.edit_site(id, home, |site| site.removal = Some(RemovalOrder { orphan: false }));
            }
        }
        self.replan(&before, now);
    }

    /// Adds the shared functions that will restart for a slice, once it runs, and says when.
    fn shared_restart(&self, id: &Id, preview: &mut WorkPreview) -> Option<String> {
        let (work, (core_id, core)) = (&self.works[id], self.core_of(id).filter(|(_, core)| core.runs(Role::Amf))?);
        let offer = self.offer(
            id,
            core,
            work.destined_clusters()
                .filter_map(|cluster| Some((cluster, work.destined(cluster)?.allocation.as_ref()?))),
        )?;
        if self.serves(&core_id, &offer) {
            return None;
        }
        let roles = [Role::Nssf, Role::Amf].into_iter().filter(|role| core.runs(*role));
        preview.diffs.first_mut()?.restarts.extend(roles.map(|role| function_key(&core_id.name, role)));
        let when = match core.shared_restarts {
            _ if self.works[&core_id].wiring.offers.is_empty() => return None,
            SharedRestarts::Anytime => "as soon as the slice runs",
            SharedRestarts::Approval => "in a maintenance window or on approval; until then the change is not served",
        };
        Some(format!("{}: the AMF of {core_id} restarts and drops every slice's users, {when}", id.argument()))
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
        if object["apiVersion"] == API_VERSION {
            for own in [
                "/uePool",
                "/secondUePool",
                "/tacs",
                "/region",
                "/amfSet",
                "/interfaces",
                "/smf/interfaces",
                "/upf/interfaces",
            ] {
                object["spec"].pointer_mut(own).map(Value::take);
            }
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
        ("slicefed.dev", "NetworkSlice") => {
            let functions = |object: &Value| {
                let slice = serde_json::from_value::<NetworkSliceSpec>(object["spec"].clone()).ok()?;
                let address = |plane| {
                    slice.upf_function().interface(plane).map_or(Ipv4Addr::UNSPECIFIED, |interface| interface.address)
                };
                Some([Some(slice.upf_function()), slice.smf_function(address(Plane::N4), address(Plane::N3))])
            };
            let pairs = functions(before).into_iter().flatten().zip(functions(after).into_iter().flatten());
            let changed = pairs.filter_map(|(old, new)| old.filter(|old| Some(old) != new.as_ref()));
            changed
                .map(|old| {
                    ObjectKey::new(
                        API_VERSION,
                        "NetworkFunction",
                        &key.namespace,
                        &format!("{}-{}", key.name, old.role.lowercase()),
                    )
                })
                .collect()
        }
        _ => Vec::new(),
    }
}
