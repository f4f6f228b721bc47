//! Moving "any N" work: make before break.

use serde_json::json;
use slicefed_crds::{
    hub::{Id, Kind},
    work::Health,
};

use super::{documents::*, sim::Sim};
use crate::command::Edit;

/// The work is on `edge-1`, and `edge-2` will be slow to start it.
fn one_of_two(kind: Kind) -> (Sim, Id) {
    let mut sim = Sim::new(2);
    let id = sim.deploy(&placed(kind, json!({"count": 1, "failoverAfter": "5m"})));
    sim.agent("edge-2").health = Some(Health::Progressing);
    (sim, id)
}

fn assert_moves_only_once_ready(mut sim: Sim, id: &Id) {
    sim.settle();
    assert_eq!(sim.on(id, "1"), ["edge-1", "edge-2"]);
    sim.restart(5);
    sim.pass(60);
    assert_eq!(sim.on(id, "1"), ["edge-1", "edge-2"]);
    sim.agent("edge-2").health = None;
    sim.settle();
    assert_eq!(sim.on(id, "1"), ["edge-2"]);
    sim.connect("edge-1");
    sim.settle();
    assert_eq!((sim.agents[&name("edge-1")].tag(id), sim.world.works[id].sites.len()), (None, 1));
}

#[test]
fn failover_begins_on_time_across_a_restart_and_makes_before_it_breaks() {
    for kind in SOURCES {
        let (mut sim, id) = one_of_two(kind);
        sim.disconnect("edge-1");
        sim.pass(100);
        sim.restart(100);
        sim.pass(99);
        assert_eq!(sim.on(&id, "1"), ["edge-1"]);
        sim.pass(1);
        assert_moves_only_once_ready(sim, &id);
    }
}

#[test]
fn a_drain_makes_before_it_breaks() {
    for kind in SOURCES {
        let (mut sim, id) = one_of_two(kind);
        sim.edit("edge-1", Edit { drained: Some(true), ..Edit::default() });
        assert_eq!(sim.explain(&id, "edge-1"), "Drained: stays until its replacement is Ready");
        assert_moves_only_once_ready(sim, &id);
    }
}

#[test]
fn short_outages_do_not_add_up() {
    let (mut sim, id) = one_of_two(Kind::FleetBundle);
    for _ in 0..3 {
        sim.disconnect("edge-1");
        sim.pass(299);
        sim.connect("edge-1");
    }
    assert_eq!(sim.on(&id, "1"), ["edge-1"]);
}

#[test]
fn the_hubs_own_outage_moves_nothing() {
    let (mut sim, id) = one_of_two(Kind::FleetBundle);
    sim.disconnect("edge-1");
    sim.crash(3600);
    sim.connect("edge-2");
    sim.connect("edge-1");
    sim.pass(3600);
    assert_eq!(sim.on(&id, "1"), ["edge-1"]);
}

#[test]
fn with_nowhere_to_go_the_old_copy_stays() {
    let (mut sim, id) = one_of_two(Kind::FleetBundle);
    sim.disconnect("edge-2");
    sim.disconnect("edge-1");
    sim.pass(3600);
    assert_eq!(sim.on(&id, "1"), ["edge-1"]);
}
