use std::collections::BTreeMap;

use serde_json::{Value, json};
use slicefed_tests::{Cluster, Fleet, eventually, eventually_equal, manifests::*};

use super::{assert_in_order, rollout};

const BROKEN: &str = "example.com/open5gs:broken";

fn versions(cluster: &Cluster) -> BTreeMap<String, Value> {
    let kinds = ["networkslices", "networkfunctions", "deployments", "services", "configmaps", "pods"];
    let objects = kinds.into_iter().flat_map(|kind| {
        let listed = cluster.list(&format!("{kind} slices-default/")).into_iter();
        listed.map(move |mut one| {
            (format!("{kind} {}", one["metadata"]["name"]), one["metadata"]["resourceVersion"].take())
        })
    });
    objects.collect()
}

/// Both runs share one sandbox, which takes most of the time.
#[test]
fn a_broken_image_reaches_only_the_first_stage_and_is_rolled_back_even_if_the_hub_is_killed() {
    let fleet = Fleet::up(8);
    let slice = with(intent("factory", "00000a"), json!({"placement": {"clusterSelector": {}}}));
    // A stage's count prefers healthy clusters, so it could pick another while edge-1 recovers from the rollback.
    fleet.run("label cluster/edge-1 canary=first");
    fleet.wait_ready("core/default");
    fleet.apply_until_ready(&slice);
    let canary = fleet.cluster("edge-1");
    let image = || canary.get("networkslices slices-default/factory")["spec"]["upf"]["image"].take();
    let names = fleet.sandbox.clusters().unwrap();
    let others: Vec<_> = names.iter().filter(|name| *name != "edge-1").map(|name| fleet.cluster(name)).collect();
    let snapshot = || Vec::from_iter(others.iter().map(versions));
    let (good, before) = (image(), snapshot());
    assert!(before.len() == 7 && before.iter().all(|objects| objects.len() >= 7), "{before:#?}");

    let stages = json!([{"name": "canary", "clusterSelector": {"matchLabels": {"canary": "first"}}}]);
    fleet.apply(&with(slice, json!({"image": BROKEN, "rollout": {"stages": stages}})));
    for kill_hub in [false, true] {
        if kill_hub {
            fleet.run("rollout resume intent/factory");
        }
        eventually_equal(image, BROKEN);
        if kill_hub {
            fleet.kill("hub-1");
            fleet.start("hub-1");
        }
        eventually_equal(image, good.clone());
        eventually("the canary is healthy again", || {
            let ready = fleet.json("get networkintent/factory")["status"]["summary"].take();
            let pods = canary.list("pods slices-default/");
            ready["unknown"] == 0 && pods.iter().all(|pod| pod["status"]["phase"] == "Running")
        });
        assert_eq!(rollout(&fleet, "intent/factory")["phase"], "RolledBack");
        let status = fleet.attempt("rollout status intent/factory", "");
        assert_eq!(status.code, Some(1));
        assert_in_order(&status.stderr, &["rolled back", "failed on edge-1", BROKEN, "rollout resume"]);
        assert_eq!(snapshot(), before);
    }
    assert_in_order(&fleet.run("rollout history intent/factory"), &["Complete", "admin", "RolledBack", "admin"]);
    assert_in_order(&fleet.run("explain intent/factory"), &["8 of 8", "edge-1", "rolled back"]);
}
