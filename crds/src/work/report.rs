use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ObjectKey, Revision};
use crate::{hub::Facts, is_default};

/// An agent's account of one work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub revision: Revision,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// How a set of objects stands in a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub health: Health,
    /// The root cause, unless healthy.
    #[serde(skip_serializing_if = "is_default")]
    pub message: String,
    #[serde(skip_serializing_if = "is_default")]
    pub conflicts: Vec<Clash>,
    #[serde(skip_serializing_if = "is_default")]
    pub functions: super::Readings,
}

impl Outcome {
    /// Drops detail until a hub will take it. Health and the root cause stay.
    pub fn shrink_to_limit(&mut self) {
        self.message.truncate(self.message.floor_char_boundary(4096));
        // The rest of a report is small.
        while serde_json::to_vec(self).is_ok_and(|json| json.len() > crate::limits::REPORT_BYTES - 1024) {
            match self.functions.len() {
                0 => self.conflicts.truncate(self.conflicts.len() / 2),
                count => self.functions.truncate(count / 2),
            }
        }
    }
    /// A conflict that keeps an object from its owner. `health` covers only the others.
    pub fn withheld(&self) -> Option<&Clash> {
        self.conflicts.iter().find(|clash| matches!(clash.kind, ConflictKind::Ownership | ConflictKind::Preexisting))
    }
}

/// Ordered from best to worst, for a set that is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Health {
    Ready,
    #[default]
    Progressing,
    Failed,
    Removing,
    Removed,
}

/// A conflict, as seen from inside one cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Clash {
    #[serde(rename = "type")]
    pub kind: ConflictKind,
    pub object: ObjectKey,
    /// A JSON pointer; empty for the whole object.
    pub field: String,
    /// The other party: a work, or a field manager.
    pub other: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum ConflictKind {
    Ownership,
    Preexisting,
    Drift,
    Contested,
    Immutable,
    UnknownWork,
    NewerRevision,
    RemovedSince,
    DuplicateIdentity,
    AddressOverlap,
}

impl ConflictKind {
    pub const ALL: [Self; 10] = [
        Self::Ownership,
        Self::Preexisting,
        Self::Drift,
        Self::Contested,
        Self::Immutable,
        Self::UnknownWork,
        Self::NewerRevision,
        Self::RemovedSince,
        Self::DuplicateIdentity,
        Self::AddressOverlap,
    ];
}

impl std::fmt::Display for Clash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { object, field, other, .. } = self;
        match self.kind {
            ConflictKind::Ownership => write!(f, "{object} is held by {other}, which wants another {field}"),
            ConflictKind::Preexisting => write!(f, "{object} was there first, from {other}, with another {field}"),
            ConflictKind::Drift if field.is_empty() => write!(f, "{object} was deleted"),
            ConflictKind::Drift => write!(f, "{object}: {field} was changed by {other}"),
            ConflictKind::Contested if field.is_empty() => write!(f, "{object} keeps being deleted"),
            ConflictKind::Contested => write!(f, "{object}: {other} keeps changing {field}"),
            ConflictKind::Immutable => write!(f, "{object}: {field} cannot be changed"),
            kind => write!(f, "{object}: {kind:?} with {other}"),
        }
    }
}

/// An agent's account of its cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ClusterReport {
    /// Absent until all of them have been read.
    pub facts: Option<Facts>,
    /// Why the agent cannot use its API server.
    pub api_error: Option<String>,
    /// Repair was paused from inside the cluster.
    pub paused_locally: bool,
}
