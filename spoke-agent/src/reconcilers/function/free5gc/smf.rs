//! The SMF's files. They name no tracking area, since free5GC selects an SMF by slice and DNN alone.

use std::{collections::BTreeMap, net::Ipv4Addr};

use serde::Serialize;
use slicefed_crds::{
    problem::{Problem, require},
    spoke::{self, Plane, UpfPeer},
    values::{Cidr, Dnn, HttpUri, Plmn, Snssai},
};

use super::{
    super::provider::{Function, required},
    file::{Info, Sbi, Timer, listening, nrf_uri, render, yaml},
    pools,
};

const VERSION: &str = "1.0.7";
/// One node stands for all gNBs: with several, a path would start at any of them.
const ACCESS: &str = "ran";
const RETRY: Timer = Timer::every("16s");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Smf<'a> {
    smf_name: &'a str,
    sbi: Sbi,
    nrf_uri: &'a HttpUri,
    service_name_list: [&'a str; 2],
    /// Validation calls it optional, but registration panics without it.
    plmn_list: &'a [Plmn],
    snssai_infos: [Slice<'a>; 1],
    pfcp: Pfcp,
    userplane_information: Topology<'a>,
    t3591: Timer,
    t3592: Timer,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Slice<'a> {
    s_nssai: &'a Snssai,
    dnn_infos: Vec<DataNetwork<'a>>,
}

#[derive(Serialize)]
struct DataNetwork<'a> {
    dnn: &'a Dnn,
    dns: Resolver,
}

/// There is room for only one.
#[derive(Serialize)]
struct Resolver {
    ipv4: Ipv4Addr,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pfcp {
    /// Also where UPFs send their reports.
    #[serde(rename = "nodeID")]
    node_id: Ipv4Addr,
    listen_addr: Ipv4Addr,
    external_addr: Ipv4Addr,
    /// Without it the SMF associates once, and never again with a UPF that has restarted.
    heartbeat_interval: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Topology<'a> {
    up_nodes: BTreeMap<String, Node<'a>>,
    links: Vec<Link>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "UPPERCASE", rename_all_fields = "camelCase")]
enum Node<'a> {
    An,
    Upf {
        /// Requests go here, and their answers are matched by the node ID that the UPF reports.
        #[serde(rename = "nodeID")]
        node_id: Ipv4Addr,
        addr: Ipv4Addr,
        s_nssai_upf_infos: [UpfSlice<'a>; 1],
        interfaces: [Tunnel<'a>; 1],
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct UpfSlice<'a> {
    s_nssai: &'a Snssai,
    dnn_upf_info_list: [UpfNetwork<'a>; 1],
}

#[derive(Serialize)]
struct UpfNetwork<'a> {
    dnn: &'a Dnn,
    pools: Vec<Pool>,
}

#[derive(Serialize)]
struct Pool {
    cidr: Cidr,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tunnel<'a> {
    interface_type: &'a str,
    /// What gNBs are told. The UPF reports no N3 address of its own.
    endpoints: [Ipv4Addr; 1],
    network_instances: [&'a Dnn; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "UPPERCASE")]
struct Link {
    a: &'static str,
    b: String,
}

fn check(smf: &spoke::Smf) -> Result<(), Problem> {
    // Its validation takes a slice of all zeros for a missing one.
    require(smf.snssai.sst != 0 || smf.snssai.sd.is_some(), "snssai", "needs an SD if its SST is 0, for free5GC")?;
    require(!smf.dns.is_empty(), "dns", "needs a resolver")?;
    require(!smf.upfs.is_empty(), "upfs", "needs a UPF")?;
    let mut taken = Vec::new();
    for (index, upf) in smf.upfs.iter().enumerate() {
        let (earlier, path) = (&smf.upfs[..index], format!("upfs.{index}"));
        let shared_dnn = "is that of another UPF, and free5GC would pick between them at random";
        let has_own_dnn = earlier.iter().all(|other| other.session.dnn != upf.session.dnn);
        require(has_own_dnn, &format!("{path}.session.dnn"), shared_dnn)?;
        let shared_n4 = "is that of another UPF, and free5GC tells them apart by it";
        require(earlier.iter().all(|other| other.n4 != upf.n4), &format!("{path}.n4"), shared_n4)?;
        pools::claim(&upf.session, &mut taken).map_err(|problem| problem.under("session").under(&path))?;
    }
    Ok(())
}

fn topology(smf: &spoke::Smf) -> Topology<'_> {
    let mut topology = Topology { up_nodes: [(ACCESS.to_owned(), Node::An)].into(), links: Vec::new() };
    for UpfPeer { n4, n3, session } in &smf.upfs {
        let network = UpfNetwork { dnn: &session.dnn, pools: session.pools().map(|cidr| Pool { cidr }).collect() };
        let node = Node::Upf {
            node_id: *n4,
            addr: *n4,
            s_nssai_upf_infos: [UpfSlice { s_nssai: &smf.snssai, dnn_upf_info_list: [network] }],
            interfaces: [Tunnel { interface_type: "N3", endpoints: [*n3], network_instances: [&session.dnn] }],
        };
        let name = format!("upf-{}", session.dnn);
        topology.up_nodes.insert(name.clone(), node);
        topology.links.push(Link { a: ACCESS, b: name });
    }
    topology
}

pub fn config(function: &Function) -> Result<String, Problem> {
    let spec = function.spec;
    let settings = required(&spec.smf, "smf")?;
    check(settings).map_err(|problem| problem.under("smf"))?;
    let ipv4 = settings.dns[0];
    let networks = settings.upfs.iter().map(|upf| DataNetwork { dnn: &upf.session.dnn, dns: Resolver { ipv4 } });
    let n4 = function.advertised(Plane::N4);
    let smf = Smf {
        smf_name: function.name,
        sbi: Sbi::of(function),
        nrf_uri: nrf_uri(spec)?,
        service_name_list: ["nsmf-event-exposure", "nsmf-pdusession"],
        plmn_list: &spec.plmns,
        snssai_infos: [Slice { s_nssai: &settings.snssai, dnn_infos: networks.collect() }],
        pfcp: Pfcp {
            node_id: n4,
            listen_addr: listening(function, Plane::N4),
            external_addr: n4,
            heartbeat_interval: "10s",
        },
        userplane_information: topology(settings),
        t3591: RETRY,
        t3592: RETRY,
    };
    Ok(render(VERSION, smf))
}

#[derive(Serialize)]
struct Routing {
    info: Info,
}

/// No UE has routes of its own, but the SMF does not start without this file.
pub fn routing() -> String {
    yaml(&Routing { info: Info { version: VERSION } })
}
