//! The Kubernetes objects around a function's workload.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slicefed_crds::{
    problem::Problem,
    provider::Provider,
    spoke::{Exposure, NetworkFunctionSpec, Plane, Role},
};

use super::{
    database,
    provider::{CONFIG_FOLDER, Function, POD_IP, Probe, Rights, Workload},
};

pub const FUNCTION_LABEL: &str = "slicefed.dev/function";

/// The name, number and protocol of the port of each plane that goes through the Service.
pub fn ports(spec: &NetworkFunctionSpec) -> Vec<(&'static str, u16, &'static str)> {
    let planes = spec.role.planes().iter().filter(|plane| spec.interface(**plane).is_none());
    let ports = planes.filter_map(|plane| match plane {
        Plane::Sbi => Some(("sbi", spec.provider.sbi_port(), "TCP")),
        Plane::N2 => Some(("ngap", 38412, "SCTP")),
        Plane::N3 => Some(("gtpu", 2152, "UDP")),
        Plane::N4 => Some(("pfcp", 8805, "UDP")),
        Plane::N6 => None,
    });
    // Open5GS's UPF passes the router solicitations of IPv6 UEs to its SMF, over GTP-U.
    let is_solicited = (spec.provider, spec.role) == (Provider::Open5gs, Role::Smf);
    let ports = ports.chain((is_solicited && spec.interface(Plane::N4).is_none()).then_some(("gtpu", 2152, "UDP")));
    ports.chain((spec.role == Role::Database).then_some(("mongodb", database::PORT, "TCP"))).collect()
}

/// Whether its Service has a load balancer. The database never does.
pub fn is_balanced(spec: &NetworkFunctionSpec) -> bool {
    spec.exposure == Exposure::LoadBalancer && spec.role != Role::Database && !ports(spec).is_empty()
}

fn metadata(name: &str, spec: &NetworkFunctionSpec) -> Value {
    json!({"name": name, "labels": {FUNCTION_LABEL: name, "app.kubernetes.io/name": spec.role.lowercase()}})
}

/// Made first, since the function must know its address. `None` if every plane has an interface.
pub fn service(name: &str, spec: &NetworkFunctionSpec) -> Option<Value> {
    let ports: Vec<_> = ports(spec)
        .into_iter()
        .map(|(name, port, protocol)| json!({"name": name, "port": port, "protocol": protocol}))
        .collect();
    let service = json!({
        "type": if is_balanced(spec) { "LoadBalancer" } else { "ClusterIP" },
        "selector": {FUNCTION_LABEL: name},
        "ports": ports,
        // Peers answer a function that is still starting, as an NRF does when it registers.
        "publishNotReadyAddresses": true,
    });
    (!ports.is_empty())
        .then(|| json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata(name, spec), "spec": service}))
}

/// The Deployment, and what it mounts.
pub fn deployment(function: &Function) -> Result<Vec<Value>, Problem> {
    let (name, spec, workload) = (function.name, function.spec, super::workload(function)?);
    let metadata = metadata(name, spec);
    let files: BTreeMap<_, _> = workload.files.iter().cloned().collect();
    let (mounted, volume, folder) = match spec.role {
        Role::Database => {
            let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "8Gi"}}});
            let claim =
                json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim});
            (claim, json!({"name": "files", "persistentVolumeClaim": {"claimName": name}}), database::DATA_FOLDER)
        }
        _ => {
            let config = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": files});
            (config, json!({"name": "files", "configMap": {"name": name}}), CONFIG_FOLDER)
        }
    };
    let mut pod = pod(function, &workload);
    pod["volumes"] = json!([volume]);
    pod["containers"][0]["volumeMounts"] = json!([{"name": "files", "mountPath": folder}]);

    // A core reads its files only when it starts.
    let mut annotations =
        json!({"slicefed.dev/config": format!("{:.16}", blake3::hash(json!(files).to_string().as_bytes()).to_hex())});
    if !spec.interfaces.is_empty() {
        annotations["k8s.v1.cni.cncf.io/networks"] = networks(spec).to_string().into();
    }
    let deployment = json!({
        "replicas": 1,
        // Two copies behind one address would split its sessions.
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": {FUNCTION_LABEL: name}},
        "template": {"metadata": {"labels": metadata["labels"], "annotations": annotations}, "spec": pod},
    });
    Ok(vec![mounted, json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": deployment})])
}

fn networks(spec: &NetworkFunctionSpec) -> Value {
    let networks = spec.interfaces.iter().map(|interface| {
        let (namespace, name) = interface.attachment.split_once('/').unwrap_or_default();
        let address = format!("{}/{}", interface.address, interface.subnet.prefix_len());
        json!({"name": name, "namespace": namespace, "interface": interface.plane, "ips": [address]})
    });
    networks.collect()
}

fn pod(function: &Function, workload: &Workload) -> Value {
    let (spec, privileged) = (function.spec, json!({"privileged": true, "runAsUser": 0}));
    let ports = ports(spec).into_iter().chain(workload.metrics_port.map(|port| ("metrics", port, "TCP")));
    let mut container = json!({
        "name": spec.role.lowercase(),
        "image": spec.image(),
        "command": workload.command,
        "env": [{"name": POD_IP, "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
        "ports": ports.map(|(name, port, protocol)| json!({"name": name, "containerPort": port, "protocol": protocol})).collect::<Value>(),
        "resources": {"requests": {"cpu": format!("{}m", spec.requests.cpu_millis), "memory": format!("{}Mi", spec.requests.memory_mib)}},
        "securityContext": match workload.rights {
            Rights::None => json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}),
            Rights::NetworkAdmin => json!({"runAsUser": 0, "capabilities": {"add": ["NET_ADMIN"]}}),
            Rights::Privileged => privileged.clone(),
        },
    });
    match &workload.probe {
        Probe::Tcp(plane, port) => match plane.and_then(|plane| function.interface(plane)) {
            // A node seldom has a route to a Multus network, so the pod looks for the listening socket itself.
            Some(_) => {
                container["readinessProbe"] = json!({"exec": {"command": ["grep", "-q", format!(":{port:04X} 00000000:0000 0A"), "/proc/net/tcp"]}})
            }
            None => container["readinessProbe"] = json!({"tcpSocket": {"port": port}}),
        },
        Probe::Exec(command) => container["readinessProbe"] = json!({"exec": {"command": command}}),
        Probe::None => {}
    }
    let mut pod = json!({"automountServiceAccountToken": false, "enableServiceLinks": false});
    if let Some(command) = &workload.setup {
        let resources = &container["resources"];
        pod["initContainers"] = json!([{"name": "network", "image": spec.image(), "command": command, "securityContext": privileged, "resources": resources}]);
    }
    if !workload.node_labels.is_empty() {
        let wanted: Value = workload.node_labels.iter().map(|key| json!({"key": key, "operator": "Exists"})).collect();
        pod["affinity"] = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": wanted}]}}});
    }
    pod["containers"] = json!([container]);
    pod
}
