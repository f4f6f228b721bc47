use slicefed_crds::{view::Phase, work::Health};

use super::*;
use crate::command::Steer;

fn sds(function: &Value) -> Vec<&str> {
    function["slices"]
        .as_array()
        .unwrap()
        .iter()
        .map(|slice| slice["snssai"]["sd"].as_str().unwrap_or("none"))
        .collect()
}

#[test]
fn a_core_comes_up_around_the_address_that_its_nrf_reports() {
    let mut sim = Sim::new(1);
    sim.join("central-0", "centre");
    let core = sim.apply(&managed_core(json!({})));
    let id = sim.apply(&intent("a", "000001"));
    assert!(!sim.shared("nrf").is_null() && sim.shared("amf").is_null());
    assert!(sim.explain(&id, "edge-1").contains("waiting for the NRF"));

    sim.settle();
    assert_eq!(sim.world.works[&core].sites["central-0"].current.content.objects.len(), 10);
    assert_eq!(
        [&sim.shared("udm")["nrfUri"], &sim.ordered(&id, "edge-1", "a")["nrfUri"]],
        ["http://198.18.0.0:7777"; 2]
    );
    // Nothing that was learnt from agents is needed from them again.
    let before = sim.stored().works;
    sim.crash(1);
    sim.observe(crate::World::stop_expecting);
    assert!(sim.stored().works == before && sim.world.works.values().all(|work| work.pending.is_empty()));
}

#[test]
fn functions_that_exist_already_are_left_out() {
    let sim = Sim::with_core(
        0,
        json!({"existing": ["NRF", "UDM"], "nrfUri": "http://nrf:80", "databaseUri": "mongodb://db/core"}),
    );
    assert!(["nrf", "udm", "database"].iter().all(|role| sim.shared(role).is_null()));
    assert_eq!(
        (&sim.shared("udr")["databaseUri"], &sim.shared("udr")["nrfUri"]),
        (&json!("mongodb://db/core"), &json!("http://nrf:80"))
    );
}

#[test]
fn the_amf_names_a_slice_only_once_it_runs_and_in_one_order() {
    let amf_after = |order: [(&str, &str); 3]| {
        let mut sim = Sim::with_core(2, json!({"sharedRestarts": "Anytime"}));
        let udm = sim.shared("udm");
        order.iter().for_each(|(name, sd)| drop(sim.deploy(&intent(name, sd))));
        sim.deploy(&with(intent("slow", "000009"), json!({"image": "example.com/nf:slow"})));
        assert_eq!(sim.shared("udm"), udm, "a slice restarted a function that does not read it");
        assert_eq!(sds(&sim.shared("nssf")), ["000001", "000002", "000003"]);
        sim.shared("amf")
    };
    assert_eq!(
        amf_after([("a", "000003"), ("b", "000001"), ("c", "000002")]),
        amf_after([("c", "000002"), ("b", "000001"), ("a", "000003")])
    );
}

#[test]
fn restarts_of_a_serving_amf_are_batched_until_approved() {
    let mut sim = Sim::with_core(1, json!({}));
    let first = sim.deploy(&intent("a", "000001"));
    let later = [sim.deploy(&intent("b", "000002")), sim.deploy(&intent("c", "000003"))];
    sim.restart(3600);
    assert_eq!((sds(&sim.shared("amf")), sim.phase(&core_id())), (vec!["000001"], Phase::AwaitingApproval));
    assert_eq!(sim.condition(&first, "Ready").reason, "Ready");
    let waiting = sim.condition(&later[0], "Ready");
    assert!(
        waiting.reason == "AwaitingRestart" && waiting.message.contains("slicefed rollout approve mobilecore/default"),
        "{waiting:?}"
    );

    sim.steer(&core_id(), Steer::Approve);
    assert_eq!(sds(&sim.shared("amf")), ["000001", "000002", "000003"]);
    sim.settle();
    assert!(later.iter().all(|id| sim.condition(id, "Ready").reason == "Ready"));
    sim.deploy(&intent("d", "000004"));
    assert_eq!(sim.phase(&core_id()), Phase::AwaitingApproval, "an approval covered a later change");
}

#[test]
fn a_maintenance_window_stands_in_for_the_approval() {
    let mut sim = Sim::with_core(
        1,
        json!({"nrfUri": "http://nrf", "rollout": {"windows": [{"start": "11:00", "end": "13:00"}]}}),
    );
    sim.deploy(&intent("a", "000001"));
    sim.pass(2 * 3600);
    let id = sim.deploy(&intent("b", "000002"));
    assert!(sim.condition(&id, "Served").message.contains("window at 2026-03-03T11:00:00Z"));
    sim.pass(21 * 3600);
    assert_eq!(sim.condition(&id, "Ready").reason, "Ready");
}

#[test]
fn the_amf_is_left_alone_by_changes_that_it_need_not_know() {
    let mut sim = Sim::with_core(5, json!({"sharedRestarts": "Anytime"}));
    let id = sim.deploy(&intent("a", "000001"));
    let order = sim.world.works[&core_id()].sites["central-0"].order;
    sim.deploy(&with(intent("a", "000001"), json!({"dnn": "other", "image": "example.com/nf:2"})));
    sim.label("edge-5", "region", "none");
    sim.disconnect("edge-1");
    sim.restart(5);
    sim.settle();
    assert_eq!((sim.world.works[&id].sites.len(), sim.world.works[&core_id()].sites["central-0"].order), (4, order));
}

#[test]
fn removal_goes_in_reverse_and_keeps_the_other_slices() {
    let mut sim = Sim::with_core(1, json!({"sharedRestarts": "Anytime"}));
    let id = sim.deploy(&intent("a", "000001"));
    sim.deploy(&intent("b", "000002"));
    sim.delete(&id);
    sim.sync("edge-1");
    assert_eq!(sds(&sim.shared("amf")), ["000002"]);
    assert!(sim.world.works[&core_id()].sites["central-0"].terms.reversed);
    assert!(sim.explain(&id, "edge-1").contains("to stop serving the slice"));
    sim.settle();
    assert!(!sim.world.objects.contains_key(&id));
}

#[test]
fn removal_waits_for_the_amf_and_for_sessions_only_until_the_deadline() {
    for (restarts, has_sessions, cause) in
        [("Approval", false, "to stop serving"), ("Anytime", true, "sessions to end")]
    {
        let mut sim = Sim::with_core(1, json!({"sharedRestarts": restarts}));
        sim.agent("edge-1").association =
            serde_json::from_value(json!({"status": "True", "message": "", "hasSessions": has_sessions})).unwrap();
        let id = sim.deploy(&with(intent("a", "000001"), json!({"drainDeadline": "5m"})));
        sim.delete(&id);
        sim.pass(200);
        sim.restart(0);
        sim.pass(99);
        assert!(sim.explain(&id, "edge-1").contains(cause), "{}", sim.explain(&id, "edge-1"));
        sim.pass(1);
        assert!(!sim.world.objects.contains_key(&id));
    }
}

/// A UPF is added by topology, and its SMF is told of it.
#[test]
fn a_central_smf_lists_the_upf_of_every_site() {
    let mut sim = Sim::with_core(2, json!({"sharedRestarts": "Anytime"}));
    let id = sim.deploy(&with(intent("a", "000001"), json!({"topology": {"smf": "Central", "dnnPerSite": true}})));
    sim.join("edge-3", "north");
    sim.settle();
    let peer = |site: u8| json!({"n4": format!("198.18.0.{site}"), "n3": format!("198.18.0.{site}"), "session": {"dnn": format!("a.edge-{site}"), "uePool": format!("10.64.{}.0/24", site - 1)}});
    assert_eq!(sim.shared("2-000001-smf")["smf"]["upfs"], json!([peer(1), peer(2), peer(3)]));
    assert_eq!(
        (&sim.ordered(&id, "edge-1", "a")["remoteSmf"], sim.condition(&id, "Ready").reason.as_str()),
        (&json!(true), "Ready")
    );
}

#[test]
fn another_cluster_of_a_core_gets_an_amf_for_its_own_tacs() {
    let mut sim = Sim::with_core(2, json!({"sharedRestarts": "Anytime"}));
    sim.deploy(&managed_core(
        json!({"sharedRestarts": "Anytime", "placement": {"clusterNames": ["central-0", "edge-2"]}}),
    ));
    let id = sim.deploy(&intent("a", "000001"));
    let (home, own) = (sim.shared("amf"), sim.ordered(&core_id(), "edge-2", "default-amf"));
    assert_eq!(
        json!([home["amfSet"], home["tacs"], own["amfSet"], own["tacs"], sim.shared("nssf")["tacs"]]),
        json!([1, [1], 2, [2], [1, 2]])
    );
    assert!(sim.ordered(&core_id(), "edge-2", "default-nrf").is_null());
    assert_eq!(sim.condition(&id, "Ready").reason, "Ready");
}

#[test]
fn a_new_slice_does_not_bring_back_a_core_that_was_rolled_back() {
    let mut sim = Sim::with_core(1, json!({"sharedRestarts": "Anytime"}));
    sim.apply(&managed_core(json!({"sharedRestarts": "Anytime", "images": {"AMF": "example.com/nf:broken"}})));
    sim.pass(60);
    let id = sim.deploy(&intent("a", "000001"));
    assert_eq!(
        (sim.on(&core_id(), "broken").len(), sim.condition(&id, "Ready").reason.as_str()),
        (0, "CoreRolledBack")
    );
    sim.deploy(&managed_core(json!({"sharedRestarts": "Anytime"})));
    assert_eq!(sim.condition(&id, "Ready").reason, "Ready");
}

#[test]
fn undoing_one_intent_keeps_the_others_part_of_the_core() {
    let mut sim = Sim::with_core(1, json!({"sharedRestarts": "Anytime"}));
    let id = sim.deploy(&intent("a", "000001"));
    sim.deploy(&intent("a", "000005"));
    sim.deploy(&intent("b", "000002"));
    sim.steer(&id, Steer::Undo { to: None });
    sim.settle();
    assert_eq!(sds(&sim.shared("amf")), ["000001", "000002"]);
    // A site that fails later is still part of the slice.
    sim.agent("edge-1").health = Some(Health::Failed);
    sim.pass(3600);
    assert_eq!(sds(&sim.shared("amf")), ["000001", "000002"]);
}

#[test]
fn a_preview_names_the_shared_restart() {
    let mut sim = Sim::with_core(1, json!({}));
    sim.deploy(&intent("a", "000001"));
    let (preview, _) = sim.world.preview(vec![parse(&intent("b", "000002"))], sim.now);
    let restarts: Vec<_> = preview.works[0].diffs[0].restarts.iter().map(|key| key.name.as_str()).collect();
    assert_eq!(restarts, ["default-nssf", "default-amf"]);
    assert!(preview.notices[0].contains("drops every slice's users, in a maintenance window or on approval"));
    assert!(sim.world.preview(vec![parse(&intent("a", "000001"))], sim.now).0.works.is_empty());
}

#[test]
fn the_home_of_a_core_moves_only_on_approval_since_its_database_stays_behind() {
    let placed =
        |names: &[&str]| managed_core(json!({"sharedRestarts": "Anytime", "placement": {"clusterNames": names}}));
    let mut sim = Sim::with_core(4, json!({"sharedRestarts": "Anytime"}));
    sim.deploy(&placed(&["central-0", "edge-1", "edge-2", "edge-3", "edge-4"]));
    let id = sim.deploy(&intent("a", "000001"));
    sim.deploy(&placed(&["edge-1", "edge-2", "edge-3", "edge-4"]));
    assert_eq!(
        (sim.phase(&core_id()), sim.ordered(&core_id(), "edge-1", "default-nrf")),
        (Phase::RemovalHeld, Value::Null)
    );

    sim.steer(&core_id(), Steer::Approve);
    sim.settle();
    assert_eq!(sim.ordered(&id, "edge-4", "a")["nrfUri"], "http://198.18.0.1:7777");
    assert_eq!([&core_id(), &id].map(|work| sim.condition(work, "Ready").reason), ["Ready"; 2]);
}

#[test]
fn a_change_in_progress_is_no_leave_to_restart_the_amf() {
    let mut sim = Sim::with_core(1, json!({}));
    sim.deploy(&intent("a", "000001"));
    sim.apply(&managed_core(json!({"images": {"UDM": "example.com/udm:2"}})));
    sim.apply(&intent("b", "000002"));
    sim.sync("edge-1");
    assert_eq!(
        (sim.shared("udm")["image"].as_str(), sds(&sim.shared("amf"))),
        (Some("example.com/udm:2"), vec!["000001"])
    );
}

#[test]
fn a_hub_that_lost_its_store_takes_no_slice_off_the_amf() {
    let mut sim = Sim::with_core(1, json!({}));
    sim.deploy(&intent("a", "000001"));
    let backup = sim.stored();
    sim.deploy(&intent("b", "000002"));
    sim.steer(&core_id(), Steer::Approve);
    sim.settle();
    let running = sim.world.works[&core_id()].sites["central-0"].current.content.clone();

    sim.world = backup;
    sim.crash(60);
    ["central-0", "edge-1"].into_iter().for_each(|cluster| sim.connect(cluster));
    sim.settle();
    assert_eq!(sim.world.works[&core_id()].sites["central-0"].current.content, running);
    sim.deploy(&managed_core(json!({"images": {"UDM": "example.com/udm:2"}})));
    assert_eq!(sds(&sim.shared("amf")), ["000001", "000002"]);
}

#[test]
fn an_orphaned_slice_stays_served_and_keeps_what_it_holds_until_it_is_released() {
    let mut sim = Sim::with_core(1, json!({}));
    let orphan = with(intent("a", "000001"), json!({"deletionPolicy": "Orphan"}));
    let id = sim.deploy(&orphan);
    let (held, order) = (sim.allocation(&id, "edge-1"), sim.world.works[&core_id()].sites["central-0"].order);
    sim.delete(&id);
    sim.pass(86_400);
    sim.restart(1);
    assert!(!sim.world.objects.contains_key(&id) && sim.world.works[&core_id()].pending.is_empty());
    sim.refuses(&intent("b", "000001"), &["belongs to"]);
    sim.deploy(&orphan);
    assert_eq!((sim.allocation(&id, "edge-1"), sim.world.works[&core_id()].sites["central-0"].order), (held, order));

    for _ in 0..2 {
        sim.delete(&id);
        sim.settle();
    }
    sim.apply(&intent("b", "000001"));
}

#[test]
fn what_the_core_and_the_sites_could_not_change_together_is_refused() {
    let mut sim = Sim::with_core(1, json!({}));
    sim.deploy(&intent("a", "000001"));
    sim.refuses(&intent("a", "000002"), &["spec.snssai", "before the AMF may"]);
    sim.refuses(
        &with(intent("a", "000001"), json!({"topology": {"smf": "Central", "dnnPerSite": true}})),
        &["spec.topology.smf"],
    );
    sim.refuses(
        &managed_core(json!({"plmns": [{"mcc": "001", "mnc": "02"}]})),
        &["would break networkintent/default/a"],
    );
}
