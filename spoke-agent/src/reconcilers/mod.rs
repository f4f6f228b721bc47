//! Local reconcilers. Each only builds its children; the [`driver`] does the rest.

mod driver;
mod function;
mod slice;
mod status;

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION, definitions,
    problem::{Problem, decode},
    work::{Adopt, Content, Health, Manifest, ObjectKey, Policy},
};
use tokio::sync::{Notify, watch};

use self::{function::Functions, slice::Slices};
use crate::applier::{Applier, Desired, Owner};

/// Looks up the address that a child has in the cluster.
type Addresses<'a> = &'a dyn Fn(&ObjectKey) -> Option<String>;

#[derive(Default)]
struct Built {
    children: Vec<Value>,
    /// A child that cannot be built yet, and why. If it exists, it is left as it is.
    deferred: Option<(ObjectKey, String)>,
    /// The child whose address is the resource's own.
    front: Option<ObjectKey>,
}

trait Reconciler: Send + Sync + 'static {
    type Spec: DeserializeOwned;
    const KIND: &str;
    /// What its Ready condition rests on.
    const EVIDENCE: &str;

    /// A pure function. The children need no namespace and no owner.
    fn build(key: &ObjectKey, spec: Self::Spec, addresses: Addresses) -> Result<Built, Problem>;
}

/// Validates a resource and builds its children, owned by it if it exists.
fn children_of<R: Reconciler>(
    key: &ObjectKey,
    parent: &Value,
    addresses: Addresses,
) -> Result<(Vec<Manifest>, Built), Problem> {
    let mut built = decode(parent["spec"].clone())
        .and_then(|spec| R::build(key, spec, addresses))
        .map_err(|problem| problem.under("spec"))?;
    let owned = std::mem::take(&mut built.children).into_iter().map(|mut child| {
        child["metadata"]["namespace"] = json!(key.namespace);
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
    let (key, any_address): (_, Addresses) = (object.key(), &|_| Some("192.0.2.1".into()));
    let built = match (key.group.as_str(), key.kind.as_str()) {
        ("slicefed.dev", Slices::KIND) => children_of::<Slices>(key, &object.to_value(), any_address).ok(),
        ("slicefed.dev", Functions::KIND) => children_of::<Functions>(key, &object.to_value(), any_address).ok(),
        _ => None,
    };
    std::iter::once(object.clone())
        .chain(built.iter().flat_map(|(children, _)| children).flat_map(with_descendants))
        .collect()
}

/// Returns once the CRDs are served and the reconcilers run.
pub async fn start(applier: &Applier) {
    let (announce, mut installed) = watch::channel(false);
    tokio::spawn(keep_definitions(applier.clone(), announce));
    installed.wait_for(|installed| *installed).await.ok();
    driver::start::<Slices>(applier).await;
    driver::start::<Functions>(applier).await;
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
        installed.send_replace(pass.outcome.health == Health::Ready);
        crate::applier::rest(&wake, pass.retry_at).await;
    }
}
