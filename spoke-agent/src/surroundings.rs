//! What the agent learns about its cluster: who it is, its facts, whether it answers, and whether repair is paused.

use std::{collections::HashMap, pin::pin, time::Duration};

use futures::StreamExt;
use ipnet::IpNet;
use kube::runtime::watcher::Event;
use serde_json::{Value, json};
use slicefed_crds::{
    hub::{Facts, Resources},
    provider::GTP5G_LABEL,
    values::{Release, parse_quantity},
    work::ClusterReport,
};
use tokio::sync::watch;

use crate::{
    applier::{Applier, condition},
    backoff::Backoff,
    kubernetes::{Kubernetes, Resource, Result, list, mirror, text},
};

const PAUSE_ANNOTATION: &str = "slicefed.dev/pause-repair";
/// A server that hangs breaks no watch, so only asking can tell.
const PROBE_EVERY: Duration = Duration::from_secs(5);
const PROBE_DEADLINE: Duration = Duration::from_secs(5);
const PROBES_PER_VERSION_CHECK: u32 = 60;
/// The address ranges, and the versions of gtp5g, that are reported.
const LISTED: usize = 256;
/// How often to look whether the cluster has come to serve ServiceCIDRs.
const UPGRADE_CHECK: Duration = Duration::from_secs(3600);

pub struct Surroundings {
    pub cluster_uid: String,
    pub paused_locally: bool,
}

fn is_paused(namespace: &Value) -> bool {
    text(&namespace["metadata"]["annotations"][PAUSE_ANNOTATION]).eq_ignore_ascii_case("true")
}

/// Creates the agent's namespace if need be.
pub async fn enter(kubernetes: &Kubernetes, namespace: &str) -> anyhow::Result<Surroundings> {
    let system = kubernetes
        .get("/api/v1/namespaces/kube-system")
        .await?
        .ok_or_else(|| anyhow::anyhow!("kube-system does not exist"))?;
    let own = match kubernetes.get(&format!("/api/v1/namespaces/{namespace}")).await? {
        Some(own) => own,
        None => kubernetes.create("/api/v1/namespaces", &json!({"metadata": {"name": namespace}})).await?,
    };
    Ok(Surroundings { cluster_uid: text(&system["metadata"]["uid"]).into(), paused_locally: is_paused(&own) })
}

#[derive(Clone, Default, PartialEq)]
pub struct Observations {
    version: Option<String>,
    multus: bool,
    nodes: Option<Facts>,
    /// Absent until the nodes have been listed.
    pub pod_ranges: Option<Vec<IpNet>>,
    service_ranges: Option<Vec<IpNet>>,
    api_error: Option<String>,
    paused_locally: bool,
}

impl Observations {
    pub fn report(&self) -> ClusterReport {
        ClusterReport { facts: self.facts(), api_error: self.api_error.clone(), paused_locally: self.paused_locally }
    }

    fn facts(&self) -> Option<Facts> {
        let ranges = self.service_ranges.as_ref()?.iter().chain(self.pod_ranges.as_ref()?);
        Some(Facts {
            kubernetes_version: self.version.clone()?,
            agent_version: env!("CARGO_PKG_VERSION").to_owned(),
            ranges: ranges.filter_map(|range| range.to_string().parse().ok()).take(LISTED).collect(),
            multus: self.multus,
            ..self.nodes.clone()?
        })
    }
}

/// Wakes the receivers only if the value changes.
pub fn update<T: Clone + PartialEq>(sender: &watch::Sender<T>, change: impl FnOnce(&mut T)) {
    sender.send_if_modified(|value| {
        let before = value.clone();
        change(value);
        *value != before
    });
}

pub fn observe(applier: &Applier, namespace: &str, paused_locally: bool) -> watch::Receiver<Observations> {
    let (sender, receiver) = watch::channel(Observations { paused_locally, ..Observations::default() });
    tokio::spawn(follow_nodes(applier.kubernetes().clone(), sender.clone()));
    tokio::spawn(follow_service_ranges(applier.kubernetes().clone(), sender.clone()));
    tokio::spawn(follow_pause(applier.clone(), namespace.to_owned(), sender.clone()));
    tokio::spawn(follow_api_server(applier.clone(), sender));
    receiver
}

async fn follow_pause(applier: Applier, namespace: String, observations: watch::Sender<Observations>) {
    let resource = Resource::core("Namespace", "namespaces", false);
    let mut events = pin!(applier.kubernetes().watch(&resource, "", "", &format!("metadata.name={namespace}")));
    while let Some(event) = events.next().await {
        if let Ok(Event::Apply(own) | Event::InitApply(own)) = event {
            applier.pause_locally(is_paused(&own.json));
            update(&observations, |observations| observations.paused_locally = is_paused(&own.json));
        }
    }
}

struct Node {
    is_ready: bool,
    kernel: String,
    gtp5g: Option<Release>,
    pod_ranges: Vec<IpNet>,
    allocatable: Resources,
}

fn summarise(node: &Value) -> Node {
    let millis = |name: &str| {
        parse_quantity(text(&node["status"]["allocatable"][name])).map_or(0, |millis| millis.min(1 << 62) as i64)
    };
    Node {
        is_ready: condition(node, "Ready")["status"] == "True",
        kernel: text(&node["status"]["nodeInfo"]["kernelVersion"]).into(),
        gtp5g: text(&node["metadata"]["labels"][GTP5G_LABEL]).parse().ok(),
        pod_ranges: ranges(&node["spec"]["podCIDRs"]),
        allocatable: Resources {
            cpu_millis: millis("cpu"),
            memory_bytes: millis("memory") / 1000,
            pods: millis("pods") / 1000,
        },
    }
}

async fn follow_nodes(kubernetes: Kubernetes, observations: watch::Sender<Observations>) {
    let mut events = pin!(kubernetes.watch(&Resource::core("Node", "nodes", false), "", "", ""));
    let mut nodes = HashMap::new();
    while let Some(event) = events.next().await {
        // Half a list would be reported as a cluster that shrank.
        if !mirror(&mut nodes, event, |node| Some(summarise(node))) {
            continue;
        }
        let mut facts = Facts { nodes: nodes.len() as i64, ..Facts::default() };
        facts.kernels = nodes.values().map(|node| node.kernel.clone()).filter(|kernel| !kernel.is_empty()).collect();
        for Node { allocatable, .. } in nodes.values().filter(|node| node.is_ready) {
            let sum = &mut facts.allocatable;
            facts.ready_nodes += 1;
            sum.cpu_millis = sum.cpu_millis.saturating_add(allocatable.cpu_millis);
            sum.memory_bytes = sum.memory_bytes.saturating_add(allocatable.memory_bytes);
            sum.pods = sum.pods.saturating_add(allocatable.pods);
        }
        facts.gtp5g = nodes.values().filter_map(|node| node.gtp5g).collect();
        facts.gtp5g = facts.gtp5g.into_iter().take(LISTED).collect();
        let pod_ranges = merged(nodes.values().flat_map(|node| &node.pod_ranges));
        update(&observations, |observations| {
            (observations.nodes, observations.pod_ranges) = (Some(facts), Some(pod_ranges))
        });
    }
}

fn ranges(texts: &Value) -> Vec<IpNet> {
    list(texts).iter().filter_map(|range| text(range).parse().ok()).collect()
}

/// Nodes' ranges are mostly neighbours, so a large cluster still has few.
fn merged<'a>(ranges: impl Iterator<Item = &'a IpNet>) -> Vec<IpNet> {
    IpNet::aggregate(&ranges.copied().collect()).into_iter().take(LISTED).collect()
}

async fn follow_service_ranges(kubernetes: Kubernetes, observations: watch::Sender<Observations>) {
    let resource =
        Resource { api_version: "networking.k8s.io/v1".into(), ..Resource::core("ServiceCIDR", "servicecidrs", false) };
    let (mut events, mut all) = (pin!(kubernetes.watch(&resource, "", "", "")), HashMap::new());
    while let Some(event) = events.next().await {
        // Kubernetes before 1.33 has no such kind.
        if event.as_ref().is_err_and(|error| matches!(error.code(), Some(403 | 404))) {
            update(&observations, |observations| _ = observations.service_ranges.get_or_insert_default());
            tokio::time::sleep(UPGRADE_CHECK).await;
        } else if mirror(&mut all, event, |range| Some(ranges(&range["spec"]["cidrs"]))) {
            update(&observations, |observations| observations.service_ranges = Some(merged(all.values().flatten())));
        }
    }
}

async fn follow_api_server(applier: Applier, observations: watch::Sender<Observations>) {
    let kubernetes = applier.kubernetes();
    let (mut down, mut probes) = (None::<Backoff>, 0);
    loop {
        let answered: Result<()> = async {
            kubernetes.probe(PROBE_DEADLINE).await?;
            if probes % PROBES_PER_VERSION_CHECK == 0 {
                let version = kubernetes.get("/version").await?.unwrap_or_default();
                let multus = kubernetes.get("/apis/k8s.cni.cncf.io").await?.is_some();
                update(&observations, |observations| {
                    (observations.version, observations.multus) = (Some(text(&version["gitVersion"]).into()), multus)
                });
            }
            Ok(())
        }
        .await;
        // A server that is not ready lists all its checks; the failed ones are enough.
        let error = answered.err().map(|error| match error.code() {
            Some(500) => format!(
                "it is not ready: {:.200}",
                error
                    .to_string()
                    .split("[-]")
                    .nth(1)
                    .unwrap_or_default()
                    .split(['\n', '\\'])
                    .next()
                    .unwrap_or_default()
            ),
            _ => format!("{:.200}", error.to_string()),
        });
        update(&observations, |observations| observations.api_error.clone_from(&error));
        if error.is_some() {
            probes = 0;
            down.get_or_insert(Backoff::RECONNECT).wait().await;
            continue;
        }
        if down.take().is_some() {
            applier.retry_now();
        }
        probes += 1;
        // A run of failed calls must not become a run of probes.
        tokio::time::sleep(Duration::from_millis(200)).await;
        tokio::time::timeout(PROBE_EVERY, kubernetes.suspected_down()).await.ok();
    }
}
