use slicefed_crds::{hub::Document, work::ClusterReport};

use super::*;
use crate::view::check_offline;

fn free5gc(version: &str) -> Value {
    with(catalog()[1].clone(), json!({"provider": "free5gc", "version": version}))
}

fn policy(limits: Value) -> Value {
    object(Kind::TelecomPolicy, "rules", json!({"limits": limits}))
}

#[test]
fn an_snssai_has_one_owner_until_its_removal_is_confirmed() {
    let mut sim = Sim::new(1);
    let id = sim.deploy(&intent("a", "00000A"));
    let duplicate = ["spec.snssai", "2/00000a in network 001-01", "networkintent/default/a"];
    sim.refuses(&intent("b", "00000a"), &duplicate);
    sim.delete(&id);
    sim.refuses(&intent("b", "00000a"), &duplicate);
    sim.settle();
    sim.apply(&intent("b", "00000a"));
}

/// free5GC's SMF dies on pools that overlap.
#[test]
fn overlapping_pools_never_reach_a_cluster() {
    let mut sim = Sim::new(1);
    sim.refuses(
        &object(Kind::AddressPool, "other", json!({"cidrs": ["10.65.0.0/16"]})),
        &["spec.cidrs[0]", "addresspool/default"],
    );
    let patch = json!([{"target": {"kind": "NetworkSlice"}, "mergePatch": {"spec": {"uePool": "10.0.0.0/16"}}}]);
    sim.refuses(&with(intent("a", "000001"), json!({"overrides": patch})), &["spec.overrides", "the hub allocates"]);
}

#[test]
fn a_site_cannot_be_oversold() {
    let mut sim = Sim::new(1);
    sim.apply(&site("edge-1", json!({"capacity": {"maxUEs": 600, "downlink": "1 Gbps"}})));
    let asking = |name, sd, rate| with(intent(name, sd), json!({"parameters": {"guaranteedDownlink": rate}}));
    sim.deploy(&asking("a", "000001", "600 Mbps"));
    sim.refuses(
        &asking("b", "000002", "401 Mbps"),
        &["spec.parameters.guaranteedDownlink", "1001 Mbps", "networkintent/default/a", "edge-1"],
    );
    sim.deploy(&asking("b", "000002", "400 Mbps"));
    sim.refuses(&intent("c", "000003"), &["spec.parameters.maxUEs", "750 UEs"]);
    sim.refuses(&site("edge-1", json!({"capacity": {"maxUEs": 499}})), &["spec.site.capacity"]);
}

#[test]
fn layouts_that_cannot_work_are_refused_with_the_reason() {
    let central = with(intent("a", "000001"), json!({"topology": {"smf": "Central"}}));
    assert!(
        Document::parse(central)
            .unwrap_err()
            .to_string()
            .contains("spec.topology.smf: a central SMF cannot give one DNN")
    );

    let mut sim = Sim::new(2);
    ["edge-1", "edge-2"]
        .into_iter()
        .for_each(|cluster| drop(sim.apply(&site(cluster, json!({"tacs": [7], "gtp5g": "0.9.5"})))));
    sim.refuses(&intent("a", "000001"), &["the SMF on edge-1 claims TAC 7", "edge-2"]);
    sim.apply(&free5gc("4.2.2"));
    sim.refuses(&intent("a", "000001"), &["spec.topology", "without regard to the tracking area"]);
    let per_site = with(intent("a", "000001"), json!({"topology": {"dnnPerSite": true}}));
    sim.refuses(&with(per_site.clone(), json!({"sessionType": "IPv4v6"})), &["spec.sessionType"]);
    let id = sim.deploy(&per_site);
    assert_eq!(sim.ordered(&id, "edge-2", "a")["dnn"], "a.edge-2");
    sim.refuses(&catalog()[1], &["spec.provider"]);
}

/// A UPF crashes on a node without a fitting gtp5g.
#[test]
fn a_free5gc_slice_waits_for_gtp5g_and_refuses_one_that_does_not_fit() {
    let mut sim = Sim::new(1);
    sim.apply(&free5gc("4.2.2"));
    let id = sim.deploy(&with(intent("a", "000001"), json!({"topology": {"loadSharing": true}})));
    assert!(sim.explain(&id, "edge-1").contains("waiting for a node with gtp5g"));
    let mut load = |version: &str| {
        let facts = serde_json::from_value(json!({"gtp5g": [version]})).unwrap();
        sim.observe(|world, now| {
            world.report(&name("edge-1"), Some(ClusterReport { facts, ..Default::default() }), Vec::new(), now)
        });
        sim.settle();
        (sim.explain(&id, "edge-1"), sim.world.works[&id].sites.len())
    };
    let (explained, sites) = load("0.11.0");
    assert!(explained.contains("the site has 0.11.0") && sites == 0, "{explained}");
    assert_eq!(load("0.10.1").1, 1);
    sim.refuses(&free5gc("4.1.0"), &["would break networkintent/default/a", "not including, 0.10.0"]);
}

#[test]
fn limits_that_would_crash_a_core_are_refused() {
    let plmns: Value = (1..=8).map(|mnc| json!({"mcc": "001", "mnc": format!("{mnc:02}")})).collect();
    let mut sim = Sim::with_core(33, json!({"plmns": plmns}));
    let central = with(intent("a", "000001"), json!({"topology": {"smf": "Central", "dnnPerSite": true}}));
    sim.refuses(&central, &["spec.topology.smf", "more than 16"]);
    for number in 1..=33 {
        sim.apply(&site(
            &format!("edge-{number}"),
            json!({"tacs": (0..16).map(|tac| number * 16 + tac).collect::<Vec<_>>()}),
        ));
    }
    sim.refuses(&intent("a", "000001"), &["more than 512 TACs", "an AMF of its own"]);
    sim.deploy(&managed_core(json!({"plmns": plmns, "placement": {"clusterNames": ["central-0", "edge-1"]}})));
    sim.apply(&intent("a", "000001"));

    let mut sim = Sim::with_core(0, json!({}));
    let many: Vec<_> =
        (0..1024).map(|number| parse(&intent(&format!("s{number}"), &format!("{number:06x}")))).collect();
    sim.world.apply(many, "alice", sim.now).unwrap();
    sim.refuses(&intent("last", "100000"), &["spec.core", "more than 1024 slices"]);
}

#[test]
fn a_policy_is_enforced_on_every_way_in() {
    let mut sim = Sim::with_core(2, json!({"databaseUri": "mongodb://db/core"}));
    let limits = json!({"ssts": [2], "maxUEs": 300, "maxThroughputPerUE": "10 Mbps", "registries": ["docker.io/gradiant"], "regions": ["north"]});
    let rules = sim.deploy(&policy(limits));
    assert_eq!(sim.ordered(&rules, "edge-2", "rules")["limits"]["maxUEs"], 300);

    let north = with(intent("a", "000001"), json!({"placement": {"clusterNames": ["edge-1"]}}));
    let allowed =
        json!([{"target": {"kind": "NetworkSlice"}, "mergePatch": {"spec": {"upf": {"image": "gradiant/upf"}}}}]);
    let swap = json!([{"target": {"kind": "NetworkSlice"}, "mergePatch": {"spec": {"upf": {"image": "other/upf"}}}}]);
    for (fields, fault) in [
        (json!({"snssai": {"sst": 1}}), "the SST is 1"),
        (json!({"parameters": {"maxUEs": 301}}), "maxUEs is 301"),
        (json!({"parameters": {"uplinkPerUE": "11 Mbps"}}), "throughput per UE"),
        (json!({"image": "other/core"}), "the image other/core"),
        (
            json!({"image": "other/smf", "overrides": allowed, "topology": {"smf": "Central", "dnnPerSite": true}}),
            "the image other/smf",
        ),
        (json!({"overrides": swap}), "the image other/upf"),
        (json!({"placement": {"clusterNames": null}}), "the region is south"),
    ] {
        sim.refuses(&with(north.clone(), fields), &["telecompolicy/rules", fault]);
    }
    sim.refuses(&source(Kind::FleetBundle, "b", "1"), &["telecompolicy/rules", "example.com/nf:1"]);
    sim.deploy(&north);
    sim.refuses(&policy(json!({"regions": ["south"]})), &["networkintent/default/a breaks it"]);
    sim.deploy(&with(policy(json!({"regions": ["south"]})), json!({"tenants": ["acme"]})));
}

#[test]
fn a_folder_is_admitted_offline_as_the_hub_would() {
    let refusals = |documents: &[Value]| {
        let found = check_offline(&documents.iter().map(parse).collect::<Vec<_>>());
        found.iter().map(|refusal| format!("{}: {}", refusal.document, refusal.problem.field())).collect::<Vec<_>>()
    };
    let mut edge = site("edge-1", json!({"capacity": {"maxUEs": 400}}));
    edge["metadata"]["labels"] = json!({"region": "north"});
    let unknown = with(
        intent("c", "000003"),
        json!({"template": "theirs", "parameters": {"maxUEs": 5}, "sessionType": "IPv4v6"}),
    );
    assert_eq!(refusals(&[edge.clone(), intent("a", "000001"), unknown]), [""; 0]);
    assert_eq!(refusals(&[intent("a", "00000A"), intent("b", "00000a")]), ["1: spec.snssai"]);
    assert_eq!(
        refusals(&[managed_core(json!({})), intent("a", "000001"), intent("b", "000002"), edge.clone()]),
        ["2: spec.parameters.maxUEs"]
    );
    assert_eq!(
        refusals(&[
            object(Kind::AddressPool, "default", json!({"cidrs": ["10.0.0.0/28"]})),
            intent("a", "000001"),
            edge
        ]),
        ["1: spec.addressPool"]
    );
}
