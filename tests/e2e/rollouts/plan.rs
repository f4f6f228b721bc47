use serde_json::{Value, json};
use slicefed_tests::{Fleet, eventually, manifests::*};

use super::assert_in_order;

#[test]
fn plan_shows_removals_first_stores_nothing_and_marks_unreachable_clusters() {
    let fleet = Fleet::bare(2);
    let plan = |options: &str, document: &Value| fleet.attempt(&format!("plan -f - {options}"), &document.to_string());
    let first = bundle("a", [config_map("a", "1"), config_map("b", "1")]);
    assert_eq!(plan("", &first).code, Some(1));
    assert_eq!(fleet.json("get bundles")["items"], json!([]));
    assert!(!fleet.cluster("edge-1").has("configmaps default/a"));

    fleet.apply_until_ready(&first);
    assert_in_order(&plan("", &first).succeeded(), &["No changes."]);
    assert_eq!(plan("", &with(first, json!({"placement": {"cel": "nme"}}))).code, Some(2));

    let second = bundle("a", [config_map("a", "2")]);
    let parts =
        ["Removals", "ConfigMap/default/b", "Clusters", "Stages", "Diff on 2 clusters", "+  key:", "passed on 2"];
    assert_in_order(&plan("", &second).stdout, &parts);

    fleet.kill("agent-edge-1");
    fleet.wait("cluster/edge-1", "condition=Ready=Unknown");
    let ran = plan("-o json", &second);
    let work = serde_json::from_str::<Value>(&ran.stdout).unwrap()["works"][0].take();
    assert_eq!((ran.code, &work["updated"]), (Some(1), &json!(["central-1", "edge-1"])));
    assert_eq!([&work["checks"][0]["verdict"], &work["checks"][1]["verdict"]], ["Passed", "Unchecked"]);
    assert_eq!(fleet.json("get bundle/a")["metadata"]["generation"], 1);
    assert_eq!(fleet.cluster("central-1").get("configmaps default/a")["data"]["key"], "1");
}

#[test]
fn a_dry_run_finds_what_a_quota_or_an_admission_policy_would_refuse() {
    const GROUP: &str = "admissionregistration.k8s.io/v1";
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster("central-1");
    let create = |resource: &str, version: &str, kind: &str, spec: Value| {
        let object = json!({"apiVersion": version, "kind": kind, "metadata": {"name": "rule"}, "spec": spec});
        cluster.apply(resource, "test", &object);
    };
    // A bare cluster has no controller to count what is used.
    create("resourcequotas default/rule", "v1", "ResourceQuota", json!({"hard": {"configmaps": "0"}}));
    let counted = json!({"status": {"hard": {"configmaps": "0"}, "used": {"configmaps": "0"}}});
    cluster.patch("resourcequotas default/rule/status", "test", &counted);
    let rule =
        json!({"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["deployments"]});
    let validation = json!({"expression": "false", "message": "no workloads here"});
    let policy = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    create(&format!("validatingadmissionpolicies.{GROUP} rule"), GROUP, "ValidatingAdmissionPolicy", policy);
    let binding = json!({"policyName": "rule", "validationActions": ["Deny"]});
    create(
        &format!("validatingadmissionpolicybindings.{GROUP} rule"),
        GROUP,
        "ValidatingAdmissionPolicyBinding",
        binding,
    );

    for (object, cause) in [(config_map("a", "1"), "exceeded quota"), (deployment("a", "web:1"), "no workloads here")] {
        let plan = || fleet.attempt("plan -f -", &bundle("a", [object.clone()]).to_string());
        eventually("the API server enforces the rule", || plan().code == Some(2));
        assert_in_order(&plan().stdout, &["refused on 1 cluster (central-1)", cause]);
    }
}
