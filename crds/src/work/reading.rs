use std::{collections::BTreeMap, net::Ipv4Addr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    condition::Truth,
    is_default,
    spoke::{Plane, Role},
};

pub type Readings = Vec<Reading>;

/// How one network function stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub name: String,
    pub role: Role,
    /// Its pod is available.
    pub deployed: bool,
    /// Why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    /// Where its peers reach it.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub addresses: BTreeMap<Plane, Ipv4Addr>,
    /// For an SMF.
    #[serde(default, skip_serializing_if = "is_default")]
    pub association: Option<Association>,
}

/// Whether an SMF has a PFCP association with each of its UPFs, by its own metrics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Association {
    pub status: Truth,
    /// The evidence, or why there is none.
    pub message: String,
    /// It is known to have sessions, which a removal would cut.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_sessions: bool,
}
