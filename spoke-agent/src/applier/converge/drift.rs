//! What counts as drift, and when it is left unrepaired.

use std::time::Duration;

use serde_json::Value;
use slicefed_crds::work::{Clash, ConflictKind, Health, OnDrift};
use tokio::time::Instant;

use super::Step;
use crate::{
    applier::{
        Owner,
        fields::{self, Lost, UNKNOWN},
        live::{Origin, Seen},
        memory::Applied,
        pass::Finding,
    },
    backoff::Backoff,
    kubernetes::Result,
    metrics,
};

/// Repairs that follow each other within this long are one fight.
const FIGHT_MEMORY: Duration = Duration::from_secs(60);
/// Repairs made at once before backing off. People delete things by hand more often than controllers do.
const FREE_REPAIRS: u32 = 5;
const FREE_RECREATIONS: u32 = 20;
const FIGHT_BACKOFF: Backoff = Backoff::new(Duration::from_secs(10), Duration::from_secs(300));

/// A run of repairs of one object.
pub(in crate::applier) struct Fight {
    repairs: u32,
    last: Instant,
    backoff: Backoff,
    resume_at: Option<Instant>,
}

impl Fight {
    fn is_over(&self, now: Instant) -> bool {
        now > self.resume_at.unwrap_or(self.last) + FIGHT_MEMORY
    }

    /// Until when the next repair must wait, if the `free` ones are used up.
    fn truce(&mut self, free: u32, now: Instant) -> Option<Instant> {
        let resume_at =
            (self.repairs >= free).then(|| *self.resume_at.get_or_insert_with(|| now + self.backoff.delay()));
        resume_at.filter(|time| now < *time)
    }
}

impl Step<'_> {
    /// The drift that a missing object is, unless it has yet to be made.
    pub(super) fn deletion(&self) -> Option<Clash> {
        let was_there = match &self.memory.applied {
            // After a restart only the record can tell. A pause errs towards doing nothing.
            Applied::Unknown => self.desired.is_settled || (self.desired.is_resumed && self.applier.is_paused()),
            known => known.is(&self.hash),
        };
        was_there.then(|| self.clash(ConflictKind::Drift, String::new(), UNKNOWN))
    }

    /// The drift in an object that once matched: a field that was taken, or else our marks.
    pub(super) fn edit(&self, seen: &Seen, origin: Origin, drifted: Option<&Lost>) -> Option<Clash> {
        let (field, other) = match drifted {
            Some(lost) => (lost.path.as_str(), lost.manager.as_deref().unwrap_or(UNKNOWN)),
            None if seen.is_labelled && seen.origin == Some(origin) && seen.applied == self.hash => return None,
            None => ("/metadata", seen.last_manager.as_str()),
        };
        Some(self.clash(ConflictKind::Drift, field.into(), other))
    }

    /// The fields that are others' to set, and one that is not, if possible with a culprit.
    pub(super) async fn sort_losses<'s>(&mut self, seen: &'s Seen) -> Result<(Vec<&'s Lost>, Option<&'s Lost>)> {
        let (mut yielded, mut drifted) = (Vec::new(), Vec::new());
        for lost in &seen.lost {
            if self.yields(lost, seen).await? {
                yielded.push(lost);
            } else if lost.differs && !self.memory.dropped.contains(&lost.path) {
                drifted.push(lost);
            }
        }
        Ok((yielded, drifted.into_iter().min_by_key(|lost| lost.manager.is_none())))
    }

    async fn yields(&mut self, lost: &Lost, seen: &Seen) -> Result<bool> {
        let (key, rules) = (self.manifest.key(), &self.desired.content.policy.ignore_fields);
        let rules = rules.iter().filter(|rule| rule.target.as_ref().is_none_or(|target| target.matches(key)));
        if rules.flat_map(|rule| &rule.paths).any(|root| fields::is_within(&lost.path, root.as_str())) {
            // In a new manifest, a field that nobody owns may be one that has yet to be set.
            return Ok(lost.manager.is_some() || self.memory.applied.is(&self.hash));
        }
        if lost.by_scale && lost.manager.as_ref().is_some_and(|manager| !manager.starts_with("kubectl")) {
            return Ok(true);
        }
        // `kubectl scale` is a person, and scaling to zero leaves no manager, so these yield only to a declared autoscaler.
        Ok((lost.by_scale || lost.path == "/spec/replicas") && self.is_autoscaled(seen).await?)
    }

    async fn is_autoscaled(&mut self, seen: &Seen) -> Result<bool> {
        let key = self.manifest.key();
        if self.memory.autoscaled.is_none_or(|(version, _)| version != seen.version) && !key.namespace.is_empty() {
            let targets = |scaler: Value| {
                let target = &scaler["spec"]["scaleTargetRef"];
                (target["kind"] == key.kind && target["name"] == key.name).then_some(())
            };
            let scalers = format!("/apis/autoscaling/v2/namespaces/{}/horizontalpodautoscalers", key.namespace);
            let found = self.applier.kubernetes().find(&scalers, "", true, targets).await?;
            self.memory.autoscaled = Some((seen.version, found.is_some()));
        }
        Ok(self.memory.autoscaled.is_some_and(|(_, autoscaled)| autoscaled))
    }

    pub(super) fn reason_not_to_repair(&mut self, drift: &Clash) -> Option<Finding> {
        let report = |clash: Clash, retry_at| Finding {
            retry_at,
            conflicts: vec![clash.clone()],
            ..Finding::new(Health::Ready, clash.to_string())
        };
        let is_paused = self.applier.is_paused() && self.desired.owner != Owner::Agent;
        if is_paused || self.desired.content.policy.on_drift == OnDrift::Report {
            return Some(report(drift.clone(), None));
        }
        let now = Instant::now();
        self.memory.fight.take_if(|fight| fight.is_over(now));
        let free = if drift.field.is_empty() { FREE_RECREATIONS } else { FREE_REPAIRS };
        let resume_at = self.memory.fight.as_mut()?.truce(free, now)?;
        Some(report(Clash { kind: ConflictKind::Contested, ..drift.clone() }, Some(resume_at)))
    }

    pub(super) fn note_repair(&mut self, drift: &Clash, uid: &str) {
        let (repairs, backoff) = self.memory.fight.take().map_or((0, FIGHT_BACKOFF), |old| (old.repairs, old.backoff));
        self.memory.fight = Some(Fight { repairs: repairs + 1, last: Instant::now(), backoff, resume_at: None });
        metrics::REPAIRS.inc();
        let note = format!("{drift}; slicefed put it back");
        self.applier.kubernetes().event(self.manifest.reference(), uid, true, "DriftRepaired", &note);
    }
}
