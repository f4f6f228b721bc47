//! CustomResourceDefinitions, generated from the types.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinition, ValidationRule,
};
use kube_core::CustomResourceExt;

use crate::{hub, spoke};

/// A printer column: its name, type and JSON path.
type Column = (&'static str, &'static str, &'static str);

const COMMON: [Column; 3] = [
    ("Ready", "string", ".status.conditions[?(@.type==\"Ready\")].status"),
    ("Reason", "string", ".status.conditions[?(@.type==\"Ready\")].reason"),
    ("Age", "date", ".metadata.creationTimestamp"),
];
const CLUSTERS: Column = ("Clusters", "integer", ".status.summary.total");
const ROLLOUT: Column = ("Rollout", "string", ".status.rollout.phase");
const DNN: Column = ("DNN", "string", ".spec.dnn");

fn define<K: CustomResourceExt>(columns: &[Column]) -> CustomResourceDefinition {
    let mut definition = K::crd();
    let column = |(name, kind, path): &Column| CustomResourceColumnDefinition {
        name: (*name).into(),
        type_: (*kind).into(),
        json_path: (*path).into(),
        ..Default::default()
    };
    definition.spec.names.categories = Some(vec!["slicefed".into()]);
    definition.spec.versions[0].additional_printer_columns = Some(columns.iter().chain(&COMMON).map(column).collect());
    definition
}

/// Services are named after the object, within Kubernetes' rules for their names.
fn naming_services(mut definition: CustomResourceDefinition, longest: usize) -> CustomResourceDefinition {
    let schema = definition.spec.versions[0].schema.as_mut().and_then(|schema| schema.open_api_v3_schema.as_mut());
    schema.expect("derived definitions have a schema").x_kubernetes_validations = Some(vec![ValidationRule {
        rule: format!("self.metadata.name.matches('^[a-z][-a-z0-9]{{0,{}}}$')", longest - 1),
        message: Some(format!("the name must start with a letter, hold no dot and have at most {longest} characters")),
        ..Default::default()
    }]);
    definition
}

/// The kinds that an agent installs in its cluster.
pub fn spoke() -> Vec<CustomResourceDefinition> {
    let slice = define::<spoke::NetworkSlice>(&[
        ("SST", "integer", ".spec.snssai.sst"),
        ("SD", "string", ".spec.snssai.sd"),
        DNN,
        ("UE-Pool", "string", ".spec.uePool"),
    ]);
    let function =
        define::<spoke::NetworkFunction>(&[("Role", "string", ".spec.role"), ("Provider", "string", ".spec.provider")]);
    vec![naming_services(slice, 50), naming_services(function, 63), define::<hub::TelecomPolicy>(&[])]
}

/// The kinds that the hub alone holds.
pub fn hub() -> Vec<CustomResourceDefinition> {
    let intent = define::<hub::NetworkIntent>(&[("S-NSSAI", "string", ".status.snssai"), DNN, CLUSTERS, ROLLOUT]);
    let core = define::<hub::MobileCore>(&[("Provider", "string", ".spec.provider"), CLUSTERS, ROLLOUT]);
    vec![
        define::<hub::Cluster>(&[
            ("Version", "string", ".status.facts.kubernetesVersion"),
            ("Nodes", "integer", ".status.facts.nodes"),
        ]),
        define::<hub::SliceTemplate>(&[
            ("Version", "integer", ".spec.version"),
            ("SST", "integer", ".spec.sst"),
            ("5QI", "integer", ".spec.qos.fiveQi"),
        ]),
        define::<hub::AddressPool>(&[
            ("Addresses", "integer", ".status.addresses"),
            ("Allocated", "integer", ".status.allocated"),
        ]),
        naming_services(core, 50),
        naming_services(intent, 50),
        define::<hub::FleetBundle>(&[CLUSTERS, ROLLOUT]),
    ]
}

#[cfg(test)]
mod generated;
