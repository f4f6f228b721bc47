use std::net::Ipv4Addr;

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Exposure, Interface, LocalStatus, NetworkFunctionSpec, Rendering, Requests, Role, Session, Smf, UpfPeer,
    default_dns, default_max_ues,
};
use crate::{
    hub::Qos,
    is_default,
    provider::Provider,
    values::{Cidr, Count, Dnn, HttpUri, Image, LabelValue, Plmn, Snssai, Tac},
};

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
    #[schemars(length(min = 1, max = 8))]
    pub plmns: Vec<Plmn>,
    pub snssai: Snssai,
    pub dnn: Dnn,
    /// The addresses of this site's UEs.
    pub ue_pool: Cidr,
    /// An IPv6 range beside an IPv4 `uePool`, for dual-stack sessions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub second_ue_pool: Option<Cidr>,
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
    #[serde(default)]
    pub exposure: Exposure,
    /// The SMF runs elsewhere, so only the UPF is made here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remote_smf: bool,
    #[serde(default)]
    pub smf: SliceFunction,
    #[serde(default)]
    pub upf: SliceFunction,
    /// Checked against policies, like `region`. Nothing that slicefed deploys enforces it on traffic.
    #[serde(default, skip_serializing_if = "is_default")]
    pub qos: Option<Qos>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub region: Option<LabelValue>,
}

/// What differs between a slice's functions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SliceFunction {
    /// The provider's own, if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub image: Option<Image>,
    pub requests: Requests,
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 5))]
    pub interfaces: Vec<Interface>,
}

impl NetworkSliceSpec {
    pub fn session(&self) -> Session {
        Session { dnn: self.dnn.clone(), ue_pool: self.ue_pool, second_ue_pool: self.second_ue_pool }
    }

    fn function(&self, role: Role, own: &SliceFunction) -> NetworkFunctionSpec {
        NetworkFunctionSpec {
            rendering: self.rendering,
            image: own.image.clone(),
            max_ues: self.max_ues,
            requests: own.requests,
            exposure: self.exposure,
            interfaces: own.interfaces.clone(),
            ..NetworkFunctionSpec::new(role, self.provider)
        }
    }

    /// Any change to this restarts the UPF, which is how a preview knows.
    pub fn upf_function(&self) -> NetworkFunctionSpec {
        NetworkFunctionSpec { upf: Some(self.session()), ..self.function(Role::Upf, &self.upf) }
    }

    /// Likewise for the SMF, given where its UPF is reached. `None` if the SMF is remote.
    pub fn smf_function(&self, n4: Ipv4Addr, n3: Ipv4Addr) -> Option<NetworkFunctionSpec> {
        let upfs = vec![UpfPeer { n4, n3, session: self.session() }];
        (!self.remote_smf).then(|| NetworkFunctionSpec {
            plmns: self.plmns.clone(),
            tacs: self.tacs.clone(),
            nrf_uri: Some(self.nrf_uri.clone()),
            smf: Some(Smf { snssai: self.snssai.clone(), dns: self.dns.clone(), upfs, central: false }),
            ..self.function(Role::Smf, &self.smf)
        })
    }
}
