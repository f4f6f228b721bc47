//! Small documents for tests to adjust.

use serde_json::{Value, json};
use slicefed_crds::API_VERSION;

pub fn hub_object(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// On every cluster.
pub fn bundle(name: &str, manifests: impl IntoIterator<Item = Value>) -> Value {
    hub_object(
        "FleetBundle",
        name,
        json!({"placement": {"clusterSelector": {}}, "manifests": Value::from_iter(manifests)}),
    )
}

/// On the edge clusters.
pub fn intent(name: &str, sd: &str) -> Value {
    let placement = json!({"clusterSelector": {"matchLabels": {"tier": "edge"}}});
    hub_object(
        "NetworkIntent",
        name,
        json!({"template": "urllc", "snssai": {"sd": sd}, "dnn": name, "placement": placement}),
    )
}

/// `document` with some fields of its spec set.
pub fn with(mut document: Value, fields: Value) -> Value {
    for (name, value) in fields.as_object().unwrap() {
        document["spec"][name] = value.clone();
    }
    document
}

/// In the namespace `default`, with `value` under the key `key`.
pub fn config_map(name: &str, value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "default"}, "data": {"key": value}})
}

/// In the namespace `default`. Simulated nodes cannot pull an image whose tag is `broken`.
pub fn deployment(name: &str, image: &str) -> Value {
    let pod =
        json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main", "image": image}]}});
    let spec = json!({"replicas": 1, "selector": {"matchLabels": {"app": name}}, "template": pod});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "namespace": "default"}, "spec": spec})
}
