//! What a wait is for, and whether an object has got there.

use std::{fmt, str::FromStr};

use anyhow::{Result, bail, ensure};
use slicefed_crds::{
    condition::{self, READY, Truth},
    hub::Id,
    view::{Cause, Item, Phase, SiteState, SourceStatus},
};

use crate::{hub::not_found, output::words, views::status_of};

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Condition(String, Truth),
    Deleted,
    /// Fails on a rollback.
    RolledOut,
    /// The Ready condition, but fails on a rollback.
    Ready,
}

#[derive(Debug, PartialEq)]
pub enum Standing {
    Reached,
    Pending { state: String, milestone: Milestone },
}

/// The part of a status that is worth a line in a log. Passing messages are not.
#[derive(Debug, PartialEq)]
pub struct Milestone {
    pub ready: usize,
    pub total: usize,
    phase: Option<Phase>,
    stage: Option<String>,
    troubles: Vec<Cause>,
}

impl Milestone {
    fn of(SourceStatus { summary, rollout, mut causes, .. }: SourceStatus, phase: Option<Phase>) -> Self {
        causes.retain(|cause| matches!(cause.state, SiteState::Failed | SiteState::Unknown));
        Self { ready: summary.ready, total: summary.total, phase, stage: rollout.stage, troubles: causes }
    }
}

impl Goal {
    /// Fails if waiting longer cannot help.
    pub fn judge(&self, id: &Id, item: Option<&Item>) -> Result<Standing> {
        let Some(item) = item else {
            return if *self == Self::Deleted { Ok(Standing::Reached) } else { Err(not_found(id)) };
        };
        // The status of every kind reads as a source's, with what it lacks left empty.
        let status: SourceStatus = status_of(item)?;
        let generation = item.metadata.generation;
        let phase = (status.observed_generation == generation).then_some(status.rollout.phase);
        if matches!(self, Self::RolledOut | Self::Ready) {
            let name = words::name(id);
            if phase == Some(Phase::RolledBack) {
                bail!(words::clauses([&format!("{name} was rolled back"), &status.rollout.message]));
            }
            ensure!(phase != Some(Phase::Deleting), "{name} is being deleted");
        }
        let state = match self {
            Self::Condition(kind, wanted) => unmet(&status, generation, kind, *wanted),
            Self::Ready => unmet(&status, generation, READY, Truth::True),
            Self::RolledOut => match phase {
                Some(Phase::Complete) => None,
                Some(_) => Some(crate::views::rollout_state(&status.rollout)),
                None => Some(unobserved(generation)),
            },
            Self::Deleted if item.metadata.deletion_timestamp.is_none() => Some("not deleted".into()),
            Self::Deleted => {
                let left = format!("still on {}", words::count(status.summary.total, "cluster"));
                Some(words::clauses([&left, &words::optional(status.causes.first())]))
            }
        };
        Ok(state
            .map_or(Standing::Reached, |state| Standing::Pending { state, milestone: Milestone::of(status, phase) }))
    }

    /// Follows the object's name once it has got there.
    pub fn reached(&self) -> &'static str {
        match self {
            Self::Condition(..) => "condition met",
            Self::Deleted => "is gone",
            Self::RolledOut => "successfully rolled out",
            Self::Ready => "is Ready",
        }
    }
}

/// Why the condition does not hold, if it does not. One about an earlier generation never holds.
fn unmet(status: &SourceStatus, generation: u64, kind: &str, wanted: Truth) -> Option<String> {
    match condition::find(&status.conditions, kind) {
        None if status.conditions.is_empty() => Some(format!("no {kind} condition")),
        None => {
            Some(format!("no {kind} condition, only {}", words::join(status.conditions.iter().map(|c| &c.kind), ", ")))
        }
        Some(found) if found.observed_generation != generation => Some(unobserved(generation)),
        Some(found) if found.status == wanted => None,
        Some(found) => Some(crate::views::condition_state(found)),
    }
}

fn unobserved(generation: u64) -> String {
    format!("generation {generation} has no status yet")
}

impl FromStr for Goal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, status) = match text.split('=').collect::<Vec<_>>()[..] {
            ["delete"] => return Ok(Self::Deleted),
            ["condition", kind] if !kind.is_empty() => (kind, "true"),
            ["condition", kind, status] if !kind.is_empty() => (kind, status),
            _ => return Err("use condition=TYPE, condition=TYPE=STATUS or delete".into()),
        };
        let mut statuses = [Truth::True, Truth::False, Truth::Unknown].into_iter();
        let truth = statuses.find(|truth| format!("{truth:?}").eq_ignore_ascii_case(status));
        Ok(Self::Condition(kind.into(), truth.ok_or("a condition's status is True, False or Unknown")?))
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Condition(kind, status) => write!(f, "{kind}={status:?}"),
            Self::Deleted => f.write_str("deletion"),
            Self::RolledOut => f.write_str("the rollout"),
            Self::Ready => f.write_str("Ready=True"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::views::tests::bundle;

    fn reached(goal: &Goal, item: &Item) -> bool {
        goal.judge(&item.id(), Some(item)).unwrap() == Standing::Reached
    }

    #[test]
    fn status_of_an_earlier_generation_does_not_count() {
        let mut item = bundle("a", "True", "Complete");
        for goal in ["condition=ready".parse().unwrap(), Goal::Ready, Goal::RolledOut] {
            item.metadata.generation = 1;
            assert!(reached(&goal, &item));
            item.metadata.generation = 2;
            assert!(!reached(&goal, &item));
        }
    }

    #[test]
    fn any_status_can_be_waited_for() {
        let item = bundle("a", "Unknown", "Progressing");
        assert!(reached(&"condition=Ready=unknown".parse().unwrap(), &item));
        assert!(!reached(&"condition=Ready=False".parse().unwrap(), &item));
        assert!(["condition=", "condition=Ready=maybe", "Ready"].iter().all(|text| text.parse::<Goal>().is_err()));
    }

    #[test]
    fn a_new_message_is_a_milestone_only_for_a_failure() {
        let milestone = |state: &str, message: &str| {
            let mut item = bundle("a", "False", "Progressing");
            item.status["causes"] = json!([{"state": state, "message": message, "count": 1, "clusters": ["edge-1"]}]);
            Milestone::of(status_of(&item).unwrap(), None)
        };
        assert_eq!(milestone("Progressing", "no pods yet"), milestone("Progressing", "one pod of two"));
        assert_ne!(milestone("Failed", "cannot pull"), milestone("Failed", "over quota"));
    }

    #[test]
    fn a_missing_object_ends_every_wait() {
        let id = "bundle/a".parse().unwrap();
        assert_eq!(Goal::Deleted.judge(&id, None).unwrap(), Standing::Reached);
        assert!(Goal::Ready.judge(&id, None).unwrap_err().to_string().contains("not found"));
    }

    #[test]
    fn only_a_rollback_of_this_generation_fails_a_rollout() {
        let mut item = bundle("a", "False", "RolledBack");
        assert!(Goal::RolledOut.judge(&item.id(), Some(&item)).is_err());
        item.status["observedGeneration"] = json!(0);
        assert!(!reached(&Goal::RolledOut, &item));
    }
}
