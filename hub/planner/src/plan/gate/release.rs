//! Orders the changes that the current stage and the budgets allow.

use std::collections::HashMap;

use slicefed_crds::{values::Name, work::Health};

use super::{Pass, Verdict};
use crate::{
    plan::{
        orders,
        stages::{Entry, budget},
    },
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
        let is_down = |entry: &Entry, verdict: &Option<Verdict>| match verdict {
            Some(verdict) => *verdict == Verdict::Undecided && entry.has_run(),
            None => entry.is_on_trial() && entry.has_run() && !entry.is_ready() && !entry.link.is_unreachable(),
        };
        let mut room = budget(self.rollout, current, &entries);
        let mut group_room = HashMap::new();
        if let Some(per_group) = &self.rollout.max_unavailable_per {
            entries.iter().for_each(|entry| *group_room.entry(entry.group).or_insert(0) += 1);
            group_room.values_mut().for_each(|size| *size = per_group.value.of(*size));
        }
        for (entry, _) in entries.iter().zip(verdicts).filter(|(entry, verdict)| is_down(entry, verdict)) {
            room = room.saturating_sub(1);
            group_room.entry(entry.group).and_modify(|room| *room = room.saturating_sub(1));
        }

        let (gated, mut ordered, mut held_up) = (self.rollout.is_gated(), false, false);
        for (entry, draft) in entries.iter().filter_map(|entry| Some((entry, entry.draft?))) {
            // A superseded change has taken it down already: the newer one can only help.
            let is_rescue = is_down(entry, &None);
            let takes_room = gated && entry.has_run() && !is_rescue;
            let wait = self.obstacle(entry, draft, is_rescue).or_else(|| match unapproved {
                _ if is_rescue => None,
                _ if entry.stage > current => {
                    Some(Wait::Stage(self.rollout.stages.get(entry.stage).map(|stage| stage.name.clone())))
                }
                Some(stage) => Some(Wait::Approval(stage.clone())),
                None => (takes_room && (room == 0 || group_room.get(&entry.group) == Some(&0))).then_some(Wait::Budget),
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
                room -= 1;
                group_room.entry(entry.group).and_modify(|room| *room -= 1);
            }
            let earlier = entry.site.and_then(|site| site.trial.as_ref());
            let trial = Trial {
                stage: self.rollout.stages.get(entry.stage).map(|stage| stage.name.clone()),
                was_failing: earlier
                    .map_or(matches!(entry.health, Some((Health::Failed, _))), |trial| trial.was_failing),
                has_been_ready: false,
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
}
