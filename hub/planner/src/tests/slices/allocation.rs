use std::collections::BTreeSet;

use slicefed_crds::work::ClusterReport;

use super::*;

fn pool(fields: Value) -> Value {
    object(Kind::AddressPool, "default", fields)
}

#[test]
fn an_sd_is_picked_once_and_kept() {
    let mut sim = Sim::new(1);
    sim.deploy(&intent("taken", "000001"));
    let asking = |name| with(intent(name, "000000"), json!({"snssai": {"sd": null, "allocateSd": true}}));
    let (a, b) = (sim.deploy(&asking("a")), sim.deploy(&asking("b")));
    sim.restart(1);
    sim.deploy(&with(asking("a"), json!({"dnn": "other"})));
    assert_eq!([a, b].map(|id| sim.allocation(&id, "edge-1").snssai.to_string()), ["2/000002", "2/000003"]);
}

#[test]
fn pools_of_both_families_avoid_the_clusters_own_ranges() {
    let mut sim = Sim::new(1);
    let dual = with(intent("a", "000001"), json!({"sessionType": "IPv4v6"}));
    sim.refuses(&dual, &["spec.addressPool", "no room in IPv6"]);
    sim.apply(&pool(json!({"cidrs": ["10.64.0.0/16", "fd00:64::/48"]})));
    sim.apply(&site("edge-1", json!({"reservedCidrs": ["10.64.0.0/23"]})));
    let facts = serde_json::from_value(json!({"ranges": ["10.64.2.0/24", "fd00:64::/60"]})).unwrap();
    sim.observe(|world, now| {
        world.report(&name("edge-1"), Some(ClusterReport { facts, ..Default::default() }), Vec::new(), now)
    });

    let id = sim.deploy(&dual);
    let pools: Vec<_> = sim.allocation(&id, "edge-1").pools().map(|pool| pool.to_string()).collect();
    assert_eq!(pools, ["10.64.3.0/24", "fd00:64:0:100::/56"]);
    sim.refuses(&intent("a", "000001"), &["spec.sessionType", "never move"]);
    sim.refuses(&with(dual, json!({"parameters": {"maxUEs": 254}})), &["spec.parameters.maxUEs", "never moves"]);
    sim.refuses(
        &site("edge-1", json!({"reservedCidrs": ["10.64.0.0/22"]})),
        &["10.64.3.0/24", "networkintent/default/a"],
    );
}

#[test]
fn addresses_are_free_only_after_confirmation_and_quarantine() {
    let mut sim = Sim::new(1);
    sim.apply(&pool(json!({"cidrs": ["10.64.0.0/24"], "quarantine": "10m"})));
    let (id, next) = (sim.deploy(&intent("a", "000001")), intent("b", "000002"));
    sim.disconnect("edge-1");
    sim.delete(&id);
    sim.pass(86_400);
    sim.refuses(&next, &["no room"]);

    sim.connect("edge-1");
    sim.pass(599);
    assert!(!sim.world.objects.contains_key(&id));
    sim.restart(0);
    sim.refuses(&next, &["no room", "quarantine"]);
    sim.pass(1);
    let id = sim.deploy(&next);
    assert_eq!(sim.allocation(&id, "edge-1").ue_pool.to_string(), "10.64.0.0/24");
}

#[test]
fn every_function_gets_its_own_address_on_each_of_a_sites_networks() {
    let networks = |third: u8, size: u8| {
        let planes = ["n2", "n3", "n4", "sbi"].into_iter().zip(0..);
        let listed = planes.map(|(plane, index)| json!({"plane": plane, "attachment": format!("net/{plane}"), "cidr": format!("172.{}.{third}.0/{size}", 16 + index)}));
        json!({"networks": listed.collect::<Value>()})
    };
    let mut sim = Sim::with_core(1, json!({"sharedRestarts": "Anytime"}));
    sim.deploy(&site("central-0", networks(0, 24)));
    sim.refuses(&site("edge-1", networks(0, 29)), &["spec.site.networks[0].cidr", "cluster/central-0"]);
    sim.deploy(&site("edge-1", networks(1, 29)));
    let ids = [sim.deploy(&intent("a", "000001")), sim.deploy(&intent("b", "000002"))];

    let addresses: Vec<_> =
        ids.iter().flat_map(|id| sim.allocation(id, "edge-1").addresses).map(|address| address.ip).collect();
    assert_eq!((addresses.len(), addresses.iter().collect::<BTreeSet<_>>().len()), (8, 8));
    assert_eq!(
        sim.shared("amf")["interfaces"][1],
        json!({"plane": "n2", "attachment": "net/n2", "address": "172.16.0.2", "subnet": "172.16.0.0/24"})
    );
    assert_eq!(sim.ordered(&ids[0], "edge-1", "a")["nrfUri"], "http://172.19.0.2:7777");
    assert!(sim.status(&ids[0]).warnings[0].contains("edge-1 has spec.site.networks but reports no Multus"));
    sim.refuses(&intent("c", "000003"), &["n4 network", "no free address"]);
    sim.refuses(&site("edge-1", networks(2, 29)), &["addresses never move"]);
}

#[test]
fn a_thirteenth_site_changes_nothing_on_the_first_twelve() {
    let mut sim = Sim::with_core(12, json!({"sharedRestarts": "Anytime"}));
    let id = sim.deploy(&intent("a", "000001"));
    let before = sim.world.works[&id].sites.clone();
    sim.apply(&site("edge-13", json!({"tacs": [13]})));
    sim.join("edge-13", "north");
    sim.settle();

    assert!(sim.world.works[&id].sites.without("edge-13") == before);
    assert_eq!(sim.shared("amf")["tacs"], json!((1..=13).collect::<Vec<_>>()));
    assert_eq!(sim.condition(&id, "Ready").reason, "Ready");
}

/// One SMF for all sites would take a UE's address from another site's pool.
#[test]
fn each_site_has_its_own_smf_pool_and_tacs_from_one_allocation() {
    let mut sim = Sim::with_core(2, json!({}));
    let id = sim.deploy(&intent("a", "000001"));
    for (cluster, tac, pool) in [("edge-1", 1, "10.64.0.0/24"), ("edge-2", 2, "10.64.1.0/24")] {
        let slice: slicefed_crds::spoke::NetworkSliceSpec =
            serde_json::from_value(sim.ordered(&id, cluster, "a")).unwrap();
        let upf = [192, 0, 2, 1].into();
        let smf = json!(slice.smf_function(upf, upf));
        assert_eq!(
            (&smf["tacs"], &smf["smf"]["upfs"][0]["session"]),
            (&json!([tac]), &json!(slice.upf_function().upf))
        );
        assert_eq!(slice.ue_pool.to_string(), pool);
    }
}

#[test]
fn a_cluster_gets_no_pool_before_it_has_said_which_ranges_are_its_own() {
    let mut sim = Sim::new(1);
    sim.observe(|world, _| std::sync::Arc::make_mut(&mut world.members["edge-1"]).facts = None);
    let id = sim.deploy(&intent("a", "000001"));
    assert!(sim.explain(&id, "edge-1").contains("own address ranges"));
    let facts = serde_json::from_value(json!({"ranges": ["10.64.0.0/16"]})).unwrap();
    sim.observe(|world, now| {
        world.report(&name("edge-1"), Some(ClusterReport { facts, ..Default::default() }), Vec::new(), now)
    });
    assert_eq!(sim.allocation(&id, "edge-1").ue_pool.to_string(), "10.65.0.0/24");
}
