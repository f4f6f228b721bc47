use serde_json::json;
use slicefed_tests::{Fleet, eventually_equal, manifests::*};

use super::{assert_in_order, rollout};

#[test]
fn the_staged_example_waits_for_approval_before_the_south() {
    let fleet = Fleet::up(3);
    let plan = fleet.attempt("plan -f examples/staged-rollout.yaml", "");
    assert_in_order(
        &plan.stdout,
        &["Clusters", "Allocations", "10.64.", "Stages", "canary", "south", "needed", "Diff"],
    );
    fleet.run("apply -f examples/staged-rollout.yaml");
    eventually_equal(|| rollout(&fleet, "intent/stadium")["phase"].take(), "AwaitingApproval");
    assert_in_order(&fleet.run("rollout status intent/stadium --watch=false"), &["stage south", "rollout approve"]);
    let has_slice = |cluster| fleet.cluster(cluster).has("networkslices slices-default/stadium");
    assert!(has_slice("edge-1") && !has_slice("edge-2"));

    fleet.run("rollout approve intent/stadium");
    fleet.run("rollout status intent/stadium --timeout=3m");
    assert!(has_slice("edge-2"));
    fleet.attempt("rollout approve intent/stadium", "").refused("waiting for approval");

    let mut edited = fleet.json("get intent/stadium");
    edited["spec"]["dnn"] = json!("arena");
    let plan = fleet.attempt("plan -f -", &edited.to_string());
    assert_in_order(&plan.stdout, &["Diff on 2 clusters", "+  dnn: arena", "Restarts", "stadium-upf"]);
}

#[test]
fn a_change_can_be_paused_resumed_and_undone() {
    let fleet = Fleet::bare(1);
    let value = || fleet.cluster("central-1").get("configmaps default/a")["data"]["key"].take();
    fleet.apply_until_ready(&bundle("a", [config_map("a", "1")]));
    fleet.run("rollout pause bundle/a");
    fleet.apply(&bundle("a", [config_map("a", "2")]));
    assert_in_order(&fleet.run("rollout status bundle/a --watch=false"), &["paused until"]);
    assert_eq!(value(), "1");

    for (command, expected) in
        [("resume bundle/a", "2"), ("undo bundle/a", "1"), ("undo bundle/a --to-generation 2", "2")]
    {
        println!("{}", fleet.run(&format!("rollout {command}")));
        fleet.run("rollout status bundle/a --timeout=3m");
        assert_eq!(value(), expected);
    }
    assert_in_order(&fleet.run("rollout history bundle/a"), &["apply", "apply", "undo to 1", "undo to 2"]);
    fleet.attempt("rollout undo bundle/a --to-generation 9", "").refused("no such earlier generation");
}
