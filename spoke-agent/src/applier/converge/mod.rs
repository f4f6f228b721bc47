//! Brings one object to what its winning owner wants.

mod adoption;
mod drift;
mod write;

use std::sync::Arc;

use slicefed_crds::work::{Clash, ConflictKind, Health, Manifest};

pub(super) use self::drift::Fight;
use super::{
    Applier, Desired,
    fields::{self, Lost},
    live::{Live, Origin, Seen},
    memory::{Applied, Memory},
    pass::Finding,
};
use crate::kubernetes::{ApiError, Resource, Result};

/// Each round ends in a finding or learns something. More than this means that someone is racing us.
const ROUNDS: usize = 8;

impl Applier {
    /// With `hold`, something that it depends on is not in place, so it may be repaired but not changed.
    pub(super) async fn converge(&self, desired: &Arc<Desired>, manifest: &Manifest, hold: bool) -> Finding {
        let key = manifest.key();
        let Some((memory, vanishings)) =
            self.0.state.lock().slot(key).map(|slot| (slot.memory.clone(), slot.vanishings))
        else {
            return Finding::superseded();
        };
        let memory = &mut *memory.lock().await;
        // Other news of the object does not count: a busy status would turn a refused write into a loop.
        let circumstances = self.circumstances(desired, vanishings);
        if let Some(finding) = memory.backing_off(circumstances) {
            return finding;
        }
        let hash = memory.turn_to(manifest, &self.0.salt);
        let mut step = Step { applier: self, desired, manifest, hash, hold, memory };
        let result = match step.run().await {
            Ok(finding) => Ok(finding),
            Err(error) => Err(step.failure(&error).await),
        };
        memory.conclude(result, circumstances)
    }
}

struct Step<'a> {
    applier: &'a Applier,
    desired: &'a Arc<Desired>,
    manifest: &'a Manifest,
    hash: String,
    hold: bool,
    memory: &'a mut Memory,
}

impl Step<'_> {
    async fn run(&mut self) -> Result<Finding> {
        let (applier, key) = (self.applier, self.manifest.key());
        for _ in 0..ROUNDS {
            let (live, events) = match self.look() {
                Ok(found) => found,
                Err(finding) => return Ok(finding),
            };
            let api_version = &self.manifest.reference().api_version;
            let Some(watch) = self.memory.kind_watch.clone().filter(|watch| watch.resource.api_version == *api_version)
            else {
                if self.hold && matches!(live, Live::Presumed) {
                    return Ok(Finding::held(key));
                }
                let watch = applier.watch(&applier.kubernetes().locate(self.manifest.reference()).await?, None);
                watch.established().await?;
                self.memory.kind_watch = Some(watch);
                continue;
            };
            let resource = &watch.resource;
            let outcome = match &live {
                Live::Unknown => {
                    let object = applier.kubernetes().get(&resource.path(key)).await?;
                    applier.0.state.lock().learn(key, events, resource, object.as_ref(), &self.desired.owner);
                    Ok(None)
                }
                Live::Presumed | Live::Absent => self.missing(resource, events).await,
                Live::Present(seen) => self.present(resource, seen, events).await,
            };
            match outcome.transpose() {
                None => {}
                Some(Err(error)) if error.is_stale() => applier.0.state.lock().forget_live(key),
                Some(result) => {
                    // The kind's watch sees only labelled objects, and would miss the end of any other's trouble.
                    let is_unseen = match &live {
                        Live::Present(seen) => !seen.is_labelled,
                        _ => result.as_ref().is_ok_and(|finding| !finding.conflicts.is_empty()),
                    };
                    self.memory.own_watch = is_unseen.then(|| applier.watch(resource, Some(key)));
                    return result;
                }
            }
        }
        Err(ApiError::Unreachable("it keeps changing".into()))
    }

    /// The object as last seen and its count of events, unless this wish has no say in it.
    fn look(&self) -> Result<(Live, u64), Finding> {
        let state = self.applier.0.state.lock();
        let slot = state.slot(self.manifest.key()).filter(|_| state.is_current(self.desired));
        let slot = slot.ok_or_else(Finding::superseded)?;
        match slot.winner().zip(slot.manifest()).filter(|(_, theirs)| *theirs != self.manifest) {
            Some((winner, theirs)) => {
                let field = fields::first_difference(&self.manifest.to_value(), &theirs.to_value()).unwrap_or_default();
                Err(Finding::withheld(self.clash(ConflictKind::Ownership, field, &winner.owner.to_string())))
            }
            None => Ok((slot.live.clone(), slot.events)),
        }
    }

    /// Here and in [`Self::present`], no finding means that something changed and another round is due.
    async fn missing(&mut self, resource: &Resource, events: u64) -> Result<Option<Finding>> {
        let drift = self.deletion();
        if let Some(finding) = drift.as_ref().and_then(|drift| self.reason_not_to_repair(drift)) {
            return Ok(Some(Finding { health: Health::Failed, ..finding }));
        }
        if self.hold && drift.is_none() {
            return Ok(Some(Finding::held(self.manifest.key())));
        }
        self.create(resource, events, drift).await.map(|()| None)
    }

    async fn present(&mut self, resource: &Resource, seen: &Seen, events: u64) -> Result<Option<Finding>> {
        let key = self.manifest.key();
        if let Some(lingering) = &seen.terminating {
            return Ok(Some(Finding::lingering(key, lingering)));
        }
        let origin = match self.origin(resource, seen).await? {
            Ok(origin) => origin,
            Err(clash) => return Ok(Some(Finding::withheld(clash))),
        };
        if seen.applied == self.hash && seen.origin != Some(Origin::Leftover) {
            self.memory.applied = Applied::Hash(self.hash.clone());
        }
        let (yielded, drifted) = self.sort_losses(seen).await?;
        let drift = if self.memory.applied.is(&self.hash) {
            let Some(drift) = self.edit(seen, origin, drifted) else { return Ok(Some(self.health(seen, &yielded))) };
            if let Some(Finding { mut conflicts, retry_at, .. }) = self.reason_not_to_repair(&drift) {
                let mut health = self.health(seen, &yielded);
                conflicts.append(&mut health.conflicts);
                return Ok(Some(Finding { conflicts, retry_at, ..health }));
            }
            Some(drift)
        } else if self.hold {
            return Ok(Some(Finding::held(key)));
        } else {
            None
        };
        self.update(resource, seen, origin, &yielded, events, drift).await.map(|()| None)
    }

    fn health(&mut self, seen: &Seen, yielded: &[&Lost]) -> Finding {
        let (key, judged) = (self.manifest.key(), &seen.health);
        self.memory.pod_watch = judged.pods.as_ref().map(|_| self.applier.pods(&key.namespace));
        let pods = self.memory.pod_watch.as_ref().zip(judged.pods.as_ref());
        let trouble = pods.and_then(|(watch, pods)| watch.trouble(pods, &self.desired.owner));
        let (health, cause) =
            trouble.filter(|(health, _)| *health >= judged.health).unwrap_or((judged.health, judged.message.clone()));
        let message = match health {
            Health::Ready => yielded.first().map_or_else(String::new, |lost| {
                format!("{key}: {:.300} is left to {}", lost.path, lost.manager.as_deref().unwrap_or(fields::UNKNOWN))
            }),
            // Our own kinds name the child at fault, which is the root cause.
            _ if key.group == "slicefed.dev" && cause.contains('/') => cause,
            _ => format!("{key}: {cause}"),
        };
        Finding {
            conflicts: seen.conflicts.clone(),
            blocks: key.is_definition() && health != Health::Ready,
            ..Finding::new(health, message)
        }
    }

    async fn failure(&mut self, error: &ApiError) -> Finding {
        if error.code() == Some(404) {
            self.applier.kubernetes().forget(self.manifest.reference()).await;
            self.memory.kind_watch = None;
        }
        let Some(field) = error.immutable_field() else { return Finding::failed(error, self.manifest.key()) };
        let clash = self.clash(ConflictKind::Immutable, field, "the API server");
        Finding { blocks: true, conflicts: vec![clash.clone()], ..Finding::new(Health::Failed, clash.to_string()) }
    }

    fn clash(&self, kind: ConflictKind, field: String, other: &str) -> Clash {
        Clash { kind, object: self.manifest.key().clone(), field: format!("{field:.300}"), other: other.to_owned() }
    }
}
