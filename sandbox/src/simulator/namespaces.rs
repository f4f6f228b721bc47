//! Finishes deleting namespaces in a bare sandbox, where a deleted name could otherwise never be used again.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Namespace;
use kube::api::{DeleteParams, DynamicObject, ListParams, PostParams};
use kube::discovery::{Discovery, Scope, verbs};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher;
use kube::{Api, Client, ResourceExt};

use super::driver::drive;

const RECHECK: Duration = Duration::from_secs(1);

pub async fn run(client: Client, cluster: String) {
    let terminating = watcher::Config::default().fields("status.phase=Terminating");
    drive(&cluster, Controller::new(Api::all(client.clone()), terminating), client, reconcile).await;
}

async fn reconcile(cached: Arc<Namespace>, client: Arc<Client>) -> kube::Result<Action> {
    let (name, namespaces) = (cached.name_any(), Api::<Namespace>::all(Client::clone(&client)));
    // The cache may be behind: the name could belong to a new namespace by now.
    let current = namespaces.get_opt(&name).await?;
    let Some(mut namespace) = current.filter(|namespace| namespace.metadata.deletion_timestamp.is_some()) else {
        return Ok(Action::await_change());
    };
    let finalizers = namespace.spec.get_or_insert_default().finalizers.get_or_insert_default();
    let Some(ours) = finalizers.iter().position(|finalizer| finalizer == "kubernetes") else {
        return Ok(Action::await_change());
    };
    finalizers.remove(ours);
    if !delete_contents(&client, &name).await? {
        return Ok(Action::requeue(RECHECK));
    }
    namespaces.replace_subresource("finalize", &name, &PostParams::default(), &namespace).await?;
    Ok(Action::await_change())
}

/// Whether the namespace is now empty. Objects with finalizers stay until their controllers let go.
async fn delete_contents(client: &Client, namespace: &str) -> kube::Result<bool> {
    let discovery = Discovery::new(client.clone()).run_aggregated().await?;
    let resources: Vec<_> = discovery.groups().flat_map(|group| group.resources_by_stability()).collect();
    // Any other policy, or a grace period, would wait for a garbage collector or a kubelet.
    let at_once = DeleteParams::background().grace_period(0);
    let mut empty = true;
    for (resource, abilities) in resources {
        if abilities.scope != Scope::Namespaced || !abilities.supports_operation(verbs::DELETE_COLLECTION) {
            continue;
        }
        let objects = Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource);
        if any_exist(&objects).await? {
            objects.delete_collection(&at_once, &ListParams::default()).await?;
            empty &= !any_exist(&objects).await?;
        }
    }
    Ok(empty)
}

async fn any_exist(objects: &Api<DynamicObject>) -> kube::Result<bool> {
    Ok(!objects.list_metadata(&ListParams::default().limit(1)).await?.items.is_empty())
}
