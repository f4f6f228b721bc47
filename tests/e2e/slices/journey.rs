//! A slice with its core, through the command line.

use std::thread;

use serde_json::{Value, json};
use slicefed_tests::{Cluster, Fleet, eventually, manifests::*};

fn config(cluster: &Cluster, object: &str) -> String {
    cluster.get(&format!("configmaps {object}"))["data"].to_string()
}

fn condition(fleet: &Fleet, object: &str, kind: &str) -> Value {
    let conditions = fleet.json(&format!("get {object}"))["status"]["conditions"].take();
    conditions.as_array().unwrap().iter().find(|condition| condition["type"] == kind).unwrap().clone()
}

#[test]
fn a_slice_is_launched_served_diagnosed_handed_over_and_retired() {
    let fleet = Fleet::up(2);
    let (central, edge) = (fleet.cluster("central-1"), fleet.cluster("edge-1"));
    assert!(
        fleet.run("catalog list").contains("Ultra-reliable")
            && fleet.run("catalog show urllc").contains("guaranteedUplink")
    );
    fleet.attempt("apply -f -", &fleet.run("catalog starter urllc --name robots")).succeeded();
    fleet.wait_ready("intent/robots");

    // The SMF is given the address that the NRF's own cluster reported.
    let nrf = central.get("services slicefed-core/default-nrf")["status"]["loadBalancer"]["ingress"][0]["ip"].take();
    assert!(config(&edge, "slices-default/robots-smf").contains(&format!("http://{}:7777", nrf.as_str().unwrap())));
    assert!(
        ["amf", "nssf"]
            .iter()
            .all(|role| config(&central, &format!("slicefed-core/default-{role}")).contains("000001"))
    );
    let associated = condition(&fleet, "intent/robots", "Associated");
    assert!(
        associated["status"] == "Unknown" && associated["message"].as_str().unwrap().contains("simulated"),
        "{associated}"
    );
    assert!(fleet.run("diagnose intent/robots --tac 2").contains("no hop is known to fail"));
    let handed = fleet.json("export intent/robots");
    assert_eq!(
        (&handed["gnbs"][0]["slices"], &handed["gnbs"][0]["tacs"]),
        (&json!([{"sst": 2, "sd": "000001"}]), &json!([2]))
    );

    // Under the default, a second slice runs but is not served until the AMF may restart.
    let mut core = fleet.json("get core/default");
    core["spec"].as_object_mut().unwrap().remove("sharedRestarts");
    fleet.apply(&core);
    let amf = || central.get("deployments slicefed-core/default-amf")["metadata"]["generation"].take();
    let before = amf();
    fleet.run("apply -f examples/catalog.yaml");
    eventually("the slice waits for the AMF", || {
        condition(&fleet, "intent/traffic -n city", "Ready")["reason"] == "AwaitingRestart"
    });
    let diagnosed = fleet.attempt("diagnose intent/traffic -n city", "");
    assert!(diagnosed.code == Some(1) && diagnosed.stdout.contains("fails at Slice list"), "{diagnosed:?}");
    assert_eq!(amf(), before);
    fleet.run("rollout approve core/default");
    fleet.wait_ready("intent/traffic -n city");
    assert!(config(&edge, "slices-city/traffic-upf").contains("fd00:64:"));
    eventually("the policy isolates the slice", || {
        !edge.list("networkpolicies.networking.k8s.io/v1 slices-city/").is_empty()
            && !edge.list("resourcequotas slices-city/").is_empty()
    });

    fleet.run("delete intent/robots --yes");
    assert!(fleet.run("describe intent/robots").contains("to stop serving the slice"));
    assert!(edge.has("deployments slices-default/robots-upf"));
    fleet.run("rollout approve core/default");
    fleet.wait("intent/robots", "delete");
    let amf = config(&central, "slicefed-core/default-amf");
    assert!(!amf.contains("000001") && amf.contains("000002"), "{amf}");
    assert_eq!(fleet.json("get pool/default")["status"]["quarantined"], 256);
}

#[test]
fn free5gc_and_a_central_smf_reach_real_api_servers() {
    let fleet = Fleet::up(2);
    let (central, edge) = (fleet.cluster("central-1"), fleet.cluster("edge-1"));
    let placement = json!({"clusterNames": ["central-1"]});
    let core = json!({"provider": "free5gc", "plmns": [{"mcc": "999", "mnc": "99"}], "sharedRestarts": "Anytime", "placement": placement});
    fleet.apply_until_ready(&hub_object("MobileCore", "free", core));
    fleet.apply(&with(
        intent("lab", "000010"),
        json!({"core": "free", "topology": {"smf": "Central", "dnnPerSite": true}}),
    ));
    assert!(fleet.run("explain intent/lab").contains("waiting for a node with gtp5g"));

    let node = edge.list("nodes")[1]["metadata"]["name"].take();
    edge.patch(
        &format!("nodes {}", node.as_str().unwrap()),
        "test",
        &json!({"metadata": {"labels": {"slicefed.dev/gtp5g": "0.9.5"}}}),
    );
    fleet.wait_ready("intent/lab");
    let pods = edge.list("pods slices-default/");
    assert_eq!((pods.len(), &pods[0]["spec"]["nodeName"]), (1, &node));
    let upf = edge.get("services slices-default/lab-upf")["status"]["loadBalancer"]["ingress"][0]["ip"].take();
    let smf = config(&central, "slicefed-core/free-2-000010-smf");
    assert!(smf.contains(upf.as_str().unwrap()) && smf.contains("lab.edge-1"), "{smf}");
    assert!(fleet.run("export").contains("lab_edge-1"));
}

#[test]
fn of_applies_that_race_for_one_snssai_exactly_one_wins() {
    let fleet = &Fleet::bare(2);
    let outcomes = thread::scope(|scope| {
        let racers = ["a", "b", "c", "d"]
            .map(|name| scope.spawn(move || fleet.attempt("apply -f -", &intent(name, "00000A").to_string())));
        racers.map(|racer| racer.join().unwrap())
    });
    let (won, lost): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(|ran| ran.code == Some(0));
    assert_eq!(won.len(), 1);
    lost.into_iter()
        .for_each(|ran| ran.refused("spec.snssai: 2/00000a in network 001-01 belongs to networkintent/default/"));

    fleet.run("validate -f examples");
    let both = format!("{}\n---\n{}", intent("a", "00000A"), intent("b", "00000a"));
    fleet.attempt("validate -f -", &both).refused("belongs to networkintent/default/a");
}

#[test]
fn an_agent_reports_whether_its_cluster_has_multus() {
    let fleet = Fleet::bare(1);
    let multus = || fleet.json("get cluster/central-1")["status"]["facts"]["multus"].take();
    eventually("the facts arrive", || multus() == false);
    let (name, cluster) = ("network-attachment-definitions.k8s.cni.cncf.io", fleet.cluster("central-1"));
    let version =
        json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
    let names = json!({"kind": "NetworkAttachmentDefinition", "plural": "network-attachment-definitions"});
    let spec = json!({"group": "k8s.cni.cncf.io", "scope": "Namespaced", "names": names, "versions": [version]});
    let definition = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": name}, "spec": spec});
    cluster.apply(&format!("customresourcedefinitions {name}"), "test", &definition);
    eventually("it is served", || cluster.has("network-attachment-definitions.k8s.cni.cncf.io/v1"));
    // A running agent looks only every few minutes.
    fleet.kill("agent-central-1");
    fleet.start("agent-central-1");
    eventually("Multus is reported", || multus() == true);
}
