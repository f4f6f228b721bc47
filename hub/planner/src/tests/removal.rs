//! What keeps objects from going by accident, where a cluster misses orders or the hub loses its store.

use serde_json::{Value, json};
use slicefed_crds::view::Phase;

use super::{documents::*, sim::Sim};

fn maps(count: usize) -> Value {
    (0..count)
        .map(|number| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("m{number}")}}))
        .collect()
}

#[test]
fn an_orphaned_object_stays_one_for_a_cluster_that_missed_that_order() {
    let mut sim = Sim::new(1);
    let ungated = |count, policy| {
        with(bundle("a", maps(count)), json!({"rollout": {"maxUnavailable": "100%"}, "deletionPolicy": policy}))
    };
    let id = sim.deploy(&ungated(2, "Delete"));
    let orphaned = |sim: &Sim| {
        Vec::from_iter(sim.world.works[&id].sites["edge-1"].terms.orphaned.iter().map(|key| key.name.clone()))
    };
    sim.disconnect("edge-1");
    sim.apply(&ungated(1, "Orphan"));
    sim.apply(&ungated(1, "Delete"));
    assert_eq!(orphaned(&sim), ["m1"]);

    sim.connect("edge-1");
    sim.settle();
    sim.deploy(&with(ungated(1, "Delete"), json!({"priority": 1})));
    assert_eq!(orphaned(&sim), [""; 0]);
}

#[test]
fn an_old_file_applied_to_a_restored_hub_cannot_prune_most_of_what_runs() {
    let mut sim = Sim::new(1);
    let backup = sim.stored();
    let id = sim.deploy(&bundle("a", maps(20)));
    sim.world = backup;
    sim.restart(60);
    sim.connect("edge-1");
    sim.deploy(&bundle("a", maps(2)));
    assert_eq!((sim.phase(&id), sim.agent("edge-1").held[&id].0.objects), (Phase::RemovalHeld, 20));
}

#[test]
fn an_override_cannot_nest_an_object_past_the_limit() {
    let deep = (0..70).fold(json!(1), |inner, _| json!({"a": inner}));
    let add = |path: String| json!({"op": "add", "path": path, "value": deep});
    let patch = json!([{"target": {"kind": "ConfigMap"}, "jsonPatch": [add("/a".into()), add("/a".repeat(70))]}]);
    let refusal = Sim::new(1).try_apply(&with(bundle("a", maps(1)), json!({"overrides": patch}))).unwrap_err();
    assert!(refusal.contains("nested deeper"), "{refusal}");
}
