//! Brings the plan up to date with whatever changed.

mod allocation;
mod confirm;
mod draft;
mod drain;
pub(crate) mod expression;
mod gate;
mod handover;
mod orders;
pub(crate) mod placement;
mod removal;
pub(crate) mod stages;
mod survey;
mod window;
mod wiring;

use std::collections::{BTreeMap, BTreeSet};

use imbl::{OrdMap, ordmap::DiffItem};
use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Kind},
    values::Name,
    view::HistoryResult,
};

use self::allocation::Allocator;
pub(crate) use self::allocation::{oversold, reserved};
use crate::{
    render::{latest_input, references},
    state::{Standing, Want, Work, World},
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
    relinked: BTreeSet<Name>,
    reports: BTreeMap<Id, BTreeSet<Name>>,
    /// Addresses or capacity have come free.
    freed: bool,
    /// Their core's wiring changed.
    rewired: BTreeSet<Id>,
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
            touched.relinked.extend(relinked.then(|| cluster.clone()));
            for work in changed_keys(if relinked { &none } else { before }, after) {
                touched.reports.entry(work.clone()).or_default().insert(cluster.clone());
            }
        }
        touched
    }
}

impl Work {
    /// Whether nothing is under way: all that is left waits for its own cluster, or for a user.
    fn is_dormant(&self) -> bool {
        let is_latest_done =
            self.progress.results.last_key_value().is_some_and(|(_, result)| *result != HistoryResult::InProgress);
        self.standing == Standing::Idle && is_latest_done
    }

    fn waits_for(&self, cluster: &Name) -> bool {
        self.pending.contains_key(cluster) || self.sites.get(cluster).is_some_and(|site| site.trial.is_some())
    }

    fn involves(&self, cluster: &Name) -> bool {
        self.pending.contains_key(cluster) || self.sites.contains_key(cluster)
    }
}

impl World {
    /// Plans for whatever differs from `before`, and for timers that are due. `before` is a planned
    /// world, or an empty one to plan everything.
    pub fn replan(&mut self, before: &World, now: Timestamp) {
        self.forget_impostors(now);
        let touched = Touched::between(before, self);
        let mut freed = self.end_quarantines(now);
        for (id, clusters) in &touched.reports {
            for cluster in clusters {
                freed |= confirm::take_report(self, id, cluster, now);
                gate::note_health(self, id, cluster);
                self.drop_removed_report(id, cluster);
            }
        }
        for id in touched.objects.iter().filter(|id| id.kind.is_source()) {
            if self.objects.contains_key(id) && !self.works.contains_key(id) {
                self.works.insert(id.clone(), Work::default());
            }
        }
        // A core's orders can give its slices an address, and theirs can change what it must serve.
        let (mut before, mut touched) = (before.clone(), Touched { freed, ..touched });
        touched.rewired = wiring::refresh(self, &before);
        loop {
            let wired = self.clone();
            self.plan_works(&before, &touched, now);
            touched = Touched { rewired: wiring::refresh(self, &wired), ..Touched::default() };
            if touched.rewired.is_empty() {
                return;
            }
            before = self.clone();
        }
    }

    fn plan_works(&mut self, before: &World, touched: &Touched, now: Timestamp) {
        // Whatever could not be rendered or allocated gets another try.
        let retry = touched.freed
            || !touched.relinked.is_empty()
            || !touched.objects.is_empty()
            || !touched.clusters.is_empty();
        let is_due = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
        let mut allocator = Allocator::default();
        let mut to_gate = Vec::new();
        for (id, work) in &self.works.clone() {
            let object = &self.objects[id];
            let steered = before.works.get(id).is_none_or(|earlier| earlier.progress != work.progress);
            let edited = touched.objects.contains(id)
                || touched.rewired.contains(id)
                || (!touched.objects.is_empty()
                    && references(&object.spec).iter().any(|(_, id)| touched.objects.contains(id)));
            let delivery = object.delivery();
            let chooses = delivery.placement.is_some_and(|placement| placement.count.is_some());
            let waits_on_others =
                chooses || !delivery.depends_on.is_empty() || !work.progress.guard.draining.is_empty();
            let changed_clusters = || touched.clusters.iter().chain(&touched.relinked);
            let stuck = work.pending.iter().take_while(|_| retry).filter(|(_, pending)| pending.want == Want::Nothing);
            let mut stuck = stuck.map(|(name, _)| name);
            let scope = if edited || steered || is_due(work.reconsider_at) {
                None
            } else if chooses {
                // While it has enough clusters, only news of one of them can move it.
                let was_picked = |name| before.works[id].involves(name);
                let may_move =
                    (retry && work.shortfall > 0) || stuck.next().is_some() || changed_clusters().any(was_picked);
                (!may_move).then(BTreeSet::new)
            } else {
                Some(touched.clusters.iter().chain(stuck).cloned().collect::<BTreeSet<_>>())
            };
            let surveyed = scope.as_ref().is_none_or(|clusters| !clusters.is_empty());
            if surveyed {
                if latest_input(self, id) != work.progress.inputs {
                    survey::take_edit(self, id);
                }
                survey::survey(self, id, &scope, &mut allocator, now);
                placement::note_outages(self, id);
            }
            let work = &self.works[id];
            let unfinished = work.progress.open || !work.pending.is_empty();
            let reporting = touched.reports.get(id);
            // The gate reads every cluster, so one that stays offline must not make each report cost that much.
            let has_news = || match work.is_dormant() && !waits_on_others {
                true => {
                    before.works.get(id) != Some(work)
                        || changed_clusters().chain(reporting.into_iter().flatten()).any(|name| work.waits_for(name))
                }
                false => surveyed || retry || reporting.is_some() || (waits_on_others && !touched.reports.is_empty()),
            };
            if unfinished && (scope.is_none() || is_due(work.advance_at) || is_due(work.drain_at) || has_news()) {
                to_gate.push(id.clone());
            } else if !unfinished && work.advance_at.or(work.drain_at).is_some() {
                let work = &mut self.works[id];
                (work.advance_at, work.drain_at) = (None, None);
            }
        }
        // Every survey comes first, so that a work sees the changes that its dependencies are due.
        for id in &to_gate {
            removal::advance(self, id, now);
            gate::advance(self, id, &mut allocator, now);
        }
        handover::release(self, now);
        for id in touched.reports.keys().chain(&touched.objects).chain(&to_gate) {
            confirm::finish_deletion(self, id);
        }
    }

    /// When time alone will next call for [`Self::replan`].
    pub fn next_timer(&self) -> Option<Timestamp> {
        let planned =
            self.works.values().flat_map(|work| [work.reconsider_at, work.advance_at, work.drain_at]).flatten();
        planned
            .chain(self.quarantine.get_min().map(|(_, entry)| entry.until))
            .chain(self.impostors().map(|(_, until)| until))
            .min()
    }
}
