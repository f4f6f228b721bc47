//! The main job: one intent in, and a slice on the chosen clusters alone.

use ipnet::Ipv4Net;
use serde_json::{Value, json};
use slicefed_tests::{Fleet, eventually, manifests::*};

const INTENT: &str = "networkintent/factory";
const EDGES: [&str; 2] = ["edge-1", "edge-2"];
const SLICE: [&str; 3] =
    ["deployment.apps/factory-smf", "deployment.apps/factory-upf", "networkslice.slicefed.dev/factory"];

fn found(fleet: &Fleet, cluster: &str, kinds: &str) -> Vec<String> {
    let names = fleet.kubectl(cluster, &format!("get {kinds} -A -o name"), "").succeeded();
    names.lines().filter(|name| name.contains("/factory")).map(str::to_owned).collect()
}

/// The Open5GS configuration that a function's pod mounts.
pub fn configuration(fleet: &Fleet, cluster: &str, slice: &str, role: &str) -> String {
    let (cluster, map) = (fleet.cluster(cluster), format!("configmaps slices-default/{slice}-{role}"));
    eventually(&format!("{map} exists"), || cluster.has(&map));
    cluster.get(&map)["data"][format!("{role}.yaml")].as_str().unwrap().to_owned()
}

fn ue_pool(fleet: &Fleet, cluster: &str) -> Ipv4Net {
    let query = "get networkslice factory -n slices-default -o jsonpath={.spec.uePool}";
    let pool = fleet.kubectl(cluster, query, "").succeeded();
    for role in ["smf", "upf"] {
        let file: Value = serde_saphyr::from_str(&configuration(fleet, cluster, "factory", role)).unwrap();
        assert_eq!(file[role]["session"][0]["subnet"], pool, "{file}");
    }
    pool.parse().unwrap()
}

#[test]
fn a_slice_follows_its_intent_on_exactly_the_selected_clusters() {
    let fleet = Fleet::up(3);
    fleet.run("apply -f examples/slice.yaml");
    let progress = fleet.run(&format!("wait {INTENT} --for=condition=Ready --timeout=180s"));
    // At most a line for each count of ready clusters, and the last.
    assert!(progress.lines().count() <= 4 && !progress.contains(['\x1b', '\r']), "{progress}");
    assert!(progress.ends_with("factory condition met\n"), "{progress}");
    for edge in EDGES {
        assert_eq!(found(&fleet, edge, "deployments,networkslices"), SLICE);
    }
    assert_eq!(found(&fleet, "central-1", "deployments,networkslices"), [""; 0]);
    let edge_pools = EDGES.map(|edge| ue_pool(&fleet, edge));

    fleet.run("label cluster/central-1 tier=edge");
    fleet.wait_ready(INTENT);
    assert_eq!(found(&fleet, "central-1", "deployments,networkslices"), SLICE);
    let clusters = fleet.sandbox.clusters().unwrap();
    let pools: Vec<_> = clusters.iter().map(|cluster| ue_pool(&fleet, cluster)).collect();
    assert_eq!(pools[1..], edge_pools, "a newcomer moves no pool");
    let range: Ipv4Net = "10.64.0.0/10".parse().unwrap();
    for pool in &pools {
        let overlapping = pools.iter().filter(|other| other.contains(pool) || pool.contains(*other));
        assert!(range.contains(pool) && overlapping.count() == 1, "{pools:?}");
    }

    let edit = json!({"dnn": "robots", "rollout": {"maxUnavailable": "100%"}});
    fleet.apply_until_ready(&with(intent("factory", "00000a"), edit));
    for cluster in &clusters {
        assert!(["smf", "upf"].iter().all(|role| configuration(&fleet, cluster, "factory", role).contains("robots")));
    }

    fleet.delete_until_gone(INTENT);
    for cluster in &clusters {
        assert_eq!(found(&fleet, cluster, "networkslices,networkfunctions,deployments,services,configmaps"), [""; 0]);
        eventually("the pods are gone", || found(&fleet, cluster, "replicasets,pods").is_empty());
    }
}
