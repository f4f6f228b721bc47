//! What happens around a rollout: restarts, joins, leaves, outages and newer edits.

use serde_json::{Value, json};
use slicefed_crds::{
    hub::Kind,
    view::{HistoryResult, Phase},
    work::Health,
};

use super::{documents::*, sim::Sim};
use crate::command::Steer;

fn canary(soak: &str) -> Value {
    json!({"stages": [{"name": "canary", "count": 1, "soak": soak}]})
}

#[test]
fn the_soak_the_deadline_and_the_failure_grace_run_on_across_a_restart() {
    let timers = [
        ("2", canary("5m"), Phase::Complete),
        ("slow", json!({"progressDeadline": "5m"}), Phase::RolledBack),
        ("broken", json!({"failureGrace": "5m"}), Phase::RolledBack),
    ];
    for kind in SOURCES {
        for (tag, rollout, end) in &timers {
            let (mut sim, id) = Sim::changing(3, kind, tag, rollout);
            sim.pass(100);
            sim.restart(100);
            sim.pass(99);
            assert_eq!(sim.on(&id, tag), ["edge-1"]);
            sim.pass(1);
            assert_eq!(sim.phase(&id), *end, "{tag}");
        }
    }
}

#[test]
fn a_soak_that_ends_while_the_hub_is_down_still_needs_fresh_health() {
    let (mut sim, id) = Sim::changing(3, Kind::FleetBundle, "2", &canary("5m"));
    sim.settle();
    sim.crash(600);
    sim.agent("edge-1").health = Some(Health::Failed);
    ["edge-3", "edge-2", "edge-1"].into_iter().for_each(|cluster| sim.connect(cluster));
    assert_eq!(sim.on(&id, "2"), ["edge-1"]);
}

#[test]
fn a_restart_lets_no_first_placement_past_an_approval() {
    let rollout = json!({"stages": [{"name": "canary", "count": 1}, {"name": "fleet", "approval": true}]});
    for kind in SOURCES {
        for placement in [json!({}), json!({"count": 3})] {
            let mut sim = Sim::new(4);
            let id = sim.deploy(&with(staged(kind, "1", &rollout), json!({"placement": placement})));
            sim.restart(5);
            sim.settle();
            assert_eq!((sim.on(&id, "1"), sim.phase(&id)), (vec!["edge-1"], Phase::AwaitingApproval));
            sim.steer(&id, Steer::Approve);
            assert!(sim.on(&id, "1").len() >= 3);
        }
    }
}

#[test]
fn clusters_join_and_leave_without_stopping_a_rollout() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(3, kind, "2", &canary("5m"));
        sim.pass(100);
        sim.join("edge-0", "south");
        sim.forget("edge-2");
        assert_eq!(sim.on(&id, "2"), ["edge-1"]);
        sim.pass(200);
        assert_eq!((sim.on(&id, "2"), sim.phase(&id)), (vec!["edge-0", "edge-1", "edge-3"], Phase::Complete));
    }
}

#[test]
fn a_canary_that_leaves_is_replaced_and_the_soak_begins_again() {
    let (mut sim, id) = Sim::changing(3, Kind::FleetBundle, "2", &canary("5m"));
    sim.pass(200);
    sim.forget("edge-1");
    sim.pass(299);
    assert_eq!(sim.on(&id, "2"), ["edge-2"]);
}

#[test]
fn an_offline_cluster_is_named_passed_over_and_updated_on_its_return() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(3, kind, "1", &json!({}));
        sim.disconnect("edge-1");
        sim.deploy(&staged(kind, "2", &canary("0")));
        assert_eq!((sim.on(&id, "2"), sim.phase(&id)), (vec!["edge-2", "edge-3"], Phase::Complete));
        assert!(sim.status(&id).rollout.message.contains("edge-1: the agent is not connected"));
        sim.pass(3600);
        sim.connect("edge-1");
        assert_eq!(sim.on(&id, "2").len(), 3);
    }
}

#[test]
fn an_order_that_was_missed_gets_its_whole_deadline_on_return() {
    let (mut sim, id) = Sim::changing(3, Kind::FleetBundle, "2", &json!({}));
    sim.disconnect("edge-1");
    sim.pass(3600);
    sim.agent("edge-1").health = Some(Health::Progressing);
    sim.connect("edge-1");
    sim.pass(599);
    assert_eq!((sim.on(&id, "2").len(), sim.phase(&id)), (3, Phase::Progressing));
}

#[test]
fn no_stage_passes_without_one_cluster_healthy_on_the_new_revision() {
    let rollout = json!({"stages": [{"name": "south", "clusterSelector": region("south")}]});
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(3, kind, "1", &json!({}));
        sim.disconnect("edge-2");
        sim.apply(&staged(kind, "2", &rollout));
        sim.pass(3600);
        assert_eq!((sim.on(&id, "2").len(), sim.phase(&id)), (0, Phase::Progressing));
        assert!(sim.status(&id).rollout.message.contains("edge-2"));
        sim.connect("edge-2");
        sim.settle();
        assert_eq!(sim.on(&id, "2").len(), 3);
    }
}

#[test]
fn a_canary_that_the_change_cuts_off_fails_it_even_across_a_restart() {
    let (mut sim, id) = Sim::changing(3, Kind::FleetBundle, "slow", &canary("0"));
    sim.settle();
    sim.disconnect("edge-1");
    sim.restart(5);
    assert_eq!(sim.on(&id, "slow"), ["edge-1"]);
    sim.pass(600);
    assert_eq!((sim.on(&id, "1").len(), sim.phase(&id)), (3, Phase::RolledBack));
}

#[test]
fn a_cluster_that_was_broken_before_blocks_no_other_and_is_named() {
    for kind in SOURCES {
        for health in [Health::Failed, Health::Progressing] {
            let (mut sim, id) = Sim::changing(3, kind, "1", &json!({}));
            sim.agent("edge-1").health = Some(health);
            sim.pass(600);
            sim.apply(&staged(kind, "2", &canary("0")));
            assert_eq!(sim.on(&id, "2"), ["edge-2"]);
            sim.pass(3600);
            assert_eq!(sim.on(&id, "2").len(), 3);
            assert!(sim.status(&id).rollout.message.contains("edge-1: the site is unwell"));
        }
    }
}

#[test]
fn a_newer_edit_starts_over_on_the_same_canary() {
    for kind in SOURCES {
        for superseded in ["2", "slow"] {
            let rollout = json!({"maxUnavailable": 2, "stages": canary("5m")["stages"]});
            let (mut sim, id) = Sim::changing(3, kind, superseded, &rollout);
            sim.pass(200);
            sim.apply(&staged(kind, "3", &rollout));
            sim.pass(299);
            assert_eq!(sim.on(&id, "3"), ["edge-1"]);
            sim.pass(1);
            assert_eq!(sim.on(&id, "3").len(), 3);
            assert_eq!(sim.world.history(&id).unwrap()[1].result, HistoryResult::Superseded);
        }
    }
}

#[test]
fn a_superseded_change_is_no_refuge() {
    let (mut sim, id) = Sim::changing(3, Kind::FleetBundle, "2", &canary("5m"));
    sim.pass(200);
    sim.apply(&staged(Kind::FleetBundle, "broken", &canary("5m")));
    sim.pass(10);
    assert_eq!(sim.on(&id, "1").len(), 3);
}
