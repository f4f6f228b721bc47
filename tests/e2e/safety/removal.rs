//! What is held for approval, what is kept, and when a removal counts as done.

use std::process::Command;

use serde_json::{Value, json};
use slicefed_tests::{Fleet, Ran, eventually, eventually_equal, manifests::*};

use super::support::*;

fn wait_held(fleet: &Fleet, object: &str) {
    eventually_equal(|| fleet.json(&format!("get {object}"))["status"]["rollout"]["phase"].clone(), "RemovalHeld");
    fleet.round_trip();
}

#[test]
fn taking_work_off_many_clusters_is_held_also_one_at_a_time_and_across_a_restart() {
    let fleet = Fleet::bare(3);
    let clusters = [CENTRAL, "edge-1", "edge-2"].map(|name| fleet.cluster(name));
    let present = || clusters.each_ref().map(|cluster| cluster.has("configmaps default/app"));
    let app = |labels: Value| placed(bundle("app", [config_map("app", "1")]), labels);
    fleet.run("label clusters --all app=yes");
    fleet.apply_until_ready(&app(json!({})));
    let uids = || clusters.each_ref().map(|cluster| cluster.uid("configmaps default/app"));
    let before = uids();

    // A cluster that both placements choose is never without one.
    fleet.apply_until_ready(&app(json!({"app": "yes"})));
    let typo = app(json!({"app": "typo"}));
    let plan = fleet.attempt("plan -f -", &typo.to_string()).stdout;
    assert!(plan.lines().take(3).any(|line| line.contains("removed from 3 clusters")), "{plan}");
    fleet.apply(&typo);
    wait_held(&fleet, "bundle/app");
    fleet.apply_until_ready(&app(json!({"app": "yes"})));
    assert_eq!(uids(), before);

    fleet.run("label cluster/edge-2 app-");
    eventually_equal(present, [true, true, false]);
    fleet.restart("hub-1");
    fleet.run("label cluster/edge-1 app-");
    wait_held(&fleet, "bundle/app");
    assert_eq!(present(), [true, true, false]);
    fleet.run("rollout approve bundle/app");
    eventually_equal(present, [true, false, false]);

    // The approval was for that removal alone, and the last cluster always takes one.
    fleet.run("label cluster/central-1 app-");
    wait_held(&fleet, "bundle/app");
    assert_eq!(present(), [true, false, false]);
    fleet.run("rollout approve bundle/app");
    eventually_equal(present, [false; 3]);
}

#[test]
fn pruning_most_objects_is_held_also_in_steps_and_delete_lists_and_asks() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let first = |count: usize| bundle("many", (0..count).map(|index| config_map(&format!("item-{index}"), "1")));
    let count = || (0..10).filter(|index| cluster.has(&format!("configmaps default/item-{index}"))).count();
    fleet.apply_until_ready(&first(10));
    fleet.apply_until_ready(&first(5));
    assert_eq!(count(), 5);
    fleet.apply(&first(2));
    wait_held(&fleet, "bundle/many");
    assert_eq!(count(), 5);
    fleet.run("rollout approve bundle/many");
    fleet.wait_ready("bundle/many");
    assert_eq!(count(), 2);

    let unasked = fleet.attempt("delete bundle/many", "y\n");
    assert!(unasked.stdout.contains("- ConfigMap/default/item-1"), "{unasked:#?}");
    unasked.refused("--yes");
    let answer = |answer: &str| {
        // `script` gives it a terminal.
        let mut command = Command::new("script");
        command.args(["-qec", "./slicefed delete bundle/many", "/dev/null"]).current_dir(Fleet::binaries());
        command.env("SLICEFED_CONFIG", fleet.sandbox.config_path());
        Ran::of(command, answer)
    };
    assert!(answer("n\n").stdout.contains("nothing was deleted"));
    fleet.round_trip();
    assert_eq!(count(), 2);
    assert!(answer("y\n").succeeded().contains("Go ahead?"));
    fleet.wait("bundle/many", "delete");
    assert_eq!(count(), 0);
}

fn definition(kind: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let version =
        json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.example.com")},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]},
    })
}

fn instance(kind: &str, name: &str) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": name, "namespace": "default"}})
}

fn claim(name: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec})
}

#[test]
fn namespaces_crds_and_claims_stay_if_they_hold_what_slicefed_did_not_create() {
    let fleet = Fleet::up(1);
    let cluster = fleet.cluster(CENTRAL);
    let objects = [
        namespace("lived-in"),
        within("lived-in", config_map("ours", "1")),
        namespace("all-ours"),
        within("all-ours", deployment("web", "web:1")),
        definition("Used"),
        instance("Used", "ours"),
        definition("Unused"),
        instance("Unused", "ours"),
        claim("bound"),
        claim("unbound"),
    ];
    fleet.apply(&bundle("site", objects));
    let going = [
        "configmaps lived-in/ours",
        "namespaces all-ours",
        "useds.example.com/v1 default/ours",
        "customresourcedefinitions unuseds.example.com",
        "persistentvolumeclaims default/unbound",
    ];
    eventually("all is applied", || {
        going.iter().all(|object| cluster.has(object)) && !cluster.list("pods all-ours/").is_empty()
    });
    let theirs =
        ["configmaps lived-in/theirs", "useds.example.com/v1 default/theirs", "persistentvolumeclaims default/bound"];
    cluster.apply(theirs[0], "user", &within("lived-in", config_map("theirs", "1")));
    cluster.apply(theirs[1], "user", &instance("Used", "theirs"));
    cluster.patch(theirs[2], "binder", &json!({"spec": {"volumeName": "data"}}));

    fleet.delete_until_gone("bundle/site");
    assert_eq!(going.map(|object| cluster.has(object)), [false; 5]);
    for kept in theirs.into_iter().chain(["namespaces lived-in", "customresourcedefinitions useds.example.com"]) {
        let object = cluster.get(kept);
        assert!(object.is_object() && object["metadata"]["deletionTimestamp"].is_null(), "{kept}: {object}");
    }
    cluster.wait_event("Kept", "ConfigMap/lived-in/theirs");
}

#[test]
fn orphaning_leaves_everything_and_a_failed_listing_is_not_an_empty_namespace() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let orphaning = |names: &[&str]| {
        with(bundle("left", names.iter().map(|name| config_map(name, "1"))), json!({"deletionPolicy": "Orphan"}))
    };
    fleet.apply_until_ready(&orphaning(&["a", "b"]));
    fleet.apply_until_ready(&orphaning(&["a"]));
    fleet.delete_until_gone("bundle/left");
    for name in ["a", "b"] {
        let object = cluster.get(&format!("configmaps default/{name}"));
        assert_eq!([&object["data"]["key"], &object["metadata"]["labels"]], [&json!("1"), &Value::Null]);
    }

    fleet.apply_until_ready(&bundle("site", [namespace("site")]));
    // Its Service does not exist, so the group cannot say what it keeps in the namespace.
    let service = json!({"namespace": "default", "name": "missing"});
    let spec = json!({"group": "example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "service": service});
    let api = "apiservices.apiregistration.k8s.io/v1 v1.example.com";
    let metadata = json!({"name": "v1.example.com"});
    cluster.apply(
        api,
        "test",
        &json!({"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": metadata, "spec": spec}),
    );
    eventually("the group is unavailable", || cluster.get(api)["status"]["conditions"][0]["status"] == "False");
    fleet.run("delete bundle/site --yes");
    fleet.wait_described("bundle/site", "Namespace/site:");
    assert_eq!(cluster.get("namespaces site")["status"]["phase"], "Active");
    cluster.delete(api);
    fleet.wait("bundle/site", "delete");
    assert!(!cluster.has("namespaces site"));
}

#[test]
fn a_slice_stays_deleting_says_why_and_keeps_its_identity_until_the_agent_confirms() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let upf = "deployments slices-default/old-upf";
    fleet.apply(&slice("old", "000001"));
    let pool = cluster.ue_pool("old");
    eventually("the UPF exists", || cluster.has(upf));
    cluster.patch(upf, "backup", &json!({"metadata": {"finalizers": ["example.com/backup"]}}));
    fleet.run("delete intent/old --yes");
    fleet.wait_described("intent/old", "waits for the finalizer example.com/backup");

    fleet.restart("hub-1");
    fleet.restart(AGENT);
    fleet.wait_described("intent/old", "waits for the finalizer example.com/backup");
    assert_eq!(fleet.condition("intent/old", "Ready")["reason"], "Deleting");
    fleet.attempt("apply -f -", &slice("heir", "000001").to_string()).refused("belongs to");
    fleet.apply(&slice("other", "000002"));
    assert!(!overlap(cluster.ue_pool("other"), pool));

    cluster.patch(upf, "backup", &json!({"metadata": {"finalizers": null}}));
    fleet.wait("intent/old", "delete");
    assert!(!cluster.has(upf));
    fleet.apply(&slice("heir", "000001"));
    assert!(!overlap(cluster.ue_pool("heir"), pool), "the pool skipped its quarantine");
}

#[test]
fn a_work_is_removed_even_if_its_record_was_lost() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster("central-1");
    fleet.apply_until_ready(&bundle("lost", [config_map("a", "1")]));
    fleet.kill(AGENT);
    cluster.delete(&cluster.record("lost"));
    fleet.run("delete bundle/lost --yes");
    fleet.start(AGENT);
    fleet.wait("bundle/lost", "delete");
    assert!(!cluster.has("configmaps default/a"));
}

#[test]
fn an_agent_starts_though_one_of_its_definitions_was_deleted_while_it_was_down() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster("central-1");
    let upf = "deployments slices-default/a-upf";
    fleet.apply(&slice("a", "000001"));
    eventually("the UPF exists", || cluster.has(upf));
    let first = cluster.get(upf)["metadata"]["uid"].take();
    fleet.kill(AGENT);
    cluster.delete("customresourcedefinitions networkslices.slicefed.dev");
    fleet.start(AGENT);
    eventually("the slice is made again", || cluster.has(upf) && cluster.get(upf)["metadata"]["uid"] != first);
}
