//! The real Open5GS daemons, on the files and commands that agents wrote. No UE attaches.
//!
//! Beside root, they need util-linux, iproute2, iptables, and a curl that speaks HTTP/2. The daemons must not use
//! libcurl 7.88, which fails every request but the first on a connection, so that they drop out of the NRF.

mod function;
mod lab;
mod namespace;
mod network;

use std::{io::Write, path::PathBuf};

use serde_json::{Value, json};
use slicefed_crds::spoke::{Plane, Role};
use slicefed_tests::{
    Fleet, eventually, eventually_equal,
    manifests::{hub_object, intent, with},
};

use self::{function::Function, network::Network};

const EDGES: [(&str, u32); 2] = [("edge-1", 2), ("edge-2", 3)];
const FACTORY: (&str, &str) = ("factory", "00000a");
const ROBOTS: (&str, &str) = ("robots", "00000b");

fn binaries() -> Option<PathBuf> {
    let folder = std::env::var_os("SLICEFED_OPEN5GS_BIN").map(PathBuf::from);
    if folder.is_none() {
        // Unlike `eprintln!`, this is not captured.
        std::io::stderr().write_all(b"SKIPPED: SLICEFED_OPEN5GS_BIN names no folder of Open5GS binaries\n").unwrap();
    }
    folder
}

fn snssai(sd: &str) -> Value {
    json!({"sst": 2, "sd": sd})
}

fn edit(fleet: &Fleet, kind: &str, name: &str, change: impl FnOnce(&mut Value)) {
    let held = fleet.json(&format!("get {kind}/{name}"));
    let mut document = hub_object(kind, name, held["spec"].clone());
    if let Some(labels) = held["metadata"].get("labels") {
        document["metadata"]["labels"] = labels.clone();
    }
    change(&mut document["spec"]);
    fleet.apply(&document);
}

/// What a fleet makes of two intents, where each site has a part of one link for each of `planes`.
fn functions(planes: &[&str], intents: [Value; 2]) -> Vec<Function> {
    let fleet = Fleet::up(3);
    edit(&fleet, "MobileCore", "default", |core| {
        core["sharedRestarts"] = json!("Anytime");
        // The hub must work out the NRF's address.
        core.as_object_mut().unwrap().remove("nrfUri");
    });
    for (site, cluster) in ["central-1", "edge-1", "edge-2"].into_iter().enumerate() {
        let networks = planes.iter().enumerate().map(|(link, plane)| {
            let (cidr, subnet) = (format!("172.{}.{}.0/24", 20 + link, site + 1), format!("172.{}.0.0/16", 20 + link));
            json!({"plane": plane, "attachment": format!("networks/{plane}"), "cidr": cidr, "subnet": subnet})
        });
        edit(&fleet, "Cluster", cluster, |spec| spec["site"]["networks"] = networks.collect());
    }
    intents.iter().for_each(|intent| fleet.apply_until_ready(intent));
    fleet.wait_ready("mobilecore/default");
    let mut functions = None;
    eventually("agents have written every function", || {
        functions = Function::all(&fleet);
        functions.is_some()
    });
    functions.unwrap()
}

#[test]
#[ignore = "needs root and Open5GS 2.7 binaries in SLICEFED_OPEN5GS_BIN"]
fn open5gs_runs_two_slices_on_two_sites() {
    let Some(binaries) = binaries() else { return };
    let dual_stack = with(intent(ROBOTS.0, ROBOTS.1), json!({"sessionType": "IPv4v6"}));
    let functions = functions(&["sbi", "n2", "n3", "n4", "n6"], [intent(FACTORY.0, FACTORY.1), dual_stack]);
    assert!(functions.iter().all(|function| function.networks().len() == function.spec.role.planes().len()));
    let mut network = Network::start(&binaries, functions);
    assert_eq!([Role::Smf, Role::Upf, Role::Amf].map(|role| network.all(role).count()), [4, 4, 1]);
    network.assert_registered();

    for (dnn, sd) in [FACTORY, ROBOTS] {
        for (cluster, tac) in EDGES {
            let (smf, upf) = (network.smf(cluster, sd), network.upf(cluster, dnn));
            network.assert_associated(smf, &[upf]);
            assert_eq!(network.discover_smfs(&snssai(sd), dnn, tac), [smf.function.address(Plane::Sbi)]);

            let pools: Vec<_> = upf.function.spec.upf.as_ref().unwrap().pools().collect();
            assert_eq!(pools.len(), if dnn == ROBOTS.0 { 2 } else { 1 });
            let addresses = upf.namespace.run("ip address show dev ogstun");
            assert!(pools.iter().all(|pool| addresses.contains(&format!(" {}/", pool.gateway()))), "{addresses}");
            let ue = pools[0].hosts().next().unwrap();
            let route = upf.namespace.run(&format!("ip route get 198.51.100.1 from {ue} iif ogstun"));
            assert!(route.contains("via 172.24.0.1 dev n6"), "{route}");
            assert_eq!(upf.namespace.run("ip rule").matches("ogstun").count(), 1);
            assert!(!upf.namespace.run("iptables -t nat -S").contains("MASQUERADE"));
        }
        assert_eq!(network.discover_smfs(&snssai(sd), dnn, 1), [""; 0], "the central site has no slice");
        assert_eq!(network.select(&snssai(sd)), 200);
    }
    assert_eq!(network.discover_smfs(&snssai(FACTORY.1), ROBOTS.0, 2), [""; 0], "that DNN is another slice's");
    assert_eq!(network.select(&snssai("00000c")), 403);

    network.stop_upf("edge-1", FACTORY.0);
    let smfs = [FACTORY.1, ROBOTS.1].map(|sd| EDGES.map(|(cluster, _)| network.smf(cluster, sd)));
    eventually_equal(|| smfs.map(|row| row.map(|smf| network.peers(smf))), [[Some(0), Some(1)], [Some(1), Some(1)]]);
}

#[test]
#[ignore = "needs root and Open5GS 2.7 binaries in SLICEFED_OPEN5GS_BIN"]
fn open5gs_runs_behind_services_and_with_a_central_smf() {
    let Some(binaries) = binaries() else { return };
    let central = json!({"topology": {"smf": "Central", "dnnPerSite": true}, "sessionType": "IPv4v6"});
    let functions = functions(&[], [intent(FACTORY.0, FACTORY.1), with(intent(ROBOTS.0, ROBOTS.1), central)]);
    let mut network = Network::start(&binaries, functions);
    assert_eq!([Role::Smf, Role::Upf, Role::Amf].map(|role| network.all(role).count()), [3, 4, 1]);
    network.assert_registered();

    let central = network.smf("central-1", ROBOTS.1);
    let upfs = EDGES.map(|(cluster, _)| network.upf(cluster, &format!("robots.{cluster}")));
    network.assert_associated(central, &upfs);
    for ((cluster, tac), upf) in EDGES.into_iter().zip(upfs) {
        let found = network.discover_smfs(&snssai(ROBOTS.1), &format!("robots.{cluster}"), tac);
        assert_eq!(found, [central.function.service_address()]);
        for tables in ["iptables", "ip6tables"] {
            assert_eq!(upf.namespace.run(&format!("{tables} -t nat -S")).matches("MASQUERADE").count(), 1);
        }
        let smf = network.smf(cluster, FACTORY.1);
        network.assert_associated(smf, &[network.upf(cluster, FACTORY.0)]);
        assert_eq!(network.discover_smfs(&snssai(FACTORY.1), FACTORY.0, tac), [smf.function.service_address()]);
    }
    assert_eq!([FACTORY.1, ROBOTS.1, "00000c"].map(|sd| network.select(&snssai(sd))), [200, 200, 403]);

    // Noticing takes several heartbeats, which the other associations must survive.
    network.stop_upf("edge-1", "robots.edge-1");
    let smfs = [("central-1", ROBOTS.1), ("edge-1", FACTORY.1), ("edge-2", FACTORY.1)];
    let smfs = smfs.map(|(cluster, sd)| network.smf(cluster, sd));
    eventually_equal(|| smfs.map(|smf| network.peers(smf)), [Some(1); 3]);
    assert_eq!(smfs.map(|smf| smf.log().matches("PFCP de-associated").count()), [1, 0, 0]);
}
