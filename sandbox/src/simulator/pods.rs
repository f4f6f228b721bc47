//! Binds pods, reports them as started, and finishes deleting them.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use futures::{Stream, StreamExt};
use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod, PodSpec, PodStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Status, Time};
use kube::api::{DeleteParams, ListParams, PostParams, Preconditions};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::reflector::Store;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, ResourceExt};
use serde_json::json;

use super::driver::{ShortPause, drive};
use super::nodes;
use super::pod_status::{self, FailingImages};

const FAILING_IMAGES: &str = "sandbox-failing-images";

struct Context {
    client: Client,
    nodes: Api<Node>,
    system_config: Api<ConfigMap>,
    pods: Store<Pod>,
    next_address: AtomicU16,
}

pub async fn run(client: Client, cluster: String) {
    nodes::register(&client, &cluster).await;
    let nodes = Api::<Node>::all(client.clone());
    let system_config = Api::<ConfigMap>::namespaced(client.clone(), "kube-system");
    let failing_images = watcher::Config::default().fields(&format!("metadata.name={FAILING_IMAGES}"));
    let controller = Controller::new(Api::<Pod>::all(client.clone()), watcher::Config::default())
        .reconcile_all_on(changes(watcher(system_config.clone(), failing_images)))
        .reconcile_all_on(changes(watcher(nodes.clone(), watcher::Config::default())));
    let context = Context { client, nodes, system_config, pods: controller.store(), next_address: AtomicU16::new(1) };
    drive(&cluster, controller, context, reconcile).await;
}

/// The end of a relist counts as a change, since a deletion may have been missed.
fn changes<K>(events: impl Stream<Item = watcher::Result<watcher::Event<K>>>) -> impl Stream<Item = ()> {
    use watcher::Event::{Apply, Delete, InitDone};
    events
        .backoff(ShortPause)
        .filter_map(|event| std::future::ready(matches!(event, Ok(Apply(_) | Delete(_) | InitDone)).then_some(())))
}

async fn reconcile(pod: Arc<Pod>, context: Arc<Context>) -> kube::Result<Action> {
    let api = Api::<Pod>::namespaced(context.client.clone(), &pod.namespace().unwrap_or_default());
    match &pod.spec {
        _ if pod.metadata.deletion_timestamp.is_some() => finish_deleting(&api, &pod).await?,
        Some(spec) if spec.node_name.is_none() => bind(&api, &pod, spec, &context).await?,
        Some(spec) if !pod_status::is_settled(&pod) => start(&api, &pod, spec, &context).await?,
        _ => {}
    }
    Ok(Action::await_change())
}

async fn finish_deleting(api: &Api<Pod>, pod: &Pod) -> kube::Result<()> {
    // At zero, only finalizers still hold it.
    if pod.metadata.deletion_grace_period_seconds != Some(0) {
        // A StatefulSet gives the name to a new pod at once.
        let this_pod = Preconditions { uid: pod.uid(), resource_version: None };
        api.delete(&pod.name_any(), &DeleteParams::default().grace_period(0).preconditions(this_pod)).await?;
    }
    Ok(())
}

async fn bind(api: &Api<Pod>, pod: &Pod, spec: &PodSpec, context: &Context) -> kube::Result<()> {
    if spec.scheduling_gates.as_ref().is_some_and(|gates| !gates.is_empty()) {
        return Ok(());
    }
    let mut candidates = context.nodes.list(&ListParams::default().labels(nodes::SIMULATED_LABEL)).await?.items;
    candidates.retain(|node| nodes::fits(node, spec));
    let Some(node) = fastrand::choice(candidates) else {
        return report(api, pod, pod_status::unschedulable(pod, &now())).await;
    };
    let binding = json!({
        "apiVersion": "v1",
        "kind": "Binding",
        "metadata": {"name": pod.name_any(), "uid": pod.uid()},
        "target": {"kind": "Node", "name": node.name_any()},
    });
    api.create_subresource::<_, Status>("binding", &pod.name_any(), &PostParams::default(), &binding).await.map(drop)
}

async fn start(api: &Api<Pod>, pod: &Pod, spec: &PodSpec, context: &Context) -> kube::Result<()> {
    // Read, not cached: an image listed just before the pod was created must fail, whichever watch is ahead.
    let listed = context.system_config.get_opt(FAILING_IMAGES).await?.and_then(|map| map.data?.remove("images"));
    let failing = FailingImages(listed.unwrap_or_default());
    let address = address_of(pod).map_or_else(|| context.free_address(), str::to_owned);
    report(api, pod, pod_status::started(pod, spec, &failing, address, &now())).await
}

async fn report(api: &Api<Pod>, pod: &Pod, status: PodStatus) -> kube::Result<()> {
    if pod.status.as_ref() != Some(&status) {
        let updated = Pod { status: Some(status), ..pod.clone() };
        api.replace_status(&pod.name_any(), &PostParams::default(), &updated).await?;
    }
    Ok(())
}

impl Context {
    fn free_address(&self) -> String {
        let pods = self.pods.state();
        let used: HashSet<_> = pods.iter().filter_map(|pod| address_of(pod)).collect();
        let next = || {
            let [high, low] = self.next_address.fetch_add(1, Ordering::Relaxed).to_be_bytes();
            Ipv4Addr::new(10, 244, high, low).to_string()
        };
        (0..=u16::MAX).map(|_| next()).find(|address| !used.contains(address.as_str())).unwrap_or_else(next)
    }
}

fn address_of(pod: &Pod) -> Option<&str> {
    pod.status.as_ref()?.pod_ip.as_deref()
}

fn now() -> Time {
    Time(jiff::Timestamp::now())
}
