//! A hub that has lost some or all of its memory.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slicefed_proto::packing::{pack, unpack};
use slicefed_tests::{Cluster, Fleet, eventually, eventually_equal, manifests::*};

use super::support::*;

fn single(name: &str, value: &str) -> Value {
    bundle(name, [config_map(name, value)])
}

#[test]
fn a_restored_hub_neither_removes_nor_rolls_back_nor_revives_until_the_user_decides() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let (edited, removed, added) =
        (["kept", "undone", "dropped", "reapplied"], ["gone", "revived"], ["adopted", "unwanted"]);
    let apply =
        |names: &[&str], value: &str| names.iter().for_each(|name| fleet.apply_until_ready(&single(name, value)));
    apply(&edited, "old");
    apply(&removed, "old");
    let elsewhere = placed(single("spread", "new"), json!({"tier": "none"}));
    fleet.apply(&elsewhere);
    fleet.back_up_hub();
    apply(&edited, "new");
    apply(&added, "new");
    apply(&["spread"], "new");
    fleet.apply_until_ready(&with(single("orphaned", "new"), json!({"deletionPolicy": "Orphan"})));
    fleet.run("delete bundle/gone bundle/revived --yes --wait");
    let held =
        || cluster.list("configmaps default/").into_iter().filter(|object| object["metadata"]["name"] != "marker");
    let before: Vec<_> = held().collect();

    fleet.restore_hub();
    fleet.round_trip();
    fleet.restart("hub-1");
    fleet.restart(AGENT);
    fleet.round_trip();
    assert_eq!(held().collect::<Vec<_>>(), before);
    assert_eq!(fleet.conflicts().len(), 10);
    assert_eq!(fleet.condition("bundle/kept", "Conflicted")["status"], "True");
    cluster.delete_until_back("configmaps default/adopted");

    for (kind, work, decision) in [
        ("NewerRevision", "/kept", "--adopt"),
        ("NewerRevision", "/undone", "--overwrite"),
        ("NewerRevision", "/dropped", "--remove"),
        ("RemovedSince", "/gone", "--adopt"),
        ("RemovedSince", "/revived", "--overwrite"),
        ("UnknownWork", "/adopted", "--adopt"),
        ("UnknownWork", "/unwanted", "--remove"),
        ("UnknownWork", "/orphaned", "--remove"),
    ] {
        fleet.resolve(&fleet.conflict(kind, work), decision);
    }
    fleet.apply_until_ready(&single("reapplied", "new"));
    // Deleting a work also takes it off the clusters where only they knew of it.
    assert!(fleet.run("delete bundle/spread --yes --wait").contains(CENTRAL));
    assert_eq!(cluster.value("spread"), Value::Null);
    let outcome = json!({"kept": "new", "undone": "old", "reapplied": "new", "revived": "old", "adopted": "new", "orphaned": "new"});
    let values = || {
        Value::from_iter(
            held().map(|object| (text(&object["metadata"]["name"]).to_owned(), object["data"]["key"].clone())),
        )
    };
    eventually_equal(values, outcome.clone());

    fleet.restart("hub-1");
    fleet.round_trip();
    assert_eq!((values(), fleet.conflicts().len()), (outcome, 0));
    assert_eq!(cluster.get("configmaps default/orphaned")["metadata"]["labels"], Value::Null);
}

#[test]
fn a_slice_that_is_sent_again_after_a_restore_does_not_get_addresses_that_another_has_now() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    fleet.apply(&hub_object("AddressPool", "default", json!({"cidrs": ["10.64.0.0/10"], "quarantine": "0"})));
    fleet.apply(&slice("old", "000001"));
    let pool = cluster.ue_pool("old");
    fleet.back_up_hub();
    fleet.delete_until_gone("intent/old");
    fleet.apply(&slice("heir", "000002"));
    assert_eq!(cluster.ue_pool("heir"), pool);

    fleet.restore_hub();
    let conflict = fleet.conflict("RemovedSince", "/old");
    assert!(fleet.conflicts().iter().all(|conflict| conflict["type"] != "AddressOverlap"));
    fleet.resolve(&conflict, "--overwrite");
    assert!(!overlap(cluster.ue_pool("old"), pool));
}

/// Changes what a work's record, and so its receipt, says.
fn forge(cluster: &Cluster, work: &str, from: &str, to: &str) {
    let secret = cluster.record(work);
    let record = unpack(&BASE64_STANDARD.decode(text(&cluster.get(&secret)["data"]["record"])).unwrap(), "").unwrap();
    let (head, content) = record.split_once('\n').unwrap();
    assert!(head.contains(from), "{head}");
    let forged = pack(&format!("{}\n{content}", head.replace(from, to)), "");
    cluster.patch(&secret, "test", &json!({"data": {"record": BASE64_STANDARD.encode(forged)}}));
}

#[test]
fn a_wiped_hub_reserves_again_what_it_had_signed_and_nothing_else() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let basics =
        ["pool/default", "core/default", "cluster/central-1"].map(|object| fleet.json(&format!("get {object}")));
    fleet.apply(&slice("honest", "000001"));
    fleet.apply(&slice("forged", "000002"));
    let (honest, forged) = (cluster.ue_pool("honest"), cluster.ue_pool("forged"));
    let uid = cluster.uid("networkslices slices-default/honest");
    fleet.kill(AGENT);
    forge(&cluster, "forged", &forged.to_string(), "10.64.0.0/10");

    fleet.restore_hub();
    fleet.start(AGENT);
    fleet.conflict("UnknownWork", "/honest");
    let conflict = fleet.conflict("UnknownWork", "/forged");
    assert!(fleet.run("describe cluster/central-1").contains("honest"));
    for object in basics {
        fleet.apply(&hub_object(text(&object["kind"]), text(&object["metadata"]["name"]), object["spec"].clone()));
    }
    fleet.run("uncordon central-1");
    fleet.attempt("apply -f -", &slice("rival", "000001").to_string()).refused("belongs to");
    // Had the hub believed the receipt, this S-NSSAI and every address would be taken.
    fleet.apply(&slice("newcomer", "000002"));
    assert!(!overlap(cluster.ue_pool("newcomer"), honest));

    fleet.apply(&slice("honest", "000001"));
    fleet.resolve(&conflict, "--remove");
    eventually("the forged slice is gone", || !cluster.has("networkslices slices-default/forged"));
    fleet.wait_no_conflicts();
    assert_eq!((cluster.uid("networkslices slices-default/honest"), cluster.ue_pool("honest")), (uid, honest));
}
