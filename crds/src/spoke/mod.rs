//! The kinds that agents reconcile locally, with or without a hub.

use std::net::Ipv4Addr;

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    condition::Condition,
    hub::Qos,
    is_default,
    values::{Cidr, Count, Dnn, HttpUri, Image, Plmn, Snssai, Tac},
    work::{Clash, ObjectRef},
};

/// A slice's functions, by the suffix of their names, with the fields of its spec that restart each.
pub const SLICE_FUNCTIONS: [(&str, &[&str]); 2] = [
    ("upf", &["provider", "rendering", "image", "maxUEs", "dnn", "uePool"]),
    ("smf", &["provider", "rendering", "image", "maxUEs", "dnn", "uePool", "snssai", "plmns", "tacs", "nrfUri", "dns"]),
];

/// The CPU that each function requests.
pub const FUNCTION_CPU_MILLIS: i64 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    Open5gs,
}

/// How an agent turns a function into objects. An agent renders each version the same way for
/// ever, so that upgrading it restarts nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Rendering {
    #[default]
    V1,
}

pub(crate) fn default_image() -> Image {
    "gradiant/open5gs:2.7.5".parse().expect("a valid image")
}

pub(crate) fn default_dns() -> Vec<Ipv4Addr> {
    vec![Ipv4Addr::new(8, 8, 8, 8)]
}

fn default_max_ues() -> Count {
    1000.try_into().expect("a valid count")
}

/// One slice at one site: an SMF and a UPF.
#[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "NetworkSlice", namespaced, status = "LocalStatus")]
#[kube(crates(kube_core = "::kube_core"), doc = "One slice at one site: an SMF and a UPF.")]
#[serde(rename_all = "camelCase")]
pub struct NetworkSliceSpec {
    #[serde(default)]
    pub provider: Provider,
    #[serde(default)]
    pub rendering: Rendering,
    #[serde(default = "default_image")]
    pub image: Image,
    #[schemars(length(min = 1, max = 8))]
    pub plmns: Vec<Plmn>,
    pub snssai: Snssai,
    pub dnn: Dnn,
    /// The addresses of this site's UEs.
    pub ue_pool: Cidr,
    #[serde(rename = "maxUEs", default = "default_max_ues")]
    pub max_ues: Count,
    /// Tracking areas that the SMF serves. All, if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub tacs: Vec<Tac>,
    pub nrf_uri: HttpUri,
    /// Resolvers given to UEs.
    #[serde(default = "default_dns")]
    #[schemars(length(min = 1, max = 2))]
    pub dns: Vec<Ipv4Addr>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub qos: Option<Qos>,
}

/// One 5G core function: a Deployment, a Service and its configuration.
#[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "NetworkFunction", namespaced, status = "LocalStatus")]
#[kube(crates(kube_core = "::kube_core"), shortname = "nf", doc = "One 5G core function.")]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "self.role == oldSelf.role", "message": "role cannot change"},
    {"rule": "has(self.smf) == (self.role == 'SMF')", "message": "give smf for an SMF, and only then"},
    {"rule": "has(self.upf) == (self.role == 'UPF')", "message": "give upf for a UPF, and only then"},
    {"rule": "has(self.nrf) == (self.role == 'NRF')", "message": "give nrf for an NRF, and only then"}
]))]
pub struct NetworkFunctionSpec {
    pub role: Role,
    #[serde(default)]
    pub provider: Provider,
    #[serde(default)]
    pub rendering: Rendering,
    #[serde(default = "default_image")]
    pub image: Image,
    #[serde(rename = "maxUEs", default = "default_max_ues")]
    pub max_ues: Count,
    #[serde(default, skip_serializing_if = "is_default")]
    pub smf: Option<Smf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub upf: Option<Session>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nrf: Option<Nrf>,
}

impl NetworkFunctionSpec {
    /// A function with none of its role's settings yet.
    pub fn new(role: Role, provider: Provider, image: Image) -> Self {
        let (rendering, max_ues) = (Rendering::default(), default_max_ues());
        Self { role, provider, rendering, image, max_ues, smf: None, upf: None, nrf: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Role {
    Smf,
    Upf,
    Nrf,
}

/// The data network and addresses that an SMF and its UPF must agree on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub dnn: Dnn,
    pub ue_pool: Cidr,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Smf {
    pub session: Session,
    pub snssai: Snssai,
    #[schemars(length(min = 1, max = 8))]
    pub plmns: Vec<Plmn>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub tacs: Vec<Tac>,
    pub nrf_uri: HttpUri,
    #[serde(default = "default_dns")]
    #[schemars(length(min = 1, max = 2))]
    pub dns: Vec<Ipv4Addr>,
    /// The UPF's N4 address: an IP address, or a name that resolves when the SMF starts.
    #[schemars(length(min = 1, max = 253))]
    pub upf_address: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Nrf {
    #[schemars(length(min = 1, max = 8))]
    pub plmns: Vec<Plmn>,
}

/// The status of every locally reconciled kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct LocalStatus {
    pub observed_generation: u64,
    pub conditions: Vec<Condition>,
    /// A function's address inside the cluster.
    pub address: Option<String>,
    /// The children, so that those no longer wanted can be found.
    pub inventory: Vec<ObjectRef>,
    pub conflicts: Vec<Clash>,
}
