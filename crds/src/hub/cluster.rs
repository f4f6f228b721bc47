use std::collections::{BTreeMap, BTreeSet};

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    is_default,
    problem::{Problem, require},
    values::{Cidr, LabelKey, LabelValue, Tac, Zone},
    view::ClusterStatus,
};

/// A member of the fleet.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "slicefed.dev", version = "v1alpha1", kind = "Cluster", status = "ClusterStatus")]
#[kube(crates(kube_core = "::kube_core"), doc = "A member of the fleet.")]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ClusterSpec {
    /// Keep away work that does not tolerate them.
    #[serde(skip_serializing_if = "is_default")]
    pub taints: Vec<Taint>,
    /// Takes no new work; what it has stays and is updated.
    #[serde(skip_serializing_if = "is_default")]
    pub cordoned: bool,
    /// Takes no new work, and what it has is moved or removed.
    #[serde(skip_serializing_if = "is_default")]
    pub drained: bool,
    /// Drift is reported but not repaired.
    #[serde(skip_serializing_if = "is_default")]
    pub repair_paused: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub site: Site,
}

impl ClusterSpec {
    pub(super) fn check(&self) -> Result<(), Problem> {
        require(self.site.tacs.len() <= 16, "site.tacs", "Open5GS takes at most 16 TACs in a list")?;
        self.site.values.iter().try_for_each(|(key, value)| {
            let scalar = !(value.is_array() || value.is_object() || value.is_null());
            require(scalar, "site.values", &format!("{key:?} must be text, a number, true or false"))
        })
    }
}

/// What an administrator knows about the place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Site {
    /// Tracking areas that the site serves, in decimal.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Vec<Tac>", length(max = 16))]
    pub tacs: BTreeSet<Tac>,
    /// Pod, service and interface ranges, which the site's UE pools avoid.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 256))]
    pub reserved_cidrs: Vec<Cidr>,
    /// For maintenance windows. UTC if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub time_zone: Option<Zone>,
    /// Free-form scalars for substitution and CEL.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "super::overrides::any_map")]
    pub values: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Taint {
    pub key: LabelKey,
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<LabelValue>,
    #[serde(default)]
    pub effect: TaintEffect,
}

/// `NoSchedule` keeps new work away; `NoExecute` also removes what is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum TaintEffect {
    #[default]
    NoSchedule,
    NoExecute,
}

/// What an agent reports about its cluster. Facts never become labels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Facts {
    pub kubernetes_version: String,
    pub agent_version: String,
    pub nodes: i64,
    pub ready_nodes: i64,
    /// Summed over ready nodes.
    pub allocatable: Resources,
    /// Distinct kernel versions.
    #[schemars(with = "Vec<String>")]
    pub kernels: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Resources {
    pub cpu_millis: i64,
    pub memory_bytes: i64,
    pub pods: i64,
}
