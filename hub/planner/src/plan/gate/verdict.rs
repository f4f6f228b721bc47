//! Judges a change by the sites that it has reached.

use slicefed_crds::{hub::Id, values::Name, work::Health};

use super::Pass;
use crate::state::{Link, Trial, World};

/// Starts or stops a trial's clocks, by the site's latest report.
pub(in crate::plan) fn note_health(world: &mut World, id: &Id, cluster: &Name) {
    let Some(site) = world.site(id, cluster) else { return };
    let (Some(trial), Some(seen)) = (&site.trial, world.last_seen(id, cluster, site.order)) else { return };
    let health = seen.report.outcome.health;
    let noted = Trial {
        unwell_since: (health != Health::Ready).then(|| trial.unwell_since.unwrap_or(seen.since)),
        failed_since: (health == Health::Failed).then(|| trial.failed_since.unwrap_or(seen.since)),
        ..trial.clone()
    };
    if noted != *trial {
        world.edit_site(id, cluster, |site| site.trial = Some(noted));
    }
}

/// What a site on trial says about the change.
#[derive(Clone, PartialEq)]
pub(super) enum Verdict {
    Healthy,
    Undecided,
    /// It has no say: it is out of reach, or was failing already.
    PassedOver,
    Failed(String),
}

impl Pass<'_> {
    /// `None` for a site that is not on trial with the content that is wanted now.
    pub(super) fn verdict(&mut self, index: usize) -> Option<Verdict> {
        let entry = &self.entries[index];
        let (site, name) = (entry.site.filter(|_| entry.draft.is_none())?, entry.name);
        let trial = site.trial.as_ref()?;
        if entry.is_ready() {
            return Some(Verdict::Healthy);
        }
        let (link, health, acknowledged) = (entry.link, entry.health, entry.acknowledged);
        if link.is_unreachable() && (!acknowledged || trial.has_been_ready) {
            return Some(Verdict::PassedOver);
        }
        let outcome = self.frozen.outcome(self.id, name, site.order);
        let cause = outcome.map_or("it has not reported", |outcome| &outcome.message);
        let unwell_since = match (health, self.frozen.observed.get(name)) {
            // An agent that has just restarted has yet to report.
            (None, Some(observed)) if *link == Link::Connected => Some(observed.since),
            _ => trial.unwell_since,
        };
        // A ruling on a conflict is a new order, which gets its time afresh.
        let [unwell_since, failed_since] =
            [unwell_since, trial.failed_since].map(|since| since.unwrap_or_default().max(site.ordered_at));
        let failure = match health {
            _ if *link == Link::Expected => None,
            // A conflict waits for the user's decision, up to the deadline.
            Some((Health::Failed, _))
                if outcome.is_some_and(|outcome| outcome.conflicts.is_empty())
                    && self.is_past(failed_since + self.rollout.failure_grace.get()) =>
            {
                Some(format!("{name}: {cause}"))
            }
            _ => (self.is_past(unwell_since + self.rollout.progress_deadline.get()))
                .then(|| format!("{name}: not healthy within {}: {cause}", self.rollout.progress_deadline)),
        };
        // A cluster that fell silent may have been cut off by the change, until another shows that it is sound.
        let is_excused = trial.was_failing && failure.is_some() || link.is_unreachable();
        let is_sound =
            || self.entries.iter().any(|other| other.is_on_trial() && other.draft.is_none() && other.is_ready());
        Some(match failure {
            _ if is_excused && is_sound() => Verdict::PassedOver,
            Some(cause) if site.good.is_some() && !self.work.progress.paused => Verdict::Failed(cause),
            _ => Verdict::Undecided,
        })
    }
}
