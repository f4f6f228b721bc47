use super::*;

fn template(version: u32, ues: u32) -> Value {
    let qos = json!({"fiveQi": 9, "uplinkPerUE": "1 Mbps", "downlinkPerUE": "1 Mbps"});
    object(
        Kind::SliceTemplate,
        "own",
        json!({"version": version, "sst": 130, "maxUEs": ues, "qos": qos, "parameters": {"maxUEs": {"min": 1, "max": 100}}}),
    )
}

#[test]
fn an_intent_stays_on_its_version_until_it_names_another() {
    let mut sim = Sim::new(2);
    sim.apply(&template(1, 20));
    let own = with(intent("a", "000001"), json!({"template": "own"}));
    let id = sim.deploy(&own);
    let before = sim.world.works.clone();

    sim.refuses(&template(1, 10), &["spec.version", "never changes", "use version 2"]);
    sim.deploy(&template(2, 10));
    sim.deploy(&template(1, 20));
    sim.deploy(&own);
    assert!(sim.world.works == before, "a catalog edit reached the fleet");

    let later = sim.deploy(&with(intent("b", "000002"), json!({"template": "own"})));
    assert_eq!(sim.ordered(&later, "edge-1", "b")["maxUEs"], 10);
    sim.deploy(&with(own.clone(), json!({"templateVersion": 2})));
    assert_eq!(sim.ordered(&id, "edge-1", "a")["maxUEs"], 10);
    sim.refuses(&with(own, json!({"templateVersion": 3})), &["spec.templateVersion"]);
}

#[test]
fn one_apply_may_bring_an_intent_and_several_versions_in_any_order() {
    let mut sim = Sim::new(1);
    let documents = [with(intent("a", "000001"), json!({"template": "own"})), template(2, 10), template(1, 20)];
    sim.world.apply(documents.iter().map(parse).collect(), "alice", sim.now).unwrap();
    assert_eq!(sim.ordered(&id_of(&documents[0]), "edge-1", "a")["maxUEs"], 10);
}

#[test]
fn parameters_are_typed_and_bounded() {
    let mut sim = Sim::new(1);
    let asking = |parameters: Value| with(intent("a", "000001"), json!({"parameters": parameters}));
    sim.refuses(&asking(json!({"maxUEs": 10_001})), &["spec.parameters.maxUEs", "not within 1 to 10000"]);
    sim.refuses(&asking(json!({"downlinkPerUE": "2 Gbps"})), &["spec.parameters.downlinkPerUE", "64 Kbps to 1 Gbps"]);
    sim.refuses(&asking(json!({"fiveQi": 9})), &["spec.parameters.fiveQi", "not a parameter"]);
    sim.apply(&object(Kind::AddressPool, "large", json!({"cidrs": ["10.0.0.0/16"]})));
    let large =
        sim.deploy(&with(intent("large", "000002"), json!({"addressPool": "large", "parameters": {"maxUEs": 10_000}})));
    assert_eq!(sim.ordered(&large, "edge-1", "large")["smf"]["requests"]["memoryMiB"], 327);
    let id = sim.deploy(&asking(json!({"maxUEs": 1022, "downlinkPerUE": "0.5 Gbps"})));
    let slice = sim.ordered(&id, "edge-1", "a");
    assert_eq!((&slice["qos"]["downlinkPerUE"], &slice["uePool"]), (&json!("500 Mbps"), &json!("10.64.0.0/21")));
}

#[test]
fn every_built_in_template_has_its_standard_sst() {
    let mut sim = Sim::new(1);
    for (template, sst) in [("embb", 1), ("urllc", 2), ("miot", 3), ("v2x", 4)] {
        let id = sim.deploy(&with(intent(template, "000001"), json!({"template": template})));
        assert_eq!(sim.allocation(&id, "edge-1").snssai.sst, sst);
    }
}
