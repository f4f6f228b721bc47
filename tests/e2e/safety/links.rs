//! Clusters that are out of reach, and what the hub says of them.

use jiff::Timestamp;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::json;
use slicefed_tests::{Fleet, eventually, eventually_equal, manifests::*};

use super::support::*;

const KEPT: &str = "configmaps default/kept";

fn wait_state(fleet: &Fleet, status: &str, reason: &str) {
    let state = || {
        let ready = fleet.condition("cluster/central-1", "Ready");
        json!([ready["status"], ready["reason"]])
    };
    eventually_equal(state, json!([status, reason]));
}

#[test]
fn a_silent_link_a_dead_agent_and_a_dead_api_server_are_told_apart_and_remove_nothing() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let version = |value: &str| bundle("kept", [config_map("kept", value)]);
    fleet.apply_until_ready(&version("1"));
    let uid = cluster.uid(KEPT);

    // A stopped process keeps its socket open, as a dropped link does.
    let agent = Pid::from_raw(fleet.sandbox.pid(AGENT).unwrap() as i32);
    let before = Timestamp::now();
    fleet.round_trip();
    kill(agent, Signal::SIGSTOP).unwrap();
    wait_state(&fleet, "Unknown", "AgentUnreachable");
    eventually("the hub has logged why", || fleet.log("hub-1").contains("fell silent"));
    assert_eq!(fleet.condition("bundle/kept", "Ready")["status"], "Unknown");
    // Agents send no times, so no clock but the hub's can have given this one.
    let last_report: Timestamp = text(&fleet.json("get cluster/central-1")["status"]["lastReport"]).parse().unwrap();
    assert!((before..Timestamp::now()).contains(&last_report));
    assert!(fleet.run("status").contains(" ago"));
    fleet.apply(&version("2"));
    fleet.apply(&version("3"));
    kill(agent, Signal::SIGCONT).unwrap();
    cluster.wait_value("kept", "3");

    fleet.kill(AGENT);
    wait_state(&fleet, "Unknown", "AgentUnreachable");
    assert_eq!(fleet.log("hub-1").matches("fell silent").count(), 1, "a closed link needs no timeout");
    fleet.start(AGENT);
    wait_state(&fleet, "True", "Connected");

    // Every list fails meanwhile, and none may be read as an empty one.
    fleet.kill("cluster-central-1");
    wait_state(&fleet, "False", "ApiServerDown");
    assert_eq!(fleet.condition("cluster/central-1", "Connected")["status"], "True");
    assert_eq!(fleet.condition("bundle/kept", "Ready")["status"], "Unknown");
    fleet.apply(&version("4"));
    fleet.start("cluster-central-1");
    fleet.wait_ready("bundle/kept");
    assert_eq!((cluster.uid(KEPT), cluster.value("kept")), (uid, json!("4")));
    cluster.delete_until_back(KEPT);
}

#[test]
fn a_bad_change_or_a_damaged_record_removes_nothing_and_its_error_does_not_linger() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let good = bundle("kept", [config_map("kept", "1")]);
    fleet.apply_until_ready(&good);
    let uid = cluster.uid(KEPT);
    for (bad, cause) in
        [(json!({"placement": null}), "placement"), (json!({"manifests": [{"kind": "A"}]}), "apiVersion")]
    {
        fleet.attempt("apply -f -", &with(good.clone(), bad).to_string()).refused(cause);
    }

    // Only the cluster can refuse this one. What it was to replace stays.
    let unknown = json!({"apiVersion": "example.com/v1", "kind": "Missing", "metadata": {"name": "a"}});
    fleet.apply(&bundle("kept", [unknown]));
    fleet.wait_described("bundle/kept", "has no kind Missing");
    fleet.apply_until_ready(&good);
    assert!(!fleet.run("status").contains("Missing"));

    fleet.kill(AGENT);
    cluster.patch(&cluster.record("kept"), "test", &json!({"data": {"record": "AAAA"}}));
    fleet.start(AGENT);
    fleet.round_trip();
    fleet.wait_ready("bundle/kept");
    assert_eq!(cluster.uid(KEPT), uid);
    fleet.delete_until_gone("bundle/kept");
    assert!(!cluster.has(KEPT));
}

#[test]
fn a_forgotten_cluster_keeps_its_objects_also_under_a_new_name() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    fleet.apply_until_ready(&bundle("kept", [config_map("kept", "1")]));
    fleet.apply_until_ready(&bundle("doomed", [config_map("doomed", "1")]));
    let uid = cluster.uid(KEPT);
    fleet.kill(AGENT);
    fleet.run("delete bundle/doomed --yes");
    fleet.wait_described("bundle/doomed", "waits for the cluster to return");

    fleet.attempt("forget central-1", "").refused("--yes");
    let left = fleet.run("forget central-1 --yes");
    assert!(left.contains("ConfigMap/default/kept") && left.contains("ConfigMap/default/doomed"), "{left}");
    fleet.wait("bundle/doomed", "delete");

    let token = fleet.run("token create renamed");
    fleet.runtime.block_on(fleet.sandbox.start_agent(CENTRAL, token.trim())).unwrap();
    assert_eq!(fleet.conflict("UnknownWork", "doomed")["cluster"], "renamed");
    fleet.wait_ready("bundle/kept");
    assert_eq!(cluster.uid(KEPT), uid);
    assert!(cluster.has("configmaps default/doomed"));
}
