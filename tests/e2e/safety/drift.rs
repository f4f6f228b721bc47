//! Changes made behind slicefed's back, and those that are none of its business.

use serde_json::{Value, json};
use slicefed_tests::{Fleet, eventually, eventually_equal, manifests::*};

use super::{support::*, webhook};

const SETTINGS: &str = "configmaps default/settings";
const WEB: &str = "deployments default/web";

fn settings() -> Value {
    bundle("settings", [config_map("settings", "right")])
}

fn writes_to(fleet: &Fleet, name: &str) -> usize {
    fleet.writes(CENTRAL).iter().filter(|write| write.name == name).count()
}

#[test]
fn edits_and_deletions_are_repaired_also_with_no_hub_and_after_a_restart() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    fleet.apply_until_ready(&settings());
    cluster.set_value("settings", "night-shift", "wrong");
    cluster.wait_value("settings", "right");
    cluster.wait_event("DriftRepaired", "/data/key was changed by night-shift");
    cluster.patch(SETTINGS, "night-shift", &json!({"data": null, "metadata": {"labels": null, "annotations": null}}));
    cluster.wait_value("settings", "right");
    assert_eq!(cluster.get(SETTINGS)["metadata"]["annotations"]["slicefed.dev/origin"], "created");
    cluster.delete_until_back(SETTINGS);
    cluster.wait_event("DriftRepaired", "was deleted");

    fleet.kill("hub-1");
    fleet.kill(AGENT);
    cluster.set_value("settings", "night-shift", "wrong");
    fleet.start(AGENT);
    cluster.wait_value("settings", "right");
    cluster.delete_until_back(SETTINGS);
}

#[test]
fn a_reconcilers_children_are_repaired_as_their_work_says() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let upf = "deployments slices-default/video-upf";
    fleet.apply(&slice("video", "000001"));
    eventually("the SMF exists", || cluster.has("deployments slices-default/video-smf") && cluster.has(upf));
    cluster.delete_until_back("configmaps slices-default/video-upf");
    cluster.delete_until_back("networkfunctions slices-default/video-smf");
    let stop = || cluster.patch(upf, "night-shift", &json!({"spec": {"replicas": 0}}));
    stop();
    eventually_equal(|| cluster.get(upf)["spec"]["replicas"].clone(), 1);
    cluster.wait_event("DriftRepaired", "/spec/replicas was changed by night-shift");

    fleet.apply(&with(slice("video", "000001"), json!({"onDrift": "Report"})));
    // Repairs go on until the new policy has come down to the function.
    eventually("drift is reported", || {
        stop();
        fleet.conflicts().iter().any(|conflict| conflict["type"] == "Drift")
    });
    let conflict = fleet.conflict("Drift", "Deployment.apps/slices-default/video-upf");
    assert_eq!(conflict["other"], "night-shift");
    assert_eq!(cluster.get(upf)["spec"]["replicas"], 0);
}

#[test]
fn drift_is_only_reported_by_policy_or_during_a_pause_also_across_a_restart() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let both = bundle("settings", [config_map("settings", "right"), config_map("doomed", "right")]);
    let drift_stays_until = |repair: &dyn Fn()| {
        cluster.set_value("settings", "on-call", "hotfix");
        cluster.delete("configmaps default/doomed");
        fleet.conflict("Drift", "was changed by on-call");
        fleet.conflict("Drift", "doomed was deleted");
        // With the hub down, only what the agent has kept can hold it back.
        fleet.kill("hub-1");
        fleet.restart(AGENT);
        fleet.start("hub-1");
        fleet.conflict("Drift", "was changed by on-call");
        fleet.conflict("Drift", "doomed was deleted");
        assert_eq!([cluster.value("settings"), cluster.value("doomed")], [json!("hotfix"), Value::Null]);
        repair();
        cluster.wait_value("settings", "right");
        cluster.wait_value("doomed", "right");
        fleet.wait_no_conflicts();
    };

    fleet.apply_until_ready(&with(both.clone(), json!({"onDrift": "Report"})));
    drift_stays_until(&|| fleet.apply(&both));

    let ledger = || cluster.get("secrets slicefed-system/slicefed-ledger");
    let before = ledger();
    fleet.run("repair pause central-1");
    eventually("the agent has noted the pause", || ledger() != before);
    assert_eq!(fleet.condition("cluster/central-1", "RepairPaused")["reason"], "PausedByHub");
    drift_stays_until(&|| drop(fleet.run("repair resume central-1")));

    let annotate = |value: Value| {
        let patch = json!({"metadata": {"annotations": {"slicefed.dev/pause-repair": value}}});
        cluster.patch("namespaces slicefed-system", "on-call", &patch);
    };
    annotate(json!("true"));
    eventually_equal(|| fleet.condition("cluster/central-1", "RepairPaused")["reason"].clone(), "PausedLocally");
    drift_stays_until(&|| annotate(Value::Null));
}

#[test]
fn replicas_are_left_to_an_autoscaler_whose_name_is_reported_but_not_to_a_person() {
    let fleet = Fleet::up(1);
    let cluster = fleet.cluster(CENTRAL);
    let scale =
        |manager: &str, to: u32| cluster.patch(&format!("{WEB}/scale"), manager, &json!({"spec": {"replicas": to}}));
    let replicas = || cluster.get(WEB)["spec"]["replicas"].clone();
    fleet.apply_until_ready(&bundle("web", [deployment("web", "web:1")]));
    scale("kubectl", 2);
    eventually_equal(replicas, 1);

    scale("autoscaler", 3);
    fleet.wait_described("bundle/web", "/spec/replicas is left to autoscaler");
    assert_eq!(replicas(), 3);
    assert_eq!(fleet.conflicts(), [] as [Value; 0]);

    fleet.restart(AGENT);
    fleet.apply_until_ready(&bundle("web", [deployment("web", "web:2")]));
    assert_eq!(replicas(), 3);
}

#[test]
fn what_a_webhook_or_the_server_changes_or_ignore_fields_covers_causes_no_write() {
    let fleet = audited(1);
    let cluster = fleet.cluster(CENTRAL);
    let pod = "/spec/template/spec";
    webhook::mutate_deployments(
        &fleet,
        &cluster,
        json!([
            {"op": "add", "path": format!("{pod}/containers/0/image"), "value": "mirror.example/web:1"},
            {"op": "add", "path": format!("{pod}/nodeSelector"), "value": {"injected": "yes"}},
            {"op": "add", "path": format!("{pod}/hostname"), "value": ""},
            {"op": "add", "path": format!("{pod}/containers/0/env"), "value": [{"name": "PROXY", "value": "on"}]},
        ]),
    );
    let mut web = deployment("web", "web:1");
    let spec = web.pointer_mut(pod).unwrap();
    (spec["hostname"], spec["nodeSelector"], spec["tolerations"]) = (json!("web"), json!({"disk": "ssd"}), json!([]));
    spec["containers"][0]["env"] = json!([{"name": "DEBUG", "value": "1"}]);
    spec["containers"][0]["resources"] = json!({"requests": {"cpu": "0.5", "memory": "1024Mi"}});
    spec["containers"][0]["ports"] = json!([{"containerPort": 80}]);
    let ignored = json!([{"target": {"kind": "ConfigMap", "name": "settings"}, "paths": ["/data"]}]);
    let objects = [web, config_map("settings", "right"), config_map("canary", "1")];
    fleet.apply(&with(bundle("web", objects), json!({"ignoreFields": ignored})));
    fleet.wait_described("bundle/web", "Deployment.apps/default/web:");
    let spec = cluster.get(WEB).pointer(pod).unwrap().clone();
    assert_eq!([&spec["containers"][0]["image"], &spec["hostname"]], [&json!("mirror.example/web:1"), &Value::Null]);
    let created = (writes_to(&fleet, "web"), writes_to(&fleet, "settings"));

    cluster.set_value("settings", "operator", "tuned");
    cluster.patch(WEB, "operator", &json!({"metadata": {"annotations": {"added": "later"}}}));
    // Scaling to zero names no field manager, so only this shows that it was an autoscaler.
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let scaler = json!({"metadata": {"name": "scaler"}, "spec": {"scaleTargetRef": target, "maxReplicas": 3}});
    cluster
        .request("POST", "horizontalpodautoscalers.autoscaling/v2 default/", "", "application/json", &scaler)
        .unwrap();
    cluster.patch(&format!("{WEB}/scale"), "autoscaler", &json!({"spec": {"replicas": 0}}));
    cluster.delete_until_back("configmaps default/canary");
    fleet.restart(AGENT);
    let generation = cluster.get(WEB)["metadata"]["generation"].clone();
    cluster.patch(&format!("{WEB}/status"), "controller", &json!({"status": {"observedGeneration": generation}}));
    fleet.wait_ready("bundle/web");
    assert_eq!((writes_to(&fleet, "web"), writes_to(&fleet, "settings")), created);
    assert_eq!((cluster.value("settings"), fleet.conflicts().len()), (json!("tuned"), 0));
}

#[test]
fn a_controller_that_fights_back_or_a_refused_write_causes_no_write_loop() {
    let fleet = audited(1);
    let cluster = fleet.cluster(CENTRAL);
    fleet.apply_until_ready(&settings());
    let mut contested = None;
    eventually("slicefed backs off", || {
        if cluster.value("settings") == "right" {
            cluster.set_value("settings", "stubborn", "mine");
        }
        contested = fleet.conflicts().into_iter().find(|conflict| conflict["type"] == "Contested");
        contested.is_some()
    });
    let conflict = contested.unwrap();
    assert_eq!([&conflict["other"], &conflict["field"]], ["stubborn", "/data/key"]);
    // One creation and five repairs; a slow run also sees the few that backoff allows.
    let writes = writes_to(&fleet, "settings");
    assert!((6..12).contains(&writes), "{writes} writes");

    // Each repair of its sibling wakes the work, and none of them earns the refused object another try.
    let mut refused = config_map("refused", "1");
    refused["data"] = json!({"not a key": "1"});
    fleet.apply(&bundle("refused", [refused, config_map("sibling", "1")]));
    fleet.wait_described("bundle/refused", "not a key");
    (0..15).for_each(|_| cluster.delete_until_back("configmaps default/sibling"));
    let tries = writes_to(&fleet, "refused");
    assert!((1..10).contains(&tries), "{tries} tries");

    // The other controller has stopped, so the next repair is the last.
    cluster.wait_value("settings", "right");
    fleet.wait_no_conflicts();
}

#[test]
fn a_bundle_past_etcds_request_limit_is_carried_and_an_oversize_object_is_refused_at_submit() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster(CENTRAL);
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |bytes: usize| (0..bytes).map(|_| random.alphanumeric()).collect::<String>();
    let large: Vec<_> = (0..4).map(|index| config_map(&format!("part-{index}"), &noise(700 << 10))).collect();
    fleet.apply_until_ready(&bundle("large", large.clone()));
    let oversize = bundle("large", [config_map("part-0", &"x".repeat(4 << 20))]);
    fleet.attempt("apply -f -", &oversize.to_string()).refused("larger than");

    fleet.kill("hub-1");
    fleet.restart(AGENT);
    cluster.delete_until_back("configmaps default/part-3");
    assert!(cluster.value("part-3") == large[3]["data"]["key"]);
}
