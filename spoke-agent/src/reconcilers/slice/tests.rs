use serde_json::{Value, json};
use slicefed_crds::{spoke::NetworkSliceSpec, work::Manifest};

use super::Slices;
use crate::reconcilers::{Built, Known, PLACEHOLDER, Reconciler, with_descendants, world::World};

fn spec(fields: Value) -> Value {
    let mut spec = json!({
        "plmns": [{"mcc": "001", "mnc": "01"}], "snssai": {"sst": 2, "sd": "000010"}, "dnn": "factory",
        "uePool": "10.64.0.0/20", "tacs": [7], "nrfUri": "http://nrf.example:7777",
    });
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    spec
}

fn typed(fields: Value) -> NetworkSliceSpec {
    serde_json::from_value(spec(fields)).unwrap()
}

/// With no address known yet.
fn build(fields: Value, world: &World) -> Result<Built, String> {
    let key = "NetworkSlice.slicefed.dev/slices-acme/factory".parse().unwrap();
    Slices::build(&key, &typed(fields), &Known { address: &|_, _| None, world }).map_err(|problem| problem.to_string())
}

fn under(policy: Value) -> World {
    World { policies: [("strict".into(), serde_json::from_value(policy).unwrap())].into(), ..World::default() }
}

#[test]
fn a_pod_restarts_exactly_when_its_function_changes() {
    let pods = |fields: Value| {
        let slice = json!({"apiVersion": "slicefed.dev/v1alpha1", "kind": "NetworkSlice", "metadata": {"name": "factory"}, "spec": spec(fields)});
        let objects = with_descendants(&Manifest::from_value(slice).unwrap());
        ["upf", "smf"].map(|role| {
            let key = format!("Deployment.apps/default/factory-{role}");
            objects.iter().find(|object| object.key().to_string() == key).unwrap().to_value()["spec"]["template"].take()
        })
    };
    let edits = json!({
        "upf": {"image": "other:1"}, "smf": {"requests": {"cpuMillis": 7}}, "maxUEs": 2000, "dnn": "other",
        "uePool": "10.65.0.0/22", "secondUePool": "fd00:64::/48", "snssai": {"sst": 1}, "tacs": [8],
        "plmns": [{"mcc": "001", "mnc": "001"}], "nrfUri": "http://other", "dns": ["192.0.2.53"], "region": "north",
    });
    let functions =
        |slice: NetworkSliceSpec| [Some(slice.upf_function()), slice.smf_function(PLACEHOLDER, PLACEHOLDER)];
    for (field, value) in edits.as_object().unwrap() {
        let [before, after] =
            [json!({}), json!({field: value})].map(|edit| (pods(edit.clone()), functions(typed(edit))));
        for index in 0..2 {
            assert_eq!(
                before.0[index] != after.0[index],
                before.1[index] != after.1[index],
                "{field}, function {index}"
            );
        }
    }
}

#[test]
fn the_smf_waits_for_the_upfs_address_unless_it_is_remote() {
    let local = build(json!({}), &World::default()).unwrap();
    assert_eq!((local.children.len(), local.deferred.unwrap().children[0].name.as_str()), (1, "factory-smf"));
    let remote = build(json!({"remoteSmf": true}), &World::default()).unwrap();
    assert!(remote.children.len() == 1 && remote.deferred.is_none());
}

#[test]
fn pools_that_cannot_work_are_refused() {
    for (fields, cause) in [
        (json!({"uePool": "10.64.0.0/24"}), "uePool: holds 253 UEs"),
        (json!({"secondUePool": "fd00:64::/60"}), "secondUePool: holds 13 UEs"),
        (json!({"secondUePool": "10.65.0.0/22"}), "secondUePool: must be an IPv6"),
        (json!({"uePool": "fd00:65::/48", "secondUePool": "fd00:64::/48"}), "secondUePool: must be an IPv6"),
    ] {
        let problem = build(fields, &World::default()).err().unwrap();
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn only_a_policy_that_covers_the_tenant_counts() {
    let judged = |tenant| build(json!({}), &under(json!({"tenants": [tenant], "limits": {"ssts": [1]}}))).err();
    assert!(judged("acme").unwrap().contains("TelecomPolicy strict: the SST is 2"));
    assert_eq!(judged("default"), None);
}

#[test]
fn isolation_opens_only_service_ports_to_the_outside() {
    let pod_ranges = ["10.244.0.0/23", "fd00:244::/64"].map(|range| range.parse().unwrap()).into();
    let world = World { pod_ranges, ..under(json!({"isolation": {"networkPolicy": true}})) };
    let outside = |fields| build(fields, &world).unwrap().children[0]["spec"]["ingress"][2].clone();
    assert_eq!(
        outside(json!({"remoteSmf": true})),
        json!({
            "from": [{"ipBlock": {"cidr": "0.0.0.0/0", "except": ["10.244.0.0/23"]}}],
            "ports": [{"port": 2152, "protocol": "UDP"}, {"port": 8805, "protocol": "UDP"}],
        })
    );
    let interfaces = ["n3", "n4"]
        .map(|plane| json!({"plane": plane, "attachment": "a/b", "address": "192.0.2.9", "subnet": "192.0.2.0/24"}));
    assert_eq!(outside(json!({"remoteSmf": true, "upf": {"interfaces": interfaces}})), Value::Null);
}
