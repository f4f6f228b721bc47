//! What the applier remembers of one object between syncs, and when a failure is tried again.

use std::sync::{Arc, atomic::Ordering};

use slicefed_crds::work::Manifest;
use tokio::time::Instant;

use super::{Applier, Desired, converge::Fight, live::Origin, pass::Finding, pods::PodWatch, watches::Watch};
use crate::backoff::Backoff;

#[derive(Default)]
pub(super) struct Memory {
    pub kind_watch: Option<Arc<Watch>>,
    /// While the object lacks our label.
    pub own_watch: Option<Arc<Watch>>,
    pub pod_watch: Option<Arc<PodWatch>>,
    /// The manifest last handled, and its hash.
    hashed: Option<(Manifest, String)>,
    pub applied: Applied,
    /// The object that was ours, in case its marks are stripped.
    pub held: Option<(String, Origin)>,
    /// Fields that the server would not keep even straight after our own write.
    pub dropped: Vec<String>,
    /// For a resourceVersion: how a foreign object differs, and whether an autoscaler targets it.
    pub mismatch: Option<(u64, Option<String>)>,
    pub autoscaled: Option<(u64, bool)>,
    pub fight: Option<Fight>,
    setback: Option<Setback>,
    /// How its removal stood, so that it is not read again until something happens.
    pub removal: Option<(Circumstances, Finding)>,
}

/// What the object was last known to match. Only a departure from that is drift.
#[derive(Default, PartialEq)]
pub(super) enum Applied {
    /// This run of the agent has not seen it in place.
    #[default]
    Unknown,
    /// It was someone else's, or we deleted it to make it anew.
    Nothing,
    Hash(String),
}

impl Applied {
    pub fn is(&self, hash: &str) -> bool {
        matches!(self, Self::Hash(own) if own == hash)
    }
}

/// What an attempt's result depends on. A change in any of it earns another attempt at once.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Circumstances {
    wish: u64,
    openings: u64,
    /// Counts whatever news of the object matters to the attempt.
    news: u64,
}

impl Applier {
    pub(super) fn circumstances(&self, desired: &Desired, news: u64) -> Circumstances {
        Circumstances { wish: desired.serial, openings: self.0.openings.load(Ordering::Relaxed), news }
    }
}

/// A write that failed, and is not to be repeated yet.
struct Setback {
    finding: Finding,
    backoff: Backoff,
    circumstances: Circumstances,
}

impl Memory {
    /// Returns the manifest's hash, and forgets what was true only of another manifest.
    pub fn turn_to(&mut self, manifest: &Manifest, salt: &[u8; 32]) -> String {
        if let Some((_, hash)) = self.hashed.as_ref().filter(|(hashed, _)| hashed == manifest) {
            return hash.clone();
        }
        let salt = if manifest.key().is_secret() { salt } else { &[0; 32] };
        let hash = format!("{:.20}", blake3::keyed_hash(salt, manifest.json().as_bytes()).to_hex());
        (self.hashed, self.mismatch, self.fight) = (Some((manifest.clone(), hash.clone())), None, None);
        hash
    }

    /// The last failure, while it is too early to try again.
    pub fn backing_off(&self, circumstances: Circumstances) -> Option<Finding> {
        let setback = self.setback.as_ref().filter(|setback| setback.circumstances == circumstances)?;
        setback.finding.retry_at.is_some_and(|time| time > Instant::now()).then(|| setback.finding.clone())
    }

    /// Turns an attempt's result into a finding, backing off further if it failed.
    pub fn conclude(&mut self, result: Result<Finding, Finding>, circumstances: Circumstances) -> Finding {
        let earlier = self.setback.take().filter(|setback| setback.circumstances.wish == circumstances.wish);
        result.unwrap_or_else(|failure| {
            let mut backoff = earlier.map_or(Backoff::RETRY, |setback| setback.backoff);
            let finding = Finding { retry_at: Some(Instant::now() + backoff.delay()), ..failure };
            tracing::warn!("{}", finding.message);
            self.setback = Some(Setback { finding: finding.clone(), backoff, circumstances });
            finding
        })
    }

    pub fn forget_object(&mut self) {
        *self = Self { kind_watch: self.kind_watch.take(), ..Self::default() };
    }
}
