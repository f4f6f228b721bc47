//! The NetworkPolicy that keeps other slices' pods away from a slice's functions.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use slicefed_crds::spoke::{CORE_NAMESPACE, NetworkFunctionSpec};

use crate::reconcilers::{
    function::{FUNCTION_LABEL, ports},
    world::World,
};

/// It covers ingress on the pod network. Multus interfaces are beyond any NetworkPolicy.
pub(super) fn network_policy(name: &str, functions: &[(String, NetworkFunctionSpec)], world: &World) -> Value {
    let names: Vec<_> = functions.iter().map(|(name, _)| name).collect();
    let own = json!({"matchExpressions": [{"key": FUNCTION_LABEL, "operator": "In", "values": names}]});
    let namespace = |name: &str| json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}});
    let mut ingress = vec![
        json!({"from": [{"podSelector": own}, namespace(CORE_NAMESPACE)]}),
        json!({"from": [namespace(&world.agent_namespace)], "ports": [{"port": "metrics", "protocol": "TCP"}]}),
    ];

    // gNBs and other clusters can be named only by address. Where nodes list no pod range, some network plugins
    // count pods into this block, and other slices then reach these ports, though no others. So does any pod
    // whose packets take a node's address on the way, as through a load balancer or with `hostNetwork`.
    let mut outside = json!({"cidr": "0.0.0.0/0"});
    let pods = world.pod_ranges.iter().filter(|range| range.addr().is_ipv4() && range.prefix_len() > 0);
    if pods.clone().next().is_some() {
        outside["except"] = pods.map(ToString::to_string).collect();
    }
    let served: BTreeSet<_> = functions.iter().flat_map(|(_, spec)| ports(spec)).collect();
    // A rule with no ports would open them all.
    if !served.is_empty() {
        let served: Value =
            served.iter().map(|(_, port, protocol)| json!({"port": port, "protocol": protocol})).collect();
        ingress.push(json!({"from": [{"ipBlock": outside}], "ports": served}));
    }
    json!({
        "apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": name},
        "spec": {"podSelector": own, "policyTypes": ["Ingress"], "ingress": ingress},
    })
}
