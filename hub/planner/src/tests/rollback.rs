//! Failed changes, history and undo.

use serde_json::json;
use slicefed_crds::{
    hub::Kind,
    view::{HistoryResult::*, Phase},
    work::Health,
};

use super::{documents::*, sim::Sim};
use crate::command::Steer;

#[test]
fn a_failed_change_halts_and_only_the_clusters_it_touched_get_new_orders() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(8, kind, "broken", &json!({}));
        let before = sim.world.works[&id].sites.clone();
        sim.pass(9);
        assert_eq!(sim.on(&id, "broken"), ["edge-1", "edge-2"]);
        sim.pass(1);
        assert_eq!((sim.on(&id, "1").len(), sim.phase(&id)), (8, Phase::RolledBack));
        assert!(sim.status(&id).rollout.message.contains("edge-1: the image cannot be pulled"));
        assert_eq!(crate::changed_keys(&before, &sim.world.works[&id].sites).count(), 2);
    }
}

#[test]
fn a_failure_in_a_later_stage_returns_the_earlier_ones_too() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(4, kind, "2", &json!({"stages": [{"name": "canary", "count": 1}]}));
        sim.sync("edge-1");
        sim.agent("edge-2").health = Some(Health::Failed);
        sim.pass(10);
        assert_eq!(sim.on(&id, "1").len(), 4);
    }
}

#[test]
fn a_change_that_never_gets_ready_fails_at_the_deadline() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(4, kind, "slow", &json!({"progressDeadline": "2m"}));
        sim.pass(119);
        assert_eq!(sim.on(&id, "slow"), ["edge-1"]);
        sim.pass(1);
        assert!(sim.status(&id).rollout.message.contains("not healthy within 2m: the pods are starting"));
    }
}

#[test]
fn a_crash_loop_fails_at_the_deadline_though_no_one_failure_lasts() {
    let rollout = json!({"progressDeadline": "1m", "stages": [{"name": "canary", "count": 1, "soak": "1h"}]});
    let (mut sim, id) = Sim::changing(2, Kind::FleetBundle, "2", &rollout);
    sim.settle();
    for health in [Health::Failed, Health::Progressing].repeat(6) {
        sim.agent("edge-1").health = Some(health);
        sim.pass(5);
    }
    assert_eq!(sim.phase(&id), Phase::RolledBack);
}

#[test]
fn a_rolled_back_revision_is_not_tried_again_until_asked() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(2, kind, "broken", &json!({}));
        sim.pass(10);
        sim.apply(&source(kind, "a", "broken"));
        sim.apply(&staged(kind, "broken", &json!({"maxUnavailable": 2})));
        sim.label("edge-1", "rack", "7");
        sim.restart(60);
        sim.join("edge-3", "north");
        assert_eq!(sim.on(&id, "1").len(), 3);
        sim.forget("edge-1");
        sim.forget("edge-2");
        sim.forget("edge-3");
        sim.join("edge-4", "south");
        sim.pass(3600);
        assert_eq!((sim.on(&id, "1"), sim.phase(&id)), (vec!["edge-4"], Phase::RolledBack));

        sim.steer(&id, Steer::Resume);
        assert_eq!(sim.on(&id, "broken"), ["edge-4"]);
    }
}

#[test]
fn clusters_that_are_still_recovering_count_against_the_next_change() {
    let (mut sim, id) = Sim::changing(4, Kind::FleetBundle, "broken", &json!({}));
    sim.pass(9);
    sim.agent("edge-1").health = Some(Health::Progressing);
    sim.now += jiff::SignedDuration::from_secs(1);
    sim.observe(|_, _| {});
    sim.deploy(&source(Kind::FleetBundle, "a", "2"));
    assert_eq!(sim.on(&id, "2"), ["edge-1"]);
}

#[test]
fn a_label_that_breaks_a_cluster_is_rolled_back_until_it_is_put_right() {
    let path = "/spec/template/spec/containers/0/image";
    let substitute = json!([{"path": path, "from": "labels.region", "format": "example.com/nf:{}"}]);
    let overrides = json!({"overrides": [{"target": {"kind": "Deployment"}, "substitute": substitute}]});
    let mut sim = Sim::new(2);
    let id = sim.deploy(&with(source(Kind::FleetBundle, "a", "1"), overrides));
    sim.label("edge-1", "region", "broken");
    sim.pass(10);
    assert_eq!((sim.on(&id, "north"), sim.phase(&id)), (vec!["edge-1"], Phase::RolledBack));
    sim.label("edge-1", "region", "north");
    assert_eq!(sim.phase(&id), Phase::Complete);
}

#[test]
fn history_names_each_author_and_undo_skips_what_was_rolled_back() {
    for kind in SOURCES {
        let (mut sim, id) = Sim::changing(2, kind, "broken", &json!({}));
        sim.pass(60);
        sim.deploy(&source(kind, "a", "3"));
        sim.steer(&id, Steer::Undo { to: None });
        sim.settle();
        assert_eq!(sim.on(&id, "1").len(), 2);

        let history = sim.world.history(&id).unwrap();
        let rows: Vec<_> = history.iter().map(|row| (&*row.author, &*row.cause, row.result, row.clusters)).collect();
        let applied = |result| ("alice", "apply", result, 0);
        assert_eq!(
            rows,
            [applied(Complete), applied(RolledBack), applied(Complete), ("bob", "undo to 1", Complete, 2)]
        );
        assert_eq!(history[0].time.duration_until(history[3].time).as_secs(), 60);

        sim.steer(&id, Steer::Undo { to: Some(3) });
        sim.settle();
        assert_eq!(sim.on(&id, "3").len(), 2);
    }
}

#[test]
fn a_cluster_that_a_rollback_did_not_cure_shows_as_failed() {
    let (mut sim, id) = Sim::changing(2, Kind::FleetBundle, "2", &json!({}));
    sim.agent("edge-1").health = Some(Health::Failed);
    sim.pass(10);
    assert_eq!((sim.phase(&id), sim.status(&id).summary.failed), (Phase::RolledBack, 1));
}
