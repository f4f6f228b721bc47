use serde_json::{Value, from_value, json};
use slicefed_crds::view::Overview;

use super::*;

const THEN: &str = "2027-01-01T00:00:00Z";

fn now() -> Timestamp {
    "2027-01-01T00:05:00Z".parse().unwrap()
}

fn item(kind: &str, name: &str, ready: &str, mut status: Value) -> Item {
    status["observedGeneration"] = json!(1);
    status["conditions"] = json!([
        {"type": "Ready", "status": ready, "reason": "Why", "message": "so", "observedGeneration": 1, "lastTransitionTime": THEN}
    ]);
    let metadata = json!({"name": name, "generation": 1});
    from_value(json!({"apiVersion": "", "kind": kind, "metadata": metadata, "spec": null, "status": status})).unwrap()
}

pub fn bundle(name: &str, ready: &str, phase: &str) -> Item {
    item("FleetBundle", name, ready, json!({"rollout": {"phase": phase}}))
}

fn assert_in_order(page: &Page, parts: &[&str]) {
    let mut rest = page.text();
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{}", page.text())).1;
    }
}

#[test]
fn two_thousand_clusters_fit_on_a_page_with_the_silent_ones_first() {
    let cluster = |number| match number {
        1500.. => item("Cluster", &format!("edge-{number}"), "Unknown", json!({"lastReport": THEN})),
        _ => item("Cluster", &format!("edge-{number}"), "True", json!({})),
    };
    let sources = vec![bundle("fine", "True", "Complete"), bundle("held", "False", "RemovalHeld")];
    let fleet = Overview { clusters: (0..2000).map(cluster).collect(), sources, conflicts: Vec::new() };
    let page = overview::overview(&fleet, now()).unwrap();
    assert!(page.text().lines().count() < 40, "{}", page.text());
    let parts =
        ["1500 ready, 500 unknown", "edge-1500 (last report 5m ago)", "held: RemovalHeld", "edge-1500", "1980 more"];
    assert_in_order(&page, &parts);
}

#[test]
fn a_description_leads_with_the_cause_and_keeps_a_spokes_text_harmless() {
    let cause = json!({"state": "Failed", "message": "bad\u{1b}[2J", "count": 1, "clusters": ["edge-1"]});
    let site = json!({"cluster": "edge-1", "work": "fleetbundle/default/a", "state": "Failed"});
    let item = item("FleetBundle", "a", "False", json!({"causes": [cause], "clusters": [site]}));
    let conflict = |work: &str, remedy: &str| {
        from_value(json!({
            "name": "c1", "type": "Drift", "cluster": "edge-1", "work": work,
            "other": "", "object": null, "field": "", "message": "", "remedy": remedy
        }))
        .unwrap()
    };
    let mut page = Page::default();
    description::describe(&mut page, &item, &[conflict("bundle/a", "mine"), conflict("bundle/b", "theirs")], now())
        .unwrap();
    assert_in_order(&page, &["Ready=False", r"edge-1: bad\u{1b}[2J", "Rollout", "CLUSTER", "mine"]);
    assert!(!page.text().contains("theirs"));
}

#[test]
fn a_preview_shows_removals_first_and_groups_its_checks() {
    let check =
        |cluster, verdict, messages: &[&str]| json!({"cluster": cluster, "verdict": verdict, "messages": messages});
    let object = json!({"object": "ConfigMap/site/a", "before": {"conf": "a\nb\nc\n"}, "after": {"conf": "a\nB\nc\n"}});
    let plan = from_value(json!({
        "removals": [{"work": "bundle/old", "clusters": ["e4"], "objects": ["Namespace/site"], "orphaned": false}],
        "works": [{
            "work": "bundle/a", "added": [], "updated": ["e1", "e2", "e3"], "allocations": [],
            "stages": [{"name": "canary", "clusters": ["e1"], "atOnce": 1, "approval": true, "soak": "5m"}],
            "diffs": [{"clusters": ["e1", "e2", "e3"], "objects": [object], "restarts": ["Deployment.apps/site/web"]}],
            "checks": [check("e1", "Refused", &["quota"]), check("e2", "Unchecked", &[]), check("e3", "Refused", &["quota"])]
        }]
    }))
    .unwrap();
    let parts = [
        "- Namespace/site",
        "updated on 3 clusters",
        "canary",
        "-  b\n",
        "+  B\n",
        "Deployment.apps/site/web",
        "refused on 2 clusters (e1, e3)",
        "quota",
        "unchecked on 1 cluster (e2)",
    ];
    assert_in_order(&preview::preview(&plan), &parts);
    assert!(preview::has_changes(&plan));
    assert_eq!(preview::preview(&Default::default()).text(), "No changes.\n");
}
