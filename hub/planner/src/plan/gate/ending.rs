//! The two ends of a rollout: rollback and completion.

use slicefed_crds::view::HistoryResult;

use super::Pass;
use crate::{
    plan::{
        allocator::Allocator,
        orders,
        survey::{Drafter, survey},
    },
    state::{Version, World},
};

impl Pass<'_> {
    /// Whether a rollback undid an edit of the work, and not one of a cluster's labels or site data.
    pub(super) fn is_edit_at_fault(&self) -> bool {
        let generation = self.frozen.objects[self.id].metadata.generation;
        self.work.progress.results.get(&generation) == Some(&HistoryResult::RolledBack)
    }

    pub(super) fn roll_back(&self, world: &mut World, cause: &str, allocator: &mut Allocator) {
        let generation = self.frozen.objects[self.id].metadata.generation;
        world.edit_progress(self.id, |progress| {
            (progress.rolled_back, progress.healthy_since) = (Some(cause.to_owned()), None);
            progress.results.entry(generation).and_modify(|result| {
                if *result == HistoryResult::InProgress {
                    *result = HistoryResult::RolledBack;
                }
            });
        });
        let mut drafter = Drafter::new(world, self.id);
        for (name, site) in self.work.sites.iter().filter(|(_, site)| site.trial.is_some()) {
            let refuge = site
                .good
                .clone()
                .or_else(|| drafter.last_good(world, name, allocator).map(|version| Version::clone(&version)));
            match refuge.filter(|_| self.frozen.blocking_stray(self.id, name).is_none()) {
                Some(version) => orders::put(world, self.id, name, version, None, self.now),
                None => world.edit_site(self.id, name, |site| site.trial = None),
            }
        }
        survey(world, self.id, &None, allocator, self.now);
    }

    /// Ends the trial. From here on, a failure is not blamed on this change.
    pub(super) fn finish(&self, world: &mut World, is_proven: bool) {
        for entry in self.entries.iter().filter(|entry| entry.is_on_trial() && entry.draft.is_none()) {
            // One that was passed over stays on trial, so that it is judged when it returns.
            let has_been_ready =
                entry.site.and_then(|site| site.trial.as_ref()).is_some_and(|trial| trial.has_been_ready);
            if has_been_ready || !entry.has_run() || !entry.link.is_unreachable() {
                world.edit_site(self.id, entry.name, |site| {
                    site.good = if has_been_ready { Some(site.current.clone()) } else { site.good.take() };
                    site.trial = None;
                });
            }
        }
        let generation = self.frozen.objects[self.id].metadata.generation;
        let any_ready =
            self.entries.is_empty() || self.entries.iter().any(|entry| entry.draft.is_none() && entry.is_ready());
        // The last stage may hold only offline clusters, when an earlier one has proved the change.
        let is_proven = is_proven || self.entries.iter().any(|entry| entry.is_on_trial() && entry.is_ready());
        let is_done = self.work.progress.results.get(&generation) == Some(&HistoryResult::Complete)
            || ((is_proven || !self.rollout.is_gated()) && any_ready);
        let on_trial = world.works[self.id].sites.values().any(|site| site.trial.is_some());
        world.edit_progress(self.id, |progress| {
            progress.open = on_trial || !is_done;
            if is_done {
                progress.results.insert(generation, HistoryResult::Complete);
            }
            if self.entries.iter().all(|entry| entry.draft.is_none()) {
                progress.guard.approved_prunes.clear();
            }
        });
    }
}
