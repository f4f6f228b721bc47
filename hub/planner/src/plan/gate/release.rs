//! Orders the changes that the current stage and the budgets allow.

use slicefed_crds::{values::Name, work::Health};

use super::{
    Pass, Verdict,
    budgets::{Budgets, Load},
};
use crate::{
    plan::{orders, stages::Entry},
    state::{Trial, Wait, World},
};

impl Pass<'_> {
    /// Orders what may go now. Returns whether it ordered anything, and whether the stage still has more to order.
    pub(super) fn release(
        &mut self,
        world: &mut World,
        current: usize,
        unapproved: Option<&Name>,
        verdicts: &[Option<Verdict>],
    ) -> (bool, bool) {
        let entries = std::mem::take(&mut self.entries);
        let loads: Vec<_> = entries.iter().zip(verdicts).map(|(entry, verdict)| self.load(entry, verdict)).collect();
        let mut budgets = Budgets::new(self.rollout, current, &entries);
        entries.iter().zip(&loads).for_each(|(entry, load)| budgets.charge(entry, *load));

        let (gated, mut ordered, mut held_up) = (self.rollout.is_gated(), false, false);
        for (entry, load) in entries.iter().zip(loads) {
            let Some(draft) = entry.draft else { continue };
            let is_rescue = entry.needs_rescue();
            let takes_room = gated && entry.has_run() && load != Load::Changing;
            let wait = self.obstacle(entry, draft, is_rescue).or_else(|| match unapproved {
                _ if is_rescue => None,
                _ if entry.stage > current => {
                    Some(Wait::Stage(self.rollout.stages.get(entry.stage).map(|stage| stage.name.clone())))
                }
                Some(stage) => Some(Wait::Approval(stage.clone())),
                None => (takes_room && !budgets.admit(entry, load)).then_some(Wait::Budget),
            });
            // With a rollback in force there are no stages: a newcomer gets the last good content.
            let is_outside = self.work.progress.rolled_back.is_some();
            if let Some(wait) = wait.filter(|wait| !(is_outside && matches!(wait, Wait::Stage(_) | Wait::Approval(_))))
            {
                let is_passed_over = wait == Wait::Stray || (wait == Wait::Unreachable && entry.link.is_unreachable());
                held_up |= entry.stage <= current
                    && !is_passed_over
                    && (entry.has_run() || entry.stage < self.rollout.stages.len());
                orders::defer(world, self.id, entry.name, wait);
                continue;
            }
            if takes_room {
                budgets.take(entry, load);
            }
            let earlier = entry.site.and_then(|site| site.trial.as_ref());
            let trial = Trial {
                stage: self.rollout.stages.get(entry.stage).map(|stage| stage.name.clone()),
                was_failing: earlier.map_or_else(|| self.is_broken(entry), |trial| trial.was_failing),
                ..Trial::default()
            };
            // A first placement that proved itself mid-rollout is worth returning to.
            if entry.has_run() && entry.site.is_some_and(|site| site.good.is_none()) {
                world.edit_site(self.id, entry.name, |site| site.good = Some(site.current.clone()));
            }
            orders::put(world, self.id, entry.name, draft.clone(), (gated && !is_outside).then_some(trial), self.now);
            ordered = true;
        }
        if ordered {
            world.edit_progress(self.id, |progress| progress.open = true);
        }
        self.entries = entries;
        (ordered, held_up)
    }

    fn load(&mut self, entry: &Entry, verdict: &Option<Verdict>) -> Load {
        let Some(site) = entry.site.filter(|_| entry.has_run() && !entry.is_ready()) else { return Load::None };
        match verdict {
            Some(Verdict::Undecided) => Load::Changing,
            Some(_) => Load::None,
            None if entry.link.is_unreachable() => Load::None,
            None if entry.is_on_trial() => Load::Changing,
            None if self.is_broken(entry) => Load::None,
            None if self.is_past(site.ordered_at + self.rollout.progress_deadline.get()) => Load::None,
            None => Load::Recovering,
        }
    }

    fn is_broken(&self, entry: &Entry) -> bool {
        entry.health.is_some_and(|(health, since)| {
            health == Health::Failed
                || (health != Health::Ready && since + self.rollout.progress_deadline.get() <= self.now)
        })
    }
}
