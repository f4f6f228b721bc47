//! The conditions of a locally reconciled resource: `Ready`, `Stalled` when waiting will not help, and for
//! network functions the two steps towards Ready, `Deployed` and `Associated`.

use jiff::{Timestamp, Unit};
use serde_json::Value;
use slicefed_crds::{
    condition::{self, Condition, READY, Truth},
    spoke::LocalStatus,
    work::{Association, Health, Outcome},
};
use tokio::time::Instant;

use super::evidence;

const DEPLOYED: &str = "Deployed";
const ASSOCIATED: &str = "Associated";

pub(super) enum State {
    Invalid(Outcome),
    Applied(Assessment),
    Deleting(Outcome),
}

/// A condition's type, status, reason and message.
type Claim = (&'static str, Truth, &'static str, String);

#[derive(Default)]
pub(super) struct Assessment {
    pub outcome: Outcome,
    /// What Ready rests on.
    pub basis: String,
    pub steps: Vec<Claim>,
    /// When to look again, though nothing has changed in Kubernetes.
    pub again_at: Option<Instant>,
}

impl Assessment {
    /// `pods` says what being deployed means.
    pub fn of_functions(outcome: Outcome, deployed: bool, pods: &str, association: Option<&Association>) -> Self {
        let mut steps = vec![match deployed {
            true => (DEPLOYED, Truth::True, "Available", pods.to_owned()),
            false => (DEPLOYED, Truth::False, "Unavailable", cause(&outcome)),
        }];
        let Some(Association { status, message, .. }) = association else {
            return Self { outcome, basis: format!("{pods}; nothing more is checked"), steps, again_at: None };
        };
        let (reason, basis) = match status {
            Truth::True => ("Associated", format!("{pods}, and {message}; no session is tested")),
            Truth::False => ("TooFewPeers", String::new()),
            Truth::Unknown => ("NoEvidence", format!("{pods}; PFCP association is unknown: {message}")),
        };
        steps.push((ASSOCIATED, *status, reason, message.clone()));
        Self { outcome, basis, steps, again_at: None }
    }
}

/// Why a set of objects is not Ready.
pub(super) fn cause(outcome: &Outcome) -> String {
    outcome.withheld().map_or_else(|| outcome.message.clone(), ToString::to_string)
}

/// Nobody looks at its functions now. Their addresses stay, since their pods may.
fn unobserved(earlier: &LocalStatus, mut outcome: Outcome, reason: &'static str) -> Assessment {
    let why = format!("not observed while the resource is {}", reason.to_lowercase());
    outcome.functions.clone_from(&earlier.functions);
    for association in outcome.functions.iter_mut().filter_map(|reading| reading.association.as_mut()) {
        *association = Association { has_sessions: association.has_sessions, ..evidence::unknown(&why) };
    }
    let had = [DEPLOYED, ASSOCIATED].into_iter().filter(|kind| condition::find(&earlier.conditions, kind).is_some());
    let steps = had.map(|kind| (kind, Truth::Unknown, reason, why.clone())).collect();
    Assessment { outcome, steps, ..Assessment::default() }
}

pub(super) fn next(earlier: &LocalStatus, object: &Value, state: State) -> LocalStatus {
    let (reason, Assessment { outcome, basis, steps, .. }) = match state {
        State::Invalid(outcome) => ("Invalid", unobserved(earlier, outcome, "Invalid")),
        State::Deleting(outcome) => ("Deleting", unobserved(earlier, outcome, "Deleting")),
        State::Applied(assessment) => match assessment.outcome.health {
            _ if assessment.outcome.withheld().is_some() => ("Conflict", assessment),
            Health::Ready => ("Ready", assessment),
            Health::Failed => ("Failed", assessment),
            _ => ("Progressing", assessment),
        },
    };
    let message = if reason == "Ready" { basis } else { cause(&outcome) };
    let observed_generation = object["metadata"]["generation"].as_u64().unwrap_or(0);
    let now = Timestamp::now().round(Unit::Second).unwrap_or_default();
    let make = |(kind, status, reason, message): Claim| {
        let unchanged = condition::find(&earlier.conditions, kind).filter(|old| old.status == status);
        let last_transition_time = unchanged.map_or(now, |old| old.last_transition_time);
        Condition {
            kind: kind.into(),
            status,
            reason: reason.into(),
            message,
            observed_generation,
            last_transition_time,
        }
    };
    let is_stalled = matches!(reason, "Invalid" | "Conflict" | "Failed");
    let stalled = ("Stalled", is_stalled.into(), reason, if is_stalled { message.clone() } else { String::new() });
    let claims = [(READY, (reason == "Ready").into(), reason, message), stalled].into_iter().chain(steps);
    let Outcome { conflicts, functions, .. } = outcome;
    LocalStatus { observed_generation, conditions: claims.map(make).collect(), conflicts, functions, ..earlier.clone() }
}

/// Whether every child had been made, so that one missing now was deleted.
pub(super) fn was_complete(status: &LocalStatus) -> bool {
    condition::find(&status.conditions, READY).is_some_and(|ready| ready.reason == "Ready")
        || condition::find(&status.conditions, DEPLOYED).is_some_and(|deployed| deployed.status == Truth::True)
        || !status.conflicts.is_empty()
}

/// The new Ready condition, if it deserves an Event, and whether that is a warning.
pub(super) fn news<'a>(earlier: &LocalStatus, status: &'a LocalStatus) -> Option<(bool, &'a Condition)> {
    let ready = condition::find(&status.conditions, READY)
        .filter(|ready| !matches!(ready.reason.as_str(), "Progressing" | "Deleting"))?;
    let is_new = condition::find(&earlier.conditions, READY).is_none_or(|old| old.reason != ready.reason);
    is_new.then_some((ready.reason != "Ready", ready))
}
