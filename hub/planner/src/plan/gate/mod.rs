//! Lets changes through, stage by stage and within the budget, and undoes those that fail.
//!
//! This file is the stage machine. Each pass judges the sites on trial (`verdict`), orders what the
//! `budgets` allow (`release`) and nothing else holds up (`obstacle`), and may end the rollout (`ending`).

mod budgets;
mod ending;
mod obstacle;
mod release;
mod verdict;

use jiff::Timestamp;
use slicefed_crds::hub::{Delivery, Id, Rollout};

use self::verdict::Verdict;
pub(super) use self::verdict::note_health;
use super::{
    allocator::Allocator,
    stages::{Entry, entries},
    survey::survey,
};
use crate::state::{Standing, Wait, Work, World};

pub(super) fn advance(world: &mut World, id: &Id, allocator: &mut Allocator, now: Timestamp) {
    // Each pass decides from an unchanging copy. One that moves the rollout on is followed by another.
    loop {
        let frozen = world.clone();
        let delivery = frozen.objects[id].delivery();
        let work = &frozen.works[id];
        let entries = entries(&frozen, id, work, delivery.rollout);
        let mut pass = Pass {
            frozen: &frozen,
            id,
            work,
            rollout: delivery.rollout,
            delivery: &delivery,
            entries,
            now,
            wake: None,
        };
        let Some(standing) = pass.run(world, allocator) else { continue };
        if (&work.standing, work.advance_at) != (&standing, pass.wake) {
            let work = &mut world.works[id];
            (work.standing, work.advance_at) = (standing, pass.wake);
        }
        return;
    }
}

struct Pass<'a> {
    frozen: &'a World,
    id: &'a Id,
    work: &'a Work,
    delivery: &'a Delivery<'a>,
    rollout: &'a Rollout,
    entries: Vec<Entry<'a>>,
    now: Timestamp,
    wake: Option<Timestamp>,
}

impl Pass<'_> {
    /// Returns `None` if it changed something that another pass must see.
    fn run(&mut self, world: &mut World, allocator: &mut Allocator) -> Option<Standing> {
        let (id, progress) = (self.id, &self.work.progress);
        let is_open = |stage: &&slicefed_crds::hub::Stage| !progress.passed.contains(&stage.name);
        let current = self.rollout.stages.iter().position(|stage| is_open(&stage)).unwrap_or(self.rollout.stages.len());
        let stage = self.rollout.stages.get(current);
        let stage_name = stage.map(|stage| stage.name.clone());

        let verdicts: Vec<_> = (0..self.entries.len()).map(|index| self.verdict(index)).collect();
        if let Some(Verdict::Failed(cause)) =
            verdicts.iter().flatten().find(|verdict| matches!(verdict, Verdict::Failed(_)))
        {
            self.roll_back(world, cause, allocator);
            return None;
        }
        let in_stage = || self.entries.iter().zip(&verdicts).filter(|(entry, _)| entry.stage == current);
        let is_affected = in_stage().any(|(entry, _)| entry.is_affected());
        let unapproved =
            stage.filter(|stage| stage.approval && is_affected && !progress.approved.contains(&stage.name));
        let is_proven = !is_affected || in_stage().any(|(_, verdict)| *verdict == Some(Verdict::Healthy));
        let in_doubt = self.entries.iter().zip(&verdicts).any(|(entry, verdict)| {
            *verdict == Some(Verdict::Undecided) && (entry.has_run() || entry.stage < self.rollout.stages.len())
        });

        let (ordered, held_up) = self.release(world, current, unapproved.map(|stage| &stage.name), &verdicts);
        if ordered {
            if progress.rolled_back.is_some() {
                // A newcomer got the last good revision, and is now due the latest like the rest.
                survey(world, id, &None, allocator, self.now);
            }
            return None;
        }
        if progress.rolled_back.is_some() {
            // What failed is no longer wanted, as when a label was put back.
            let is_moot = !self.is_edit_at_fault() && self.entries.iter().all(|entry| entry.draft.is_none());
            world.edit_progress(id, |progress| {
                progress.open = false;
                progress.rolled_back.take_if(|_| is_moot);
            });
            return Some(Standing::Idle);
        }
        if let Some(stage) = unapproved {
            return Some(Standing::AwaitingApproval(stage.name.clone()));
        }
        if held_up || in_doubt || (stage.is_some() && (!is_proven || self.is_roster_incomplete())) {
            // A restart of the hub is no reason to begin the soak again.
            let is_unwell =
                self.entries.iter().any(|entry| entry.is_on_trial() && entry.health.is_some() && !entry.is_ready());
            if is_unwell || !self.frozen.is_settling() {
                world.edit_progress(id, |progress| progress.healthy_since = None);
            }
            return Some(Standing::Rolling(stage_name));
        }
        let Some(stage) = stage else {
            self.finish(world, is_proven);
            return Some(Standing::Idle);
        };
        let since = progress.healthy_since.unwrap_or(self.now);
        let until = since + stage.soak.get();
        if is_affected && !self.is_past(until) {
            world.edit_progress(id, |progress| progress.healthy_since = Some(since));
            return Some(Standing::Soaking(stage.name.clone(), until));
        }
        world.edit_progress(id, |progress| {
            progress.passed.insert(stage.name.clone());
            progress.healthy_since = None;
        });
        None
    }

    /// Just after a start, clusters that have yet to be picked or given addresses are in no stage.
    /// A stage that looks empty for that reason must not pass.
    fn is_roster_incomplete(&self) -> bool {
        self.work.pending.values().any(|pending| matches!(pending.wait, Wait::Unheard(_)))
            || (self.work.shortfall > 0 && self.frozen.is_settling())
    }

    /// Whether `time` has come. If not, the planner is woken then.
    fn is_past(&mut self, time: Timestamp) -> bool {
        if time > self.now {
            self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
        }
        time <= self.now
    }
}
