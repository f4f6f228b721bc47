//! The kinds that compile to work.

use std::{
    collections::{BTreeMap, HashMap},
    net::Ipv4Addr,
};

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Dependency, Override, ParameterValues, Placement, Rollout, Topology};
use crate::{
    is_default, limits,
    problem::{Problem, decode, require},
    provider::Provider,
    spoke::{Exposure, Role, default_dns},
    values::{Count, DatabaseUri, Dnn, HttpUri, Image, Name, Period, Plmn, Release, Sd, Tac},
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
        /// The hub fills in the newest when the intent is made, and it stays until you change it.
        #[serde(default, skip_serializing_if = "is_default")]
        pub template_version: Option<Count>,
        /// In place of the template's own values, within its bounds.
        #[serde(default, skip_serializing_if = "is_default")]
        pub parameters: ParameterValues,
        /// In place of the template's.
        #[serde(default, skip_serializing_if = "is_default")]
        pub topology: Option<Topology>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub snssai: RequestedSnssai,
        pub dnn: Dnn,
        /// The MobileCore that the slice belongs to.
        #[serde(default)]
        pub core: Name,
        /// Where its UE pools are carved from.
        #[serde(default)]
        pub address_pool: Name,
        #[serde(default)]
        pub session_type: SessionType,
        /// How long removal waits for the AMF to drop the slice, and for sessions to end.
        #[serde(default = "default_drain")]
        pub drain_deadline: Period,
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
    /// Without `sd`: the hub picks a free one, and keeps it.
    #[serde(rename = "allocateSd", skip_serializing_if = "is_default")]
    pub allocate_sd: bool,
}

/// Which addresses a UE gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SessionType {
    #[default]
    IPv4,
    IPv6,
    IPv4v6,
}

fn default_drain() -> Period {
    Period::seconds(600)
}

impl NetworkIntentSpec {
    pub(super) fn check(&self) -> Result<(), Problem> {
        self.topology.as_ref().map_or(Ok(()), Topology::check)
    }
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
        /// The provider's release: 2.7.7 for Open5GS and 4.2.2 for free5GC, if absent.
        #[serde(default, skip_serializing_if = "is_default")]
        pub version: Option<Release>,
        /// By role, in place of the provider's own images. Slices' SMFs and UPFs follow it too.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(with = "BTreeMap<String, Image>")]
        pub images: BTreeMap<Role, Image>,
        #[schemars(length(min = 1, max = 8))]
        pub plmns: Vec<Plmn>,
        /// Tracking areas beside those of the sites that have slices. TAC 1, if there are none at all.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(length(max = 256))]
        pub tacs: Vec<Tac>,
        /// Sizes the shared functions.
        #[serde(rename = "maxUEs", default = "crate::spoke::default_max_ues")]
        pub max_ues: Count,
        /// Resolvers given to UEs.
        #[serde(default = "default_dns")]
        #[schemars(length(min = 1, max = 2))]
        pub dns: Vec<Ipv4Addr>,
        /// How functions are reached where a site has no Multus network. `ClusterIP` needs routed Service ranges.
        #[serde(default = "load_balancer")]
        pub exposure: Exposure,
        /// Where every function reaches the NRF, in place of the address that it is given or reports.
        #[serde(default, skip_serializing_if = "is_default")]
        pub nrf_uri: Option<HttpUri>,
        /// The subscriber database, if one exists already.
        #[serde(default, skip_serializing_if = "is_default")]
        pub database_uri: Option<DatabaseUri>,
        /// Shared functions that exist already, and that slicefed leaves out.
        #[serde(default, skip_serializing_if = "is_default")]
        pub existing: Vec<Role>,
        /// When a change may restart a serving AMF or central SMF. A window under `rollout` also allows it.
        #[serde(default)]
        pub shared_restarts: SharedRestarts,
        /// The first cluster gets every shared function, and any other an AMF for its own TACs. Absent if they all exist already.
        #[serde(default, skip_serializing_if = "is_default")]
        pub placement: Option<Placement>,
    }
}

fn load_balancer() -> Exposure {
    Exposure::LoadBalancer
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SharedRestarts {
    #[default]
    Approval,
    Anytime,
}

impl MobileCoreSpec {
    pub fn release(&self) -> Release {
        self.version.unwrap_or(self.provider.default_release())
    }

    pub fn image(&self, role: Role) -> Image {
        self.images.get(&role).cloned().unwrap_or_else(|| self.provider.image(role, self.release()))
    }

    /// Whether slicefed runs this shared function.
    pub fn runs(&self, role: Role) -> bool {
        let exists = self.existing.contains(&role) || (role == Role::Database && self.database_uri.is_some());
        self.placement.is_some() && !exists && self.provider.shared_roles().contains(&role)
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        require((1..=8).contains(&self.plmns.len()), "plmns", "list 1 to 8 networks")?;
        let repeated = self.plmns.iter().enumerate().any(|(index, plmn)| self.plmns[..index].contains(plmn));
        require(!repeated, "plmns", "list each network once")?;
        require((1..=2).contains(&self.dns.len()), "dns", "list one or two addresses")?;
        let is_keyed = self.provider != Provider::Free5gc || self.plmns.len() == 1 || !self.runs(Role::Amf);
        require(is_keyed, "plmns", "free5GC's AMF derives keys for its first network only; list one")?;
        let releases = self.provider.releases();
        let supported = format!(
            "slicefed configures {} from {} up to, not including, {}",
            self.provider, releases.start, releases.end
        );
        require(releases.contains(&self.release()), "version", &supported)?;
        let is_shared = |role: &Role| !matches!(role, Role::Smf | Role::Upf);
        require(
            self.existing.iter().all(is_shared),
            "existing",
            "an SMF or a UPF belongs to its slice, not to the core",
        )?;
        require(
            self.runs(Role::Nrf) || self.nrf_uri.is_some(),
            "nrfUri",
            "give the existing NRF's address, or a placement that runs one",
        )?;
        require(
            !self.existing.contains(&Role::Database) || self.database_uri.is_some(),
            "databaseUri",
            "give the existing database's address",
        )?;
        let stays = self.placement.as_ref().is_none_or(|placement| placement.failover_after.is_none())
            || !self.runs(Role::Database);
        require(
            stays,
            "placement.failoverAfter",
            "a failover would leave the subscriber database behind; give databaseUri",
        )
    }
}
