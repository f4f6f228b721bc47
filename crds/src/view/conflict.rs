use serde::{Deserialize, Serialize};

use crate::{
    hub::Id,
    values::Name,
    work::{ConflictKind, ObjectKey},
};

/// Two parties want different things. It lasts as long as its cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    /// Short and stable, for `slicefed resolve`.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ConflictKind,
    pub cluster: Name,
    /// The party on slicefed's side.
    pub work: Option<Id>,
    pub other: String,
    pub object: Option<ObjectKey>,
    pub field: String,
    pub message: String,
    /// How to settle it.
    pub remedy: String,
}

/// How a user settles a conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resolution {
    /// Take over an existing object, or keep work that the hub did not know, as it runs.
    Adopt,
    /// Order away work that the hub did not know.
    Remove,
    /// The reporting work wins: over another work, or over what a spoke holds.
    Overwrite,
    /// Delete and create the object, to get past an immutable field.
    Recreate,
}
