//! Filters, taints and "any N".

use serde_json::json;
use slicefed_crds::{
    hub::{Facts, Kind, Resources},
    work::ClusterReport,
};

use super::{documents::*, sim::Sim};
use crate::command::Edit;

fn report_cpus(sim: &mut Sim, cluster: &str, cpus: i64) {
    let facts =
        Facts { allocatable: Resources { cpu_millis: cpus * 1000, ..Resources::default() }, ..Facts::default() };
    let report = ClusterReport { facts: Some(facts), ..ClusterReport::default() };
    sim.observe(|world, now| world.report(&name(cluster), Some(report), Vec::new(), now));
}

fn taint(effect: &str) -> Edit {
    let taint = json!({"key": "lab", "value": "yes", "effect": effect});
    Edit { add_taints: vec![serde_json::from_value(taint).unwrap()], ..Edit::default() }
}

#[test]
fn a_cluster_must_pass_every_filter_and_explain_names_the_one_it_failed() {
    for kind in SOURCES {
        let mut sim = Sim::new(5);
        (1..=5).for_each(|number| report_cpus(&mut sim, &format!("edge-{number}"), number));
        let id = sim.deploy(&placed(
            kind,
            json!({
                "clusterSelector": region("north"),
                "clusterNames": ["edge-1", "edge-2", "edge-3"],
                "cel": "labels.region != 'west' && facts.allocatable.cpuMillis + 1 > 3000",
            }),
        ));
        assert_eq!(sim.on(&id, "1"), ["edge-3"]);
        let reasons: Vec<_> = sim.world.explain(&id, sim.now).unwrap().into_iter().map(|one| one.reason).collect();
        assert_eq!(reasons, ["ExpressionFalse", "SelectorUnmet", "Matches", "NotNamed", "NotNamed"]);
        report_cpus(&mut sim, "edge-1", 8);
        assert_eq!(sim.on(&id, "1"), ["edge-1", "edge-3"]);
    }
}

#[test]
fn an_expression_that_fails_neither_adds_nor_removes() {
    let mut sim = Sim::new(2);
    sim.label("edge-1", "racks", "4");
    let id = sim.deploy(&placed(Kind::FleetBundle, json!({"cel": "int(labels.racks) > 2"})));
    sim.label("edge-1", "racks", "many");
    assert_eq!(sim.on(&id, "1"), ["edge-1"]);
    assert!(sim.world.works[&id].pending.is_empty());
    assert!(sim.explain(&id, "edge-2").starts_with("ExpressionFailed: placement.cel failed"));
}

#[test]
fn an_expression_that_is_wrong_or_too_costly_is_refused() {
    let copies = |value: &str| [value; 8].join("+");
    let growing = format!("[{}].map(a, {}).map(b, {}).size() > 0", copies("name"), copies("a"), copies("b"));
    for (cel, cause) in [
        ("labels.region ==", "not valid CEL"),
        ("label.region == 'north'", "there is no variable label"),
        ("[1].all(a, [1].all(b, [1].all(c, true)))", "costs too much"),
        (&growing, "costs too much"),
        ("name.matches('(a{1,40}){40}')", "costs too much"),
        ("name.matches(labels.region)", "costs too much"),
    ] {
        let refusal = Sim::new(1).try_apply(&placed(Kind::FleetBundle, json!({"cel": cel}))).unwrap_err();
        assert!(refusal.contains(cause), "{cel}: {refusal}");
    }
    let mut sim = Sim::new(1);
    let id = sim.deploy(&placed(Kind::FleetBundle, json!({"cel": "name.matches('^edge-[0-9]{1,3}$')"})));
    assert_eq!(sim.on(&id, "1"), ["edge-1"]);
}

#[test]
fn an_expression_is_stopped_after_a_thousand_iterations_in_all() {
    for (length, placements) in [(20, 1), (40, 0)] {
        let list = json!(vec![1; length]);
        let mut sim = Sim::new(1);
        let id =
            sim.deploy(&placed(Kind::FleetBundle, json!({"cel": format!("{list}.all(a, {list}.all(b, a == b))")})));
        assert_eq!(sim.on(&id, "1").len(), placements, "{}", sim.explain(&id, "edge-1"));
    }
}

#[test]
fn cordons_and_taints_keep_new_work_away_and_what_is_there_is_still_updated() {
    for kind in SOURCES {
        let mut sim = Sim::new(3);
        let old = sim.deploy(&source(kind, "a", "1"));
        sim.edit("edge-1", Edit { cordoned: Some(true), ..Edit::default() });
        sim.edit("edge-2", taint("NoSchedule"));
        sim.deploy(&source(kind, "a", "2"));
        assert_eq!(sim.on(&old, "2").len(), 3);

        let new = sim.deploy(&source(kind, "b", "1"));
        assert_eq!(sim.on(&new, "1"), ["edge-3"]);
        for (value, expected) in [("no", 1), ("yes", 2)] {
            let placement = json!({"placement": {"tolerations": [{"key": "lab", "value": value}]}});
            sim.deploy(&with(source(kind, "b", "1"), placement));
            assert_eq!(sim.on(&new, "1").len(), expected);
        }
    }
}

#[test]
fn a_drain_or_a_no_execute_taint_removes_what_is_there() {
    for kind in SOURCES {
        for edit in [taint("NoExecute"), Edit { drained: Some(true), ..Edit::default() }] {
            let mut sim = Sim::new(3);
            let id = sim.deploy(&source(kind, "a", "1"));
            sim.edit("edge-1", edit);
            assert_eq!(sim.on(&id, "1"), ["edge-2", "edge-3"]);
        }
    }
}

#[test]
fn any_n_picks_by_free_capacity_within_the_spread() {
    for kind in SOURCES {
        for (spread, expected) in [(json!(null), ["edge-3", "edge-5"]), (json!("region"), ["edge-4", "edge-5"])] {
            let mut sim = Sim::new(5);
            for (cluster, cpus) in [("edge-3", 32), ("edge-4", 8), ("edge-5", 64)] {
                report_cpus(&mut sim, cluster, cpus);
            }
            let id = sim.deploy(&placed(kind, json!({"count": 2, "spreadBy": spread})));
            assert_eq!(sim.on(&id, "1"), expected);
        }
    }
}

#[test]
fn what_other_works_request_is_not_free() {
    let mut sim = Sim::new(2);
    report_cpus(&mut sim, "edge-1", 10);
    report_cpus(&mut sim, "edge-2", 8);
    let mut heavy = with(source(Kind::FleetBundle, "heavy", "1"), json!({"placement": {"count": 1}}));
    heavy["spec"]["manifests"][0]["spec"]["template"]["spec"]["containers"][0]["resources"] =
        json!({"requests": {"cpu": "4"}});
    let (heavy, light) = (sim.deploy(&heavy), sim.deploy(&placed(Kind::FleetBundle, json!({"count": 1}))));
    assert_eq!((sim.on(&heavy, "1"), sim.on(&light, "1")), (vec!["edge-1"], vec!["edge-2"]));
}

#[test]
fn a_new_cluster_an_outage_a_restart_or_an_edit_moves_nothing() {
    for kind in SOURCES {
        let mut sim = Sim::new(3);
        let placement = json!({"placement": {"count": 2, "spreadBy": "region"}});
        let id = sim.deploy(&with(source(kind, "a", "1"), placement.clone()));
        sim.join("edge-0", "west");
        report_cpus(&mut sim, "edge-0", 1000);
        sim.disconnect("edge-1");
        sim.pass(86400);
        sim.restart(60);
        sim.connect("edge-1");
        sim.deploy(&with(source(kind, "a", "2"), placement));
        assert_eq!((sim.on(&id, "2"), sim.world.works[&id].sites.len()), (vec!["edge-1", "edge-2"], 2));
    }
}

#[test]
fn a_shortfall_is_reported_and_filled_when_a_cluster_joins() {
    let mut sim = Sim::new(1);
    let id = sim.deploy(&placed(Kind::FleetBundle, json!({"count": 2})));
    assert_eq!(sim.status(&id).conditions[0].reason, "TooFewClusters");
    sim.join("edge-2", "south");
    assert_eq!(sim.on(&id, "1").len(), 2);
}
