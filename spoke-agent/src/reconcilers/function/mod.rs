//! A `NetworkFunction` owns a Deployment, a Service and a ConfigMap.

mod open5gs;

use serde_json::{Value, json};
use slicefed_crds::{
    problem::Problem,
    spoke::{FUNCTION_CPU_MILLIS, NetworkFunctionSpec, Provider, Rendering},
    work::ObjectKey,
};

use super::{Addresses, Built, Reconciler};

const CONFIG_FOLDER: &str = "/etc/slicefed";

/// What a provider says of one function. The objects around it are the same for all.
struct Workload {
    /// In lowercase: `smf`.
    role: &'static str,
    config: String,
    /// The configuration file's path is appended.
    command: Vec<String>,
    ports: Vec<Port>,
    /// The TCP port that is open once it has started.
    ready_port: &'static str,
    /// Prepares the pod's network, with privileges.
    setup: Option<Vec<String>>,
}

#[derive(Clone, Copy)]
struct Port {
    name: &'static str,
    number: u16,
    protocol: &'static str,
}

pub(super) struct Functions;

impl Reconciler for Functions {
    type Spec = NetworkFunctionSpec;
    const KIND: &str = "NetworkFunction";
    const EVIDENCE: &str = "its pod is available; its peers are not checked";

    fn build(key: &ObjectKey, spec: NetworkFunctionSpec, _: Addresses) -> Result<Built, Problem> {
        let workload = match (spec.provider, spec.rendering) {
            (Provider::Open5gs, Rendering::V1) => open5gs::workload(&spec)?,
        };
        let (name, file) = (&key.name, format!("{}.yaml", workload.role));
        let selector = json!({"slicefed.dev/function": name});
        let labels = json!({"slicefed.dev/function": name, "app.kubernetes.io/name": workload.role});
        let metadata = json!({"name": name, "labels": labels});
        let ports = |field: &str| -> Vec<Value> {
            workload
                .ports
                .iter()
                .map(|port| json!({"name": port.name, field: port.number, "protocol": port.protocol}))
                .collect()
        };

        let privileged = json!({"privileged": true, "runAsUser": 0});
        let confined = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
        let command = [&workload.command[..], &[format!("{CONFIG_FOLDER}/{file}")]].concat();
        let mut pod = json!({
            "automountServiceAccountToken": false,
            "enableServiceLinks": false,
            "containers": [{
                "name": workload.role,
                "image": spec.image,
                "command": command,
                "ports": ports("containerPort"),
                "readinessProbe": {"tcpSocket": {"port": workload.ready_port}, "periodSeconds": 5},
                "resources": {"requests": {"cpu": format!("{FUNCTION_CPU_MILLIS}m"), "memory": "128Mi"}},
                "securityContext": if workload.setup.is_some() { &privileged } else { &confined },
                "volumeMounts": [{"name": "config", "mountPath": CONFIG_FOLDER, "readOnly": true}],
            }],
            "volumes": [{"name": "config", "configMap": {"name": name}}],
        });
        if let Some(command) = &workload.setup {
            pod["initContainers"] =
                json!([{"name": "network", "image": spec.image, "command": command, "securityContext": privileged}]);
        }
        // A core reads its file only when it starts.
        let restart_on =
            json!({"slicefed.dev/config": format!("{:.16}", blake3::hash(workload.config.as_bytes()).to_hex())});
        let deployment = json!({
            "replicas": 1,
            // Two copies behind one address would split its sessions.
            "strategy": {"type": "Recreate"},
            "selector": {"matchLabels": selector},
            "template": {"metadata": {"labels": labels, "annotations": restart_on}, "spec": pod},
        });
        let children = vec![
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {file: workload.config}}),
            json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"selector": selector, "ports": ports("port")}}),
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": deployment}),
        ];
        Ok(Built { children, deferred: None, front: Some(ObjectKey::new("v1", "Service", &key.namespace, name)) })
    }
}
