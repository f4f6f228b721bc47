//! What the hub says about a slice beyond its status.

use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    condition::Truth,
    hub::Id,
    values::{Cidr, Dnn, Name, Plmn, Snssai, Tac},
};

/// The path of a session at one site, in the order in which it is set up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub cluster: Name,
    pub hops: Vec<Hop>,
}

impl Diagnosis {
    pub fn failing_hop(&self) -> Option<&Hop> {
        self.hops.iter().find(|hop| hop.works == Truth::False)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hop {
    pub name: String,
    pub works: Truth,
    /// The evidence, or why there is none.
    pub message: String,
}

/// What must be set up outside slicefed for slices to carry traffic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HandOver {
    /// One for each site and core.
    pub gnbs: Vec<GnbSettings>,
    pub subscribers: Vec<SubscriberFragment>,
    pub routes: Vec<ReturnRoute>,
    pub unenforced: Vec<Unenforced>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GnbSettings {
    pub cluster: Name,
    pub core: Name,
    /// The N2 address, where it is known.
    pub amf: Option<Ipv4Addr>,
    pub plmns: Vec<Plmn>,
    pub tacs: Vec<Tac>,
    /// Every slice at the site. One without `sd` must be sent without one, not with 0.
    pub slices: Vec<Snssai>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubscriberFragment {
    pub intent: Id,
    /// In the shape of the provider's subscriber records.
    pub fragment: Value,
}

/// A route that the data network needs, back to a site's UEs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReturnRoute {
    pub intent: Id,
    pub cluster: Name,
    pub dnn: Dnn,
    pub destination: Cidr,
    /// The UPF's N6 address. Without one, the UPF translates UE addresses to its own and no route is needed.
    pub via: Option<Ipv4Addr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unenforced {
    pub intent: Id,
    pub attribute: String,
    pub value: String,
    pub reason: String,
}
