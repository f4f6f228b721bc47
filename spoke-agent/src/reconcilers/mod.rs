//! Local reconcilers. Each only builds its children; the [`driver`] does the rest.

mod driver;
mod evidence;
mod function;
mod policy;
mod slice;
mod status;
mod world;

use std::{net::Ipv4Addr, sync::Arc};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION, definitions,
    problem::{Problem, decode},
    spoke::{LocalStatus, Plane},
    work::{Adopt, Content, Health, Manifest, ObjectKey, ObjectRef, Outcome, Policy},
};
use tokio::sync::{Notify, watch};

use self::{evidence::Witness, function::Functions, policy::Policies, slice::Slices, status::Assessment, world::World};
use crate::{
    applier::{Applier, Desired, Owner},
    backoff::until_done,
    kubernetes::{Kubernetes, Resource},
    surroundings::Observations,
};

/// Stands for an address that only the cluster can give.
const PLACEHOLDER: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);

/// What the reconcilers share.
struct Context {
    applier: Applier,
    world: watch::Receiver<World>,
    witness: Witness,
}

/// What children are built from, beside the spec.
struct Known<'a> {
    /// The address that a child has in the cluster.
    address: &'a dyn Fn(&ObjectKey, Plane) -> Option<Ipv4Addr>,
    world: &'a World,
}

#[derive(Default)]
struct Built {
    children: Vec<Value>,
    deferred: Option<Deferred>,
}

/// Children that cannot be built yet. Those that exist are left as they are.
struct Deferred {
    children: Vec<ObjectKey>,
    reason: String,
}

impl Built {
    fn defers(&self, child: &ObjectKey) -> bool {
        self.deferred.as_ref().is_some_and(|deferred| deferred.children.contains(child))
    }
}

struct Subject<'a, Spec> {
    key: &'a ObjectKey,
    spec: Spec,
    earlier: &'a LocalStatus,
}

trait Reconciler: Send + Sync + 'static {
    type Spec: DeserializeOwned + Send;
    const KIND: &str;

    /// A pure function. The children need no owner, and no namespace if the resource has one.
    fn build(key: &ObjectKey, spec: &Self::Spec, known: &Known) -> Result<Built, Problem>;

    /// How the resource stands, given how its children do.
    fn assess(
        context: &Context,
        subject: Subject<'_, Self::Spec>,
        outcome: Outcome,
    ) -> impl Future<Output = Assessment> + Send;

    fn spec(object: &Value) -> Result<Self::Spec, Problem> {
        decode(object["spec"].clone())
    }
}

async fn resource_of<R: Reconciler>(kubernetes: &Kubernetes) -> Arc<Resource> {
    let namespace = if R::KIND == Policies::KIND { "" } else { "any" };
    let any =
        ObjectRef { api_version: API_VERSION.into(), key: ObjectKey::new(API_VERSION, R::KIND, namespace, "any") };
    until_done("find the agent's own kinds", || kubernetes.locate(&any)).await
}

/// Validates a resource and builds its children, owned by it if it exists.
fn children_of<R: Reconciler>(
    key: &ObjectKey,
    parent: &Value,
    known: &Known,
) -> Result<(Vec<Manifest>, Built), Problem> {
    let mut built =
        R::spec(parent).and_then(|spec| R::build(key, &spec, known)).map_err(|problem| problem.under("spec"))?;
    let owned = std::mem::take(&mut built.children).into_iter().map(|mut child| {
        if !key.namespace.is_empty() {
            child["metadata"]["namespace"] = json!(key.namespace);
        }
        if let Some(uid) = parent["metadata"].get("uid") {
            child["metadata"]["ownerReferences"] =
                json!([{"apiVersion": API_VERSION, "kind": R::KIND, "name": key.name, "uid": uid, "controller": true, "blockOwnerDeletion": true}]);
        }
        Manifest::from_value(child)
    });
    Ok((owned.collect::<Result<_, _>>()?, built))
}

/// An object and all that reconcilers would make of it, for a dry run.
pub fn with_descendants(object: &Manifest) -> Vec<Manifest> {
    let (key, known) = (object.key(), &Known { address: &|_, _| Some(PLACEHOLDER), world: &World::default() });
    let built = match (key.group.as_str(), key.kind.as_str()) {
        ("slicefed.dev", Slices::KIND) => children_of::<Slices>(key, &object.to_value(), known).ok(),
        ("slicefed.dev", Functions::KIND) => children_of::<Functions>(key, &object.to_value(), known).ok(),
        _ => None,
    };
    std::iter::once(object.clone())
        .chain(built.iter().flat_map(|(children, _)| children).flat_map(with_descendants))
        .collect()
}

/// Returns once the CRDs are served and the reconcilers run.
pub async fn start(applier: &Applier, namespace: &str, observations: watch::Receiver<Observations>) {
    let (announce, mut installed) = watch::channel(false);
    tokio::spawn(keep_definitions(applier.clone(), announce));
    installed.wait_for(|installed| *installed).await.ok();
    let world = world::observe(applier.kubernetes(), namespace, observations).await;
    let context = Arc::new(Context { applier: applier.clone(), world, witness: Witness::new(applier) });
    driver::start::<Policies>(&context).await;
    driver::start::<Slices>(&context).await;
    driver::start::<Functions>(&context).await;
}

async fn keep_definitions(applier: Applier, installed: watch::Sender<bool>) {
    let objects = definitions::spoke()
        .into_iter()
        .map(|definition| Manifest::from_value(json!(definition)).expect("a valid object"));
    let desired = Arc::new(Desired::new(
        Owner::Agent,
        Content::new(Policy { adopt: Adopt::Always, ..Policy::default() }, objects.collect()),
    ));
    let wake = Arc::new(Notify::new());
    applier.submit([(desired.clone(), crate::applier::waker(&wake))]);
    while let Some(pass) = applier.sync(&desired).await {
        // A definition that is being deleted waits for the reconcilers' finalizers, so they must not wait for it.
        if pass.outcome.health == Health::Ready || pass.is_lingering {
            installed.send_replace(true);
        }
        crate::applier::rest(&wake, pass.retry_at).await;
    }
}
