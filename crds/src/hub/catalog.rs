//! What intents draw on: templates and address pools.

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    is_default,
    problem::{Problem, require},
    values::{BitRate, Cidr, Count},
    view::{PlainStatus, PoolStatus},
};

/// A catalog entry.
#[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "SliceTemplate", status = "PlainStatus")]
#[kube(crates(kube_core = "::kube_core"), doc = "A catalog entry: a kind of slice.")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SliceTemplateSpec {
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Slice/service type.
    pub sst: u8,
    /// UEs at each site. Sizes the UE pool and the functions.
    #[serde(rename = "maxUEs")]
    pub max_ues: Count,
    pub qos: Qos,
}

/// Recorded on the slice. Nothing that slicefed deploys enforces it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Qos {
    /// 5QI of the default flow.
    pub five_qi: u8,
    #[serde(rename = "uplinkPerUE")]
    pub uplink_per_ue: BitRate,
    #[serde(rename = "downlinkPerUE")]
    pub downlink_per_ue: BitRate,
}

/// Ranges that the hub carves per slice and site.
#[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "AddressPool", status = "PoolStatus")]
#[kube(crates(kube_core = "::kube_core"), doc = "Ranges that the hub carves per slice and site.")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AddressPoolSpec {
    /// IPv4 ranges, used in order.
    #[schemars(length(min = 1, max = 256))]
    pub cidrs: Vec<Cidr>,
}

impl AddressPoolSpec {
    pub(super) fn check(&self) -> Result<(), Problem> {
        require((1..=256).contains(&self.cidrs.len()), "cidrs", "list 1 to 256 ranges")?;
        for (index, cidr) in self.cidrs.iter().enumerate() {
            if let Some(other) = self.cidrs[..index].iter().find(|other| other.overlaps(*cidr)) {
                return Err(Problem::at(&format!("cidrs.{index}"), format!("{cidr} overlaps {other}")));
            }
        }
        Ok(())
    }
}
