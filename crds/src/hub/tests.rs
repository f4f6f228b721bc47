use serde_json::{Value, json};

use super::*;

fn bundle(manifests: Value) -> Value {
    json!({
        "apiVersion": crate::API_VERSION, "kind": "FleetBundle", "metadata": {"name": "a"},
        "spec": {"placement": {"clusterSelector": {}}, "manifests": manifests},
    })
}

fn secret() -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"password": "hunter2"}})
}

fn refusal(pointer: &str, value: Value) -> String {
    let mut document = bundle(json!([secret()]));
    json_patch::patch(
        &mut document,
        &[serde_json::from_value(json!({"op": "add", "path": pointer, "value": value})).unwrap()],
    )
    .unwrap();
    Document::parse(document).unwrap_err().to_string()
}

#[test]
fn a_refusal_names_the_field_and_the_likely_fix() {
    for (pointer, value, expected) in [
        ("/spec/placment", json!({}), "spec.placment: unknown field `placment`; did you mean `placement`?"),
        ("/spec/onDrift", json!("report"), "spec.onDrift: unknown value `report`; did you mean `Report`?"),
        ("/spec/priority", json!("7"), "spec.priority: found text, expected a whole number"),
        ("/spec/placement", json!({}), "spec.placement: give clusterSelector"),
        ("/spec/manifests/0/metadata/name", json!("a/b"), "spec.manifests[0].metadata.name:"),
        ("/spec/manifests/1", secret(), "spec.manifests[1]: Secret/default/s is also manifests[0]"),
        (
            "/spec/manifests/0/stringdata",
            json!({"a": "b"}),
            "manifests[0].stringdata: a Secret has no such field; did you mean `stringData`?",
        ),
        ("/kind", json!("FleetBundel"), "did you mean fleetbundle?"),
        (
            "/metadata/labels",
            json!({"on": true}),
            "metadata.labels.on: found boolean `true`, expected text; put the value in quotes",
        ),
    ] {
        let message = refusal(pointer, value);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_shown_spec_hides_secrets_and_cannot_be_applied_over_them() {
    let mut document = bundle(json!([secret()]));
    document["spec"]["overrides"] =
        json!([{"target": {"kind": "Secret"}, "mergePatch": {"stringData": {"a": "hunter2"}}}]);
    let shown = Document::parse(document.clone()).unwrap().spec.redacted();
    assert!(!shown.to_string().contains("hunter2") && !shown.to_string().contains("aHVudGVyMg"), "{shown}");
    document["spec"] = shown;
    assert!(Document::parse(document).unwrap_err().message.contains("placeholder"));
}

#[test]
fn an_exported_object_equals_its_clean_form() {
    let clean = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}});
    let exported = json!({
        "kind": "ConfigMap", "apiVersion": "v1", "status": {},
        "metadata": {"name": "c", "namespace": "default", "uid": "1", "resourceVersion": "7", "creationTimestamp": null},
    });
    assert_eq!(Document::parse(bundle(json!([clean]))), Document::parse(bundle(json!([exported]))));
}
