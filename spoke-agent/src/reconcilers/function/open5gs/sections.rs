//! Each role's section of the file. Open5GS aborts on most of its limits, so they are checked here.

use slicefed_crds::{
    problem::{Problem, require},
    provider::{AMF_SLICES, OPEN5GS_SMF_SUBNETS, OPEN5GS_TAC_LIST},
    spoke::{NetworkFunctionSpec, Plane, Role, Session},
    values::Plmn,
};

use super::{
    METRICS_PORT,
    config::{
        Amf, AmfId, Guami, Network, Nrf, Nsi, PlmnSupport, RegistrationAreas, Sbi, SbiClient, Seconds, Section,
        Security, Server, Servers, Smf, SmfInfo, SmfPfcp, SmfSlice, Subnet, Tais, Timers, Upf, Upfs,
    },
    tunnel,
};
use crate::reconcilers::function::provider::{Function, required};

const NGAP_PORT: u16 = 38412;
const PFCP_PORT: u16 = 8805;
const GTPU_PORT: u16 = 2152;
const POD_INTERFACE: &str = "eth0";
/// An entry has room for 16, but the parser aborts when it is full.
const SMF_SLICE_DNNS: usize = 15;
/// What an NRF sets aside for each function.
const SMF_INFO_BLOCKS: usize = 8;

pub fn of<'a>(function: &Function<'a>) -> Result<Section<'a>, Problem> {
    let spec = function.spec;
    Ok(match spec.role {
        Role::Nrf => Section::Nrf {
            serving: plmns(spec)?.iter().map(|plmn_id| Network { plmn_id }).collect(),
            sbi: Sbi { server: server(function, Plane::Sbi, spec.provider.sbi_port()), client: None },
        },
        Role::Udr => Section::Udr { sbi: sbi(function)? },
        Role::Udm => Section::Udm { sbi: sbi(function)? },
        Role::Ausf => Section::Ausf { sbi: sbi(function)? },
        Role::Bsf => Section::Bsf { sbi: sbi(function)? },
        Role::Pcf => Section::Pcf { sbi: sbi(function)?, metrics: on_pod(METRICS_PORT) },
        Role::Nssf => {
            require(!spec.slices.is_empty(), "slices", "Open5GS's NSSF does not start without a slice")?;
            Section::Nssf { sbi: sbi(function)? }
        }
        Role::Upf => Section::Upf {
            pfcp: Servers { server: server(function, Plane::N4, PFCP_PORT) },
            gtpu: Servers { server: server(function, Plane::N3, GTPU_PORT) },
            metrics: on_pod(METRICS_PORT),
            session: subnets(required(&spec.upf, "upf")?, Some(tunnel::DEVICE)),
        },
        Role::Smf => Section::Smf(smf(function)?),
        Role::Amf => Section::Amf(amf(function)?),
        Role::Database => return Err(Problem::at("role", "the database is no part of Open5GS")),
    })
}

fn server(function: &Function, plane: Plane, port: u16) -> [Server; 1] {
    [match function.interface(plane) {
        Some(address) => Server::Address { address, port },
        // NGAP names no address, and has no such key.
        None => {
            let advertise = (plane != Plane::N2).then(|| function.advertised(plane));
            Server::Device { dev: POD_INTERFACE, port, advertise }
        }
    }]
}

fn on_pod(port: u16) -> Servers {
    Servers { server: [Server::Device { dev: POD_INTERFACE, port, advertise: None }] }
}

/// Every other function, the NSSF included, is found through the NRF.
fn sbi<'a>(function: &Function<'a>) -> Result<Sbi<'a>, Problem> {
    let spec = function.spec;
    let uri = required(&spec.nrf_uri, "nrfUri")?;
    let selectable = if spec.role == Role::Nssf { &spec.slices[..] } else { &[] };
    let nsi = selectable.iter().map(|slice| Nsi { uri, s_nssai: &slice.snssai }).collect();
    let client = Some(SbiClient { nrf: [Nrf { uri }], nsi });
    Ok(Sbi { server: server(function, Plane::Sbi, spec.provider.sbi_port()), client })
}

fn plmns(spec: &NetworkFunctionSpec) -> Result<&[Plmn], Problem> {
    require((1..=8).contains(&spec.plmns.len()), "plmns", "list 1 to 8 networks")?;
    Ok(&spec.plmns)
}

/// Every TAC in every network, in groups of no more than one list's worth.
fn areas(spec: &NetworkFunctionSpec) -> Result<Vec<Vec<Tais<'_>>>, Problem> {
    let plmns = plmns(spec)?;
    let groups = spec.tacs.chunks(OPEN5GS_TAC_LIST / plmns.len());
    Ok(groups.map(|tac| plmns.iter().map(|plmn_id| Tais { plmn_id, tac }).collect()).collect())
}

fn subnets<'a>(session: &'a Session, dev: Option<&'static str>) -> Vec<Subnet<'a>> {
    let dnn = &session.dnn;
    session.pools().map(|subnet| Subnet { subnet, gateway: subnet.gateway(), dnn, dev }).collect()
}

fn smf<'a>(function: &Function<'a>) -> Result<Smf<'a>, Problem> {
    let (spec, settings) = (function.spec, required(&function.spec.smf, "smf")?);
    require(!settings.upfs.is_empty(), "smf.upfs", "list at least one UPF")?;
    require((1..=2).contains(&settings.dns.len()), "smf.dns", "list one or two addresses")?;
    let mut session = Vec::new();
    for (index, upf) in settings.upfs.iter().enumerate() {
        let (earlier, path) = (&settings.upfs[..index], format!("smf.upfs.{index}"));
        let is_own = earlier.iter().all(|other| other.session.dnn != upf.session.dnn);
        require(is_own, &format!("{path}.session.dnn"), "is another UPF's too, and Open5GS picks a pool by DNN alone")?;
        require(earlier.iter().all(|other| other.n4 != upf.n4), &format!("{path}.n4"), "is another UPF's too")?;
        session.extend(subnets(&upf.session, None));
    }
    let limit = format!("an Open5GS SMF holds at most {OPEN5GS_SMF_SUBNETS} pools, counting IPv4 and IPv6 apart");
    require(session.len() <= OPEN5GS_SMF_SUBNETS, "smf.upfs", &limit)?;

    let slices = settings.upfs.chunks(SMF_SLICE_DNNS).map(|upfs| SmfSlice {
        sst: settings.snssai.sst,
        sd: settings.snssai.sd.as_ref(),
        dnn: upfs.iter().map(|upf| &upf.session.dnn).collect(),
    });
    let (slices, mut areas): (Vec<_>, _) = (slices.collect(), areas(spec)?);
    let most = SMF_INFO_BLOCKS * (OPEN5GS_TAC_LIST / spec.plmns.len());
    require(spec.tacs.len() <= most, "tacs", &format!("this Open5GS SMF holds at most {most} TACs"))?;
    if areas.is_empty() {
        // It serves every area, but without a block it would serve every slice too.
        areas.push(Vec::new());
    }
    let upf = settings.upfs.iter().map(|upf| Upf { address: upf.n4, dnn: &upf.session.dnn }).collect();
    Ok(Smf {
        sbi: sbi(function)?,
        pfcp: SmfPfcp { server: server(function, Plane::N4, PFCP_PORT), client: Upfs { upf } },
        // UPFs pass it the router solicitations of IPv6 UEs.
        gtpu: Servers { server: server(function, Plane::N4, GTPU_PORT) },
        metrics: on_pod(METRICS_PORT),
        info: areas.into_iter().map(|tai| SmfInfo { s_nssai: slices.clone(), tai }).collect(),
        session,
        dns: &settings.dns,
        // Leaves room for GTP-U's headers on a link of 1500 bytes.
        mtu: 1400,
    })
}

fn amf<'a>(function: &Function<'a>) -> Result<Amf<'a>, Problem> {
    let spec = function.spec;
    let (plmns, set) = (plmns(spec)?, spec.amf_set.unwrap_or(1));
    let most = spec.provider.amf_tacs(plmns.len(), spec.slices.len());
    require((1..=most).contains(&spec.tacs.len()), "tacs", &format!("this Open5GS AMF needs 1 to {most} TACs"))?;
    let limit = format!("an Open5GS AMF needs 1 to {AMF_SLICES} slices");
    require((1..=AMF_SLICES).contains(&spec.slices.len()), "slices", &limit)?;
    let slices = || spec.slices.iter().map(|slice| &slice.snssai).collect();
    Ok(Amf {
        amf_name: format!("slicefed-amf-{set}"),
        sbi: sbi(function)?,
        ngap: Servers { server: server(function, Plane::N2, NGAP_PORT) },
        metrics: on_pod(METRICS_PORT),
        guami: plmns.iter().map(|plmn_id| Guami { plmn_id, amf_id: AmfId { region: 1, set } }).collect(),
        areas: RegistrationAreas(areas(spec)?),
        // It holds only 12 entries, so there is one for each network, never one for each slice.
        plmn_support: plmns.iter().map(|plmn_id| PlmnSupport { plmn_id, s_nssai: slices() }).collect(),
        // The first that a UE supports is chosen, so no ciphering comes last.
        security: Security { integrity_order: &["NIA2", "NIA1"], ciphering_order: &["NEA2", "NEA1", "NEA0"] },
        // NAS cannot encode every duration, and the AMF does not start with one that it cannot.
        time: Timers { t3512: Seconds { value: 3600 } },
    })
}
