//! What intents draw on: templates and address pools.

use std::fmt::Display;

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    is_default,
    problem::{Problem, require},
    spoke::Requests,
    values::{BitRate, Cidr, Count, Period},
    view::{PoolStatus, TemplateStatus},
};

/// One version of a catalog entry. A version never changes once it is applied.
#[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "SliceTemplate", status = "TemplateStatus")]
#[kube(crates(kube_core = "::kube_core"), doc = "A versioned catalog entry: a kind of slice.")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SliceTemplateSpec {
    /// To change a template, apply it with a higher version.
    #[serde(default = "first_version")]
    pub version: Count,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Slice/service type.
    pub sst: u8,
    /// UEs at each site (3GPP `maxNumberofUEs`). Sizes the UE pool and the functions.
    #[serde(rename = "maxUEs")]
    pub max_ues: Count,
    pub qos: Qos,
    #[serde(default)]
    pub topology: Topology,
    #[serde(default)]
    pub sizing: Sizing,
    /// What an intent may set, and within which bounds. It may set nothing else.
    #[serde(default)]
    pub parameters: Parameters,
}

fn first_version() -> Count {
    1.try_into().expect("a valid count")
}

/// Attributes of the 3GPP ServiceProfile. Nothing that slicefed deploys enforces them on traffic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Qos {
    /// 5QI of the default flow.
    pub five_qi: u8,
    /// Allocation and retention priority: 1 is the highest, 15 the lowest.
    #[serde(default = "middle_priority")]
    #[schemars(range(min = 1, max = 15))]
    pub arp_priority: u8,
    /// `uLThptPerUE`.
    #[serde(rename = "uplinkPerUE")]
    pub uplink_per_ue: BitRate,
    /// `dLThptPerUE`.
    #[serde(rename = "downlinkPerUE")]
    pub downlink_per_ue: BitRate,
    /// `uLThptPerSlice.guaThpt`, at each site. Counts against the site's capacity.
    #[serde(default, skip_serializing_if = "is_default")]
    pub guaranteed_uplink: BitRate,
    /// `dLThptPerSlice.guaThpt`, likewise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub guaranteed_downlink: BitRate,
    /// `dLLatency` and `uLLatency`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub latency_ms: Option<Count>,
    /// `networkSliceSharingIndicator`.
    #[serde(default)]
    pub sharing: Sharing,
}

fn middle_priority() -> u8 {
    8
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Sharing {
    #[default]
    Shared,
    NonShared,
}

/// Where a slice's functions run. Each site always has a UPF of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Topology {
    /// `Central` is one SMF for all sites, beside the core's NRF. It needs `dnnPerSite`.
    pub smf: SmfPlacement,
    /// Each site gets the DNN `DNN.CLUSTER`.
    #[serde(skip_serializing_if = "is_default")]
    pub dnn_per_site: bool,
    /// A UE may be served by any of several sites, so their SMFs need not be told apart.
    #[serde(skip_serializing_if = "is_default")]
    pub load_sharing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SmfPlacement {
    #[default]
    PerSite,
    Central,
}

impl Topology {
    pub(super) fn check(&self) -> Result<(), Problem> {
        let reason = "a central SMF cannot give one DNN a local UPF and pool at every site: free5GC picks a UPF at random, \
            and Open5GS picks the pool by DNN alone; set dnnPerSite, or use `smf: PerSite`";
        require(self.smf == SmfPlacement::PerSite || self.dnn_per_site, "topology.smf", reason)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Sizing {
    pub smf: Requests,
    pub upf: Requests,
}

/// Both ends are allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bounds<T> {
    pub min: T,
    pub max: T,
}

impl<T: Ord + Display> Bounds<T> {
    fn admit(&self, value: &T) -> Result<(), String> {
        if self.min <= *value && *value <= self.max {
            Ok(())
        } else {
            Err(format!("{value} is not within {} to {}", self.min, self.max))
        }
    }
}

/// Defines, from one list, the bounds that a template gives and the values that an intent gives.
macro_rules! parameters {
    ($($name:literal $field:ident: $type:ty => $($place:ident).+;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, default)]
        pub struct Parameters {
            $(#[serde(rename = $name, skip_serializing_if = "is_default")] pub $field: Option<Bounds<$type>>,)*
        }

        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, default)]
        pub struct ParameterValues {
            $(#[serde(rename = $name, skip_serializing_if = "is_default")] pub $field: Option<$type>,)*
        }

        impl SliceTemplateSpec {
            /// The template with an intent's values in place of its own.
            pub fn with(&self, values: &ParameterValues) -> Result<Self, Problem> {
                let mut filled = self.clone();
                $(if let Some(value) = values.$field {
                    let admitted = self.parameters.$field.ok_or_else(|| "is not a parameter".to_owned()).and_then(|bounds| bounds.admit(&value));
                    admitted.map_err(|fault| Problem::at(concat!("parameters.", $name), fault))?;
                    filled.$($place).+ = value;
                })*
                Ok(filled)
            }

            /// Each parameter's name, default, and lowest and highest values.
            pub fn describe_parameters(&self) -> Vec<[String; 4]> {
                let rows = [$(self.parameters.$field.map(|Bounds { min, max }| {
                    [$name.to_owned(), self.$($place).+.to_string(), min.to_string(), max.to_string()]
                }),)*];
                rows.into_iter().flatten().collect()
            }

            fn check_defaults(&self) -> Result<(), Problem> {
                $(if let Some(Err(fault)) = self.parameters.$field.map(|bounds| bounds.admit(&self.$($place).+)) {
                    return Err(Problem::at(concat!("parameters.", $name), format!("the template's own {fault}")));
                })*
                Ok(())
            }
        }
    };
}

parameters! {
    "maxUEs" max_ues: Count => max_ues;
    "fiveQi" five_qi: u8 => qos.five_qi;
    "uplinkPerUE" uplink_per_ue: BitRate => qos.uplink_per_ue;
    "downlinkPerUE" downlink_per_ue: BitRate => qos.downlink_per_ue;
    "guaranteedUplink" guaranteed_uplink: BitRate => qos.guaranteed_uplink;
    "guaranteedDownlink" guaranteed_downlink: BitRate => qos.guaranteed_downlink;
}

impl SliceTemplateSpec {
    pub(super) fn check(&self) -> Result<(), Problem> {
        require((1..=15).contains(&self.qos.arp_priority), "qos.arpPriority", "use 1 to 15")?;
        self.topology.check().and_then(|()| self.check_defaults())
    }
}

/// Ranges that the hub carves per slice and site.
#[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "AddressPool", status = "PoolStatus")]
#[kube(crates(kube_core = "::kube_core"), doc = "Ranges that the hub carves per slice and site.")]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AddressPoolSpec {
    /// IPv4 and IPv6 ranges, used in order.
    #[schemars(length(min = 1, max = 256))]
    pub cidrs: Vec<Cidr>,
    /// How long a site's addresses rest after its removal is confirmed.
    #[serde(default = "default_quarantine")]
    pub quarantine: Period,
}

pub fn default_quarantine() -> Period {
    Period::seconds(3600)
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
