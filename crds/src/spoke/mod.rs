//! The kinds that agents reconcile locally, with or without a hub.

mod function;
mod slice;

use std::net::Ipv4Addr;

pub use function::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use slice::*;

use crate::{
    condition::Condition,
    values::Count,
    work::{Clash, ObjectRef, Readings},
};

/// A core's shared functions run here.
pub const CORE_NAMESPACE: &str = "slicefed-core";
/// A tenant's slices run in the namespace of this prefix and its name.
pub const SLICES_PREFIX: &str = "slices-";
/// On an object of a work, a number. The object changes only once those with a lower number are Ready.
pub const STAGE_ANNOTATION: &str = "slicefed.dev/stage";
/// A pod with a status condition of this type does not really run. Its address is made up, and is never dialled.
pub const SIMULATED_CONDITION: &str = "slicefed.dev/Simulated";

/// How an agent turns a function into objects. An agent renders each version the same way for
/// ever, so that upgrading it restarts nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Rendering {
    #[default]
    V1,
}

pub(crate) fn default_dns() -> Vec<Ipv4Addr> {
    vec![Ipv4Addr::new(8, 8, 8, 8)]
}

pub(crate) fn default_max_ues() -> Count {
    1000.try_into().expect("a valid count")
}

/// The status of every locally reconciled kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct LocalStatus {
    pub observed_generation: u64,
    pub conditions: Vec<Condition>,
    /// A function's own reading, or those of a slice's functions.
    pub functions: Readings,
    /// The children, so that those no longer wanted can be found.
    pub inventory: Vec<ObjectRef>,
    pub conflicts: Vec<Clash>,
}
