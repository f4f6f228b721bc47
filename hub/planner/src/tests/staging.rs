//! Budgets, stages, soaks and approvals.

use serde_json::json;
use slicefed_crds::{view::Phase, work::Health};

use super::{documents::*, sim::Sim};
use crate::command::Steer;

#[test]
fn a_first_placement_goes_everywhere_and_a_change_to_a_quarter_at_a_time() {
    for kind in SOURCES {
        let mut sim = Sim::new(8);
        let id = sim.apply(&source(kind, "a", "1"));
        assert_eq!(sim.on(&id, "1").len(), 8);
        sim.settle();

        sim.apply(&source(kind, "a", "2"));
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2"]);
        sim.sync("edge-1");
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2", "edge-3"]);
        sim.restart(5);
        sim.settle();
        assert_eq!((sim.on(&id, "2").len(), sim.phase(&id)), (8, Phase::Complete));
    }
}

#[test]
fn a_full_budget_sends_to_all_at_once_with_no_gate() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(4, kind, "broken", &json!({"maxUnavailable": "100%"}));
        assert_eq!(sim.on(&id, "broken").len(), 4);
        sim.pass(3600);
        assert_eq!((sim.on(&id, "broken").len(), sim.status(&id).summary.failed), (4, 4));
    }
}

#[test]
fn the_old_revisions_health_passes_no_stage() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(3, kind, "2", &json!({"stages": [{"name": "canary", "count": 1}]}));
        // Reconnecting repeats the report that the old revision is Ready.
        sim.connect("edge-1");
        assert_eq!(sim.on(&id, "2"), ["edge-1"]);
        sim.sync("edge-1");
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2"]);
    }
}

#[test]
fn stages_go_in_order_and_clusters_in_none_go_last() {
    let rollout = json!({"stages": [
        {"name": "canary", "clusterSelector": region("south"), "count": 1},
        {"name": "south", "clusterSelector": region("south"), "maxUnavailable": "100%"},
    ]});
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(6, kind, "2", &rollout);
        assert_eq!(sim.on(&id, "2"), ["edge-2"]);
        assert_eq!(sim.explain(&id, "edge-4"), "Matches: waiting for stage south");
        sim.sync("edge-2");
        sim.sync("edge-4");
        assert_eq!(sim.on(&id, "2"), ["edge-2", "edge-4", "edge-6"]);
        sim.sync("edge-6");
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2", "edge-4", "edge-6"]);
    }
}

#[test]
fn each_region_has_a_budget_of_its_own() {
    let rollout = json!({"maxUnavailable": 4, "maxUnavailablePer": {"label": "region", "value": 1}});
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(6, kind, "2", &rollout);
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2"]);
        sim.sync("edge-2");
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2", "edge-4"]);
    }
}

#[test]
fn each_update_soaks_from_when_it_is_ready_and_goes_on_by_itself() {
    let rollout = json!({"stages": [{"name": "canary", "count": 1, "soak": "5m"}]});
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(3, kind, "1", &rollout);
        for tag in ["2", "3"] {
            sim.apply(&staged(kind, tag, &rollout));
            sim.agent("edge-1").health = Some(Health::Progressing);
            sim.pass(200);
            sim.agent("edge-1").health = None;
            sim.pass(299);
            assert_eq!((sim.on(&id, tag), sim.phase(&id)), (vec!["edge-1"], Phase::Soaking));
            sim.pass(1);
            assert_eq!((sim.on(&id, tag).len(), sim.phase(&id)), (3, Phase::Complete));
        }
    }
}

#[test]
fn a_relapse_begins_the_soak_again_and_the_last_stage_soaks_too() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(2, kind, "2", &json!({"stages": [{"name": "all", "soak": "5m"}]}));
        sim.pass(200);
        sim.agent("edge-1").health = Some(Health::Progressing);
        sim.pass(1);
        sim.agent("edge-1").health = None;
        sim.pass(299);
        assert_eq!(sim.phase(&id), Phase::Soaking);
        sim.pass(1);
        assert_eq!(sim.phase(&id), Phase::Complete);
    }
}

#[test]
fn an_approval_is_for_one_stage_of_one_change() {
    let rollout = json!({"stages": [{"name": "canary", "count": 1}, {"name": "fleet", "approval": true}]});
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(3, kind, "1", &rollout);
        for tag in ["2", "3"] {
            sim.apply(&staged(kind, tag, &rollout));
            assert!(sim.change(|world, now| world.steer(&id, Steer::Approve, "bob", now)).is_err());
            sim.pass(3600);
            assert_eq!((sim.on(&id, tag), sim.phase(&id)), (vec!["edge-1"], Phase::AwaitingApproval));
            sim.steer(&id, Steer::Approve);
            sim.settle();
            assert_eq!(sim.on(&id, tag).len(), 3);
        }
    }
}

#[test]
fn a_pause_holds_the_rollout_until_it_is_resumed() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(3, kind, "2", &json!({}));
        sim.steer(&id, Steer::Pause);
        sim.restart(5);
        sim.pass(3600);
        assert_eq!((sim.on(&id, "2"), sim.phase(&id)), (vec!["edge-1"], Phase::Paused));
        sim.steer(&id, Steer::Resume);
        sim.settle();
        assert_eq!(sim.on(&id, "2").len(), 3);
    }
}
