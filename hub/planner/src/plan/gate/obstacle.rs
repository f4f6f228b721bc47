//! What keeps one cluster from changing, whatever the stage and the budget.

use jiff::tz::TimeZone;
use slicefed_crds::{values::Name, work::Health};

use super::Pass;
use crate::{
    plan::{removal::prunes_most, stages::Entry, window},
    state::{Fate, Link, Version, Wait},
};

impl Pass<'_> {
    pub(super) fn obstacle(&mut self, entry: &Entry, draft: &Version, is_rescue: bool) -> Option<Wait> {
        let progress = &self.work.progress;
        if let Some(stray) = self.frozen.blocking_stray(self.id, entry.name) {
            let held = &stray.holding;
            let is_same = !held.removed && held.revision.content == draft.content.digest;
            let is_edited_since = progress.changed > held.revision.stamp && !matches!(stray.fate, Fate::Removing(_));
            if !(is_same || is_edited_since || stray.fate == Fate::Overruled) {
                return Some(Wait::Stray);
            }
        }
        if progress.paused {
            return Some(Wait::Paused);
        }
        // A newcomer may have the last good revision, but never the one that failed.
        let is_what_failed = draft.recipe == progress.recipe && self.is_edit_at_fault();
        if progress.rolled_back.is_some() && (entry.site.is_some() || is_what_failed) {
            return Some(Wait::RolledBack);
        }
        if entry.site.is_some_and(|site| prunes_most(site, draft, self.now))
            && !progress.guard.approved_prunes.contains(&draft.content.digest)
        {
            return Some(Wait::PruneHeld);
        }
        // An order to an absent cluster takes effect whenever it returns, unwatched and outside any window.
        let is_watched = self.rollout.is_gated() || !self.rollout.windows.is_empty();
        if entry.has_run() && is_watched && *entry.link != Link::Connected {
            return Some(Wait::Unreachable);
        }
        if let Some(wait) = self.unmet_dependency(entry.name) {
            return Some(wait);
        }
        if entry.has_run() && !is_rescue && !self.rollout.windows.is_empty() {
            let zone = self.frozen.cluster(entry.name).and_then(|cluster| cluster.spec.site.time_zone.as_ref());
            if let Err(opens) =
                window::check(&self.rollout.windows, &zone.map_or(TimeZone::UTC, |zone| zone.rules()), self.now)
            {
                opens.map(|time| self.is_past(time));
                return Some(Wait::Window(opens));
            }
        }
        None
    }

    fn unmet_dependency(&self, receiver: &Name) -> Option<Wait> {
        self.delivery.depends_on.iter().find_map(|dependency| {
            let (id, cluster) = (dependency.id(&self.id.namespace), dependency.cluster.as_ref().unwrap_or(receiver));
            let is_ready = self.frozen.works.get(&id).is_some_and(|work| {
                let site = work
                    .sites
                    .get(cluster)
                    .filter(|site| site.removal.is_none() && !work.pending.contains_key(cluster));
                let outcome = site.and_then(|site| self.frozen.outcome(&id, cluster, site.order));
                outcome.is_some_and(|outcome| outcome.health == Health::Ready && outcome.withheld().is_none())
            });
            (!is_ready).then(|| Wait::Dependency(id, dependency.cluster.clone()))
        })
    }
}
