//! Two parties that want one object.

use serde_json::{Value, json};
use slicefed_tests::{Fleet, eventually, eventually_equal, manifests::*};

use super::support::*;

const SHARED: &str = "configmaps default/shared";

fn wanting(name: &str, value: &str, priority: i32) -> Value {
    with(bundle(name, [config_map("shared", value)]), json!({"priority": priority}))
}

#[test]
fn an_identical_object_is_shared_moves_untouched_and_goes_with_its_last_owner() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    fleet.apply_until_ready(&wanting("first", "same", 0));
    let uid = cluster.uid(SHARED);
    fleet.apply_until_ready(&wanting("second", "same", 0));
    assert_eq!(fleet.conflicts(), [] as [Value; 0]);
    fleet.delete_until_gone("bundle/first");
    assert_eq!(cluster.uid(SHARED), uid);

    let moved = [bundle("second", [config_map("other", "1")]), wanting("third", "changed", 0)];
    fleet.apply(&json!({"apiVersion": "v1", "kind": "List", "items": moved}));
    fleet.wait_ready("bundle/second bundle/third");
    assert_eq!((cluster.uid(SHARED), cluster.value("shared")), (uid, json!("changed")));
    fleet.delete_until_gone("bundle/third");
    assert!(!cluster.has(SHARED));
}

#[test]
fn a_disputed_object_goes_to_priority_within_a_tenant_and_else_to_the_incumbent() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let counted = || fleet.ops("hub-1").metric(r#"slicefed_hub_conflicts{type="Ownership"}"#);

    // The agent hears of both at once, in the order of their names, and still knows which came first.
    fleet.kill(AGENT);
    fleet.apply(&wanting("old", "old", 0));
    fleet.apply(&wanting("new", "new", 0));
    fleet.start(AGENT);
    let conflict = fleet.conflict("Ownership", "ConfigMap/default/shared");
    assert_eq!(
        [&conflict["cluster"], &conflict["object"], &conflict["field"]],
        [CENTRAL, "ConfigMap/default/shared", "/data/key"]
    );
    assert!(text(&conflict["work"]).ends_with("/new") && text(&conflict["other"]).ends_with("/old"), "{conflict:#}");
    assert!(fleet.run("get conflicts").contains(text(&conflict["name"])));
    assert_eq!(fleet.condition("bundle/new", "Conflicted")["status"], "True");
    assert_eq!(fleet.condition("bundle/new", "Ready")["status"], "False");
    assert_eq!(counted(), Some(1.0));
    fleet.wait_ready("bundle/old");
    let uid = cluster.uid(SHARED);

    fleet.restart("hub-1");
    fleet.restart(AGENT);
    assert_eq!(fleet.conflict("Ownership", "shared"), conflict);
    assert_eq!(cluster.value("shared"), "old");

    fleet.apply_until_ready(&wanting("new", "new", 1));
    assert_eq!(cluster.value("shared"), "new");
    fleet.delete_until_gone("bundle/old");

    fleet.apply(&within("guest", wanting("rival", "rival", 100)));
    let conflict = fleet.conflict("Ownership", "/new");
    assert_eq!(cluster.value("shared"), "new");
    fleet.attempt(&format!("resolve {} --recreate", text(&conflict["name"])), "").refused("does not settle");
    fleet.resolve(&conflict, "--overwrite");
    cluster.wait_value("shared", "rival");

    fleet.conflict("Ownership", "/rival");
    fleet.delete_until_gone("bundle/rival -n guest");
    fleet.wait_ready("bundle/new");
    assert_eq!((cluster.uid(SHARED), cluster.value("shared")), (uid, json!("new")));
    assert_eq!(fleet.condition("bundle/new", "Conflicted")["status"], "False");
    assert_eq!((fleet.conflicts().len(), counted()), (0, Some(0.0)));
}

#[test]
fn an_object_that_was_there_first_is_adopted_only_by_match_or_consent_and_is_never_deleted() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let names = ["matching", "forced", "resolved", "untouched", "cleared"];
    for name in names {
        let value = if name == "matching" { "ours" } else { "theirs" };
        cluster.apply(&format!("configmaps default/{name}"), "helm", &config_map(name, value));
    }
    let untouched = cluster.get("configmaps default/untouched");
    let one = |name: &str| bundle(name, [config_map(name, "ours")]);

    fleet.apply_until_ready(&one("matching"));
    assert_eq!(cluster.get("configmaps default/matching")["metadata"]["annotations"]["slicefed.dev/origin"], "adopted");
    fleet.apply_until_ready(&with(one("forced"), json!({"adopt": "Always"})));
    assert_eq!(cluster.value("forced"), "ours");

    fleet.apply(&one("untouched"));
    fleet.apply(&one("resolved"));
    let conflict = fleet.conflict("Preexisting", "resolved");
    assert_eq!([&conflict["other"], &conflict["field"], &cluster.value("resolved")], ["helm", "/data/key", "theirs"]);
    fleet.resolve(&conflict, "--adopt");
    cluster.wait_value("resolved", "ours");

    // The end of someone else's object is not drift, so even a work that only reports drift makes its own.
    fleet.apply(&with(one("cleared"), json!({"onDrift": "Report"})));
    fleet.conflict("Preexisting", "cleared");
    cluster.delete("configmaps default/cleared");
    cluster.wait_value("cleared", "ours");

    fleet.conflict("Preexisting", "untouched");
    fleet.restart(AGENT);
    fleet.run("delete bundles --all --yes --wait");
    assert_eq!(names.map(|name| cluster.has(&format!("configmaps default/{name}"))), [true, true, true, true, false]);
    assert_eq!(cluster.get("configmaps default/untouched"), untouched);
    assert_eq!(cluster.get("configmaps default/forced")["metadata"]["labels"], Value::Null);
    fleet.wait_no_conflicts();
}

fn frozen(name: &str, value: &str) -> Value {
    let mut object = config_map(name, value);
    object["immutable"] = json!(true);
    object
}

#[test]
fn an_immutable_field_is_reported_and_recreated_only_with_consent() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let version = |value: &str| bundle("frozen", [frozen("frozen", value)]);
    fleet.apply_until_ready(&version("1"));
    fleet.apply(&version("2"));
    let conflict = fleet.conflict("Immutable", "frozen");
    assert_eq!([&conflict["field"], &cluster.value("frozen")], ["/data", "1"]);
    fleet.resolve(&conflict, "--recreate");
    fleet.wait_ready("bundle/frozen");
    assert_eq!(cluster.value("frozen"), "2");

    // The consent was for that one change.
    fleet.apply(&version("3"));
    fleet.conflict("Immutable", "frozen");
    assert_eq!(cluster.value("frozen"), "2");
    let recreating = |document| with(document, json!({"onImmutableChange": "Recreate"}));
    fleet.apply_until_ready(&recreating(version("3")));
    assert_eq!(cluster.value("frozen"), "3");

    // Someone else's object takes two decisions, whatever the policy.
    cluster.apply("configmaps default/theirs", "helm", &frozen("theirs", "theirs"));
    fleet.apply(&recreating(bundle("theirs", [frozen("theirs", "ours")])));
    fleet.resolve(&fleet.conflict("Preexisting", "theirs"), "--adopt");
    fleet.resolve(&fleet.conflict("Immutable", "theirs"), "--recreate");
    cluster.wait_value("theirs", "ours");

    // A workload does not make way for one that could not be created.
    let mut web = deployment("web", "web:1");
    fleet.apply(&recreating(bundle("web", [web.clone()])));
    eventually("the Deployment exists", || cluster.has("deployments default/web"));
    let uid = cluster.uid("deployments default/web");
    web["spec"]["selector"]["matchLabels"]["app"] = json!("typo");
    fleet.apply(&recreating(bundle("web", [web])));
    fleet.wait_described("bundle/web", "does not match template");
    assert_eq!(cluster.uid("deployments default/web"), uid);
}

#[test]
fn a_second_cluster_with_a_copied_identity_is_refused_and_reported() {
    let fleet = Fleet::bare(1);
    fleet.runtime.block_on(fleet.sandbox.add_cluster("copy")).unwrap();
    let (original, copy) = (fleet.cluster(CENTRAL), fleet.cluster("copy"));
    let path = "secrets slicefed-system/slicefed-identity";
    let mut identity = original.get(path);
    identity["metadata"] = json!({"name": "slicefed-identity"});
    copy.apply("namespaces slicefed-system", "restore", &namespace("slicefed-system"));
    copy.apply(path, "restore", &identity);
    fleet.runtime.block_on(fleet.sandbox.start_agent("copy", "")).unwrap();

    let conflict = fleet.conflict("DuplicateIdentity", &copy.uid("namespaces kube-system"));
    assert_eq!(conflict["cluster"], CENTRAL);
    eventually_equal(|| fleet.condition("cluster/central-1", "Conflicted")["status"].clone(), "True");
    fleet.round_trip();
    assert!(original.has("configmaps default/marker") && !copy.has("configmaps default/marker"));
    assert!(fleet.log("agent-copy").contains("belongs to another cluster"));
    fleet.kill("agent-copy");
    fleet.wait_no_conflicts();
}

#[test]
fn an_object_moves_untouched_even_where_its_new_owner_lags() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster("central-1");
    fleet.apply_until_ready(&bundle("old", ["stays", "moves", "goes"].map(|name| config_map(name, "1"))));
    fleet.apply_until_ready(&bundle("new", [config_map("own", "1")]));
    let uid = || cluster.get("configmaps default/moves")["metadata"]["uid"].take();
    let first = uid();

    fleet.run("rollout pause bundle/new");
    fleet.apply(&bundle("new", ["own", "moves"].map(|name| config_map(name, "1"))));
    fleet.apply_until_ready(&bundle("old", [config_map("stays", "1")]));
    assert!(!cluster.has("configmaps default/goes") && uid() == first);

    fleet.run("rollout resume bundle/new");
    fleet.wait_ready("bundle/new");
    fleet.delete_until_gone("bundle/old");
    assert_eq!(uid(), first);
    fleet.delete_until_gone("bundle/new");
    assert!(!cluster.has("configmaps default/moves"));
}
