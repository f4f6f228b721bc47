use serde_json::{Value, json};
use slicefed_crds::{
    problem::Problem,
    provider::Provider,
    spoke::{NetworkFunctionSpec, Plane, Role},
};

use super::{Free5gc, rules};
use crate::reconcilers::function::provider::{Core, Function, Workload};
use crate::reconcilers::function::{
    fixtures::{SERVICE, upf},
    snapshot,
};

fn smf(upfs: impl IntoIterator<Item = Value>) -> Value {
    json!({"snssai": {"sst": 2, "sd": "000010"}, "upfs": Value::from_iter(upfs)})
}

fn interfaces(planes: &[Plane]) -> Value {
    let interfaces = planes.iter().map(|plane| {
        let (name, net) = (plane.lowercase(), plane.lowercase()[1..].parse().unwrap_or(1));
        let (address, subnet) = (format!("10.{net}.0.7"), format!("10.{net}.0.0/24"));
        json!({"plane": name, "attachment": format!("networks/{name}"), "address": address, "subnet": subnet})
    });
    json!({"interfaces": Value::from_iter(interfaces)})
}

/// A valid function, with `fields` in place of its own.
fn spec(role: Role, fields: Value) -> NetworkFunctionSpec {
    let slice = json!({"snssai": {"sst": 2, "sd": "000010"}, "dnns": ["factory.edge-1", "factory.edge-2"]});
    let mut spec = json!({
        "role": role, "provider": "free5gc", "plmns": [{"mcc": "001", "mnc": "01"}], "tacs": [16, 70_000], "amfSet": 3,
        "nrfUri": "http://192.0.2.1:8000", "databaseUri": "mongodb://database:27017/free5gc",
        "slices": [{"snssai": {"sst": 1}, "dnns": ["internet"]}, slice],
        "upf": upf(1)["session"], "smf": smf([upf(1), upf(2)]),
    });
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(spec).unwrap()
}

/// Every role, behind its Service and with an interface on each plane.
fn every_function() -> impl Iterator<Item = (String, Role, Value)> {
    let shared = Provider::Free5gc.shared_roles().iter().filter(|role| **role != Role::Database);
    shared.chain(&[Role::Smf, Role::Upf]).flat_map(|&role| {
        [("service", &[][..]), ("multus", role.planes())]
            .map(|(form, planes)| (format!("{}-{form}", role.lowercase()), role, interfaces(planes)))
    })
}

fn workload(role: Role, fields: Value) -> Result<Workload, Problem> {
    Free5gc.workload(&Function { name: "test", spec: &spec(role, fields), service: SERVICE })
}

fn file(role: Role, fields: Value) -> Result<String, Problem> {
    Ok(workload(role, fields)?.files.remove(0).1)
}

fn parsed(role: Role, fields: Value) -> Value {
    serde_saphyr::from_str(&file(role, fields).unwrap()).unwrap()
}

/// A difference here would restart running functions when agents are upgraded. Such a change needs a new
/// `Rendering`, not a new snapshot.
#[test]
fn generated_free5gc_objects_never_change() {
    let functions = every_function().map(|(name, role, fields)| (name, spec(role, fields)));
    snapshot::assert_unchanged("free5gc", SERVICE, functions);
}

#[test]
fn every_file_meets_the_rules_of_its_function() {
    for (name, role, fields) in every_function() {
        assert_eq!(rules::faults(role, &parsed(role, fields)), [""; 0], "{name}");
    }
    let routing: Value = serde_saphyr::from_str(&workload(Role::Smf, json!({})).unwrap().files[1].1).unwrap();
    assert_eq!(routing, json!({"info": {"version": "1.0.7"}}));
    assert_eq!(parsed(Role::Nrf, json!({}))["configuration"]["sbi"]["oauth"], false);
}

#[test]
fn the_rules_notice_a_missing_empty_or_mistyped_field() {
    let mut file = parsed(Role::Amf, json!({}));
    file["configuration"]["supportTaiList"][1]["tac"] = json!(70_000);
    file["configuration"]["supportDnnList"] = json!([]);
    file["configuration"].as_object_mut().unwrap().remove("t3555");
    assert_eq!(rules::faults(Role::Amf, &file), ["supportTaiList.*.tac", "supportDnnList.*", "t3555"]);
}

#[test]
fn text_that_looks_like_a_number_or_a_boolean_is_quoted() {
    let slices =
        json!([{"snssai": {"sst": 1, "sd": "000010"}, "dnns": ["no"]}, {"snssai": {"sst": 1, "sd": "1e1000"}}]);
    let file = file(Role::Amf, json!({"slices": slices, "amfSet": 1023})).unwrap();
    for line in ["mnc: '01'", "sd: '000010'", "sd: '1e1000'", "- 'no'", "tac: '011170'", "amfId: '01ffc0'"] {
        assert!(file.contains(line), "{line} in {file}");
    }
}

#[test]
fn an_amf_starts_before_any_slice_has_a_dnn() {
    let file = parsed(Role::Amf, json!({"slices": [{"snssai": {"sst": 1}}]}));
    assert_eq!(rules::faults(Role::Amf, &file), [""; 0]);
}

#[test]
fn one_access_node_is_linked_to_every_upf() {
    let topology = parsed(Role::Smf, json!({}))["configuration"]["userplaneInformation"].take();
    let nodes = topology["upNodes"].as_object().unwrap();
    let (access, upfs): (Vec<_>, Vec<_>) = nodes.iter().partition(|(_, node)| node["type"] == "AN");
    assert_eq!((access.len(), upfs.len()), (1, 2));
    assert_eq!(topology["links"], Value::from_iter(upfs.iter().map(|(name, _)| json!({"A": access[0].0, "B": name}))));
    for (name, node) in upfs {
        assert_eq!(rules::broken(rules::UPF_NODE, node), [""; 0], "{name}");
    }
}

#[test]
fn a_upf_calls_itself_by_the_address_that_its_smf_is_given() {
    for (planes, listens, node) in [(&[][..], "0.0.0.0", "192.0.2.10"), (&[Plane::N4], "10.4.0.7", "10.4.0.7")] {
        let pfcp = parsed(Role::Upf, interfaces(planes))["pfcp"].take();
        assert_eq!([&pfcp["addr"], &pfcp["nodeID"]], [listens, node]);
    }
}

#[test]
fn a_upfs_values_reach_the_shell_only_as_arguments() {
    let [nat, routed] =
        [&[][..], &[Plane::N6]].map(|planes| workload(Role::Upf, interfaces(planes)).unwrap().setup.unwrap());
    assert_eq!(nat[..4], routed[..4]);
    assert_eq!([&nat[4..], &routed[4..]], [["nat", "10.64.1.0/24"], ["10.6.0.1", "10.64.1.0/24"]]);
}

#[test]
fn what_free5gc_cannot_do_is_refused_at_its_field() {
    let second = |pointer: &str, value: &str| {
        let mut other = upf(2);
        *other.pointer_mut(pointer).unwrap() = json!(value);
        json!({"smf": smf([upf(1), other])})
    };
    let dual_stack = json!({"dnn": "a", "uePool": "10.64.0.0/24", "secondUePool": "fd00:64::/56"});
    let mut on_n6 = interfaces(&[Plane::N6]);
    on_n6["upf"] = json!({"dnn": "a", "uePool": "10.6.0.0/16"});
    for (role, fields, field) in [
        (Role::Bsf, json!({}), "role"),
        (Role::Nrf, json!({"plmns": []}), "plmns"),
        (Role::Nrf, json!({"databaseUri": null}), "databaseUri"),
        (Role::Udr, json!({"databaseUri": "mongodb://a:27017,b/core"}), "databaseUri"),
        (Role::Udm, json!({"nrfUri": null}), "nrfUri"),
        (Role::Nssf, json!({"slices": []}), "slices"),
        (Role::Amf, json!({"tacs": []}), "tacs"),
        (Role::Amf, json!({"amfSet": 1024}), "amfSet"),
        (Role::Amf, json!({"plmns": [{"mcc": "001", "mnc": "01"}, {"mcc": "001", "mnc": "02"}]}), "plmns"),
        (Role::Smf, json!({"smf": {"snssai": {"sst": 0}, "upfs": [upf(1)]}}), "smf.snssai"),
        (Role::Smf, json!({"smf": smf([])}), "smf.upfs"),
        (Role::Smf, second("/session/dnn", "factory.edge-1"), "smf.upfs[1].session.dnn"),
        (Role::Smf, second("/n4", "10.4.0.101"), "smf.upfs[1].n4"),
        (Role::Smf, second("/session/uePool", "10.64.0.0/16"), "smf.upfs[1].session.uePool"),
        (Role::Smf, second("/session/uePool", "fd00:64::/56"), "smf.upfs[1].session.uePool"),
        (Role::Upf, json!({"upf": dual_stack}), "upf.secondUePool"),
        (Role::Upf, on_n6, "upf.uePool"),
    ] {
        assert_eq!(file(role, fields).unwrap_err().field(), field, "{role}");
    }
}

#[test]
fn the_largest_files_that_are_accepted_fit_a_config_map() {
    for (role, slices, most) in [(Role::Amf, 1024, 5993), (Role::Nssf, 1, 4999), (Role::Nssf, 200, 117)] {
        let slices = Value::from_iter((0..slices).map(|sd| json!({"snssai": {"sst": 255, "sd": format!("{sd:06x}")}})));
        let with = |tacs: u32| file(role, json!({"slices": slices, "tacs": Value::from_iter(0..tacs)}));
        assert!(with(most).unwrap().len() < 1 << 20, "{role}");
        assert_eq!(with(most + 1).unwrap_err().field(), "tacs");
    }
}
