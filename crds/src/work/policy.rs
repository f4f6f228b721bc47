use json_patch::jsonptr::PointerBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{hub::Target, is_default};

/// How an agent treats a work's objects. Defaults are not written, so a new field changes no content hash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Policy {
    #[serde(skip_serializing_if = "is_default")]
    pub priority: i32,
    #[serde(skip_serializing_if = "is_default")]
    pub adopt: Adopt,
    #[serde(skip_serializing_if = "is_default")]
    pub on_drift: OnDrift,
    #[serde(skip_serializing_if = "is_default")]
    pub on_immutable_change: OnImmutableChange,
    #[serde(skip_serializing_if = "is_default")]
    pub deletion_policy: DeletionPolicy,
    #[serde(skip_serializing_if = "is_default")]
    pub ignore_fields: Vec<IgnoreFields>,
}

/// Whether to take over an object that was there first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Adopt {
    #[default]
    IfMatching,
    Always,
}

/// What to do when someone edits or deletes a managed object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnDrift {
    #[default]
    Repair,
    Report,
}

/// What to do when a change hits an immutable field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnImmutableChange {
    #[default]
    Report,
    Recreate,
}

/// What removal does to the objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    #[default]
    Delete,
    Orphan,
}

/// Fields that others may change. slicefed sets them until someone else does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IgnoreFields {
    /// Every object, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<Target>,
    /// JSON pointers into the manifest, each covering all below it.
    #[schemars(with = "Vec<String>")]
    pub paths: Vec<PointerBuf>,
}
