use std::net::Ipv4Addr;

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LocalStatus, Rendering, default_dns, default_max_ues};
use crate::{
    is_default,
    provider::Provider,
    values::{Attachment, Cidr, Count, DatabaseUri, Dnn, HttpUri, Image, Plmn, Snssai, Tac},
};

/// One 5G core function: a Deployment, a Service and its configuration.
#[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "NetworkFunction", namespaced, status = "LocalStatus")]
#[kube(crates(kube_core = "::kube_core"), shortname = "nf", doc = "One 5G core function.")]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "self.role == oldSelf.role", "message": "role cannot change"},
    {"rule": "has(self.smf) == (self.role == 'SMF')", "message": "give smf for an SMF, and only then"},
    {"rule": "has(self.upf) == (self.role == 'UPF')", "message": "give upf for a UPF, and only then"},
    {"rule": "self.role in ['UPF', 'Database'] || has(self.plmns)", "message": "this role needs plmns"},
    {"rule": "self.role in ['UPF', 'Database', 'NRF'] || has(self.nrfUri)", "message": "this role needs nrfUri"},
    {"rule": "!(self.role in ['AMF', 'NSSF']) || (has(self.slices) && has(self.tacs))", "message": "this role needs slices and tacs"}
]))]
pub struct NetworkFunctionSpec {
    pub role: Role,
    #[serde(default)]
    pub provider: Provider,
    #[serde(default)]
    pub rendering: Rendering,
    /// The provider's own, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: Option<Image>,
    #[serde(rename = "maxUEs", default = "default_max_ues")]
    pub max_ues: Count,
    /// How many other functions it must be able to know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_peers: Option<Count>,
    #[serde(default)]
    pub requests: Requests,
    /// Where it is reached on each plane that has no interface.
    #[serde(default)]
    pub exposure: Exposure,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 5))]
    pub interfaces: Vec<Interface>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 8))]
    pub plmns: Vec<Plmn>,
    /// For an SMF, AMF or NSSF. An SMF with none serves all.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 65_536))]
    pub tacs: Vec<Tac>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nrf_uri: Option<HttpUri>,
    /// For a UDR, a PCF, and free5GC's NRF.
    #[serde(default, skip_serializing_if = "is_default")]
    pub database_uri: Option<DatabaseUri>,
    /// For an AMF or NSSF: every slice of the network, in a stable order.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 1024))]
    pub slices: Vec<ServedSlice>,
    /// For an AMF: its AMF Set ID, which makes its GUAMI unique.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 1, max = 1023))]
    pub amf_set: Option<u16>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub smf: Option<Smf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub upf: Option<Session>,
}

impl NetworkFunctionSpec {
    /// A function with none of its role's settings yet.
    pub fn new(role: Role, provider: Provider) -> Self {
        serde_json::from_value(serde_json::json!({"role": role, "provider": provider})).expect("the rest has defaults")
    }

    pub fn image(&self) -> Image {
        self.image.clone().unwrap_or_else(|| self.provider.image(self.role, self.provider.default_release()))
    }

    pub fn interface(&self, plane: Plane) -> Option<&Interface> {
        self.interfaces.iter().find(|interface| interface.plane == plane)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Role {
    #[serde(rename = "Database")]
    Database,
    Nrf,
    Udr,
    Udm,
    Ausf,
    Bsf,
    Pcf,
    Upf,
    Smf,
    Nssf,
    Amf,
}

impl Role {
    pub fn lowercase(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The planes on which it talks. The database is reached only inside its cluster.
    pub fn planes(self) -> &'static [Plane] {
        match self {
            Self::Database => &[],
            Self::Upf => &[Plane::N3, Plane::N4, Plane::N6],
            Self::Smf => &[Plane::Sbi, Plane::N4],
            Self::Amf => &[Plane::Sbi, Plane::N2],
            _ => &[Plane::Sbi],
        }
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&if *self == Self::Database { self.lowercase() } else { self.lowercase().to_uppercase() })
    }
}

/// One of the networks that a core uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    Sbi,
    N2,
    N3,
    N4,
    N6,
}

impl Plane {
    /// Also the name of its interface in a pod.
    pub fn lowercase(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The type of a function's Service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Exposure {
    #[default]
    ClusterIP,
    LoadBalancer,
}

/// A Multus interface with a static address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Interface {
    pub plane: Plane,
    /// A NetworkAttachmentDefinition with static IPAM, as `NAMESPACE/NAME`.
    pub attachment: Attachment,
    pub address: Ipv4Addr,
    /// Its first address is the gateway.
    pub subnet: Cidr,
}

/// What a function's container requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Requests {
    pub cpu_millis: u32,
    #[serde(rename = "memoryMiB")]
    pub memory_mib: u32,
}

impl Default for Requests {
    fn default() -> Self {
        Self { cpu_millis: 100, memory_mib: 128 }
    }
}

/// The data network and addresses that an SMF and a UPF must agree on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub dnn: Dnn,
    pub ue_pool: Cidr,
    #[serde(default, skip_serializing_if = "is_default")]
    pub second_ue_pool: Option<Cidr>,
}

impl Session {
    pub fn pools(&self) -> impl Iterator<Item = Cidr> + use<> {
        std::iter::once(self.ue_pool).chain(self.second_ue_pool)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Smf {
    pub snssai: Snssai,
    #[serde(default = "default_dns")]
    #[schemars(length(min = 1, max = 2))]
    pub dns: Vec<Ipv4Addr>,
    /// Each with a DNN of its own, which is what selects it.
    #[schemars(length(min = 1, max = 256))]
    pub upfs: Vec<UpfPeer>,
    /// It serves many sites, so it is Ready even while some of their UPFs are not associated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub central: bool,
}

/// A UPF as its SMF knows it: by address, since a name that does not resolve aborts Open5GS.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct UpfPeer {
    pub n4: Ipv4Addr,
    pub n3: Ipv4Addr,
    pub session: Session,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct ServedSlice {
    pub snssai: Snssai,
    /// Only free5GC's AMF lists them.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 4096))]
    pub dnns: Vec<Dnn>,
}
