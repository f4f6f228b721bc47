use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use slicefed_crds::{
    hub::{Facts, Id},
    values::Name,
    work::{Allocation, Digest, Holding, Stamp},
};

/// A cluster that has joined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// The UID of its kube-system namespace.
    pub uid: String,
    /// The agent keys to revoke when it leaves.
    pub keys: BTreeSet<Digest>,
    /// Stored, so that a restart of the hub does not change where work is placed.
    pub facts: Option<Facts>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub cluster: Name,
    pub expires: Timestamp,
    /// A different Kubernetes cluster may take over the name.
    pub replace: bool,
    /// The key that it was spent on.
    pub used_by: Option<Digest>,
}

pub type Strays = BTreeMap<Id, Stray>;

/// Something that a cluster holds, or has removed, on an order that this hub does not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stray {
    /// Its receipt is kept only if this hub signed it.
    pub holding: Holding,
    pub fate: Fate,
}

impl Stray {
    /// What it still runs with, by this hub's own signature.
    pub(crate) fn running_allocation(&self) -> Option<&Allocation> {
        let runs = !self.holding.removed || self.fate == Fate::Replaced;
        self.holding.receipt.as_ref().filter(|_| runs).map(|receipt| &receipt.allocation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    /// Left alone, and shown as a conflict.
    Undecided,
    /// Left alone, by a user's decision.
    Adopted,
    /// A user chose the hub's version, which has yet to be ordered.
    Overruled,
    /// The hub's version has been ordered in its place. For a removed holding with a receipt: it was orphaned.
    Replaced,
    /// A user ordered it away.
    Removing(Stamp),
}
