use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    condition::Condition,
    hub::{Facts, Id},
    is_default,
    values::{Cidr, Name},
};

/// The status of a kind that has only conditions. Every other status reads as one too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PlainStatus {
    pub observed_generation: u64,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PoolStatus {
    pub observed_generation: u64,
    pub conditions: Vec<Condition>,
    pub addresses: u64,
    pub allocated: u64,
    pub quarantined: u64,
    /// The same three for IPv6, in /64s.
    pub prefixes: u64,
    pub allocated_prefixes: u64,
    pub quarantined_prefixes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct TemplateStatus {
    pub observed_generation: u64,
    pub conditions: Vec<Condition>,
    /// Oldest first. `spec` is the last.
    pub versions: Vec<TemplateVersion>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TemplateVersion {
    pub spec: crate::hub::SliceTemplateSpec,
    /// How many intents are pinned to it.
    pub intents: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ClusterStatus {
    pub observed_generation: u64,
    /// `Ready`, `Connected`, `RepairPaused` and `Conflicted`.
    pub conditions: Vec<Condition>,
    /// By the hub's clock. Absent while connected, or if it has not reported to this run of the hub.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub last_report: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Option<Facts>,
    pub summary: Tally,
    /// Only when detail is asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub works: Vec<SiteStatus>,
}

/// The status of an intent, bundle or core.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SourceStatus {
    pub observed_generation: u64,
    /// `Ready`, `Progressing` and `Conflicted`; for an intent also `Deployed`, `Associated`, `Served` and `InUse`.
    pub conditions: Vec<Condition>,
    pub summary: Tally,
    pub rollout: RolloutStatus,
    /// A slice's identity, as `SST/SD`.
    #[serde(skip_serializing_if = "is_default")]
    pub snssai: Option<String>,
    /// Requested attributes that nothing enforces.
    #[serde(skip_serializing_if = "is_default")]
    pub unenforced: Vec<String>,
    /// What may keep UEs from using a slice that is otherwise sound.
    #[serde(skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    /// Clusters that are not Ready, grouped by cause, worst first.
    #[serde(skip_serializing_if = "is_default")]
    pub causes: Vec<Cause>,
    /// Only when detail is asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub clusters: Vec<SiteStatus>,
}

/// Placements counted by state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tally {
    pub total: usize,
    pub ready: usize,
    pub progressing: usize,
    pub waiting: usize,
    pub failed: usize,
    pub unknown: usize,
    pub removing: usize,
}

impl Tally {
    pub fn count(&mut self, state: SiteState) {
        self.total += 1;
        *match state {
            SiteState::Ready => &mut self.ready,
            SiteState::Progressing => &mut self.progressing,
            SiteState::Waiting => &mut self.waiting,
            SiteState::Failed => &mut self.failed,
            SiteState::Unknown => &mut self.unknown,
            SiteState::Removing => &mut self.removing,
        } += 1;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub state: SiteState,
    pub message: String,
    pub count: usize,
    /// The first few.
    pub clusters: Vec<Name>,
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.clusters.join(", "), self.count - self.clusters.len()) {
            (names, 0) => write!(f, "{names}: {}", self.message),
            (names, _) => write!(f, "{} clusters ({names}, ...): {}", self.count, self.message),
        }
    }
}

/// One work in one cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SiteStatus {
    pub cluster: Name,
    pub work: Id,
    pub state: SiteState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    /// The revision last ordered, which the state is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Option<String>,
    /// The generation that the revision was rendered from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub generation: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub ue_pool: Option<Cidr>,
}

/// Ordered from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum SiteState {
    Failed,
    Unknown,
    Progressing,
    Removing,
    Waiting,
    Ready,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RolloutStatus {
    pub phase: Phase,
    pub message: String,
    /// The stage in progress, where the rollout has stages.
    #[serde(skip_serializing_if = "is_default")]
    pub stage: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Phase {
    #[default]
    Progressing,
    Soaking,
    AwaitingApproval,
    RemovalHeld,
    Paused,
    RolledBack,
    Deleting,
    Complete,
}
