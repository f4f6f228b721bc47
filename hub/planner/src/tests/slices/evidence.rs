use slicefed_crds::{condition::Truth, work::Health};

use super::*;
use crate::view::SiteFilter;

fn associate(sim: &mut Sim, cluster: &str, status: &str, message: &str) {
    sim.agent(cluster).association = serde_json::from_value(json!({"status": status, "message": message})).unwrap();
    sim.settle();
}

fn failing_hop(sim: &Sim, id: &Id, filter: Value) -> Option<String> {
    let (cluster, tac, dnn) = serde_json::from_value(filter).unwrap();
    let sites = sim.world.diagnose(id, &SiteFilter { cluster, tac, dnn }, sim.now).unwrap();
    assert_eq!(sites.len(), 1);
    sites[0].failing_hop().map(|hop| hop.name.clone())
}

#[test]
fn conditions_tell_deployed_from_associated() {
    let mut sim = Sim::with_core(2, json!({}));
    let id = sim.deploy(&intent("a", "000001"));
    let truths = |sim: &Sim| ["Deployed", "Associated", "Ready"].map(|kind| sim.condition(&id, kind).status);
    associate(&mut sim, "edge-1", "True", "");
    associate(&mut sim, "edge-2", "Unknown", "the node is simulated");
    assert_eq!(truths(&sim), [Truth::True, Truth::Unknown, Truth::True]);
    assert_eq!(sim.condition(&id, "Associated").message, "the node is simulated");
    associate(&mut sim, "edge-2", "False", "0 of 1 UPFs");
    assert_eq!(truths(&sim), [Truth::True, Truth::False, Truth::False]);
    associate(&mut sim, "edge-2", "True", "");
    assert_eq!(truths(&sim), [Truth::True; 3]);
}

#[test]
fn diagnosis_names_the_first_hop_that_fails() {
    let mut sim = Sim::with_core(3, json!({}));
    sim.label("edge-3", "region", "none");
    let id = sim.deploy(&intent("a", "000001"));
    let unserved = sim.deploy(&intent("b", "000002"));
    associate(&mut sim, "edge-2", "False", "0 of 1 UPFs");
    assert_eq!(failing_hop(&sim, &id, json!([null, 1, "a"])), None);
    assert_eq!(failing_hop(&sim, &id, json!([null, 1, "b"])).unwrap(), "DNN");
    assert_eq!(failing_hop(&sim, &id, json!([null, 2, null])).unwrap(), "N4");
    assert_eq!(failing_hop(&sim, &id, json!([null, 3, null])).unwrap(), "Placement");
    assert_eq!(failing_hop(&sim, &unserved, json!(["edge-1", null, null])).unwrap(), "Slice list");
    for (cluster, hop) in [("central-0", "database"), ("edge-1", "UPF")] {
        sim.agent(cluster).health = Some(Health::Failed);
        sim.settle();
        assert_eq!(failing_hop(&sim, &id, json!(["edge-1", null, null])).unwrap(), hop);
    }
}

/// A phone that asks for an SST with no SD is rejected by a core that has only slices with one.
#[test]
fn a_core_without_a_plain_slice_is_flagged() {
    let mut sim = Sim::with_core(1, json!({}));
    let id = sim.deploy(&intent("a", "000001"));
    assert!(sim.status(&id).warnings[0].contains("no slice with SST 2 and no SD"));
    sim.deploy(&with(intent("plain", "000000"), json!({"snssai": {"sd": null}})));
    assert_eq!(sim.status(&id).warnings, [""; 0]);
}

/// A gNB that sends SD 0 for a slice with none fails NG setup, and Open5GS does not police the AMBR.
#[test]
fn the_hand_over_matches_the_core_and_says_what_nothing_enforces() {
    let mut sim = Sim::with_core(1, json!({"sharedRestarts": "Anytime"}));
    sim.deploy(&site(
        "edge-1",
        json!({"tacs": [1], "networks": [{"plane": "n6", "attachment": "net/n6", "cidr": "172.16.0.0/24"}]}),
    ));
    let id = sim.deploy(&intent("a", "000000"));
    sim.deploy(&with(intent("plain", "000000"), json!({"snssai": {"sd": null}})));
    let out = json!(sim.world.hand_over(Some(&id), &SiteFilter::default()).unwrap());

    let slices = json!([{"sst": 2}, {"sst": 2, "sd": "000000"}]);
    assert_eq!(
        out["gnbs"],
        json!([{"cluster": "edge-1", "core": "default", "amf": "198.18.0.0", "plmns": [{"mcc": "001", "mnc": "01"}], "tacs": [1], "slices": slices}])
    );
    assert_eq!(
        sim.shared("amf")["slices"].as_array().unwrap().iter().map(|slice| slice["snssai"].clone()).collect::<Value>(),
        slices
    );
    assert_eq!(
        out["routes"],
        json!([{"intent": id, "cluster": "edge-1", "dnn": "a", "destination": "10.64.0.0/24", "via": "172.16.0.2"}])
    );
    let session = &out["subscribers"][0]["fragment"]["slice"][0]["session"][0];
    assert_eq!(
        json!([session["name"], session["qos"]["index"], session["ambr"]["downlink"]]),
        json!(["a", 80, {"value": 10, "unit": 2}])
    );
    let downlink =
        out["unenforced"].as_array().unwrap().iter().find(|entry| entry["attribute"] == "qos.downlinkPerUE").unwrap();
    assert!(downlink["reason"].as_str().unwrap().contains("does not police"));
}
