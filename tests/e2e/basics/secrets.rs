//! What is in a Secret is seen nowhere else.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slicefed_tests::{Daemon, Fleet, eventually, manifests::*};

const MARKER: &str = "planted-marker-7f3a9c";

fn secret(name: &str, version: &str) -> Value {
    let value = format!("{MARKER}{version}");
    let data = json!({"encoded": BASE64_STANDARD.encode(&value)});
    let metadata = json!({"name": name, "namespace": "default"});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"plain": value}, "data": data})
}

/// The marker is a whole number of base64 groups long, so its encoding begins every encoded value.
fn shows_marker(text: &str) -> bool {
    text.contains(MARKER) || text.contains(&BASE64_STANDARD.encode(MARKER))
}

/// Has the API server refuse the Secret named `refused`, quoting it as a careless policy might.
fn install_quoting_policy(fleet: &Fleet) {
    let cluster = fleet.cluster("central-1");
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["secrets"]});
    let check = json!({"expression": "object.metadata.name != 'refused'", "messageExpression": "'not ' + string(object.data.plain)"});
    for (kind, plural, spec) in [
        (
            "ValidatingAdmissionPolicy",
            "validatingadmissionpolicies",
            json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [check]}),
        ),
        (
            "ValidatingAdmissionPolicyBinding",
            "validatingadmissionpolicybindings",
            json!({"policyName": "quoting", "validationActions": ["Deny"]}),
        ),
    ] {
        let api = "admissionregistration.k8s.io/v1";
        cluster.apply(
            &format!("{plural}.{api} quoting"),
            "test",
            &json!({"apiVersion": api, "kind": kind, "metadata": {"name": "quoting"}, "spec": spec}),
        );
    }
    eventually("the policy quotes the Secret", || {
        shows_marker(
            &fleet.kubectl("central-1", "create --dry-run=server -f -", &secret("refused", "1").to_string()).stderr,
        )
    });
}

#[test]
fn a_secret_shows_in_no_log_store_output_or_other_object() {
    let fleet = Fleet::with(1, |options| (options.bare, options.hub_args) = (true, vec!["--log-level=debug".into()]));
    let agent = Daemon::agent(&fleet, "central-1", &["--log-level=debug"]);
    let check = |place: &str, text: &str| assert!(!shows_marker(text), "{place} shows the Secret:\n{text:.3000}");
    let check_command = |line: &str, input: &Value, expected: &str| {
        let ran = fleet.attempt(line, &input.to_string());
        let text = ran.stdout + &ran.stderr;
        assert!(text.contains(expected), "{line} lacks {expected:?}:\n{text}");
        check(line, &text);
    };
    install_quoting_policy(&fleet);

    let mut patched = bundle("good", [secret("good", "1")]);
    let patch = json!({"stringData": {"patched": MARKER}});
    patched["spec"]["overrides"] =
        json!([{"clusterSelector": {}, "target": {"kind": "Secret", "name": "good"}, "mergePatch": patch}]);
    fleet.apply_until_ready(&patched);
    let delivered = fleet.cluster("central-1").get("secrets default/good");
    assert!(["plain", "encoded", "patched"].iter().all(|key| shows_marker(&delivered["data"][key].to_string())));
    check("the Secret's metadata", &delivered["metadata"].to_string());

    let (edited, refused) = (bundle("good", [secret("good", "2")]), bundle("refused", [secret("refused", "1")]));
    for format in ["", "-o json"] {
        check_command(&format!("plan -f - {format}"), &edited, "Secret");
        check_command(&format!("plan -f - {format}"), &refused, "refused with status");
    }
    check_command("validate -f - -o yaml", &patched, "Secret");
    let mut malformed = secret("malformed", "1");
    malformed["stringData"] = MARKER.into();
    check_command("plan -f -", &bundle("malformed", [malformed]), "stringData: must be a map");

    fleet.apply(&refused);
    eventually("the refusal is reported", || fleet.run("describe bundle/refused").contains("refused with status"));
    let drift = json!({"stringData": {"plain": format!("{MARKER}-drifted")}});
    fleet.cluster("central-1").patch("secrets default/good", "someone", &drift);
    eventually("the drift is repaired", || {
        fleet.cluster("central-1").get("secrets default/good")["data"] == delivered["data"]
    });
    for line in ["get all -o yaml", "get bundles -o json", "describe bundles --all", "describe cluster/central-1"] {
        check_command(line, &Value::Null, "good");
    }
    for line in ["status", "status -o json", "explain bundle/refused"] {
        check_command(line, &Value::Null, "refused");
    }
    check_command("rollout history bundle/good -o json", &Value::Null, "generation");

    let kinds = fleet.kubectl("central-1", "api-resources --verbs=list -o name", "").succeeded();
    let kinds: Vec<_> = kinds.lines().filter(|kind| !["secrets", "componentstatuses"].contains(kind)).collect();
    let everything = format!("get {} -A -o json --show-managed-fields", kinds.join(","));
    check("the cluster", &fleet.kubectl("central-1", &everything, "").succeeded());
    for log in [agent.log(), fleet.log("hub-1")] {
        assert!(log.contains("DEBUG"));
        check("a log", &log);
    }
    check("the store", &String::from_utf8_lossy(&fs::read(fleet.sandbox.dir().join("hub-1/store.redb")).unwrap()));
}
