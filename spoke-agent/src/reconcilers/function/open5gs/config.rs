//! The shape of Open5GS's files, as far as slicefed writes them.

use std::net::{IpAddr, Ipv4Addr};

use serde::{Serialize, Serializer};
use slicefed_crds::values::{Cidr, DatabaseUri, Dnn, HttpUri, Plmn, Sd, Snssai, Tac};

#[derive(Serialize)]
pub struct File<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub db_uri: Option<&'a DatabaseUri>,
    pub global: Global,
    #[serde(flatten)]
    pub section: Section<'a>,
}

#[derive(Serialize)]
pub struct Global {
    pub max: Max,
    pub parameter: Parameters,
}

#[derive(Serialize)]
pub struct Max {
    pub ue: usize,
    pub peer: usize,
}

#[derive(Serialize)]
pub struct Parameters {
    /// Concerns its own sockets, not UEs. Without it a dual-stack pod would also give peers its IPv6 address,
    /// which they prefer and which other clusters cannot reach.
    pub no_ipv6: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Section<'a> {
    Nrf { serving: Vec<Network<'a>>, sbi: Sbi<'a> },
    Udr { sbi: Sbi<'a> },
    Udm { sbi: Sbi<'a> },
    Ausf { sbi: Sbi<'a> },
    Bsf { sbi: Sbi<'a> },
    Nssf { sbi: Sbi<'a> },
    Pcf { sbi: Sbi<'a>, metrics: Servers },
    Upf { pfcp: Servers, gtpu: Servers, metrics: Servers, session: Vec<Subnet<'a>> },
    Smf(Smf<'a>),
    Amf(Amf<'a>),
}

#[derive(Serialize)]
pub struct Servers {
    pub server: [Server; 1],
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Server {
    Address {
        address: Ipv4Addr,
        port: u16,
    },
    Device {
        dev: &'static str,
        port: u16,
        /// Given to peers, with `port`: in the NRF's profile and callbacks, as the PFCP node ID, or in GTP-U tunnels.
        #[serde(skip_serializing_if = "Option::is_none")]
        advertise: Option<Ipv4Addr>,
    },
}

#[derive(Serialize)]
pub struct Sbi<'a> {
    pub server: [Server; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<SbiClient<'a>>,
}

#[derive(Serialize)]
pub struct SbiClient<'a> {
    pub nrf: [Nrf<'a>; 1],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nsi: Vec<Nsi<'a>>,
}

#[derive(Serialize)]
pub struct Nrf<'a> {
    pub uri: &'a HttpUri,
}

/// The NRF to which an NSSF sends the AMF for a slice.
#[derive(Serialize)]
pub struct Nsi<'a> {
    pub uri: &'a HttpUri,
    pub s_nssai: &'a Snssai,
}

#[derive(Serialize)]
pub struct Network<'a> {
    pub plmn_id: &'a Plmn,
}

#[derive(Serialize)]
pub struct Tais<'a> {
    pub plmn_id: &'a Plmn,
    pub tac: &'a [Tac],
}

#[derive(Serialize)]
pub struct Subnet<'a> {
    pub subnet: Cidr,
    pub gateway: IpAddr,
    pub dnn: &'a Dnn,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dev: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Smf<'a> {
    pub sbi: Sbi<'a>,
    pub pfcp: SmfPfcp<'a>,
    pub gtpu: Servers,
    pub metrics: Servers,
    pub info: Vec<SmfInfo<'a>>,
    pub session: Vec<Subnet<'a>>,
    pub dns: &'a [Ipv4Addr],
    pub mtu: u16,
}

#[derive(Serialize)]
pub struct SmfPfcp<'a> {
    pub server: [Server; 1],
    pub client: Upfs<'a>,
}

#[derive(Serialize)]
pub struct Upfs<'a> {
    pub upf: Vec<Upf<'a>>,
}

/// Selectors are alternatives, so a TAC beside the DNN would widen the choice.
#[derive(Serialize)]
pub struct Upf<'a> {
    pub address: Ipv4Addr,
    pub dnn: &'a Dnn,
}

#[derive(Serialize)]
pub struct SmfInfo<'a> {
    pub s_nssai: Vec<SmfSlice<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tai: Vec<Tais<'a>>,
}

#[derive(Clone, Serialize)]
pub struct SmfSlice<'a> {
    pub sst: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sd: Option<&'a Sd>,
    pub dnn: Vec<&'a Dnn>,
}

#[derive(Serialize)]
pub struct Amf<'a> {
    pub amf_name: String,
    pub sbi: Sbi<'a>,
    pub ngap: Servers,
    pub metrics: Servers,
    pub guami: Vec<Guami<'a>>,
    #[serde(flatten)]
    pub areas: RegistrationAreas<'a>,
    pub plmn_support: Vec<PlmnSupport<'a>>,
    pub security: Security,
    pub time: Timers,
}

/// Each is written as a `tai` key of its own, which is how Open5GS tells them apart. It sends a UE the whole of
/// one key, and aborts if that does not fit the message.
pub struct RegistrationAreas<'a>(pub Vec<Vec<Tais<'a>>>);

impl Serialize for RegistrationAreas<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|area| ("tai", area)))
    }
}

#[derive(Serialize)]
pub struct Guami<'a> {
    pub plmn_id: &'a Plmn,
    pub amf_id: AmfId,
}

#[derive(Serialize)]
pub struct AmfId {
    pub region: u8,
    pub set: u16,
}

#[derive(Serialize)]
pub struct PlmnSupport<'a> {
    pub plmn_id: &'a Plmn,
    pub s_nssai: Vec<&'a Snssai>,
}

#[derive(Serialize)]
pub struct Security {
    pub integrity_order: &'static [&'static str],
    pub ciphering_order: &'static [&'static str],
}

#[derive(Serialize)]
pub struct Timers {
    /// How often an idle UE registers again.
    pub t3512: Seconds,
}

#[derive(Serialize)]
pub struct Seconds {
    pub value: u32,
}
