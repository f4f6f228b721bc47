use serde_json::{Value, json};
use slicefed_crds::{spoke::SLICE_FUNCTIONS, work::Manifest};

use crate::reconcilers::with_descendants;

fn render(edit: impl FnOnce(&mut Value)) -> Vec<Value> {
    let mut spec = json!({
        "plmns": [{"mcc": "001", "mnc": "01"}], "snssai": {"sst": 2, "sd": "000010"}, "dnn": "factory",
        "uePool": "10.64.0.0/22", "tacs": [7], "nrfUri": "http://nrf.example:7777",
    });
    edit(&mut spec);
    let slice = json!({"apiVersion": "slicefed.dev/v1alpha1", "kind": "NetworkSlice", "metadata": {"name": "factory"}, "spec": spec});
    with_descendants(&Manifest::from_value(slice).unwrap()).iter().skip(1).map(Manifest::to_value).collect()
}

/// A difference here restarts every slice when agents are upgraded. Add a `Rendering` instead.
#[test]
fn rendering_v1_never_changes() {
    let rendered: String =
        render(|_| {}).iter().map(|object| format!("---\n{}", serde_saphyr::to_string(object).unwrap())).collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/reconcilers/slice/rendering-v1.yaml");
    if !std::path::Path::new(path).exists() {
        std::fs::write(path, &rendered).unwrap();
    }
    let pinned: Vec<Value> = serde_saphyr::from_multiple(&std::fs::read_to_string(path).unwrap()).unwrap();
    assert_eq!(render(|_| {}), pinned);
}

#[test]
fn previews_know_which_fields_restart_which_function() {
    let pods = |objects: &[Value], suffix: &str| {
        let is_it = |object: &&Value| {
            object["kind"] == "Deployment" && object["metadata"]["name"] == format!("factory-{suffix}")
        };
        objects.iter().find(is_it).unwrap()["spec"]["template"].clone()
    };
    let edits = json!({
        "image": "other:1", "maxUEs": 7, "dnn": "other", "uePool": "10.65.0.0/22", "snssai": {"sst": 1}, "tacs": [8],
        "plmns": [{"mcc": "001", "mnc": "001"}], "nrfUri": "http://other", "dns": ["192.0.2.53"],
        "qos": {"fiveQi": 9, "uplinkPerUE": "1 Mbps", "downlinkPerUE": "1 Mbps"},
    });
    for (field, value) in edits.as_object().unwrap() {
        let (before, after) = (render(|_| {}), render(|spec| spec[field] = value.clone()));
        for (suffix, fields) in SLICE_FUNCTIONS {
            assert_eq!(
                pods(&before, suffix) != pods(&after, suffix),
                fields.contains(&field.as_str()),
                "{field} and the {suffix}"
            );
        }
    }
}
