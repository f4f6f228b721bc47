//! Drives any reconciler: validate, build, apply, prune, report.

use std::{
    collections::{HashMap, HashSet},
    marker::PhantomData,
    sync::Arc,
};

use futures::{StreamExt, future::ready};
use kube::runtime::{
    Controller, WatchStreamExt,
    controller::{self, Action},
    reflector::{self, store::Writer},
    watcher::{self, Event},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    spoke::LocalStatus,
    work::{Content, DeletionPolicy, Health, Manifest, ObjectKey, ObjectRef, Outcome, Policy, Stamp, Terms},
};
use tokio::{
    sync::{Notify, watch},
    time::Instant,
};

use super::{Built, Context, Known, Reconciler, Subject, children_of, resource_of, status, world::World};
use crate::{
    applier::{Applier, Desired, Owner, Pass, version_of},
    backoff::Backoff,
    kubernetes::{ApiError, BUDGET, Object, Resource, Result, list, text},
    metrics,
};

const FINALIZER: &str = "slicefed.dev/children";

struct Driver<R> {
    applier: Applier,
    context: Arc<Context>,
    resource: Arc<Resource>,
    notes: Mutex<HashMap<ObjectKey, Note>>,
    /// Resources whose children have changed.
    woken: Arc<(Mutex<HashSet<ObjectKey>>, Notify)>,
    reconciler: PhantomData<R>,
}

#[derive(Default)]
struct Note {
    /// The resource after our last write, until the watch catches up.
    written: Option<Value>,
    backoff: Option<Backoff>,
}

pub(super) async fn start<R: Reconciler>(context: &Arc<Context>) {
    let applier = &context.applier;
    let resource = resource_of::<R>(applier.kubernetes()).await;
    let driver = Arc::new(Driver::<R> {
        applier: applier.clone(),
        context: context.clone(),
        resource,
        notes: Mutex::default(),
        woken: Arc::default(),
        reconciler: PhantomData,
    });
    let kind = Resource::clone(&driver.resource);
    tokio::spawn(driver.clone().follow(context.world.clone()));

    let writer = Writer::new(kind.clone());
    let (store, observer) = (writer.as_reader(), driver.clone());
    let cached = store.clone();
    let events = applier
        .kubernetes()
        .watch(&kind, "", "", "")
        .filter_map(|event| ready(event.ok().map(Ok::<_, watcher::Error>)));
    let resources = (events.modify(|object| object.json["metadata"]["managedFields"] = Value::Null).reflect(writer))
        .inspect(move |event| match event {
            Ok(Event::Delete(object)) => observer.release(&observer.resource.key_of(&object.json)),
            Ok(Event::InitDone) => {
                let known: Vec<_> = observer.notes.lock().keys().cloned().collect();
                known
                    .iter()
                    .filter(|key| cached.get(&observer.reference(key)).is_none())
                    .for_each(|key| observer.release(key));
            }
            _ => {}
        })
        .applied_objects();
    let woken = futures::stream::unfold(driver.clone(), async |driver| {
        driver.woken.1.notified().await;
        let keys: Vec<_> = driver.woken.0.lock().drain().map(|key| driver.reference(&key)).collect();
        Some((futures::stream::iter(keys), driver))
    });
    let controller = Controller::for_stream_with(resources, store, kind)
        .with_config(controller::Config::default().concurrency(2 * BUDGET as u16))
        .reconcile_on(woken.flatten())
        .run(
            |object, driver| async move { driver.reconcile(&object.json).await },
            |object, error, driver| driver.back_off(&object.json, error),
            driver,
        );
    tokio::spawn(controller.for_each(|_| ready(())));
}

fn has_finalizer(object: &Value, name: &str) -> bool {
    list(&object["metadata"]["finalizers"]).iter().any(|finalizer| finalizer == name)
}

impl<R: Reconciler> Driver<R> {
    fn reference(&self, key: &ObjectKey) -> reflector::ObjectRef<Object> {
        let reference = reflector::ObjectRef::new_with(&key.name, Resource::clone(&self.resource));
        if key.namespace.is_empty() { reference } else { reference.within(&key.namespace) }
    }

    /// Any resource may depend on what has changed in the world.
    async fn follow(self: Arc<Self>, mut world: watch::Receiver<World>) {
        while world.changed().await.is_ok() {
            self.woken.0.lock().extend(self.notes.lock().keys().cloned());
            self.woken.1.notify_one();
        }
    }

    fn release(&self, key: &ObjectKey) {
        self.notes.lock().remove(key);
        self.context.witness.forget(key);
        self.applier.withdraw(&Owner::Parent(key.clone()));
    }

    fn back_off(&self, object: &Value, error: &ApiError) -> Action {
        let key = self.resource.key_of(object);
        tracing::warn!("cannot reconcile {}", error.about(&key));
        metrics::RECONCILES.with_label_values(&[R::KIND, "error"]).inc();
        self.notes.lock().get_mut(&key).map_or_else(Action::await_change, |note| {
            Action::requeue(note.backoff.get_or_insert(Backoff::RETRY).delay())
        })
    }

    async fn reconcile(&self, cached: &Value) -> Result<Action> {
        let (_timer, key) =
            (metrics::RECONCILE_SECONDS.with_label_values(&[R::KIND]).start_timer(), self.resource.key_of(cached));
        let written = self.notes.lock().entry(key.clone()).or_default().written.take();
        let mut object =
            written.filter(|written| version_of(written) > version_of(cached)).unwrap_or_else(|| cached.clone());
        let result = self.drive(&key, &mut object).await;
        if let Some(note) = self.notes.lock().get_mut(&key) {
            note.written = (version_of(&object) > version_of(cached)).then_some(object);
            note.backoff.take_if(|_| result.is_ok());
        }
        match result {
            // It changed or went meanwhile, and the watch will say so.
            Err(error) if matches!(error.code(), Some(404 | 409)) => Ok(Action::await_change()),
            result => {
                let retry_at = result?;
                metrics::RECONCILES.with_label_values(&[R::KIND, "success"]).inc();
                Ok(retry_at.map_or_else(Action::await_change, |time| {
                    Action::requeue(time.saturating_duration_since(Instant::now()))
                }))
            }
        }
    }

    /// Returns when to try again.
    async fn drive(&self, key: &ObjectKey, object: &mut Value) -> Result<Option<Instant>> {
        let is_deleting = object["metadata"].get("deletionTimestamp").is_some();
        match (is_deleting, has_finalizer(object, FINALIZER)) {
            (true, false) => return Ok(None),
            (false, false) => self.set_finalizer(key, object, true).await?,
            _ => {}
        }
        let earlier: LocalStatus = serde_json::from_value(object["status"].clone()).unwrap_or_default();
        let build = || {
            let address = &|child: &_, plane| self.applier.address(child, plane);
            children_of::<R>(key, object, &Known { address, world: &self.context.world.borrow() })
        };
        let (mut built, mut rounds) = (build(), 0);
        // Applying one child can give the address that another needs.
        let (desired, pass, built) = loop {
            let (children, rest) = match built {
                Ok(built) => built,
                Err(_) if is_deleting => Default::default(),
                // The children stay as they are, until the resource or a policy is edited.
                Err(problem) => {
                    let outcome =
                        Outcome { health: Health::Failed, message: format!("{key}: {problem}"), ..Outcome::default() };
                    let status = status::next(&earlier, object, status::State::Invalid(outcome));
                    return self.report(key, object, &earlier, status).await.map(|()| None);
                }
            };
            let desired = self.submit(key, object, &earlier, &children, &rest);
            let Some(pass) = self.applier.sync(&desired).await else { return Ok(None) };
            (built, rounds) = (build(), rounds + 1);
            if is_deleting || rounds == 3 || built.as_ref().is_ok_and(|(again, _)| *again == children) {
                break (desired, pass, rest);
            }
        };
        let Pass { mut outcome, is_pruned, mut retry_at, .. } = pass;
        if is_deleting && is_pruned {
            self.set_finalizer(key, object, false).await?;
            self.release(key);
            return Ok(None);
        }
        if let Some(deferred) = built.deferred.as_ref().filter(|_| outcome.health == Health::Ready) {
            (outcome.health, outcome.message) = (Health::Progressing, deferred.reason.clone());
        }
        let state = match R::spec(object).ok().filter(|_| !is_deleting) {
            Some(spec) => {
                let assessment = R::assess(&self.context, Subject { key, spec, earlier: &earlier }, outcome).await;
                retry_at = retry_at.into_iter().chain(assessment.again_at).min();
                status::State::Applied(assessment)
            }
            None => status::State::Deleting(outcome),
        };
        let mut status = status::next(&earlier, object, state);
        let is_kept = |child: &&ObjectRef| !is_deleting && built.defers(&child.key);
        let wanted = desired.inventory().take(if is_pruned { desired.content.objects.len() } else { usize::MAX });
        status.inventory = wanted.chain(earlier.inventory.iter().filter(is_kept)).cloned().collect();
        self.report(key, object, &earlier, status).await.map(|()| retry_at)
    }

    /// Tells the applier what the resource wants, unless it knows.
    fn submit(
        &self,
        key: &ObjectKey,
        object: &Value,
        status: &LocalStatus,
        children: &[Manifest],
        built: &Built,
    ) -> Arc<Desired> {
        let owner = Owner::Parent(key.clone());
        let is_deleting = object["metadata"].get("deletionTimestamp").is_some();
        let earlier = self.applier.desired(&owner);
        // Children are treated as the work above them says. A function's slice may not have been reconciled yet.
        let parent = list(&object["metadata"]["ownerReferences"]).first().map(|parent| {
            ObjectKey::new(text(&parent["apiVersion"]), text(&parent["kind"]), &key.namespace, text(&parent["name"]))
        });
        let above =
            [Some(key), parent.as_ref()].into_iter().flatten().find_map(|key| Some((self.applier.holder(key)?, key)));
        let inherited = above.as_ref().map(|(work, _)| work.content.policy.clone()).unwrap_or_default();
        let deletion_policy =
            if has_finalizer(object, "orphan") { DeletionPolicy::Orphan } else { DeletionPolicy::Delete };
        let policy = Policy { adopt: Default::default(), deletion_policy, ..inherited };
        let since = above.as_ref().map_or(Stamp { epoch: u64::MAX, sequence: 0 }, |(work, key)| work.since(key));

        let mut desired = Desired {
            tenant: above.and_then(|(work, _)| work.tenant.clone()),
            terms: Terms { since, ..Terms::default() },
            is_resumed: !status.inventory.is_empty(),
            is_settled: status.observed_generation == object["metadata"]["generation"]
                && status::was_complete(status)
                // A policy can call for a new child with no edit of the resource.
                && children.iter().all(|child| status.inventory.contains(child.reference())),
            ..Desired::new(owner, Content::new(policy, if is_deleting { Vec::new() } else { children.to_vec() }))
        };
        let claimed = earlier.iter().flat_map(|earlier| earlier.content.objects.iter());
        let known = claimed.chain(children).map(Manifest::reference).chain(&status.inventory);
        desired.retire(known.filter(|child| is_deleting || !built.defers(&child.key)));

        let is_same = |earlier: &Arc<Desired>| {
            (&earlier.content.objects, &earlier.content.policy, &earlier.terms)
                == (&desired.content.objects, &desired.content.policy, &desired.terms)
                && desired.retired.iter().all(|old| earlier.retired.contains(old))
        };
        earlier.clone().filter(is_same).unwrap_or_else(|| {
            let (desired, woken, key) = (Arc::new(desired), self.woken.clone(), key.clone());
            let wake = move || {
                woken.0.lock().insert(key.clone());
                woken.1.notify_one();
            };
            self.applier.submit([(desired.clone(), Arc::new(wake) as crate::applier::Waker)]);
            desired
        })
    }

    async fn set_finalizer(&self, key: &ObjectKey, object: &mut Value, present: bool) -> Result<()> {
        let others =
            list(&object["metadata"]["finalizers"]).iter().map(text).filter(|finalizer| *finalizer != FINALIZER);
        let finalizers: Vec<_> = others.chain(present.then_some(FINALIZER)).collect();
        let patch =
            json!({"metadata": {"resourceVersion": object["metadata"]["resourceVersion"], "finalizers": finalizers}});
        *object = self.applier.kubernetes().merge(&self.resource.path(key), &patch).await?;
        Ok(())
    }

    /// Writes the status only if it differs, and records an Event when readiness changes.
    async fn report(
        &self,
        key: &ObjectKey,
        object: &mut Value,
        earlier: &LocalStatus,
        status: LocalStatus,
    ) -> Result<()> {
        if status == *earlier {
            return Ok(());
        }
        let (kubernetes, uid) = (self.applier.kubernetes(), text(&object["metadata"]["uid"]).to_owned());
        *object = kubernetes
            .merge(&format!("{}/status", self.resource.path(key)), &json!({"metadata": {"uid": uid}, "status": status}))
            .await?;
        if let Some((is_warning, ready)) = status::news(earlier, &status) {
            kubernetes.event(
                &ObjectRef { api_version: API_VERSION.into(), key: key.clone() },
                &uid,
                is_warning,
                &ready.reason,
                &ready.message,
            );
        }
        Ok(())
    }
}
