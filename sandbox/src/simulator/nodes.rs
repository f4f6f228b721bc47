//! The simulated nodes, and the choice of one for a pod.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Node, NodeCondition, NodeSelectorTerm, NodeStatus, NodeSystemInfo, PodSpec};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client, ResourceExt};

use super::driver::{ErrorLog, ShortPause, with_deadline};

pub const NODES_PER_CLUSTER: u8 = 2;
pub const SIMULATED_LABEL: &str = "sandbox.slicefed.dev/simulated";

/// Returns once the nodes exist, however long the API server takes to start.
pub async fn register(client: &Client, cluster: &str) {
    let mut log = ErrorLog::new(cluster);
    while let Err(error) = with_deadline(create_missing(client, cluster)).await {
        log.report(format!("waiting to register nodes: {error}"));
        tokio::time::sleep(ShortPause::duration()).await;
    }
}

async fn create_missing(client: &Client, cluster: &str) -> kube::Result<()> {
    let version = client.apiserver_version().await?.git_version;
    for number in 1..=NODES_PER_CLUSTER {
        match Api::all(client.clone()).create(&PostParams::default(), &node(cluster, number, &version)).await {
            Err(kube::Error::Api(status)) if status.is_already_exists() => {}
            other => drop(other?),
        }
    }
    Ok(())
}

fn node(cluster: &str, number: u8, kubelet_version: &str) -> Node {
    let name = format!("{cluster}-node-{number}");
    let labels = [
        ("kubernetes.io/hostname", name.as_str()),
        ("kubernetes.io/os", "linux"),
        ("kubernetes.io/arch", "amd64"),
        (SIMULATED_LABEL, "true"),
    ];
    let resources = [("cpu", "32"), ("memory", "128Gi"), ("pods", "1000")];
    let resources = BTreeMap::from(resources.map(|(name, amount)| (name.to_owned(), Quantity(amount.into()))));
    let now = Some(Time(jiff::Timestamp::now()));
    Node {
        metadata: ObjectMeta {
            labels: Some(labels.map(|(key, value)| (key.to_owned(), value.to_owned())).into()),
            name: Some(name),
            ..Default::default()
        },
        spec: None,
        status: Some(NodeStatus {
            capacity: Some(resources.clone()),
            allocatable: Some(resources),
            conditions: Some(vec![NodeCondition {
                type_: "Ready".into(),
                status: "True".into(),
                reason: Some("KubeletReady".into()),
                message: Some("simulated by the slicefed sandbox".into()),
                last_heartbeat_time: now.clone(),
                last_transition_time: now,
            }]),
            node_info: Some(NodeSystemInfo {
                architecture: "amd64".into(),
                operating_system: "linux".into(),
                os_image: "Simulated node".into(),
                kernel_version: "6.8.0-simulated".into(),
                kubelet_version: kubelet_version.into(),
                container_runtime_version: "simulated://1".into(),
                ..Default::default()
            }),
            ..Default::default()
        }),
    }
}

/// Honours cordons, `nodeSelector`, and required affinity to a label that exists or to one node by name.
pub fn fits(node: &Node, pod: &PodSpec) -> bool {
    let selected = pod.node_selector.iter().flatten().all(|(key, value)| node.labels().get(key) == Some(value));
    let cordoned = node.spec.as_ref().is_some_and(|spec| spec.unschedulable == Some(true));
    let terms = required_terms(pod);
    let has_labels = |term: &NodeSelectorTerm| {
        let mut wanted = term.match_expressions.iter().flatten().filter(|wanted| wanted.operator == "Exists");
        wanted.all(|wanted| node.labels().contains_key(&wanted.key))
    };
    selected
        && (terms.is_empty() || terms.iter().any(has_labels))
        && pinned_node(pod).map_or(!cordoned, |name| *name == node.name_any())
}

fn required_terms(pod: &PodSpec) -> &[NodeSelectorTerm] {
    let affinity = pod.affinity.as_ref().and_then(|affinity| affinity.node_affinity.as_ref());
    let required = affinity.and_then(|affinity| affinity.required_during_scheduling_ignored_during_execution.as_ref());
    required.map_or(&[], |required| &required.node_selector_terms)
}

fn pinned_node(pod: &PodSpec) -> Option<&String> {
    let mut fields = required_terms(pod).iter().flat_map(|term| term.match_fields.iter().flatten());
    fields.find(|field| field.key == "metadata.name" && field.operator == "In")?.values.as_ref()?.first()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn fitting(mut pod: Value) -> [bool; 2] {
        pod["containers"] = json!([]);
        let pod = serde_json::from_value(pod).unwrap();
        [1, 2].map(|number| fits(&node("edge-1", number, "v1"), &pod))
    }

    #[test]
    fn a_pod_fits_the_nodes_it_selects() {
        assert_eq!(fitting(json!({})), [true, true]);
        assert_eq!(fitting(json!({"nodeSelector": {"kubernetes.io/hostname": "edge-1-node-1"}})), [true, false]);
        assert_eq!(fitting(json!({"nodeSelector": {"gpu": "true"}})), [false, false]);
    }

    #[test]
    fn a_daemon_sets_pod_fits_only_its_own_node() {
        let term = json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["edge-1-node-2"]}]});
        let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}});
        assert_eq!(fitting(json!({"affinity": {"nodeAffinity": affinity}})), [false, true]);
    }
}
