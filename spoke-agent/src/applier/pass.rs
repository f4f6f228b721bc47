//! One pass over all that an owner wants: apply in dependency order, then prune in reverse.

use std::sync::Arc;

use futures::{StreamExt, stream};
use slicefed_crds::work::{Clash, Health, ObjectKey, Outcome};
use tokio::time::Instant;

use super::{Applier, Desired};
use crate::kubernetes::{ApiError, BUDGET};

/// Status stays small however much goes wrong.
const CONFLICTS_REPORTED: usize = 50;
pub(super) const WAVES: std::ops::Range<u8> = 0..4;

/// Objects of one wave go together, after those of the waves before.
pub(super) fn wave(key: &ObjectKey) -> u8 {
    match (key.group.as_str(), key.kind.as_str()) {
        _ if key.is_namespace() || key.is_definition() => 0,
        ("", "Pod" | "ReplicationController") => 2,
        ("" | "rbac.authorization.k8s.io" | "storage.k8s.io" | "scheduling.k8s.io" | "node.k8s.io", _)
        | (_, "NetworkPolicy") => 1,
        // These call on workloads, and would refuse their objects until they run.
        ("admissionregistration.k8s.io" | "apiregistration.k8s.io", _) => 3,
        _ => 2,
    }
}

/// How one object stands.
#[derive(Clone, Debug, Default)]
pub(super) struct Finding {
    pub health: Health,
    pub message: String,
    pub conflicts: Vec<Clash>,
    /// Later waves must not change while it is so.
    pub blocks: bool,
    pub lingers: bool,
    pub retry_at: Option<Instant>,
}

impl Finding {
    pub fn new(health: Health, message: String) -> Self {
        Self { health, message, ..Self::default() }
    }

    pub fn done() -> Self {
        Self::new(Health::Ready, String::new())
    }

    /// The object is someone else's. That says nothing about the health of the rest.
    pub fn withheld(clash: Clash) -> Self {
        Self { conflicts: vec![clash], ..Self::done() }
    }

    pub fn held(key: &ObjectKey) -> Self {
        Self { blocks: true, ..Self::new(Health::Progressing, format!("{key} waits for what it depends on")) }
    }

    pub fn lingering(key: &ObjectKey, why: &str) -> Self {
        Self { lingers: true, blocks: true, ..Self::new(Health::Progressing, format!("{key} {why}")) }
    }

    pub fn superseded() -> Self {
        Self { blocks: true, ..Self::default() }
    }

    pub fn failed(error: &ApiError, key: &ObjectKey) -> Self {
        Self {
            blocks: true,
            ..Self::new(if error.is_transient() { Health::Progressing } else { Health::Failed }, error.about(key))
        }
    }
}

#[derive(Debug)]
pub struct Pass {
    pub outcome: Outcome,
    /// Every object has been applied, or is someone else's.
    pub is_applied: bool,
    /// Nothing retired is left.
    pub is_pruned: bool,
    /// Some object is being deleted and has yet to go.
    pub is_lingering: bool,
    /// When to sync again if nothing wakes the owner.
    pub retry_at: Option<Instant>,
}

impl Pass {
    /// Returns whether any of the findings blocks.
    fn absorb(&mut self, findings: Vec<Finding>) -> bool {
        let blocks = findings.iter().any(|finding| finding.blocks);
        for finding in findings {
            self.is_lingering |= finding.lingers;
            if (finding.health, self.outcome.message.is_empty()) > (self.outcome.health, false) {
                (self.outcome.health, self.outcome.message) = (finding.health, finding.message);
            }
            self.outcome.conflicts.extend(finding.conflicts);
            self.outcome.conflicts.truncate(CONFLICTS_REPORTED);
            self.retry_at = self.retry_at.into_iter().chain(finding.retry_at).min();
        }
        blocks
    }
}

/// Runs a wave's steps side by side, and returns their findings in order.
pub(super) async fn together(steps: Vec<impl Future<Output = Finding>>) -> Vec<Finding> {
    // One owner whose requests hang must leave room for the others.
    stream::iter(steps).buffered(BUDGET / 2).collect().await
}

impl Applier {
    /// `None` if the wish was replaced meanwhile.
    pub async fn sync(&self, desired: &Arc<Desired>) -> Option<Pass> {
        let outcome = Outcome { health: Health::Ready, ..Outcome::default() };
        let mut pass = Pass {
            outcome,
            is_applied: true,
            is_lingering: false,
            is_pruned: desired.retired.is_empty(),
            retry_at: None,
        };
        let ((plain, stages), mut stuck) = (self.stages(desired), WAVES.end);
        for number in WAVES {
            let objects: Vec<_> = plain.iter().filter(|object| wave(object.key()) == number).collect();
            let hold = !pass.is_applied;
            // In slices, so that a huge work does not hold a future for each object at once.
            for some in objects.chunks(256) {
                let findings =
                    together(some.iter().map(|object| Box::pin(self.converge(desired, object, hold))).collect()).await;
                pass.is_applied &= !pass.absorb(findings);
            }
            if !pass.is_applied {
                stuck = stuck.min(number);
            }
        }
        pass.is_applied &= !pass.absorb(Box::pin(self.converge_stages(desired, stages, stuck)).await);
        // What an object replaces stays until its successor is in place.
        if pass.is_applied && !pass.is_pruned {
            pass.is_pruned = !pass.absorb(Box::pin(self.prune(desired)).await);
        }
        let state = self.0.state.lock();
        pass.outcome.functions = state.readings(desired);
        state.is_current(desired).then_some(pass)
    }
}
