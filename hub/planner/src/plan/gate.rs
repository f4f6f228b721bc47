//! Lets changes through, stage by stage and within the budget, and undoes those that fail.

use std::collections::HashMap;

use jiff::{Timestamp, tz::TimeZone};
use slicefed_crds::{
    hub::{Delivery, Id, Rollout},
    values::Name,
    view::HistoryResult,
    work::Health,
};

use super::{
    allocator::Allocator,
    orders,
    removal::prunes_most,
    stages::{Entry, budget, entries},
    survey::{Drafter, survey},
    window,
};
use crate::state::{Fate, Link, Standing, Trial, Version, Wait, Work, World};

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

/// What a site on trial says about the change.
#[derive(Clone, PartialEq)]
enum Verdict {
    Healthy,
    Undecided,
    /// It has no say: it is out of reach, or was failing already.
    PassedOver,
    Failed(String),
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
            return None;
        }
        if progress.rolled_back.is_some() {
            // What failed is no longer wanted, as when a label was put back.
            let is_moot = self.entries.iter().all(|entry| entry.draft.is_none());
            world.edit_progress(id, |progress| {
                progress.open = false;
                progress.rolled_back.take_if(|_| is_moot);
            });
            return Some(Standing::Idle);
        }
        if let Some(stage) = unapproved {
            return Some(Standing::AwaitingApproval(stage.name.clone()));
        }
        if held_up || in_doubt || (stage.is_some() && !is_proven) {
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

    /// Whether `time` has come. If not, the planner is woken then.
    fn is_past(&mut self, time: Timestamp) -> bool {
        if time > self.now {
            self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
        }
        time <= self.now
    }

    /// `None` for a site that is not on trial with the content that is wanted now.
    fn verdict(&mut self, index: usize) -> Option<Verdict> {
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
            (Some((_, since)), _) if trial.has_been_ready => since,
            // An agent that has just restarted has yet to report.
            (None, Some(observed)) if *link == Link::Connected => observed.since.max(site.ordered_at),
            _ => site.ordered_at,
        };
        let failure = match health {
            _ if *link == Link::Expected => None,
            // A conflict waits for the user's decision, up to the deadline.
            Some((Health::Failed, since))
                if outcome.is_some_and(|outcome| outcome.conflicts.is_empty())
                    && self.is_past(since + self.rollout.failure_grace.get()) =>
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

    /// Orders what may go now. Returns whether it ordered anything, and whether the stage still has more to order.
    fn release(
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

    /// What keeps one cluster from changing, whatever the stage and the budget.
    fn obstacle(&mut self, entry: &Entry, draft: &Version, is_rescue: bool) -> Option<Wait> {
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
        if let Some(site) = entry.site {
            if progress.rolled_back.is_some() {
                return Some(Wait::RolledBack);
            }
            if prunes_most(site, draft, self.now) && !progress.guard.approved_prunes.contains(&draft.content.digest) {
                return Some(Wait::PruneHeld);
            }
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
                outcome.is_some_and(|outcome| outcome.health == Health::Ready)
            });
            (!is_ready).then(|| Wait::Dependency(id, dependency.cluster.clone()))
        })
    }

    fn roll_back(&self, world: &mut World, cause: &str, allocator: &mut Allocator) {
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
    fn finish(&self, world: &mut World, is_proven: bool) {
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
        let is_done = (is_proven || !self.rollout.is_gated()) && any_ready;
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
