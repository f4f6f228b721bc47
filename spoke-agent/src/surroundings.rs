//! What the agent learns about its cluster: who it is, its facts, whether it answers, and whether repair is paused.

use std::{collections::HashMap, pin::pin, time::Duration};

use futures::StreamExt;
use kube::runtime::watcher::Event;
use serde_json::{Value, json};
use slicefed_crds::{
    hub::{Facts, Resources},
    values::parse_quantity,
    work::ClusterReport,
};
use tokio::sync::watch;

use crate::{
    applier::{Applier, condition},
    backoff::Backoff,
    kubernetes::{Kubernetes, Resource, Result, text},
};

const PAUSE_ANNOTATION: &str = "slicefed.dev/pause-repair";
/// A server that hangs breaks no watch, so only asking can tell.
const PROBE_EVERY: Duration = Duration::from_secs(5);
const PROBE_DEADLINE: Duration = Duration::from_secs(5);
const PROBES_PER_VERSION_CHECK: u32 = 60;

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
    nodes: Option<Facts>,
    api_error: Option<String>,
    paused_locally: bool,
}

impl Observations {
    pub fn report(&self) -> ClusterReport {
        let agent_version = env!("CARGO_PKG_VERSION").to_owned();
        let facts = self.version.clone().zip(self.nodes.clone()).map(|(kubernetes_version, nodes)| Facts {
            kubernetes_version,
            agent_version,
            ..nodes
        });
        ClusterReport { facts, api_error: self.api_error.clone(), paused_locally: self.paused_locally }
    }
}

fn update(observations: &watch::Sender<Observations>, change: impl FnOnce(&mut Observations)) {
    observations.send_if_modified(|observations| {
        let before = observations.clone();
        change(observations);
        *observations != before
    });
}

pub fn observe(applier: &Applier, namespace: &str, paused_locally: bool) -> watch::Receiver<Observations> {
    let (sender, receiver) = watch::channel(Observations { paused_locally, ..Observations::default() });
    tokio::spawn(follow_nodes(applier.kubernetes().clone(), sender.clone()));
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
    allocatable: Resources,
}

fn summarise(node: &Value) -> Node {
    let millis = |name: &str| {
        parse_quantity(text(&node["status"]["allocatable"][name])).map_or(0, |millis| millis.min(1 << 62) as i64)
    };
    Node {
        is_ready: condition(node, "Ready")["status"] == "True",
        kernel: text(&node["status"]["nodeInfo"]["kernelVersion"]).into(),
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
        if !crate::kubernetes::mirror(&mut nodes, event, |node| Some(summarise(node))) {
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
        update(&observations, |observations| observations.nodes = Some(facts));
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
                update(&observations, |observations| observations.version = Some(text(&version["gitVersion"]).into()));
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
