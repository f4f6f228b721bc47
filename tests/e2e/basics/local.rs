//! The CRDs and the local reconcilers, as kubectl meets them.

use serde_json::{Value, json};
use slicefed_crds::API_VERSION;
use slicefed_tests::{Daemon, Fleet, eventually, eventually_equal, manifests::*};

const CLUSTER: &str = "central-1";

fn slice(name: &str) -> Value {
    let spec = json!({
        "plmns": [{"mcc": "001", "mnc": "01"}],
        "snssai": {"sst": 1, "sd": "000001"},
        "dnn": "lab",
        "uePool": "10.45.0.0/16",
        "nrfUri": "http://nrf.invalid:7777",
    });
    json!({"apiVersion": API_VERSION, "kind": "NetworkSlice", "metadata": {"name": name}, "spec": spec})
}

#[test]
fn a_slice_is_reconciled_with_no_hub() {
    let fleet = Fleet::up(1);
    fleet.wait_ready("core/default");
    fleet.kill("hub-1");
    let cluster = fleet.cluster(CLUSTER);
    cluster.delete("secrets slicefed-system/slicefed-identity");
    let agent = Daemon::agent(&fleet, CLUSTER, &[]);
    agent.logged("no hub");
    let kubectl = |line: &str| fleet.kubectl(CLUSTER, line, "").succeeded();
    let apply = |slice: Value| fleet.kubectl(CLUSTER, "apply -f -", &slice.to_string()).succeeded();
    let children = |slice: &str| {
        let kinds = ["networkfunctions", "deployments", "services", "configmaps"];
        kinds.map(|kind| ["smf", "upf"].map(|role| format!("{kind} default/{slice}-{role}"))).concat()
    };

    apply(slice("lab"));
    apply(slice("kept"));
    kubectl("wait networkslices --all --for=condition=Ready --timeout=180s");
    for child in children("lab") {
        let owner = match child.split_once(' ').unwrap() {
            ("networkfunctions", _) => cluster.get("networkslices default/lab"),
            (_, name) => cluster.get(&format!("networkfunctions {name}")),
        };
        let reference = cluster.get(&child)["metadata"]["ownerReferences"][0].take();
        assert!(reference["uid"] == owner["metadata"]["uid"] && reference["controller"] == true, "{child}");
        assert_eq!(owner["metadata"]["finalizers"], json!(["slicefed.dev/children"]));
        assert_eq!(owner["status"]["observedGeneration"], owner["metadata"]["generation"]);
    }
    let table = kubectl("get networkslice lab");
    assert!(["READY", "True", "10.45.0.0/16"].iter().all(|cell| table.contains(cell)), "{table}");
    let events = || kubectl("events --for networkslice/lab");
    eventually("an Event says Ready", || events().contains("Ready"));

    // A spec that cannot work is reported, and what runs is left alone.
    let deployment = cluster.get("deployments default/lab-upf");
    apply(with(slice("lab"), json!({"uePool": "10.45.0.0/28"})));
    kubectl("wait networkslice/lab --for=condition=Stalled --timeout=180s");
    eventually("an Event gives the cause", || events().contains("fewer than maxUEs"));
    assert_eq!(cluster.get("deployments default/lab-upf")["spec"], deployment["spec"]);

    kubectl("delete networkslice/lab --timeout=180s");
    assert!(!children("lab").iter().any(|child| cluster.has(child)));

    kubectl("delete networkslice/kept --cascade=orphan --timeout=180s");
    eventually_equal(
        || cluster.get("networkfunctions default/kept-upf")["metadata"]["ownerReferences"].take(),
        Value::Null,
    );
    for child in children("kept").iter().map(|child| cluster.get(child)) {
        assert!(!child.is_null() && child["metadata"]["deletionTimestamp"].is_null(), "{child}");
    }
}

#[test]
fn an_api_server_takes_the_generated_crds_and_enforces_them() {
    let fleet = Fleet::bare(1);
    fleet.kill("agent-central-1");
    let kubectl = |line: &str| fleet.kubectl(CLUSTER, line, "").succeeded();
    kubectl("apply --server-side --force-conflicts -R -f deploy/crds");
    kubectl("wait -R -f deploy/crds --for=condition=Established --timeout=180s");
    let apply = |document: Value| fleet.kubectl(CLUSTER, "apply --server-side -o json -f -", &document.to_string());
    let stored = |document| serde_json::from_str::<Value>(&apply(document).succeeded()).unwrap()["spec"].take();

    kubectl(
        "apply -f examples/slice.yaml -f examples/bundle.yaml -f sandbox/manifests/core.yaml -f sandbox/manifests/pool.yaml",
    );
    fleet.kubectl(CLUSTER, "apply -f -", &fleet.run("get clusters,templates -o yaml")).succeeded();
    assert_eq!(stored(slice("lab"))["maxUEs"], 1000);
    assert_eq!(stored(intent("a", "000001"))["addressPool"], "default");

    apply(with(slice("lab"), json!({"uePool": "10.45.0.1/16"}))).refused("spec.uePool");
    apply(with(slice("lab"), json!({"plmns": [{"mcc": "001", "mnc": "1"}]}))).refused("mnc");
    apply(intent("a", "FFFFFF")).refused("spec.snssai.sd");
    apply(with(intent("b", "000001"), json!({"placement": {}}))).refused("give clusterSelector, clusterNames or cel");
    let function = |spec: Value| hub_object("NetworkFunction", "f", spec);
    apply(function(json!({"role": "UPF"}))).refused("give upf for a UPF");
    stored(function(json!({"role": "UPF", "upf": {"dnn": "lab", "uePool": "10.45.0.0/16"}})));
    apply(function(json!({"role": "NRF", "plmns": [{"mcc": "001", "mnc": "01"}]}))).refused("role cannot change");
}
