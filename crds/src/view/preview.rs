use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Applied, Refusal, Removal};
use crate::{
    hub::Id,
    values::Name,
    work::{Allocation, ObjectKey},
};

/// What an apply would do, once its rollouts had finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preview {
    pub applied: Vec<Applied>,
    /// If there are any, the apply would be refused and the rest is empty.
    pub refusals: Vec<Refusal>,
    /// Whole works taken off clusters, and objects pruned from works that stay.
    pub removals: Vec<Removal>,
    pub works: Vec<WorkPreview>,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkPreview {
    pub work: Id,
    /// Clusters that get the work for the first time.
    pub added: Vec<Name>,
    pub updated: Vec<Name>,
    /// New allocations.
    pub allocations: Vec<(Name, Allocation)>,
    pub stages: Vec<StagePreview>,
    /// Clusters with the same difference share one entry.
    pub diffs: Vec<Diff>,
    /// One for each added or updated cluster.
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StagePreview {
    pub name: String,
    pub clusters: Vec<Name>,
    /// How many change at a time.
    pub at_once: usize,
    pub approval: bool,
    pub soak: crate::values::Period,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    /// The objects are those of the first. The others differ at most in their own pool and TACs.
    pub clusters: Vec<Name>,
    pub objects: Vec<ObjectDiff>,
    /// Network functions and workloads whose pods restart.
    pub restarts: Vec<ObjectKey>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectDiff {
    pub object: ObjectKey,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// A server-side dry run in one cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub cluster: Name,
    pub verdict: Verdict,
    pub messages: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Passed,
    Refused,
    Unchecked,
}
