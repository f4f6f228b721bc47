//! What the hub must know about each 5G core. How it is configured is the agent's business.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    spoke::{Requests, Role},
    values::{Count, Image, Release},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    Open5gs,
    Free5gc,
}

/// Both cores define this many slices for each network in an AMF.
pub const AMF_SLICES: usize = 1024;
/// Open5GS holds TACs in lists of this many, counting each once for every network.
pub const OPEN5GS_TAC_LIST: usize = 16;
/// The lists of TACs that one Open5GS AMF holds.
const OPEN5GS_AMF_LISTS: usize = 256;
/// The DNNs of one slice, and the subnets, that one Open5GS SMF holds.
pub const OPEN5GS_SMF_SUBNETS: usize = 16;
/// Nodes have this label, with the version of gtp5g that is loaded.
pub const GTP5G_LABEL: &str = "slicefed.dev/gtp5g";

impl Provider {
    /// These never change: a core that names no version or image must not restart when slicefed is upgraded.
    pub fn default_release(self) -> Release {
        match self {
            Self::Open5gs => Release(2, 7, 7),
            Self::Free5gc => Release(4, 2, 2),
        }
    }

    /// The releases whose configuration slicefed writes.
    pub fn releases(self) -> Range<Release> {
        match self {
            Self::Open5gs => Release(2, 7, 0)..Release(2, 8, 0),
            Self::Free5gc => Release(4, 0, 0)..Release(4, 3, 0),
        }
    }

    pub fn image(self, role: Role, release: Release) -> Image {
        let image = match (self, role) {
            (_, Role::Database) => "mongo:7.0.14".to_owned(),
            (Self::Open5gs, _) => format!("gradiant/open5gs:{release}"),
            (Self::Free5gc, _) => format!("free5gc/{}:v{release}", role.lowercase()),
        };
        image.parse().expect("a valid image")
    }

    pub fn sbi_port(self) -> u16 {
        match self {
            Self::Open5gs => 7777,
            Self::Free5gc => 8000,
        }
    }

    /// `requests`, raised to what an SMF or a UPF takes for this many UEs. Open5GS 2.7.7 reserves up to 27 KB for each as it starts.
    pub fn sized(self, requests: Requests, ues: Count) -> Requests {
        let needed = if self == Self::Open5gs { 64 + ues.get() as u32 * 27 / 1024 } else { 0 };
        Requests { memory_mib: requests.memory_mib.max(needed), ..requests }
    }

    /// What a working core needs beside each slice's SMF and UPF.
    pub fn shared_roles(self) -> &'static [Role] {
        use Role::{Amf, Ausf, Bsf, Database, Nrf, Nssf, Pcf, Udm, Udr};
        match self {
            Self::Open5gs => &[Database, Nrf, Udr, Udm, Ausf, Bsf, Pcf, Nssf, Amf],
            Self::Free5gc => &[Database, Nrf, Udr, Udm, Ausf, Pcf, Nssf, Amf],
        }
    }

    /// The versions of the gtp5g kernel module with which its UPF starts, if it needs one.
    pub fn gtp5g(self, release: Release) -> Option<Range<Release>> {
        let too_new = if release >= Release(4, 2, 2) { Release(0, 11, 0) } else { Release(0, 10, 0) };
        (self == Self::Free5gc).then_some(Release(0, 9, 5)..too_new)
    }

    /// The most TACs that one AMF and its NSSF can be given.
    pub fn amf_tacs(self, plmns: usize, slices: usize) -> usize {
        match self {
            Self::Open5gs => OPEN5GS_TAC_LIST / plmns.max(1) * OPEN5GS_AMF_LISTS,
            // Its NSSF lists every slice under every TAC, in a file that must fit a ConfigMap.
            Self::Free5gc => 850_000 / (145 + 38 * slices.max(1)),
        }
    }
}

impl std::fmt::Display for Provider {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Open5gs { "Open5GS" } else { "free5GC" })
    }
}
