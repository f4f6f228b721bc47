//! A user's decisions about rollouts and conflicts.

use jiff::Timestamp;
use slicefed_crds::{
    hub::{Document, Id, Kind, Spec},
    view::{Conflict, HistoryResult, Resolution},
    work::{ConflictKind, Ruling},
};

use super::{Rejected, apply::Authorship};
use crate::state::{Fate, Standing, Wait, World};
use crate::view::clusters_in_words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steer {
    Pause,
    Resume,
    Approve,
    Undo { to: Option<u64> },
}

impl World {
    /// Returns what was done, in words.
    pub fn steer(&mut self, id: &Id, action: Steer, author: &str, now: Timestamp) -> Result<String, Rejected> {
        let object = self.find_source(id)?;
        let generation = object.metadata.generation;
        if id.kind == Kind::TelecomPolicy && !matches!(action, Steer::Undo { .. } | Steer::Approve) {
            return Err(Rejected::Invalid("a policy goes to every cluster at once".into()));
        }
        if object.is_deleting() {
            return Err(Rejected::Invalid(format!("{} is being deleted", id.argument())));
        }
        match action {
            Steer::Pause => {
                self.edit_progress(id, |progress| progress.paused = true);
                Ok("paused".into())
            }
            // A pause on top of a rollback is lifted without trying the failed change again.
            Steer::Resume if self.works[id].progress.paused || self.works[id].progress.rolled_back.is_none() => {
                self.edit_progress(id, |progress| progress.paused = false);
                Ok("resumed".into())
            }
            Steer::Resume => {
                self.edit_progress(id, |progress| {
                    (progress.rolled_back, progress.open) = (None, true);
                    progress.passed.clear();
                    progress.approved.clear();
                    progress.results.insert(generation, HistoryResult::InProgress);
                });
                Ok(format!("trying generation {generation} again"))
            }
            Steer::Approve => self.approve(id),
            Steer::Undo { to } => self.undo(id, to, author, now),
        }
    }

    /// Approves only what is waiting now, never what comes later.
    fn approve(&mut self, id: &Id) -> Result<String, Rejected> {
        let work = self.works[id].clone();
        let pruning = work.pending.values().filter(|pending| pending.wait == Wait::PruneHeld);
        let prunes: Vec<_> = pruning.filter_map(|pending| Some(pending.draft()?.content.digest)).collect();
        let held = work.progress.guard.held.len();
        if held + prunes.len() > 0 {
            self.edit_progress(id, |progress| {
                let guard = &mut progress.guard;
                guard.approved.append(&mut guard.held);
                guard.approved_prunes.extend(&prunes);
                guard.recent.clear();
            });
            return Ok(format!("removal approved on {}", clusters_in_words(held + prunes.len())));
        }
        let restarting = work.pending.iter().filter(|(_, pending)| matches!(pending.wait, Wait::Restart(_)));
        let restarts: Vec<_> = restarting
            .filter_map(|(cluster, pending)| Some((cluster.clone(), pending.draft()?.content.digest)))
            .collect();
        if !restarts.is_empty() {
            self.edit_progress(id, |progress| progress.approved_restarts.extend(restarts.iter().cloned()));
            return Ok(format!("restart approved on {}", clusters_in_words(restarts.len())));
        }
        let Standing::AwaitingApproval(stage) = work.standing else {
            return Err(Rejected::Invalid(format!("nothing of {} is waiting for approval", id.argument())));
        };
        self.edit_progress(id, |progress| progress.approved.extend([stage.clone()]));
        Ok(format!("stage {stage} approved"))
    }

    /// An undo is a new generation with an old spec, admitted and rolled out like any other.
    fn undo(&mut self, id: &Id, to: Option<u64>, author: &str, now: Timestamp) -> Result<String, Rejected> {
        let (object, results) = (&self.objects[id], &self.works[id].progress.results);
        let mut earlier = object.history.iter().rev().filter(|past| past.generation != object.metadata.generation);
        let past = earlier.find(|past| match to {
            Some(generation) => past.generation == generation,
            None => past.spec != object.spec && results.get(&past.generation) != Some(&HistoryResult::RolledBack),
        });
        let missing = || {
            Rejected::Invalid(format!(
                "there is no such earlier generation; see `slicefed rollout history {}`",
                id.argument()
            ))
        };
        let past = past.ok_or_else(missing)?;
        let mut metadata = object.metadata.clone();
        metadata.labels.retain(|key, _| object.last_applied.labels.contains(key));
        let (document, cause) =
            (Document { metadata, spec: Spec::clone(&past.spec) }, format!("undo to {}", past.generation));
        self.edit_progress(id, |progress| progress.paused = false);
        match self.admit(vec![document], Authorship { author, cause: &cause, now }) {
            Ok(_) => Ok(format!("{cause} is rolling out as generation {}", self.objects[id].metadata.generation)),
            Err(refusals) => Err(Rejected::Invalid(format!("cannot {cause}: {}", refusals[0].problem))),
        }
    }

    pub fn resolve(&mut self, name: &str, resolution: Resolution, now: Timestamp) -> Result<Conflict, Rejected> {
        let conflict = self.conflicts(now).into_iter().find(|conflict| conflict.name == name);
        let conflict = conflict
            .ok_or_else(|| Rejected::NotFound(format!("there is no conflict {name}; see `slicefed get conflicts`")))?;
        let unfit = || Rejected::Invalid(format!("that does not settle this conflict: {}", conflict.remedy));
        let (work, cluster, order) = (conflict.work.as_ref().ok_or_else(unfit)?, &conflict.cluster, self.stamp());
        if let Some(object) = &conflict.object {
            let ruling = match (conflict.kind, resolution) {
                (ConflictKind::Ownership, Resolution::Overwrite) => Ruling::Prefer(order),
                (ConflictKind::Preexisting, Resolution::Adopt | Resolution::Overwrite) => Ruling::Adopt,
                (ConflictKind::Immutable, Resolution::Recreate) => Ruling::Recreate,
                _ => return Err(unfit()),
            };
            let site = self.site(work, cluster).filter(|site| site.current.content.get(object).is_some());
            site.filter(|_| self.blocking_stray(work, cluster).is_none()).ok_or_else(unfit)?;
            self.edit_site(work, cluster, |site| {
                site.terms.rulings.entry(object.clone()).or_default().insert(ruling);
                (site.order, site.ordered_at) = (order, now);
            });
        } else {
            use ConflictKind::{NewerRevision, RemovedSince, UnknownWork};
            let fate = match (conflict.kind, resolution) {
                (UnknownWork | NewerRevision | RemovedSince, Resolution::Adopt)
                | (RemovedSince, Resolution::Remove) => Fate::Adopted,
                (UnknownWork | NewerRevision, Resolution::Remove) => Fate::Removing(order),
                (NewerRevision | RemovedSince, Resolution::Overwrite) => Fate::Overruled,
                _ => return Err(unfit()),
            };
            self.edit_stray(work, cluster, |stray| stray.fate = fate);
        }
        Ok(conflict)
    }
}
