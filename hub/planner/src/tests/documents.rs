//! Every hub object that the tests use is built here.

use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    hub::{Document, Id, Kind},
    values::Name,
};

/// The kinds that are rolled out.
pub const SOURCES: [Kind; 3] = [Kind::FleetBundle, Kind::NetworkIntent, Kind::MobileCore];

pub fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub fn object(kind: Kind, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

#[track_caller]
pub fn parse(document: &Value) -> Document {
    Document::parse(document.clone()).unwrap()
}

pub fn id_of(document: &Value) -> Id {
    parse(document).id()
}

/// `document` with `fields` merged into its spec.
pub fn with(mut document: Value, fields: Value) -> Value {
    json_patch::merge(&mut document["spec"], &fields);
    document
}

/// What intents draw on: a pool, and a core that runs outside slicefed.
pub fn catalog() -> [Value; 2] {
    let core = json!({"plmns": [{"mcc": "001", "mnc": "01"}], "nrfUri": "http://nrf.invalid:7777"});
    [
        object(Kind::AddressPool, "default", json!({"cidrs": ["10.64.0.0/10"]})),
        object(Kind::MobileCore, "default", core),
    ]
}

/// A bundle on every cluster.
pub fn bundle(name: &str, manifests: Value) -> Value {
    object(Kind::FleetBundle, name, json!({"placement": {"clusterSelector": {}}, "manifests": manifests}))
}

/// A work on every cluster that runs an image with this tag. Names must differ in their first letter.
pub fn source(kind: Kind, name: &str, tag: &str) -> Value {
    let (image, serial) = (format!("example.com/nf:{tag}"), name.as_bytes()[0]);
    let spec = match kind {
        Kind::NetworkIntent => {
            json!({"template": "urllc", "snssai": {"sd": format!("{serial:06x}")}, "dnn": name, "image": image})
        }
        Kind::MobileCore => {
            let plmns = json!([{"mcc": "999", "mnc": format!("{serial:03}")}]);
            json!({"plmns": plmns, "nrfUri": "http://nrf.invalid:7777", "databaseUri": "mongodb://db/core", "images": {"AMF": image}})
        }
        _ => json!({"manifests": [{
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name},
            "spec": {"template": {"spec": {"containers": [{"name": "main", "image": image}]}}},
        }]}),
    };
    with(object(kind, name, spec), json!({"placement": {"clusterSelector": {}}}))
}

/// The tag that [`source`] put into this JSON.
pub fn tag_in(json: &str) -> Option<&str> {
    json.split_once("example.com/nf:")?.1.split('"').next()
}

/// The work `a`, with these rollout settings.
pub fn staged(kind: Kind, tag: &str, rollout: &Value) -> Value {
    with(source(kind, "a", tag), json!({"rollout": rollout}))
}

/// The work `a`, with these additions to its placement.
pub fn placed(kind: Kind, placement: Value) -> Value {
    with(source(kind, "a", "1"), json!({"placement": placement}))
}

pub fn region(region: &str) -> Value {
    json!({"matchLabels": {"region": region}})
}
