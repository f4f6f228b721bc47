use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    net::Ipv4Addr,
};

use serde::{Deserialize, Serialize};

use super::{Digest, ObjectKey};
use crate::{
    is_default,
    spoke::{Plane, Role},
    values::{BitRate, Cidr, Count, Dnn, Plmn, Snssai},
};

/// A point in the hub's history. Each start of a hub begins a later epoch, even from an old store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub epoch: u64,
    pub sequence: u64,
}

/// One order for one work in one cluster. It is never issued twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub stamp: Stamp,
    pub content: Digest,
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}-{:.8}", self.stamp.epoch, self.stamp.sequence, self.content)
    }
}

/// What the hub decided about a work in one cluster, beside its content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Terms {
    /// When the work first claimed its objects here. The earliest claim is the incumbent.
    pub since: Stamp,
    /// The same, for objects that were added later.
    #[serde(skip_serializing_if = "is_default")]
    pub added: BTreeMap<ObjectKey, Stamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub rulings: BTreeMap<ObjectKey, BTreeSet<Ruling>>,
    #[serde(skip_serializing_if = "is_default")]
    pub receipt: Option<Receipt>,
    /// The change withdraws something, so staged objects change from the highest stage down.
    #[serde(skip_serializing_if = "is_default")]
    pub reversed: bool,
    /// Objects that it has dropped and must not prune yet, because another work is about to take them over.
    #[serde(skip_serializing_if = "is_default")]
    pub spared: BTreeSet<ObjectKey>,
    /// Objects that it dropped under `deletionPolicy: Orphan`, which stay whatever the policy is by now.
    #[serde(skip_serializing_if = "is_default")]
    pub orphaned: BTreeSet<ObjectKey>,
}

/// A user's decision on a conflict over one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ruling {
    /// Take over the object that was there first.
    Adopt,
    /// Delete and create it, to get past an immutable field. Lapses when the content changes.
    Recreate,
    /// This work wins the object. The latest such ruling counts.
    Prefer(Stamp),
}

/// What a slice holds at one site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Allocation {
    pub plmns: Vec<Plmn>,
    pub snssai: Snssai,
    pub dnn: Dnn,
    pub ue_pool: Cidr,
    #[serde(default, skip_serializing_if = "is_default")]
    pub second_ue_pool: Option<Cidr>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub addresses: Vec<Address>,
    /// With the two rates, its share of the site's capacity.
    #[serde(rename = "maxUEs")]
    pub max_ues: Count,
    #[serde(default, skip_serializing_if = "is_default")]
    pub guaranteed_uplink: BitRate,
    #[serde(default, skip_serializing_if = "is_default")]
    pub guaranteed_downlink: BitRate,
}

impl Allocation {
    pub fn pools(&self) -> impl Iterator<Item = Cidr> + use<> {
        std::iter::once(self.ue_pool).chain(self.second_ue_pool)
    }
}

/// One function's address on one plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub role: Role,
    pub plane: Plane,
    pub ip: Ipv4Addr,
}

/// An allocation that the hub signed. The agent keeps it, so that a hub that lost its store can trust it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub allocation: Allocation,
    pub signature: Digest,
}

/// What an agent says it holds of one work, on connecting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holding {
    pub revision: Revision,
    /// The revision was an order to remove.
    #[serde(default, skip_serializing_if = "is_default")]
    pub removed: bool,
    /// How many objects it has.
    #[serde(default)]
    pub objects: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub receipt: Option<Receipt>,
}
