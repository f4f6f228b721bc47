//! Lays out the hub's answers for people. Nothing here calls the hub or reads the clock.

pub mod columns;
pub mod description;
pub mod overview;
pub mod preview;
pub mod removals;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use slicefed_crds::{
    condition::{self, Condition, READY, Truth},
    values::Labels,
    view::{ClusterStatus, Conflict, Item, Phase, RolloutStatus, SiteState, Tally},
};

use crate::output::{Cell, Page, Tone, words};

pub fn status_of<T: DeserializeOwned + Default>(item: &Item) -> Result<T> {
    let status = <Option<T> as serde::Deserialize>::deserialize(&item.status);
    Ok(status.with_context(|| format!("cannot read the status of {}", item.id()))?.unwrap_or_default())
}

/// `Ready=False (Reason): message`.
pub fn condition_state(condition: &Condition) -> String {
    let Condition { kind, status, reason, message, .. } = condition;
    words::clauses([&format!("{kind}={status:?} ({reason})"), message])
}

pub fn rollout_state(rollout: &RolloutStatus) -> String {
    let stage = words::optional(rollout.stage.as_ref().map(|stage| format!(" in stage {stage}")));
    words::clauses([&format!("{:?}{stage}", rollout.phase), &rollout.message])
}

/// The Ready condition of the present generation.
struct Readiness<'a> {
    truth: Truth,
    reason: &'a str,
    message: &'a str,
}

impl<'a> Readiness<'a> {
    fn of(item: &Item, conditions: &'a [Condition]) -> Self {
        match condition::find(conditions, READY).filter(|ready| ready.observed_generation == item.metadata.generation) {
            Some(ready) => Self { truth: ready.status, reason: &ready.reason, message: &ready.message },
            None => Self { truth: Truth::Unknown, reason: "", message: "" },
        }
    }

    fn tone(&self) -> Tone {
        match self.truth {
            Truth::True => Tone::Good,
            Truth::False => Tone::Bad,
            Truth::Unknown => Tone::Warning,
        }
    }

    fn cell(&self) -> Cell {
        Cell::new(self.tone(), format!("{:?}", self.truth))
    }
}

fn state_tone(state: SiteState) -> Tone {
    match state {
        SiteState::Ready => Tone::Good,
        SiteState::Failed => Tone::Bad,
        SiteState::Unknown => Tone::Warning,
        SiteState::Progressing | SiteState::Removing | SiteState::Waiting => Tone::Plain,
    }
}

pub fn state_cell(state: SiteState) -> Cell {
    Cell::new(state_tone(state), format!("{state:?}"))
}

/// Anything but plain waits for a person.
fn phase_tone(phase: Phase) -> Tone {
    match phase {
        Phase::RolledBack => Tone::Bad,
        Phase::AwaitingApproval | Phase::RemovalHeld | Phase::Paused => Tone::Warning,
        Phase::Progressing | Phase::Soaking | Phase::Deleting | Phase::Complete => Tone::Plain,
    }
}

fn ready_of_total(tally: Tally) -> String {
    format!("{}/{}", tally.ready, tally.total)
}

/// `3 ready, 1 failed`.
fn tally_text(tally: Tally) -> String {
    let Tally { total: _, ready, progressing, waiting, failed, unknown, removing } = tally;
    counts(&[
        (ready, "ready"),
        (progressing, "progressing"),
        (waiting, "waiting"),
        (failed, "failed"),
        (unknown, "unknown"),
        (removing, "removing"),
    ])
}

/// Leaves out those of which there are none.
fn counts(counts: &[(usize, &str)]) -> String {
    let present: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} {what}")).collect();
    if present.is_empty() { "none".into() } else { present.join(", ") }
}

fn labels_text(labels: &Labels) -> String {
    words::join(labels.iter().map(|(key, value)| format!("{key}={value}")), ",")
}

fn holds(conditions: &[Condition], kind: &str) -> bool {
    condition::find(conditions, kind).is_some_and(|condition| condition.status == Truth::True)
}

fn last_report(status: &ClusterStatus, now: Timestamp) -> String {
    match status.last_report {
        Some(time) => format!("{} ago", words::age(time, now)),
        None if holds(&status.conditions, "Connected") => "now".into(),
        None => "none".into(),
    }
}

fn conflict_with_remedy(page: &mut Page, conflict: &Conflict) {
    let Conflict { name, kind, cluster, message, remedy, .. } = conflict;
    page.toned(Tone::Warning, format!("conflict {name} ({kind:?}) on {cluster}: {message}"));
    page.line(format!("  {remedy}"));
}

#[cfg(test)]
pub mod tests;
