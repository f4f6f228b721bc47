//! Patches and substitution.

use proptest::prelude::*;
use serde_json::{Value, json};
use slicefed_crds::hub::{Id, Kind};

use super::{documents::*, sim::Sim};

const ALERT: &str = "{{ $labels.instance }} is down, ${name} {} $(REGION) {{ .Values.name }}";

fn settings(overrides: Value) -> Value {
    let manifest = json!({"apiVersion": "example.com/v1", "kind": "Settings", "metadata": {"name": "a"}, "spec": {"alert": ALERT}});
    with(bundle("a", json!([manifest])), json!({"overrides": overrides}))
}

fn substituting(substitutions: Value) -> Value {
    settings(json!([{"target": {"kind": "Settings"}, "substitute": substitutions}]))
}

fn rendered(sim: &Sim, id: &Id, cluster: &str) -> Value {
    sim.world.works[id].sites[&name(cluster)].current.content.objects[0].to_value()["spec"].take()
}

#[test]
fn patches_apply_in_order_to_the_clusters_that_they_select() {
    let mut sim = Sim::new(2);
    let id = sim.apply(&settings(json!([
        {"target": {"kind": "Settings"}, "mergePatch": {"spec": {"alert": null, "ntp": ["a"]}}},
        {"target": {"kind": "Settings", "name": "a"}, "clusterSelector": region("south"),
         "jsonPatch": [{"op": "add", "path": "/spec/ntp/-", "value": "b"}]},
    ])));
    assert_eq!(rendered(&sim, &id, "edge-1"), json!({"ntp": ["a"]}));
    assert_eq!(rendered(&sim, &id, "edge-2"), json!({"ntp": ["a", "b"]}));
}

#[test]
fn intents_and_cores_take_overrides_too() {
    for (kind, target) in [(Kind::NetworkIntent, "NetworkSlice"), (Kind::MobileCore, "NetworkFunction")] {
        let mut sim = Sim::new(2);
        let patch = json!({"spec": {"image": "example.com/nf:2"}});
        let overrides = json!([{"target": {"kind": target}, "clusterSelector": region("south"), "mergePatch": patch}]);
        let id = sim.apply(&with(source(kind, "a", "1"), json!({"overrides": overrides})));
        assert_eq!(sim.on(&id, "2"), ["edge-2"]);
    }
}

#[test]
fn a_substituted_value_keeps_its_type_and_template_like_text_passes_unchanged() {
    let mut sim = Sim::new(1);
    sim.apply(&object(
        Kind::Cluster,
        "edge-1",
        json!({"site": {"tacs": [7, 8], "values": {"mtu": 1400, "sriov": true}}}),
    ));
    let id = sim.apply(&substituting(json!([
        {"path": "/spec/host", "from": "name", "format": "upf.{}.example"},
        {"path": "/spec/region", "from": "labels.region"},
        {"path": "/spec/tacs", "from": "site.tacs"},
        {"path": "/spec/mtu", "from": "site.values.mtu"},
        {"path": "/spec/mtuText", "from": "site.values.mtu", "format": "{}"},
        {"path": "/spec/sriov", "from": "site.values.sriov"},
    ])));
    let expected = json!({
        "alert": ALERT, "host": "upf.edge-1.example", "region": "north", "tacs": [7, 8],
        "mtu": 1400, "mtuText": "1400", "sriov": true,
    });
    assert_eq!(rendered(&sim, &id, "edge-1"), expected);
}

#[test]
fn an_override_that_cannot_apply_is_refused() {
    for (document, cause) in [
        (substituting(json!([{"path": "/spec/rack", "from": "labels.rack"}])), "the cluster has no labels.rack"),
        (substituting(json!([{"path": "/metadata/name", "from": "name"}])), "cannot change the kind, name"),
        (substituting(json!([{"path": "/spec/no/such", "from": "name"}])), "at /spec/no/such"),
        (settings(json!([{"target": {"kind": "Setting"}, "mergePatch": {}}])), "matches no object"),
    ] {
        let refusal = Sim::new(1).try_apply(&document).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_cluster_that_loses_a_value_keeps_what_it_has() {
    let mut sim = Sim::new(1);
    sim.label("edge-1", "mtu", "1400");
    let id = sim.deploy(&substituting(json!([{"path": "/spec/mtu", "from": "labels.mtu"}])));
    sim.edit("edge-1", crate::command::Edit { remove_labels: vec!["mtu".parse().unwrap()], ..Default::default() });
    assert_eq!(rendered(&sim, &id, "edge-1")["mtu"], "1400");
    assert!(sim.explain(&id, "edge-1").contains("the cluster has no labels.mtu"));
}

proptest! {
    #![proptest_config(super::seeded(64))]

    #[test]
    fn a_hostile_value_stays_a_value(
        value in r#"("|\\|\n|\{\}|\{\{ name \}\}|\},|: |- |---|null|true|12|\x00|\$1|, "admin": |\PC){0,8}"#,
    ) {
        let mut sim = Sim::new(1);
        sim.apply(&object(Kind::Cluster, "edge-1", json!({"site": {"values": {"note": value}}})));
        let id = sim.apply(&substituting(json!([
            {"path": "/spec/plain", "from": "site.values.note"},
            {"path": "/spec/framed", "from": "site.values.note", "format": "<{}>"},
        ])));
        let expected = json!({"alert": ALERT, "plain": value, "framed": format!("<{value}>")});
        prop_assert_eq!(rendered(&sim, &id, "edge-1"), expected);
    }
}
