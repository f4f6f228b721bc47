//! `dependsOn`.

use serde_json::{Value, json};
use slicefed_crds::{hub::Kind, work::Health};

use super::{documents::*, sim::Sim};

fn after(kind: Kind, name: &str, tag: &str, dependency: Value) -> Value {
    with(source(kind, name, tag), json!({"dependsOn": [dependency]}))
}

#[test]
fn a_work_is_sent_to_each_cluster_once_its_dependency_is_ready_there() {
    for kind in SOURCES {
        let mut sim = Sim::new(2);
        let id = sim.deploy(&after(kind, "upf", "1", json!({"name": "gtp5g"})));
        assert_eq!(sim.explain(&id, "edge-1"), "Matches: waiting for fleetbundle/default/gtp5g to be Ready here");
        sim.agent("edge-1").health = Some(Health::Progressing);
        sim.deploy(&source(Kind::FleetBundle, "gtp5g", "1"));
        assert_eq!(sim.on(&id, "1"), ["edge-2"]);
        sim.agent("edge-1").health = None;
        sim.settle();
        assert_eq!(sim.on(&id, "1").len(), 2);
    }
}

#[test]
fn a_change_waits_for_the_new_revision_of_its_dependency() {
    let mut sim = Sim::new(1);
    let both = |tag| {
        [after(Kind::NetworkIntent, "upf", tag, json!({"name": "gtp5g"})), source(Kind::FleetBundle, "gtp5g", tag)]
    };
    let [id, _] = both("1").map(|document| sim.deploy(&document));
    sim.world.apply(both("2").iter().map(parse).collect(), "alice", sim.now).unwrap();
    assert_eq!(sim.on(&id, "2").len(), 0);
    sim.sync("edge-1");
    assert_eq!(sim.on(&id, "2").len(), 1);
}

#[test]
fn a_work_can_wait_for_another_cluster() {
    let mut sim = Sim::new(2);
    sim.apply(&source(Kind::MobileCore, "core", "1"));
    let id = sim.apply(&after(
        Kind::FleetBundle,
        "a",
        "1",
        json!({"kind": "MobileCore", "name": "core", "cluster": "edge-2"}),
    ));
    sim.sync("edge-1");
    assert_eq!(sim.on(&id, "1").len(), 0);
    sim.sync("edge-2");
    assert_eq!(sim.on(&id, "1").len(), 2);
}

#[test]
fn a_cycle_is_refused() {
    let mut sim = Sim::new(1);
    sim.apply(&after(Kind::FleetBundle, "a", "1", json!({"name": "b"})));
    let refusal = sim.try_apply(&after(Kind::FleetBundle, "b", "1", json!({"name": "a"}))).unwrap_err();
    assert!(refusal.contains("leads back here"), "{refusal}");
}

#[test]
fn an_object_that_moves_is_spared_until_its_new_owner_is_ordered_or_gives_it_up() {
    use crate::command::Steer;
    let map = |name: &str| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    for (is_deleted, arrives) in [(false, true), (false, false), (true, true), (true, false)] {
        let mut sim = Sim::new(2);
        let (old, new) = (
            sim.deploy(&bundle("old", json!([map("a"), map("moving")]))),
            sim.deploy(&bundle("new", json!([map("b")]))),
        );
        sim.steer(&new, Steer::Pause);
        sim.apply(&bundle("new", json!([map("b"), map("moving")])));
        match is_deleted {
            true => drop(sim.change(|world, now| world.delete(std::slice::from_ref(&old), now))),
            false => drop(sim.apply(&bundle("old", json!([map("a")])))),
        }
        sim.restart(1);
        sim.settle();
        let keeping = |sim: &Sim| {
            let sites = sim.world.works.get(&old).into_iter().flat_map(|work| work.sites.values());
            sites.filter(|site| site.removal.is_none() && (is_deleted || !site.terms.spared.is_empty())).count()
        };
        assert_eq!(keeping(&sim), 2);
        match arrives {
            true => sim.steer(&new, Steer::Resume),
            false => drop(sim.apply(&bundle("new", json!([map("b")])))),
        }
        sim.settle();
        assert_eq!(keeping(&sim), 0);
    }
}
