//! The UPF: its file, and the pod's network around the gtp5g device that it makes.

use std::net::Ipv4Addr;

use serde::Serialize;
use slicefed_crds::{
    problem::Problem,
    provider::GTP5G_LABEL,
    spoke::{NetworkFunctionSpec, Plane, Role, Session},
    values::{Cidr, Dnn},
};

use super::{
    super::provider::{Function, Probe, Rights, Workload, required},
    CONFIG, command,
    file::{LOGGER, Logger, listening, yaml},
    pools,
};

const PFCP_PORT: u16 = 8805;

/// Its arguments are the gateway on N6, or `nat`, and then the pools. It runs again when a pod restarts.
/// UEs need nothing from the pod itself, and must not reach its PFCP port.
const SETUP: &str = r#"rule() { iptables -C "$@" 2>/dev/null || iptables -A "$@"; }
echo 1 >/proc/sys/net/ipv4/ip_forward
rule INPUT -i upfgtp -j DROP
gateway=$1
shift
[ "$gateway" = nat ] || ip route replace default via "$gateway" dev n6 table 100
for pool; do
  if [ "$gateway" = nat ]; then
    rule POSTROUTING -t nat -s "$pool" -o eth0 -j MASQUERADE
  else
    ip rule del from "$pool" table 100 2>/dev/null || true
    ip rule add from "$pool" table 100
  fi
done"#;

/// A UPF that was killed leaves its device in the pod, and the next refuses to start beside it.
const START: &str = r#"ip link delete upfgtp 2>/dev/null || true; exec "$@""#;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Upf<'a> {
    version: &'a str,
    pfcp: Pfcp,
    gtpu: Gtpu,
    dnn_list: Vec<Route<'a>>,
    logger: Logger,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pfcp {
    addr: Ipv4Addr,
    /// It must be the address at which the SMF knows this UPF.
    #[serde(rename = "nodeID")]
    node_id: Ipv4Addr,
    retrans_timeout: &'static str,
    max_retrans: u8,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Gtpu {
    forwarder: &'static str,
    if_list: [Socket; 1],
}

#[derive(Serialize)]
struct Socket {
    addr: Ipv4Addr,
    r#type: &'static str,
}

#[derive(Serialize)]
struct Route<'a> {
    dnn: &'a Dnn,
    cidr: Cidr,
}

fn config(function: &Function, session: &Session) -> String {
    yaml(&Upf {
        version: "1.0.3",
        pfcp: Pfcp {
            addr: listening(function, Plane::N4),
            node_id: function.advertised(Plane::N4),
            retrans_timeout: "1s",
            max_retrans: 3,
        },
        gtpu: Gtpu { forwarder: "gtp5g", if_list: [Socket { addr: listening(function, Plane::N3), r#type: "N3" }] },
        dnn_list: session.pools().map(|cidr| Route { dnn: &session.dnn, cidr }).collect(),
        logger: LOGGER,
    })
}

fn shell(script: &str, arguments: impl IntoIterator<Item = String>) -> Vec<String> {
    ["sh", "-ec", script, "sh"].map(String::from).into_iter().chain(arguments).collect()
}

fn setup(spec: &NetworkFunctionSpec, session: &Session) -> Vec<String> {
    let gateway = spec.interface(Plane::N6).map_or_else(|| "nat".to_owned(), |n6| n6.subnet.gateway().to_string());
    shell(SETUP, [gateway].into_iter().chain(session.pools().map(|pool| pool.to_string())))
}

pub fn workload(function: &Function) -> Result<Workload, Problem> {
    let spec = function.spec;
    let session = required(&spec.upf, "upf")?;
    // Pools become routes in the pod, beside those of its interfaces.
    let mut taken = spec.interfaces.iter().map(|interface| interface.subnet).collect();
    pools::claim(session, &mut taken).map_err(|problem| problem.under("upf"))?;
    // It has no TCP port, and opens this one only once gtp5g has accepted it.
    let probe = ["grep", "-qs", &format!(":{PFCP_PORT:04X} "), "/proc/net/udp", "/proc/net/udp6"].map(String::from);
    Ok(Workload {
        files: vec![(CONFIG.to_owned(), config(function, session))],
        command: shell(START, command(Role::Upf)),
        probe: Probe::Exec(probe.into()),
        rights: Rights::NetworkAdmin,
        setup: Some(setup(spec, session)),
        node_labels: vec![GTP5G_LABEL],
        ..Workload::default()
    })
}
