//! What the files of all functions have in common.

use std::net::Ipv4Addr;

use serde::Serialize;
use slicefed_crds::{
    problem::{Problem, require},
    spoke::{NetworkFunctionSpec, Plane, Role},
    values::{HttpUri, Plmn},
};

use super::super::provider::{Function, POD_IP, required};

/// How many short list items a ConfigMap's mebibyte holds beside the rest of a file.
const ROOM: usize = 25_000;
/// A tracking area takes as much room as this many slices.
const AREA_SIZE: usize = 4;

#[derive(Serialize)]
struct File<T> {
    info: Info,
    configuration: T,
    logger: Logger,
}

/// Each function accepts exactly one version.
#[derive(Serialize)]
pub struct Info {
    pub version: &'static str,
}

#[derive(Serialize)]
pub struct Logger {
    enable: bool,
    level: &'static str,
}

pub const LOGGER: Logger = Logger { enable: true, level: "info" };

/// Every string is quoted, so that Go's YAML 1.1 reader takes none for a number or a boolean.
pub fn yaml(value: &impl Serialize) -> String {
    serde_saphyr::to_string_with_options(value, serde_saphyr::ser_options! { quote_all: true })
        .expect("maps, lists and scalars are valid YAML")
}

/// The file of any function but the UPF.
pub fn render(version: &'static str, configuration: impl Serialize) -> String {
    yaml(&File { info: Info { version }, configuration, logger: LOGGER })
}

/// Where to listen, for settings that cannot name a variable and so cannot hold the pod's address.
pub fn listening(function: &Function, plane: Plane) -> Ipv4Addr {
    function.interface(plane).unwrap_or(Ipv4Addr::UNSPECIFIED)
}

pub fn nrf_uri(spec: &NetworkFunctionSpec) -> Result<&HttpUri, Problem> {
    required(&spec.nrf_uri, "nrfUri")
}

#[derive(Serialize)]
pub struct Sbi {
    scheme: &'static str,
    #[serde(rename = "registerIPv4")]
    register: Ipv4Addr,
    /// An address, or the name of a variable that holds one.
    #[serde(rename = "bindingIPv4")]
    binding: String,
    port: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    oauth: Option<bool>,
}

impl Sbi {
    pub fn of(function: &Function) -> Self {
        let role = function.spec.role;
        // These two would take the variable's name for a host's.
        let reads_variable = !matches!(role, Role::Udr | Role::Nssf);
        let binding = match function.interface(Plane::Sbi) {
            None if reads_variable => POD_IP.to_owned(),
            _ => listening(function, Plane::Sbi).to_string(),
        };
        Self {
            scheme: "http",
            register: function.advertised(Plane::Sbi),
            binding,
            port: function.spec.provider.sbi_port(),
            // The others learn it when they register.
            oauth: (role == Role::Nrf).then_some(false),
        }
    }
}

/// The retransmission of a NAS message.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Timer {
    enable: bool,
    expire_time: &'static str,
    max_retry_times: u8,
}

impl Timer {
    /// Four times, as TS 24.501 has it.
    pub const fn every(expire_time: &'static str) -> Self {
        Self { enable: true, expire_time, max_retry_times: 4 }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tai<'a> {
    plmn_id: &'a Plmn,
    /// Six hex digits, in lowercase: free5GC compares them as text.
    tac: String,
}

/// Every TAC in every network, for a file that has `each` items under each of them and `others` elsewhere.
pub fn tracking_areas(spec: &NetworkFunctionSpec, each: usize, others: usize) -> Result<Vec<Tai<'_>>, Problem> {
    require(!spec.tacs.is_empty(), "tacs", "is required for this role")?;
    require(!spec.slices.is_empty(), "slices", "is required for this role")?;
    let most = ROOM.saturating_sub(others) / (AREA_SIZE + each) / spec.plmns.len();
    let too_many = format!("make free5GC's file too large for a ConfigMap: with these slices, at most {most} fit");
    require(spec.tacs.len() <= most, "tacs", &too_many)?;
    let areas = |plmn_id| spec.tacs.iter().map(move |tac| Tai { plmn_id, tac: format!("{:06x}", tac.get()) });
    Ok(spec.plmns.iter().flat_map(areas).collect())
}
