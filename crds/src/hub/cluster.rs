use std::collections::{BTreeMap, BTreeSet};

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    is_default,
    problem::{Problem, require},
    spoke::Plane,
    values::{Attachment, BitRate, Cidr, Count, LabelKey, LabelValue, Release, Tac, Zone},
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
        for (index, network) in self.site.networks.iter().enumerate() {
            let (path, subnet) = (format!("site.networks.{index}"), network.subnet());
            require(
                self.site.networks[..index].iter().all(|other| other.plane != network.plane),
                &format!("{path}.plane"),
                "is listed twice",
            )?;
            require(!network.cidr.is_ipv6(), &format!("{path}.cidr"), "use an IPv4 range")?;
            let holds = subnet.overlaps(network.cidr) && subnet.size() >= network.cidr.size();
            require(holds, &format!("{path}.subnet"), "must contain cidr")?;
        }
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
    /// Multus networks. On any other plane, functions are reached through their Services.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 5))]
    pub networks: Vec<Network>,
    /// What all its slices together may be promised.
    #[serde(skip_serializing_if = "is_default")]
    pub capacity: Capacity,
    /// The gtp5g kernel module, in place of what its nodes report.
    #[serde(skip_serializing_if = "is_default")]
    pub gtp5g: Option<Release>,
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
pub struct Network {
    pub plane: Plane,
    /// A NetworkAttachmentDefinition with static IPAM, as `NAMESPACE/NAME`.
    pub attachment: Attachment,
    /// The hub gives each function an address from it. No other site may use it.
    pub cidr: Cidr,
    /// The link's subnet, if it is wider than `cidr`. Its first address is the gateway.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subnet: Option<Cidr>,
}

impl Network {
    pub fn subnet(&self) -> Cidr {
        self.subnet.unwrap_or(self.cidr)
    }
}

/// What is absent is unlimited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Capacity {
    #[serde(rename = "maxUEs", skip_serializing_if = "is_default")]
    pub max_ues: Option<Count>,
    #[serde(skip_serializing_if = "is_default")]
    pub uplink: Option<BitRate>,
    #[serde(skip_serializing_if = "is_default")]
    pub downlink: Option<BitRate>,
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
    /// Distinct versions of the gtp5g module, from node labels.
    #[schemars(with = "Vec<String>")]
    pub gtp5g: BTreeSet<Release>,
    /// Multus' API is installed.
    pub multus: bool,
    /// Pod and Service ranges, which the site's UE pools avoid.
    #[schemars(with = "Vec<String>")]
    pub ranges: BTreeSet<Cidr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Resources {
    pub cpu_millis: i64,
    pub memory_bytes: i64,
    pub pods: i64,
}
