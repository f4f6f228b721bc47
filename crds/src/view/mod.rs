//! What the hub tells its users. Nothing here holds a secret.

mod conflict;
mod preview;
mod slices;
mod status;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use conflict::*;
pub use preview::*;
pub use slices::*;
pub use status::*;

use crate::{
    hub::{Id, Kind, Metadata},
    problem::Problem,
    values::Name,
};

/// A hub object as `get` shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub api_version: String,
    pub kind: Kind,
    pub metadata: Metadata,
    /// Null unless asked for.
    pub spec: Value,
    /// A [`ClusterStatus`], [`SourceStatus`], [`PoolStatus`] or [`PlainStatus`], by kind.
    pub status: Value,
}

impl Item {
    pub fn id(&self) -> Id {
        Id::new(self.kind, self.metadata.namespace.clone().unwrap_or_default(), self.metadata.name.clone())
    }
}

/// The fleet at a glance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub clusters: Vec<Item>,
    /// Cores, intents and bundles of every tenant.
    pub sources: Vec<Item>,
    pub conflicts: Vec<Conflict>,
}

/// Why nothing of an apply was stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// The position of the document in the apply.
    pub document: usize,
    pub problem: Problem,
}

/// What an apply or a label change did to one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Applied {
    pub id: Id,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Created,
    Configured,
    Unchanged,
}

/// The result of a write.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Written {
    pub applied: Vec<Applied>,
    /// If there are any, nothing was stored.
    pub refusals: Vec<Refusal>,
    /// What the user should know, such as a removal that is now held for approval.
    pub notices: Vec<String>,
}

/// What a deletion takes away. Deleting a cluster takes nothing: these works are left on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removal {
    pub work: Id,
    pub clusters: Vec<Name>,
    pub objects: Vec<crate::work::ObjectKey>,
    /// The objects stay in the clusters.
    pub orphaned: bool,
}

/// One entry of `rollout history`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryEntry {
    pub generation: u64,
    pub author: String,
    pub time: Timestamp,
    /// Such as `apply` or `undo to 3`.
    pub cause: String,
    pub result: HistoryResult,
    pub clusters: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HistoryResult {
    InProgress,
    Complete,
    Superseded,
    RolledBack,
}

/// Why one cluster was or was not chosen, and what it waits for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    pub cluster: Name,
    pub chosen: bool,
    /// One word, for programs.
    pub reason: String,
    pub message: String,
    /// Present where the work is wanted or still held.
    pub site: Option<SiteStatus>,
}
