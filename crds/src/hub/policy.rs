//! Limits and isolation rules. The hub and the agents enforce them with this same code.

use std::{fmt::Display, sync::LazyLock};

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Delivery, Placement, Qos, Rollout};
use crate::{
    is_default,
    problem::{Problem, require},
    spoke::{LocalStatus, NetworkSliceSpec, Requests},
    values::{BitRate, Count, LabelValue, Name},
};

/// The cluster label that `limits.regions` is about.
pub const REGION_LABEL: &str = "region";

/// Limits and isolation rules. Every policy that covers a tenant must be met.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "slicefed.dev",
    version = "v1alpha1",
    kind = "TelecomPolicy",
    plural = "telecompolicies",
    status = "LocalStatus"
)]
#[kube(
    crates(kube_core = "::kube_core"),
    doc = "Limits and isolation rules, held by the hub and sent to every cluster."
)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct TelecomPolicySpec {
    /// Every tenant, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub tenants: Vec<Name>,
    pub limits: Limits,
    pub isolation: Isolation,
}

/// A list that is absent allows anything; an empty one allows nothing. Numbers are for one slice at one site.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Limits {
    #[serde(skip_serializing_if = "is_default")]
    pub ssts: Option<Vec<u8>>,
    #[serde(rename = "maxUEs", skip_serializing_if = "is_default")]
    pub max_ues: Option<Count>,
    /// In either direction.
    #[serde(rename = "maxThroughputPerUE", skip_serializing_if = "is_default")]
    pub max_throughput_per_ue: Option<BitRate>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_guaranteed_throughput: Option<BitRate>,
    /// Hosts, or hosts with a path, such as `registry.example/5g`. An image that names no host is from `docker.io`.
    #[serde(skip_serializing_if = "is_default")]
    pub registries: Option<Vec<String>>,
    /// Values of a cluster's `region` label at which slices may run.
    #[serde(skip_serializing_if = "is_default")]
    pub regions: Option<Vec<LabelValue>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Isolation {
    /// Gives each slice a NetworkPolicy that keeps other slices' pods out.
    #[serde(skip_serializing_if = "is_default")]
    pub network_policy: bool,
    /// Gives each tenant's slice namespace a ResourceQuota on requests.
    #[serde(skip_serializing_if = "is_default")]
    pub quota: Option<Requests>,
}

fn at_most<T: Ord + Display>(value: T, limit: Option<T>, what: &str) -> Result<(), String> {
    limit
        .filter(|limit| value > *limit)
        .map_or(Ok(()), |limit| Err(format!("{what} is {value}, over the limit of {limit}")))
}

fn among<T: PartialEq + Display>(value: Option<&T>, allowed: Option<&Vec<T>>, what: &str) -> Result<(), String> {
    let Some(allowed) = allowed.filter(|allowed| value.is_none_or(|value| !allowed.contains(value))) else {
        return Ok(());
    };
    let allowed: Vec<_> = allowed.iter().map(T::to_string).collect();
    Err(format!("{what} is {}, and not one of [{}]", value.map_or("unset".into(), T::to_string), allowed.join(", ")))
}

/// An image's name as a container runtime completes it.
fn qualified(image: &str) -> String {
    match image.split_once('/') {
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => image.to_owned(),
        Some(_) => format!("docker.io/{image}"),
        None => format!("docker.io/library/{image}"),
    }
}

impl Limits {
    pub fn check_image(&self, image: &str) -> Result<(), String> {
        let full = qualified(image);
        let is_from = |registry: &String| {
            full.strip_prefix(registry.trim_end_matches('/')).is_some_and(|rest| rest.starts_with('/'))
        };
        match self.registries.as_ref().filter(|registries| !registries.iter().any(is_from)) {
            Some(registries) => Err(format!("the image {image:.200} is not from one of [{}]", registries.join(", "))),
            None => Ok(()),
        }
    }

    /// What a slice asks for, wherever it runs.
    pub fn check_profile(&self, sst: u8, max_ues: Count, qos: Option<&Qos>) -> Result<(), String> {
        among(Some(&sst), self.ssts.as_ref(), "the SST")?;
        at_most(max_ues, self.max_ues, "maxUEs")?;
        let Some(qos) = qos else {
            let is_limited = self.max_throughput_per_ue.is_some();
            return if is_limited { Err("qos is unset, but throughput is limited".into()) } else { Ok(()) };
        };
        at_most(qos.uplink_per_ue.max(qos.downlink_per_ue), self.max_throughput_per_ue, "throughput per UE")?;
        at_most(
            qos.guaranteed_uplink.max(qos.guaranteed_downlink),
            self.max_guaranteed_throughput,
            "guaranteed throughput",
        )
    }

    pub fn check_slice(&self, slice: &NetworkSliceSpec) -> Result<(), String> {
        self.check_profile(slice.snssai.sst, slice.max_ues, slice.qos.as_ref())?;
        among(slice.region.as_ref(), self.regions.as_ref(), "the region")?;
        let nowhere = std::net::Ipv4Addr::UNSPECIFIED;
        slice
            .smf_function(nowhere, nowhere)
            .into_iter()
            .chain([slice.upf_function()])
            .try_for_each(|function| self.check_image(&function.image()))
    }
}

impl TelecomPolicySpec {
    pub fn covers(&self, tenant: &str) -> bool {
        self.tenants.is_empty() || self.tenants.iter().any(|own| **own == *tenant)
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        self.limits.registries.iter().flatten().enumerate().try_for_each(|(index, registry)| {
            let image = format!("{}/image", registry.trim_end_matches('/'));
            let valid = qualified(&image) == image && !registry.contains("//") && !registry.contains('*');
            require(
                valid,
                &format!("limits.registries.{index}"),
                "write a host and an optional path, such as docker.io/gradiant",
            )
        })
    }

    /// A policy goes to every cluster at once: one that lagged would refuse slices that the hub has admitted.
    pub fn delivery(&self) -> Delivery<'static> {
        static EVERYWHERE: LazyLock<(Placement, Rollout)> = LazyLock::new(|| {
            let settings =
                json!([{"clusterSelector": {}, "tolerations": [{"operator": "Exists"}]}, {"maxUnavailable": "100%"}]);
            serde_json::from_value(settings).expect("valid settings")
        });
        Delivery {
            placement: Some(&EVERYWHERE.0),
            overrides: &[],
            rollout: &EVERYWHERE.1,
            depends_on: &[],
            policy: Default::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registry_matches_whole_path_segments_only() {
        let limits = Limits {
            registries: Some(vec!["registry.example/5g".into(), "docker.io/gradiant/".into()]),
            ..Limits::default()
        };
        for image in ["registry.example/5g/upf:1", "gradiant/open5gs:2.7.5", "docker.io/gradiant/open5gs"] {
            assert_eq!(limits.check_image(image), Ok(()));
        }
        for image in
            ["registry.example/5g-other/upf", "registry.example.net/5g/upf", "mongo", "other.example/gradiant/open5gs"]
        {
            assert!(limits.check_image(image).is_err(), "{image}");
        }
    }
}
