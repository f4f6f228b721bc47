//! What `plan` shows.

use serde_json::{Value, json};
use slicefed_crds::{hub::Kind, values::Name, view::Preview};

use super::{documents::*, sim::Sim};

fn plan(sim: &Sim, document: &Value) -> Preview {
    sim.world.preview(vec![parse(document)], sim.now).0
}

fn names(clusters: &[Name]) -> String {
    clusters.join(" ")
}

#[test]
fn it_shows_removals_stages_one_diff_for_like_clusters_and_restarts() {
    let rollout = json!({"stages": [{"name": "canary", "clusterSelector": region("south"), "count": 1, "soak": "5m"}]});
    for kind in SOURCES {
        let mut sim = Sim::new(4);
        sim.deploy(&source(kind, "a", "1"));
        let placement = json!({"placement": {"cel": "name != 'edge-3'"}});
        let preview = plan(&sim, &with(staged(kind, "2", &rollout), placement));
        assert_eq!(names(&preview.removals[0].clusters), "edge-3");
        let work = &preview.works[0];
        let stages: Vec<_> = work.stages.iter().map(|stage| (&*stage.name, names(&stage.clusters))).collect();
        assert_eq!(stages, [("canary", "edge-2".into()), ("the rest", "edge-1 edge-4".into())]);
        assert_eq!(Vec::from_iter(work.diffs.iter().map(|diff| names(&diff.clusters))), ["edge-1 edge-2 edge-4"]);
        assert!(!work.diffs[0].restarts.is_empty() && work.allocations.is_empty());
    }
}

#[test]
fn an_edit_that_changes_no_object_shows_no_work() {
    for kind in SOURCES {
        let (sim, _) = Sim::changing(2, kind, "1", &json!({}));
        assert_eq!(plan(&sim, &staged(kind, "1", &json!({"maxUnavailable": 2}))).works, []);
    }
}

#[test]
fn after_a_rollback_it_shows_every_cluster_that_an_edit_would_reach() {
    let (mut sim, _) = Sim::changing(2, Kind::FleetBundle, "broken", &json!({}));
    sim.pass(10);
    let same_content = plan(&sim, &staged(Kind::FleetBundle, "broken", &json!({"maxUnavailable": 2})));
    assert!(same_content.works.is_empty() && same_content.notices[0].contains("was rolled back"));

    let patch = json!({"spec": {"replicas": 2}});
    let overrides =
        json!([{"target": {"kind": "Deployment"}, "clusterSelector": region("south"), "mergePatch": patch}]);
    let preview = plan(&sim, &with(source(Kind::FleetBundle, "a", "broken"), json!({"overrides": overrides})));
    assert_eq!(names(&preview.works[0].updated), "edge-1 edge-2");
}

#[test]
fn it_counts_the_regional_budget_in_how_many_go_at_once() {
    let (sim, _) = Sim::changing(6, Kind::FleetBundle, "1", &json!({}));
    let rollout = json!({"maxUnavailable": 5, "maxUnavailablePer": {"label": "region", "value": 1}});
    assert_eq!(plan(&sim, &staged(Kind::FleetBundle, "2", &rollout)).works[0].stages[0].at_once, 2);
}
