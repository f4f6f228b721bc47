use serde_json::json;
use slicefed_tests::{Fleet, eventually_equal, manifests::*};

use super::assert_in_order;

#[test]
fn work_keeps_off_cordoned_and_tainted_clusters_and_a_drain_moves_it() {
    let fleet = Fleet::bare(2);
    let clusters = ["central-1", "edge-1"].map(|name| fleet.cluster(name));
    let holders = || clusters.each_ref().map(|cluster| cluster.has("configmaps default/a"));
    fleet.run("cordon central-1");
    fleet.run("taint edge-1 lab=yes:NoSchedule");
    let mut any_one =
        with(bundle("a", [config_map("a", "1")]), json!({"placement": {"clusterSelector": {}, "count": 1}}));
    fleet.apply(&any_one);
    assert_in_order(&fleet.run("explain bundle/a"), &["0 of 2", "it is cordoned", "lab:NoSchedule is not tolerated"]);

    any_one["spec"]["placement"]["tolerations"] = json!([{"key": "lab", "operator": "Exists"}]);
    fleet.apply_until_ready(&any_one);
    fleet.run("uncordon central-1");
    assert_eq!(fleet.json("explain bundle/a")["items"][0]["reason"], "NotNeeded");
    assert_eq!(holders(), [false, true]);

    fleet.run("drain edge-1");
    eventually_equal(holders, [true, false]);
}

#[test]
fn a_work_waits_for_its_dependency_in_each_cluster_and_gets_that_clusters_values() {
    const ALERT: &str = "{{ $labels.instance }} is down";
    let fleet = Fleet::bare(2);
    let substitute = json!([{"path": "/data/site", "from": "name"}, {"path": "/data/dns", "from": "labels.tier", "format": "{}.example"}]);
    let overrides = json!([{"target": {"kind": "ConfigMap"}, "substitute": substitute}]);
    fleet.apply(&with(
        bundle("upf", [config_map("upf", ALERT)]),
        json!({"dependsOn": [{"name": "gtp5g"}], "overrides": overrides}),
    ));
    let on_edge = json!({"placement": {"cel": "labels.tier == 'edge'"}});
    fleet.apply(&with(bundle("gtp5g", [config_map("gtp5g", "1")]), on_edge));

    let edge = fleet.cluster("edge-1");
    let expected = json!({"key": ALERT, "site": "edge-1", "dns": "edge.example"});
    eventually_equal(|| edge.get("configmaps default/upf")["data"].take(), expected);
    assert_in_order(
        &fleet.run("explain bundle/upf"),
        &["central-1", "waiting for fleetbundle/default/gtp5g", "edge-1"],
    );
    assert!(!fleet.cluster("central-1").has("configmaps default/upf"));
}
