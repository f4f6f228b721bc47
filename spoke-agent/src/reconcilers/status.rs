//! The conditions of a locally reconciled resource: `Ready`, and `Stalled` when waiting will not help.

use jiff::{Timestamp, Unit};
use serde_json::Value;
use slicefed_crds::{
    condition::{self, Condition, READY},
    spoke::LocalStatus,
    work::{Health, Outcome},
};

pub(super) enum State {
    Invalid,
    Applied,
    Deleting,
}

pub(super) fn next(
    earlier: &LocalStatus,
    object: &Value,
    state: State,
    outcome: Outcome,
    evidence: &str,
) -> LocalStatus {
    let (reason, message) = match (state, outcome.withheld(), outcome.health) {
        (State::Invalid, ..) => ("Invalid", outcome.message.clone()),
        (State::Deleting, ..) => ("Deleting", outcome.message.clone()),
        (_, Some(clash), _) => ("Conflict", clash.to_string()),
        (.., Health::Ready) => ("Ready", evidence.to_owned()),
        (.., Health::Failed) => ("Failed", outcome.message.clone()),
        _ => ("Progressing", outcome.message.clone()),
    };
    let observed_generation = object["metadata"]["generation"].as_u64().unwrap_or(0);
    let now = Timestamp::now().round(Unit::Second).unwrap_or_default();
    let make = |kind: &str, holds: bool, message: &str| {
        let unchanged = condition::find(&earlier.conditions, kind).filter(|old| old.status == holds.into());
        let last_transition_time = unchanged.map_or(now, |old| old.last_transition_time);
        Condition {
            kind: kind.into(),
            status: holds.into(),
            reason: reason.into(),
            message: message.into(),
            observed_generation,
            last_transition_time,
        }
    };
    let is_stalled = matches!(reason, "Invalid" | "Conflict" | "Failed");
    let conditions = vec![
        make(READY, reason == "Ready", &message),
        make("Stalled", is_stalled, if is_stalled { &message } else { "" }),
    ];
    LocalStatus { observed_generation, conditions, conflicts: outcome.conflicts, ..earlier.clone() }
}

/// Whether every child had been made, so that one missing now was deleted.
pub(super) fn was_complete(status: &LocalStatus) -> bool {
    condition::find(&status.conditions, READY).is_some_and(|ready| ready.reason == "Ready")
        || !status.conflicts.is_empty()
}

/// The new Ready condition, if it deserves an Event, and whether that is a warning.
pub(super) fn news<'a>(earlier: &LocalStatus, status: &'a LocalStatus) -> Option<(bool, &'a Condition)> {
    let ready = condition::find(&status.conditions, READY)
        .filter(|ready| !matches!(ready.reason.as_str(), "Progressing" | "Deleting"))?;
    let is_new = condition::find(&earlier.conditions, READY).is_none_or(|old| old.reason != ready.reason);
    is_new.then_some((ready.reason != "Ready", ready))
}
