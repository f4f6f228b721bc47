//! Brings one object to what its winning owner wants.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use serde_json::{Value, json};
use slicefed_crds::work::{Adopt, Clash, ConflictKind, Health, Manifest, OnDrift, OnImmutableChange, Ruling};
use tokio::time::Instant;

use super::{
    Applier, Desired, Owner,
    fields::{self, Lost, UNKNOWN},
    live::{self, Live, Origin, Seen},
    pass::Finding,
    pods::PodWatch,
    watches::Watch,
};
use crate::{
    backoff::Backoff,
    kubernetes::{ApiError, Resource, Result},
    metrics,
};

/// Repairs that follow each other within this long are one fight.
const FIGHT_MEMORY: Duration = Duration::from_secs(60);
/// Repairs made at once before backing off. People delete things by hand more often than controllers do.
const FREE_REPAIRS: u32 = 5;
const FREE_RECREATIONS: u32 = 20;
const FIGHT_BACKOFF: Backoff = Backoff::new(Duration::from_secs(10), Duration::from_secs(300));
/// No object has this resourceVersion, so an apply that names it can only create.
const CREATE_ONLY: &str = "1";

/// What the applier remembers of one object between syncs.
#[derive(Default)]
pub(super) struct Memory {
    pub kind_watch: Option<Arc<Watch>>,
    /// While the object lacks our label.
    pub own_watch: Option<Arc<Watch>>,
    pod_watch: Option<Arc<PodWatch>>,
    /// The manifest last handled, and its hash.
    hashed: Option<(Manifest, String)>,
    /// The hash that the object was last known to match. Any difference from it is drift.
    applied: Option<String>,
    /// The object that was ours, in case its marks are stripped.
    pub held: Option<(String, Origin)>,
    /// Fields that the server would not keep even straight after our own write.
    dropped: Vec<String>,
    /// For a resourceVersion: how a foreign object differs, and whether an autoscaler targets it.
    mismatch: Option<(u64, Option<String>)>,
    autoscaled: Option<(u64, bool)>,
    fight: Option<Fight>,
    setback: Option<Setback>,
    /// How its removal stood, so that it is not read again until something happens.
    pub removal: Option<(Circumstances, Finding)>,
}

/// The wish, the count of openings, and a mark of the object's state.
pub(super) type Circumstances = (u64, u64, u64);

struct Fight {
    repairs: u32,
    last: Instant,
    backoff: Backoff,
    resume_at: Option<Instant>,
}

/// A write that failed, and is not to be repeated yet.
struct Setback {
    finding: Finding,
    backoff: Backoff,
    circumstances: Circumstances,
}

impl Memory {
    /// The last failure, while it is too early to try again.
    pub fn backing_off(&self, circumstances: Circumstances) -> Option<Finding> {
        let setback = self.setback.as_ref().filter(|setback| setback.circumstances == circumstances)?;
        setback.finding.retry_at.is_some_and(|time| time > Instant::now()).then(|| setback.finding.clone())
    }

    /// Turns an attempt's result into a finding, backing off further if it failed.
    pub fn conclude(&mut self, result: Result<Finding, Finding>, circumstances: Circumstances) -> Finding {
        let earlier = self.setback.take().filter(|setback| setback.circumstances.0 == circumstances.0);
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

impl Applier {
    /// A failure is retried early only for a new wish, an opening, or a change in a conflicting object.
    pub(super) fn circumstances(&self, desired: &Arc<Desired>, events: u64) -> Circumstances {
        (desired.serial, self.0.openings.load(Ordering::Relaxed), events)
    }

    /// With `hold`, something that it depends on is not in place, so it may be repaired but not changed.
    pub(super) async fn converge(&self, desired: &Arc<Desired>, manifest: &Manifest, hold: bool) -> Finding {
        let key = manifest.key();
        let Some(memory) = self.0.state.lock().slot(key).map(|slot| slot.memory.clone()) else {
            return Finding::superseded();
        };
        let memory = &mut *memory.lock().await;
        if memory.hashed.as_ref().is_none_or(|(hashed, _)| hashed != manifest) {
            let salt = if key.is_secret() { &self.0.salt } else { &[0; 32] };
            memory.hashed = Some((
                manifest.clone(),
                format!("{:.20}", blake3::keyed_hash(salt, manifest.json().as_bytes()).to_hex()),
            ));
            (memory.mismatch, memory.fight) = (None, None);
        }
        let hash = memory.hashed.as_ref().map(|(_, hash)| hash.clone()).unwrap_or_default();
        let is_gone = self.0.state.lock().slot(key).is_some_and(|slot| matches!(slot.live, Live::Unknown));
        let circumstances = |is_gone: bool| self.circumstances(desired, u64::from(is_gone));
        if let Some(finding) = memory.backing_off(circumstances(is_gone)) {
            return finding;
        }
        let mut step = Step { applier: self, desired, manifest, hash, hold, memory };
        let result = match step.run().await {
            Ok(finding) => Ok(finding),
            Err(error) => {
                if error.code() == Some(404) {
                    self.kubernetes().forget(manifest.reference()).await;
                    step.memory.kind_watch = None;
                }
                Err(step.failure(&error))
            }
        };
        let is_gone = self.0.state.lock().slot(key).is_some_and(|slot| matches!(slot.live, Live::Unknown));
        memory.conclude(result, circumstances(is_gone))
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
        // Each round ends in a finding or learns something. Many rounds mean that someone else is racing us.
        for _ in 0..8 {
            let (live, events) = {
                let state = applier.0.state.lock();
                let Some(slot) = state.slot(key).filter(|_| state.is_current(self.desired)) else {
                    return Ok(Finding::superseded());
                };
                if let (Some(winner), Some(theirs)) =
                    (slot.winner(), slot.manifest().filter(|theirs| *theirs != self.manifest))
                {
                    let field =
                        fields::first_difference(&self.manifest.to_value(), &theirs.to_value()).unwrap_or_default();
                    return Ok(Finding::withheld(self.clash(
                        ConflictKind::Ownership,
                        field,
                        &winner.owner.to_string(),
                    )));
                }
                (slot.live.clone(), slot.events)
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
            match outcome {
                Ok(None) => {}
                // It appeared, vanished or was replaced since we looked.
                Err(error)
                    if error.code() == Some(409) || error.immutable_field().as_deref() == Some("/metadata/uid") =>
                {
                    applier.0.state.lock().forget_live(key);
                }
                Ok(Some(finding)) => {
                    let is_unseen =
                        !matches!(&live, Live::Present(seen) if seen.is_labelled) && !finding.conflicts.is_empty();
                    self.memory.own_watch = is_unseen.then(|| applier.watch(resource, Some(key)));
                    return Ok(finding);
                }
                Err(error) => return Err(error),
            }
        }
        Err(ApiError::Unreachable("it keeps changing".into()))
    }

    async fn missing(&mut self, resource: &Resource, events: u64) -> Result<Option<Finding>> {
        // After a restart, only the record tells a deleted object from one never made. A pause errs towards doing nothing.
        let is_from_before = self.memory.applied.is_none()
            && (self.desired.is_settled || (self.desired.is_resumed && self.applier.is_paused()));
        let drift = (is_from_before || self.memory.applied.as_ref() == Some(&self.hash))
            .then(|| self.clash(ConflictKind::Drift, String::new(), UNKNOWN));
        if let Some(finding) = drift.as_ref().and_then(|drift| self.reason_not_to_repair(drift)) {
            return Ok(Some(Finding { health: Health::Failed, ..finding }));
        }
        if self.hold && drift.is_none() {
            return Ok(Some(Finding::held(self.manifest.key())));
        }
        let mut object = self.manifest.to_value();
        object["metadata"]["resourceVersion"] = json!(CREATE_ONLY);
        self.write(resource, object, Origin::Created, events, drift).await?;
        if self.manifest.key().is_namespace() || self.manifest.key().is_definition() {
            self.applier.retry_now();
        }
        Ok(None)
    }

    async fn present(&mut self, resource: &Resource, seen: &Seen, events: u64) -> Result<Option<Finding>> {
        let key = self.manifest.key();
        if let Some(lingering) = &seen.terminating {
            return Ok(Some(Finding {
                blocks: true,
                ..Finding::new(Health::Progressing, format!("{key} {lingering}"))
            }));
        }
        let origin = match (seen.origin, &self.memory.held) {
            (Some(Origin::Leftover), _) => Origin::Created,
            (Some(origin), _) => origin,
            (None, Some((uid, origin))) if *uid == seen.uid => *origin,
            // Someone put their own in place of ours. It is repaired, but it is not ours to delete.
            (None, Some(_)) => Origin::Adopted,
            (None, None) => match self.refusal_to_adopt(resource, seen).await? {
                Some(clash) => return Ok(Some(Finding::withheld(clash))),
                None => Origin::Adopted,
            },
        };
        let is_marked = seen.is_labelled && seen.origin == Some(origin) && seen.applied == self.hash;
        if is_marked || seen.origin.is_some() {
            self.memory.held = Some((seen.uid.clone(), origin));
        }
        if seen.applied == self.hash && seen.origin != Some(Origin::Leftover) {
            self.memory.applied = Some(self.hash.clone());
        }
        let was_applied = self.memory.applied.as_ref() == Some(&self.hash);

        let (mut yielded, mut drifted) = (Vec::new(), None);
        for lost in &seen.lost {
            if (was_applied || lost.manager.is_some()) && self.yields(lost, seen).await? {
                yielded.push(lost.path.as_str());
            } else if lost.differs
                && !self.memory.dropped.contains(&lost.path)
                && drifted.is_none_or(|first: &Lost| first.manager.is_none())
            {
                drifted = Some(lost);
            }
        }
        let drift = match drifted {
            _ if !was_applied => None,
            Some(lost) => {
                Some(self.clash(ConflictKind::Drift, lost.path.clone(), lost.manager.as_deref().unwrap_or(UNKNOWN)))
            }
            None if is_marked => return Ok(Some(self.health(seen))),
            None => Some(self.clash(ConflictKind::Drift, "/metadata".into(), &seen.last_manager)),
        };
        if let Some(Finding { conflicts, retry_at, .. }) =
            drift.as_ref().and_then(|drift| self.reason_not_to_repair(drift))
        {
            let health = self.health(seen);
            return Ok(Some(Finding { conflicts: [conflicts, health.conflicts.clone()].concat(), retry_at, ..health }));
        }
        if self.hold && drift.is_none() {
            return Ok(Some(Finding::held(key)));
        }

        let mut object = self.manifest.to_value();
        fields::omit(&mut object, yielded.into_iter());
        object["metadata"]["uid"] = json!(seen.uid);
        match self.write(resource, object, origin, events, drift).await {
            Err(error)
                if error.immutable_field().is_some_and(|field| field != "/metadata/uid")
                    && self.may_recreate(origin) =>
            {
                self.applier.kubernetes().event(
                    self.manifest.reference(),
                    &seen.uid,
                    true,
                    "Recreating",
                    "an immutable field has changed",
                );
                self.applier.kubernetes().delete(&resource.path(key), Some(&seen.uid), false).await?;
                self.memory.applied = Some(String::new());
                self.applier.0.state.lock().forget_live(key);
                Ok(None)
            }
            result => result.map(|()| None),
        }
    }

    /// The policy covers only what slicefed made and what holds no data. A user's ruling covers the one object.
    fn may_recreate(&self, origin: Origin) -> bool {
        let key = self.manifest.key();
        let is_allowed =
            self.desired.content.policy.on_immutable_change == OnImmutableChange::Recreate && origin == Origin::Created;
        self.desired.ruling(key) == Some(Ruling::Recreate) || (is_allowed && !super::prune::holds_data(key))
    }

    async fn write(
        &mut self,
        resource: &Resource,
        mut object: Value,
        origin: Origin,
        events: u64,
        drift: Option<Clash>,
    ) -> Result<()> {
        let (applier, key) = (self.applier, self.manifest.key());
        live::mark(&mut object, origin, &self.hash);
        let written = applier.kubernetes().apply(&resource.path(key), &object, false).await?;
        let uid = crate::kubernetes::text(&written["metadata"]["uid"]);
        self.memory.dropped = fields::lost(&object, &written).into_iter().map(|lost| lost.path).collect();
        (self.memory.applied, self.memory.held) = (Some(self.hash.clone()), Some((uid.to_owned(), origin)));
        applier.0.state.lock().learn(key, events, resource, Some(&written), &self.desired.owner);
        if let Some(drift) = drift {
            let now = Instant::now();
            let fight = self.memory.fight.get_or_insert(Fight {
                repairs: 0,
                last: now,
                backoff: FIGHT_BACKOFF,
                resume_at: None,
            });
            (fight.repairs, fight.last, fight.resume_at) = (fight.repairs + 1, now, None);
            metrics::REPAIRS.inc();
            applier.kubernetes().event(
                self.manifest.reference(),
                uid,
                true,
                "DriftRepaired",
                &format!("{drift}; slicefed put it back"),
            );
        }
        Ok(())
    }

    fn reason_not_to_repair(&mut self, drift: &Clash) -> Option<Finding> {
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
        self.memory.fight.take_if(|fight| fight.resume_at.is_none() && now > fight.last + FIGHT_MEMORY);
        let free = if drift.field.is_empty() { FREE_RECREATIONS } else { FREE_REPAIRS };
        let fight = self.memory.fight.as_mut().filter(|fight| fight.repairs >= free)?;
        let resume_at = *fight.resume_at.get_or_insert_with(|| now + fight.backoff.delay());
        (now < resume_at).then(|| report(Clash { kind: ConflictKind::Contested, ..drift.clone() }, Some(resume_at)))
    }

    /// An object that was there first is adopted if applying the manifest would change nothing in it.
    async fn refusal_to_adopt(&mut self, resource: &Resource, seen: &Seen) -> Result<Option<Clash>> {
        let (kubernetes, key) = (self.applier.kubernetes(), self.manifest.key());
        if self.desired.content.policy.adopt == Adopt::Always
            || self.desired.ruling(key).is_some() && self.desired.ruling(key) != Some(Ruling::Recreate)
        {
            return Ok(None);
        }
        if self.memory.mismatch.as_ref().is_none_or(|(version, _)| *version != seen.version) {
            let comparable = |mut object: Value| {
                for field in ["managedFields", "generation", "resourceVersion"] {
                    object["metadata"][field] = Value::Null;
                }
                object["status"] = Value::Null;
                object
            };
            let held = comparable(kubernetes.get(&resource.path(key)).await?.unwrap_or_default());
            let field = match kubernetes.apply(&resource.path(key), &self.manifest.to_value(), true).await {
                Ok(result) => fields::first_difference(&held, &comparable(result)),
                Err(error) => Some(error.immutable_field().ok_or(error)?),
            };
            self.memory.mismatch = Some((seen.version, field));
        }
        let field = self.memory.mismatch.as_ref().and_then(|(_, field)| field.clone());
        Ok(field.map(|field| self.clash(ConflictKind::Preexisting, field, &seen.last_manager)))
    }

    /// Whether a field is someone else's to set.
    async fn yields(&mut self, lost: &Lost, seen: &Seen) -> Result<bool> {
        let key = self.manifest.key();
        let rules = self
            .desired
            .content
            .policy
            .ignore_fields
            .iter()
            .filter(|rule| rule.target.as_ref().is_none_or(|target| target.matches(key)));
        if rules.flat_map(|rule| &rule.paths).any(|root| fields::is_within(&lost.path, root.as_str())) {
            return Ok(true);
        }
        let Some(manager) = lost.manager.as_ref().filter(|_| lost.path == "/spec/replicas" || lost.by_scale) else {
            return Ok(false);
        };
        // `kubectl scale` is a person, unless an autoscaler is in charge anyway.
        if lost.by_scale && !manager.starts_with("kubectl") {
            return Ok(true);
        }
        if self.memory.autoscaled.is_none_or(|(version, _)| version != seen.version) && !key.namespace.is_empty() {
            let targets = |scaler: Value| {
                let target = &scaler["spec"]["scaleTargetRef"];
                (target["kind"] == key.kind && target["name"] == key.name).then_some(())
            };
            let scalers = format!("/apis/autoscaling/v2/namespaces/{}/horizontalpodautoscalers", key.namespace);
            self.memory.autoscaled =
                Some((seen.version, self.applier.kubernetes().find(&scalers, "", true, targets).await?.is_some()));
        }
        Ok(self.memory.autoscaled.is_some_and(|(_, autoscaled)| autoscaled))
    }

    fn health(&mut self, seen: &Seen) -> Finding {
        let (key, judged) = (self.manifest.key(), &seen.health);
        self.memory.pod_watch = judged.pods.as_ref().map(|_| self.applier.pods(&key.namespace));
        let trouble = self
            .memory
            .pod_watch
            .as_ref()
            .zip(judged.pods.as_ref())
            .and_then(|(watch, pods)| watch.trouble(pods, &self.desired.owner));
        let (health, message) =
            trouble.filter(|(health, _)| *health >= judged.health).unwrap_or((judged.health, judged.message.clone()));
        // Our own kinds name the child at fault, which is the root cause.
        let is_relayed = key.group == "slicefed.dev" && message.contains('/');
        let message = if is_relayed || health == Health::Ready { message } else { format!("{key}: {message}") };
        Finding {
            conflicts: seen.conflicts.clone(),
            blocks: key.is_definition() && health != Health::Ready,
            ..Finding::new(health, message)
        }
    }

    fn failure(&self, error: &ApiError) -> Finding {
        let Some(field) = error.immutable_field() else { return Finding::failed(error, self.manifest.key()) };
        let clash = self.clash(ConflictKind::Immutable, field, "the API server");
        Finding { blocks: true, conflicts: vec![clash.clone()], ..Finding::new(Health::Failed, clash.to_string()) }
    }

    fn clash(&self, kind: ConflictKind, field: String, other: &str) -> Clash {
        Clash { kind, object: self.manifest.key().clone(), field: format!("{field:.300}"), other: other.to_owned() }
    }
}
