//! Brings the plan up to date with whatever changed.

mod allocator;
mod confirm;
pub(crate) mod expression;
mod gate;
mod orders;
pub(crate) mod placement;
mod removal;
pub(crate) mod stages;
mod survey;
mod window;

use std::collections::{BTreeMap, BTreeSet};

use imbl::{OrdMap, ordmap::DiffItem};
use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Kind},
    values::Name,
};

use self::allocator::Allocator;
pub(crate) use self::allocator::reserved;
use crate::{
    render::{latest_input, references},
    state::{Want, Work, World},
};

/// The keys at which two versions of a map differ.
pub fn changed_keys<'a, K: Ord, V: PartialEq>(
    old: &'a OrdMap<K, V>,
    new: &'a OrdMap<K, V>,
) -> impl Iterator<Item = &'a K> {
    old.diff(new).map(|item| match item {
        DiffItem::Add(key, _) | DiffItem::Remove(key, _) | DiffItem::Update { new: (key, _), .. } => key,
    })
}

/// The clusters to reconsider for one work. `None` is all of them.
type Scope = Option<BTreeSet<Name>>;

/// What differs between two worlds.
#[derive(Default)]
struct Touched {
    objects: BTreeSet<Id>,
    /// Their labels, spec, facts or strays changed.
    clusters: BTreeSet<Name>,
    relinked: bool,
    reports: BTreeMap<Id, BTreeSet<Name>>,
}

impl Touched {
    fn between(old: &World, new: &World) -> Self {
        let mut touched =
            Self { objects: changed_keys(&old.objects, &new.objects).cloned().collect(), ..Self::default() };
        let edited = touched.objects.iter().filter(|id| id.kind == Kind::Cluster).map(|id| &id.name);
        let learned = changed_keys(&old.members, &new.members).chain(changed_keys(&old.strays, &new.strays));
        touched.clusters = edited.chain(learned).cloned().collect();
        let none = OrdMap::new();
        for cluster in changed_keys(&old.observed, &new.observed) {
            let [before, after] =
                [old, new].map(|world| world.observed.get(cluster).map_or(&none, |seen| &seen.reports));
            let relinked = old.link(cluster) != new.link(cluster);
            touched.relinked |= relinked;
            for work in changed_keys(if relinked { &none } else { before }, after) {
                touched.reports.entry(work.clone()).or_default().insert(cluster.clone());
            }
        }
        touched
    }
}

impl World {
    /// Plans for whatever differs from `before`, and for timers that are due. `before` is a planned
    /// world, or an empty one to plan everything.
    pub fn replan(&mut self, before: &World, now: Timestamp) {
        let touched = Touched::between(before, self);
        let mut freed = false;
        for (id, clusters) in &touched.reports {
            for cluster in clusters {
                freed |= confirm::take_report(self, id, cluster);
                self.drop_removed_report(id, cluster);
            }
        }
        // Whatever could not be rendered or allocated gets another try.
        let retry = freed || touched.relinked || !touched.objects.is_empty() || !touched.clusters.is_empty();
        let is_due = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);

        for id in touched.objects.iter().filter(|id| id.kind.is_source()) {
            if self.objects.contains_key(id) && !self.works.contains_key(id) {
                self.works.insert(id.clone(), Work::default());
            }
        }
        let mut allocator = Allocator::default();
        let mut to_gate = Vec::new();
        for (id, work) in &self.works.clone() {
            let object = &self.objects[id];
            let steered = before.works.get(id).is_none_or(|earlier| earlier.progress != work.progress);
            let edited = touched.objects.contains(id)
                || (!touched.objects.is_empty()
                    && references(&object.spec).iter().any(|(_, id)| touched.objects.contains(id)));
            let chooses = || {
                object
                    .spec
                    .delivery()
                    .and_then(|delivery| delivery.placement)
                    .is_some_and(|placement| placement.count.is_some())
            };
            let scope = if edited || steered || is_due(work.reconsider_at) || (retry && chooses()) {
                None
            } else {
                let stuck =
                    work.pending.iter().filter(|(_, pending)| pending.want == Want::Nothing).map(|(name, _)| name);
                let retried = retry.then_some(stuck).into_iter().flatten();
                Some(touched.clusters.iter().chain(retried).cloned().collect::<BTreeSet<_>>())
            };
            let surveyed = scope.as_ref().is_none_or(|clusters| !clusters.is_empty());
            if surveyed {
                if latest_input(self, id) != work.progress.inputs {
                    survey::take_edit(self, id);
                }
                survey::survey(self, id, &scope, &mut allocator, now);
            }
            let work = &self.works[id];
            let waits_on_others = || !touched.reports.is_empty() && !self.objects[id].delivery().depends_on.is_empty();
            let unfinished = work.progress.open || !work.pending.is_empty();
            if unfinished
                && (surveyed
                    || retry
                    || touched.reports.contains_key(id)
                    || is_due(work.advance_at)
                    || waits_on_others())
            {
                to_gate.push(id.clone());
            } else if !unfinished && work.advance_at.is_some() {
                self.works[id].advance_at = None;
            }
        }
        // Every survey comes first, so that a work sees the changes that its dependencies are due.
        for id in &to_gate {
            removal::advance(self, id, now);
            gate::advance(self, id, &mut allocator, now);
        }
        for id in touched.reports.keys().chain(&touched.objects).chain(&to_gate) {
            confirm::finish_deletion(self, id);
        }
    }

    /// When time alone will next call for [`Self::replan`].
    pub fn next_timer(&self) -> Option<Timestamp> {
        self.works.values().flat_map(|work| [work.reconsider_at, work.advance_at]).flatten().min()
    }
}
