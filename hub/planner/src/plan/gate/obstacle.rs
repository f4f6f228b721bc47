//! What keeps one cluster from changing, whatever the stage and the budget.

use jiff::tz::TimeZone;
use slicefed_crds::{hub::SharedRestarts, spoke::Role, values::Name, work::Health};

use super::Pass;
use crate::{
    plan::{
        removal::{is_most, prunes_most},
        stages::Entry,
        window,
    },
    render::drops_users,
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
        let held = self.frozen.blocking_stray(self.id, entry.name).map_or(0, |stray| stray.holding.objects);
        let shrinks_stray = is_most(held.saturating_sub(draft.content.objects.len()), held, draft);
        if (shrinks_stray || entry.site.is_some_and(|site| prunes_most(site, draft, self.now)))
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
        let needs_leave = self.restarts_serving_function(entry, draft);
        let is_approved = progress.approved_restarts.contains(&(entry.name.clone(), draft.content.digest));
        if is_approved || (!needs_leave && (!entry.has_run() || is_rescue)) {
            return None;
        }
        let windows = &self.rollout.windows;
        let zone = self.frozen.cluster(entry.name).and_then(|cluster| cluster.spec.site.time_zone.as_ref());
        let opens = match windows.is_empty() {
            true => needs_leave.then_some(None)?,
            false => window::check(windows, &zone.map_or(TimeZone::UTC, |zone| zone.rules()), self.now).err()?,
        };
        opens.map(|time| self.is_past(time));
        Some(if needs_leave { Wait::Restart(opens) } else { Wait::Window(opens) })
    }

    /// Restarting an AMF drops the users of every slice. One that names no slice, or is down, has none.
    fn restarts_serving_function(&self, entry: &Entry, draft: &Version) -> bool {
        let Some((_, core)) = self.frozen.core_of(self.id).filter(|_| draft.core.is_some()) else { return false };
        if core.shared_restarts == SharedRestarts::Anytime {
            return false;
        }
        // What really runs there is unknown.
        if let Some(stray) = self.frozen.blocking_stray(self.id, entry.name).filter(|stray| !stray.holding.removed) {
            return stray.fate != Fate::Overruled && stray.holding.revision.content != draft.content.digest;
        }
        let readings = self.frozen.readings(self.id, entry.name);
        let is_down = readings.iter().any(|reading| reading.role == Role::Amf && !reading.deployed);
        let serving =
            entry.site.filter(|_| entry.has_run() && !(is_down && entry.is_on_trial())).map(|site| &site.current);
        serving.is_some_and(|current| {
            current.core.as_ref().is_some_and(|core| !core.served.slices.is_empty())
                && drops_users(&current.content, &draft.content)
        })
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
