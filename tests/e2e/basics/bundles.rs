//! Delivery of plain objects: order, pruning, health and restarts.

use serde_json::{Value, json};
use slicefed_tests::{Fleet, eventually, eventually_equal, manifests::*};

#[test]
fn the_example_bundle_gets_its_namespace_first_and_its_override() {
    let fleet = Fleet::bare(1);
    let (cluster, ntp) = (fleet.cluster("central-1"), "configmaps site/settings");
    for region in ["north", "south"] {
        fleet.run(&format!("label cluster/central-1 region={region}"));
        fleet.run("apply -f examples/bundle.yaml --wait");
        assert_eq!(cluster.get(ntp)["data"]["ntp"], format!("ntp.{region}.example"));
    }
}

fn radio_definition() -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version =
        json!({"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": schema});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "radios.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Radio", "plural": "radios"}, "versions": [version]},
    })
}

#[test]
fn a_custom_resource_follows_its_definition_and_is_judged_by_its_ready_condition() {
    let fleet = Fleet::bare(1);
    let (cluster, path) = (fleet.cluster("central-1"), "radios.example.com/v1 default/mast");
    let radio =
        json!({"apiVersion": "example.com/v1", "kind": "Radio", "metadata": {"name": "mast", "namespace": "default"}});
    fleet.apply_until_ready(&bundle("radio", [radio, radio_definition()]));
    assert!(cluster.has(path));

    let report = |status: &str| {
        let ready = json!({"type": "Ready", "status": status, "message": "the antenna is warming up"});
        cluster.patch(&format!("{path}/status"), "operator", &json!({"status": {"conditions": [ready]}}));
    };
    report("False");
    fleet.wait("bundle/radio", "condition=Ready=False");
    assert!(fleet.run("describe bundle/radio").contains("the antenna is warming up"));
    fleet.attempt("wait bundle/radio --for=condition=Ready --timeout=0", "").refused("the antenna is warming up");
    report("True");
    fleet.wait_ready("bundle/radio");
}

#[test]
fn an_acknowledged_apply_outlives_the_hub_and_an_agent_that_was_down_catches_up() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster("central-1");
    let value = |name: &str| cluster.get(&format!("configmaps default/{name}"))["data"]["key"].take();
    fleet.apply_until_ready(&bundle("edited", [config_map("kept", "1"), config_map("dropped", "1")]));
    fleet.apply_until_ready(&bundle("deleted", [config_map("deleted", "1")]));
    // It has the labels of the bundle's objects, but is not in the inventory.
    let mut lookalike = config_map("lookalike", "1");
    lookalike["metadata"]["labels"] = cluster.get("configmaps default/dropped")["metadata"]["labels"].take();
    cluster.apply("configmaps default/lookalike", "someone", &lookalike);

    fleet.kill("agent-central-1");
    fleet.run("delete bundle/deleted --yes");
    fleet.apply(&bundle("edited", [config_map("kept", "2")]));
    fleet.apply(&bundle("added", [config_map("added", "1")]));
    fleet.kill("hub-1");
    fleet.start("hub-1");
    assert_eq!(fleet.json("get bundle/added")["spec"]["manifests"][0], config_map("added", "1"));
    assert_eq!(value("kept"), "1");

    fleet.start("agent-central-1");
    fleet.wait_ready("bundle/edited bundle/added");
    fleet.wait("bundle/deleted", "delete");
    assert_eq!(["kept", "added", "lookalike"].map(value), ["2", "1", "1"]);
    assert!(value("deleted").is_null());
    eventually("the dropped object is pruned", || value("dropped").is_null());
}

#[test]
fn facts_and_workload_health_come_from_the_cluster() {
    let fleet = Fleet::up(1);
    let cluster = fleet.cluster("central-1");
    let facts = || fleet.json("get cluster/central-1")["status"]["facts"].take();
    let version: Value =
        serde_json::from_str(&fleet.kubectl("central-1", "get --raw /version", "").succeeded()).unwrap();
    let node = cluster.get("nodes central-1-node-1");
    eventually_equal(|| facts()["readyNodes"].take(), 2);
    assert_eq!(facts()["kubernetesVersion"], version["gitVersion"]);
    assert_eq!(facts()["allocatable"], json!({"cpuMillis": 64_000, "memoryBytes": 256i64 << 30, "pods": 2000}));
    assert_eq!(facts()["kernels"], json!([node["status"]["nodeInfo"]["kernelVersion"]]));

    let workload = |kind: &str, image: &str| {
        let mut workload = deployment(&kind.to_lowercase(), image);
        workload["kind"] = kind.into();
        let spec = workload["spec"].as_object_mut().unwrap();
        spec.remove("replicas");
        if kind == "Job" {
            spec.remove("selector");
            spec["template"]["spec"]["restartPolicy"] = "Never".into();
            workload["apiVersion"] = "batch/v1".into();
        }
        workload
    };
    let kinds = ["Deployment", "StatefulSet", "DaemonSet", "Job"];
    let fail = "-n kube-system create configmap sandbox-failing-images --from-literal=images=example.com/app:1";
    fleet.kubectl("central-1", fail, "").succeeded();
    for kind in kinds {
        fleet.apply(&bundle(&kind.to_lowercase(), [workload(kind, "example.com/app:1")]));
    }
    for kind in kinds {
        let describe = format!("describe bundle/{}", kind.to_lowercase());
        eventually(&format!("the {kind} shows its cause"), || fleet.run(&describe).contains("cannot pull the image"));
    }
    cluster.delete("configmaps kube-system/sandbox-failing-images");
    fleet.wait_ready("bundle --all");

    cluster.apply("nodes spare", "test", &json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "spare"}}));
    eventually_equal(|| facts()["nodes"].take(), 3);
    assert_eq!(facts()["readyNodes"], 2);
}
