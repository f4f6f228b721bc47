use serde_json::{Value, json};
use slicefed_crds::{
    problem::Problem,
    provider::Provider,
    spoke::{NetworkFunctionSpec, Plane, Role},
};

use super::Open5gs;
use crate::reconcilers::function::provider::{Core, Function};
use crate::reconcilers::function::{
    fixtures::{SERVICE, upf},
    snapshot,
};

fn smf(upfs: impl IntoIterator<Item = Value>) -> Value {
    json!({"snssai": {"sst": 2, "sd": "00000a"}, "upfs": Value::from_iter(upfs)})
}

fn plmns(count: usize) -> Value {
    (1..=count).map(|mnc| json!({"mcc": "001", "mnc": format!("{mnc:02}")})).collect()
}

fn slices(count: usize) -> Value {
    (0..count).map(|sd| json!({"snssai": {"sst": 1, "sd": format!("{sd:06x}")}})).collect()
}

fn tacs(count: usize) -> Value {
    (1..=count).collect()
}

/// A valid function, with `fields` in place of its own.
fn spec(role: Role, fields: Value) -> NetworkFunctionSpec {
    let mut dual_stack = upf(1);
    dual_stack["session"]["secondUePool"] = json!("fd00:64:1::/56");
    let mut spec = json!({
        "role": role, "maxUEs": 2000, "maxPeers": 128, "plmns": plmns(2), "tacs": [1, 70_000], "amfSet": 3,
        "nrfUri": "http://192.0.2.1:7777", "databaseUri": "mongodb://database:27017/open5gs",
        "slices": [{"snssai": {"sst": 1}}, {"snssai": {"sst": 2, "sd": "00000a"}}],
        "upf": dual_stack["session"], "smf": smf([dual_stack.clone(), upf(2)]),
    });
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(spec).unwrap()
}

fn file(role: Role, fields: Value) -> Result<String, Problem> {
    let function = Function { name: "test", spec: &spec(role, fields), service: SERVICE };
    Ok(Open5gs.workload(&function)?.files.remove(0).1)
}

fn parsed(role: Role, fields: Value) -> Value {
    serde_saphyr::from_str(&file(role, fields).unwrap()).unwrap()
}

fn interface(plane: &Plane) -> Value {
    let (name, net) = (plane.lowercase(), plane.lowercase()[1..].parse().unwrap_or(1));
    let (address, subnet) = (format!("10.{net}.0.7"), format!("10.{net}.0.0/24"));
    json!({"plane": name, "attachment": format!("networks/{name}"), "address": address, "subnet": subnet})
}

/// A difference here would restart running functions when agents are upgraded. Such a change needs a new
/// `Rendering`, not a new snapshot.
#[test]
fn generated_open5gs_objects_never_change() {
    let mut functions = Vec::new();
    let shared = Provider::Open5gs.shared_roles().iter().filter(|role| **role != Role::Database);
    for &role in shared.chain(&[Role::Smf, Role::Upf]) {
        for (form, planes) in [("service", &[][..]), ("multus", role.planes())] {
            let spec = spec(role, json!({"interfaces": Value::from_iter(planes.iter().map(interface))}));
            functions.push((format!("{}-{form}", role.lowercase()), spec));
        }
    }
    snapshot::assert_unchanged("open5gs", SERVICE, functions);
}

#[test]
fn what_would_abort_a_daemon_is_refused_at_its_field() {
    let (mut same_dnn, mut same_address) = (upf(2), upf(2));
    same_dnn["session"]["dnn"] = upf(1)["session"]["dnn"].take();
    same_address["n4"] = upf(1)["n4"].take();
    for (role, fields, field) in [
        (Role::Nrf, json!({"plmns": []}), "plmns"),
        (Role::Udm, json!({"nrfUri": null}), "nrfUri"),
        (Role::Udr, json!({"databaseUri": null}), "databaseUri"),
        (Role::Pcf, json!({"databaseUri": null}), "databaseUri"),
        (Role::Nssf, json!({"slices": []}), "slices"),
        (Role::Amf, json!({"slices": []}), "slices"),
        (Role::Amf, json!({"slices": slices(1025)}), "slices"),
        (Role::Amf, json!({"tacs": []}), "tacs"),
        (Role::Amf, json!({"tacs": tacs(2049)}), "tacs"),
        (Role::Smf, json!({"tacs": tacs(65)}), "tacs"),
        (Role::Smf, json!({"smf": smf((1..=17).map(upf))}), "smf.upfs"),
        (Role::Smf, json!({"smf": smf([upf(1), same_dnn])}), "smf.upfs[1].session.dnn"),
        (Role::Smf, json!({"smf": smf([upf(1), same_address])}), "smf.upfs[1].n4"),
    ] {
        assert_eq!(file(role, fields).unwrap_err().field(), field, "{role}");
    }
}

#[test]
fn an_amf_has_one_entry_for_each_network_however_many_slices() {
    let support = parsed(Role::Amf, json!({"slices": slices(13)}))["amf"]["plmn_support"].take();
    let counts = support.as_array().unwrap().iter().map(|entry| entry["s_nssai"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(counts), [13, 13]);
}

#[test]
fn the_most_tacs_that_the_hub_admits_fill_an_amfs_areas() {
    for networks in 1..=8 {
        let fields = json!({"plmns": plmns(networks), "tacs": tacs(Provider::Open5gs.amf_tacs(networks, 1))});
        assert_eq!(file(Role::Amf, fields).unwrap().matches("\n  tai:\n").count(), 256);
    }
}

#[test]
fn an_smf_spreads_dnns_and_tacs_over_entries_that_open5gs_can_hold() {
    let info = parsed(Role::Smf, json!({"smf": smf((1..=16).map(upf)), "tacs": tacs(9)}))["smf"]["info"].take();
    for (block, tacs) in [(&info[0], tacs(8)), (&info[1], json!([9]))] {
        assert_eq!([&block["tai"][0]["tac"], &block["tai"][1]["tac"]], [&tacs, &tacs]);
        assert_eq!(block["s_nssai"][0]["dnn"].as_array().unwrap().len(), 15);
        assert_eq!(block["s_nssai"][1], json!({"sst": 2, "sd": "00000a", "dnn": ["factory.edge-16"]}));
    }
}

#[test]
fn an_smf_for_every_area_still_names_its_slice() {
    let info = parsed(Role::Smf, json!({"smf": smf([upf(1)]), "tacs": []}))["smf"]["info"].take();
    assert_eq!(info, json!([{"s_nssai": [{"sst": 2, "sd": "00000a", "dnn": ["factory.edge-1"]}]}]));
}

#[test]
fn pools_hold_an_nssfs_slices_and_never_shrink_below_the_defaults() {
    let max = |role| parsed(role, json!({"slices": slices(200), "maxUEs": 5, "maxPeers": 5}))["global"]["max"].take();
    assert_eq!(max(Role::Nssf), json!({"ue": 1024, "peer": 200}));
    assert_eq!(max(Role::Amf), json!({"ue": 1024, "peer": 64}));
}
