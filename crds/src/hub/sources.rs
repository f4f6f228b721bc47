//! The kinds that compile to work.

use std::{collections::HashMap, net::Ipv4Addr};

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Dependency, Override, Placement, Rollout};
use crate::{
    is_default, limits,
    problem::{Problem, decode, require},
    spoke::{Provider, default_dns},
    values::{Count, Dnn, HttpUri, Image, Name, Plmn, Sd},
    view::SourceStatus,
    work::{Adopt, DeletionPolicy, IgnoreFields, Manifest, OnDrift, OnImmutableChange, Policy},
};

/// The fields that intents, bundles and cores share.
pub struct Delivery<'a> {
    /// Only a core may have none.
    pub placement: Option<&'a Placement>,
    pub overrides: &'a [Override],
    pub rollout: &'a Rollout,
    pub depends_on: &'a [Dependency],
    pub policy: Policy,
}

impl Delivery<'_> {
    pub(super) fn check(&self) -> Result<(), Problem> {
        self.placement.map_or(Ok(()), Placement::check).map_err(|problem| problem.under("placement"))?;
        self.rollout.check().map_err(|problem| problem.under("rollout"))?;
        let mut overrides = self.overrides.iter().enumerate();
        overrides.try_for_each(|(index, entry)| entry.check().map_err(|p| p.under(&format!("overrides.{index}"))))
    }
}

/// Appends the shared fields to a spec. `serde(flatten)` would let unknown fields through.
macro_rules! source_spec {
    ($(#[$attribute:meta])* pub struct $spec:ident { $($fields:tt)* }) => {
        #[derive(CustomResource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        $(#[$attribute])*
        #[kube(group = "slicefed.dev", version = "v1alpha1", status = "SourceStatus", crates(kube_core = "::kube_core"))]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $spec {
            $($fields)*
            #[serde(default, skip_serializing_if = "is_default")]
            #[schemars(length(max = 1024))]
            pub overrides: Vec<Override>,
            #[serde(default)]
            pub rollout: Rollout,
            #[serde(default, skip_serializing_if = "is_default")]
            pub depends_on: Vec<Dependency>,
            /// Within a tenant, the higher wins an object that two works want.
            #[serde(default, skip_serializing_if = "is_default")]
            pub priority: i32,
            #[serde(default)]
            pub adopt: Adopt,
            #[serde(default)]
            pub on_drift: OnDrift,
            #[serde(default)]
            pub on_immutable_change: OnImmutableChange,
            #[serde(default)]
            pub deletion_policy: DeletionPolicy,
            #[serde(default, skip_serializing_if = "is_default")]
            pub ignore_fields: Vec<IgnoreFields>,
        }

        impl $spec {
            pub fn delivery(&self) -> Delivery<'_> {
                Delivery {
                    placement: (&self.placement).into(),
                    overrides: &self.overrides,
                    rollout: &self.rollout,
                    depends_on: &self.depends_on,
                    policy: Policy {
                        priority: self.priority,
                        adopt: self.adopt,
                        on_drift: self.on_drift,
                        on_immutable_change: self.on_immutable_change,
                        deletion_policy: self.deletion_policy,
                        ignore_fields: self.ignore_fields.clone(),
                    },
                }
            }
        }
    };
}

source_spec! {
    #[kube(kind = "NetworkIntent", namespaced, doc = "This slice, from this template, on these clusters.")]
    pub struct NetworkIntentSpec {
        /// A SliceTemplate.
        pub template: Name,
        #[serde(default, skip_serializing_if = "is_default")]
        pub snssai: RequestedSnssai,
        pub dnn: Dnn,
        /// The MobileCore that the slice belongs to.
        #[serde(default)]
        pub core: Name,
        /// Where its UE pools are carved from.
        #[serde(default)]
        pub address_pool: Name,
        /// UEs at each site, in place of the template's number.
        #[serde(default, rename = "maxUEs", skip_serializing_if = "is_default")]
        pub max_ues: Option<Count>,
        /// For the slice's SMF and UPF, in place of the core's image.
        #[serde(default, skip_serializing_if = "is_default")]
        pub image: Option<Image>,
        pub placement: Placement,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct RequestedSnssai {
    /// The template's, if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub sst: Option<u8>,
    /// Six hex digits.
    #[serde(skip_serializing_if = "is_default")]
    pub sd: Option<Sd>,
}

source_spec! {
    #[kube(kind = "FleetBundle", namespaced, doc = "These Kubernetes objects, of any kind, on these clusters.")]
    pub struct FleetBundleSpec {
        /// In any order: the agent sorts them by dependency.
        pub manifests: Vec<Manifest>,
        pub placement: Placement,
    }
}

impl FleetBundleSpec {
    /// Reads manifests one by one, so that a problem names the field inside.
    pub(super) fn decode(mut value: Value) -> Result<Self, Problem> {
        let listed = value.get_mut("manifests").and_then(Value::as_array_mut).map(std::mem::take);
        let mut spec: Self = decode(value)?;
        for (index, manifest) in listed.into_iter().flatten().enumerate() {
            let read = Manifest::from_value(manifest).map_err(|problem| problem.under(&format!("manifests.{index}")));
            spec.manifests.push(read?);
        }
        Ok(spec)
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let bytes: usize = self.manifests.iter().map(|manifest| manifest.json().len()).sum();
        let limit =
            format!("a bundle holds at most {} objects and {} MiB", limits::WORK_OBJECTS, limits::WORK_BYTES >> 20);
        require(self.manifests.len() <= limits::WORK_OBJECTS && bytes <= limits::WORK_BYTES, "manifests", &limit)?;
        require(
            !self.manifests.is_empty(),
            "manifests",
            "list at least one object; to remove them all, delete the bundle",
        )?;
        let mut seen = HashMap::new();
        for (index, manifest) in self.manifests.iter().enumerate() {
            if let Some(first) = seen.insert(manifest.key(), index) {
                let message = format!("{} is also manifests[{first}]; list it once", manifest.key());
                return Err(Problem::at(&format!("manifests.{index}"), message));
            }
        }
        Ok(())
    }

    pub(super) fn redact(&mut self) {
        self.manifests.iter_mut().for_each(|manifest| *manifest = manifest.redacted(None));
        self.overrides.iter_mut().for_each(Override::redact);
    }
}

source_spec! {
    #[kube(kind = "MobileCore", doc = "The shared functions and settings of one network.")]
    pub struct MobileCoreSpec {
        #[serde(default)]
        pub provider: Provider,
        /// For every function of the network.
        #[serde(default = "crate::spoke::default_image")]
        pub image: Image,
        #[schemars(length(min = 1, max = 8))]
        pub plmns: Vec<Plmn>,
        /// Where every site's SMF reaches the NRF.
        pub nrf_uri: HttpUri,
        /// Resolvers given to UEs.
        #[serde(default = "default_dns")]
        #[schemars(length(min = 1, max = 2))]
        pub dns: Vec<Ipv4Addr>,
        /// Where slicefed runs the NRF. Absent when the network has one already.
        #[serde(default, skip_serializing_if = "is_default")]
        pub placement: Option<Placement>,
    }
}

impl MobileCoreSpec {
    pub(super) fn check(&self) -> Result<(), Problem> {
        require((1..=8).contains(&self.plmns.len()), "plmns", "list 1 to 8 networks")?;
        let repeated = self.plmns.iter().enumerate().any(|(index, plmn)| self.plmns[..index].contains(plmn));
        require(!repeated, "plmns", "list each network once")?;
        require((1..=2).contains(&self.dns.len()), "dns", "list one or two addresses")
    }
}
