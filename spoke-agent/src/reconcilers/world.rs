//! What reconcilers must know of their cluster beyond their own children.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    pin::pin,
};

use futures::StreamExt;
use ipnet::IpNet;
use serde_json::Value;
use slicefed_crds::{
    hub::{Limits, TelecomPolicySpec},
    problem::Problem,
    spoke::SLICES_PREFIX,
};
use tokio::sync::watch;

use super::{Reconciler, policy::Policies, resource_of, slice::Slices};
use crate::{
    kubernetes::{Kubernetes, mirror, text},
    surroundings::{Observations, update},
};

#[derive(Clone, Default, PartialEq)]
pub(super) struct World {
    pub agent_namespace: String,
    pub policies: BTreeMap<String, TelecomPolicySpec>,
    pub slice_namespaces: BTreeSet<String>,
    pub pod_ranges: Vec<IpNet>,
}

pub(super) fn tenant_of(namespace: &str) -> &str {
    namespace.strip_prefix(SLICES_PREFIX).unwrap_or("default")
}

impl World {
    pub fn covering(&self, namespace: &str) -> impl Iterator<Item = (&String, &TelecomPolicySpec)> {
        self.policies.iter().filter(move |(_, policy)| policy.covers(tenant_of(namespace)))
    }

    /// Names the first policy whose limits `check` finds broken.
    pub fn admit(&self, namespace: &str, check: impl Fn(&Limits) -> Result<(), String>) -> Result<(), Problem> {
        self.covering(namespace).try_for_each(|(name, policy)| {
            check(&policy.limits).map_err(|cause| Problem::at("", format!("breaks TelecomPolicy {name}: {cause}")))
        })
    }
}

/// Returns once all of it has been listed: half a view would admit too much, and prune what isolates.
pub(super) async fn observe(
    kubernetes: &Kubernetes,
    agent_namespace: &str,
    mut observations: watch::Receiver<Observations>,
) -> watch::Receiver<World> {
    let (world, receiver) = watch::channel(World { agent_namespace: agent_namespace.into(), ..World::default() });
    // One that cannot be read says so in its own status.
    let policy = |policy: &Value| Some((text(&policy["metadata"]["name"]).to_owned(), Policies::spec(policy).ok()?));
    follow::<Policies, _>(kubernetes, &world, policy, |world, all| world.policies = all.into_iter().collect()).await;
    let namespace = |slice: &Value| Some(text(&slice["metadata"]["namespace"]).to_owned());
    follow::<Slices, _>(kubernetes, &world, namespace, |world, all| world.slice_namespaces = all.into_iter().collect())
        .await;

    observations.wait_for(|observations| observations.pod_ranges.is_some()).await.ok();
    let copy = move |observations: &mut watch::Receiver<Observations>| {
        let ranges = observations.borrow_and_update().pod_ranges.clone().unwrap_or_default();
        update(&world, |world| world.pod_ranges = ranges);
    };
    copy(&mut observations);
    tokio::spawn(async move {
        while observations.changed().await.is_ok() {
            copy(&mut observations);
        }
    });
    receiver
}

/// Keeps one part of the world up to date, from the objects of a kind that are not being deleted.
async fn follow<R: Reconciler, T: Clone + Send + 'static>(
    kubernetes: &Kubernetes,
    world: &watch::Sender<World>,
    summarise: fn(&Value) -> Option<T>,
    store: fn(&mut World, Vec<T>),
) {
    let events = kubernetes.watch(&*resource_of::<R>(kubernetes).await, "", "", "");
    let (world, (announce, mut listed)) = (world.clone(), watch::channel(()));
    tokio::spawn(async move {
        let (mut events, mut all) = (pin!(events), HashMap::new());
        let living = |object: &Value| summarise(object).filter(|_| object["metadata"]["deletionTimestamp"].is_null());
        while let Some(event) = events.next().await {
            if mirror(&mut all, event, living) {
                update(&world, |world| store(world, all.values().cloned().collect()));
                announce.send_replace(());
            }
        }
    });
    listed.changed().await.ok();
}
