//! Open5GS 2.7. Configuration is built as data and then serialised, so no value can become syntax.

use serde_json::{Value, json};
use slicefed_crds::{
    problem::Problem,
    spoke::{NetworkFunctionSpec, Role, Session, Smf},
};

use super::{Port, Workload};

const SBI: Port = Port { name: "sbi", number: 7777, protocol: "TCP" };
const PFCP: Port = Port { name: "pfcp", number: 8805, protocol: "UDP" };
const GTPU: Port = Port { name: "gtpu", number: 2152, protocol: "UDP" };
const METRICS: Port = Port { name: "metrics", number: 9090, protocol: "TCP" };
const TUN: &str = "ogstun";
/// Open5GS sizes unrelated pools from its number of UEs, so those come on top of its default.
const SPARE_UES: usize = 1024;
/// Open5GS counts 64 peers by default, and an NRF knows one SMF for each slice and site.
const NRF_PEERS: usize = 4096;

/// Its arguments are the gateway with its prefix, the UE pool and the device. A restarted pod may have the device already.
const TUN_SETUP: &str = r#"ip link show "$3" >/dev/null 2>&1 || ip tuntap add name "$3" mode tun
ip address replace "$1" dev "$3"
ip link set "$3" up
echo 1 >/proc/sys/net/ipv4/ip_forward
iptables -t nat -A POSTROUTING -s "$2" ! -o "$3" -j MASQUERADE"#;

fn server(port: Port) -> Value {
    json!([{"dev": "eth0", "port": port.number}])
}

fn session(session: &Session) -> Value {
    json!({"subnet": session.ue_pool, "gateway": session.ue_pool.gateway(), "dnn": session.dnn})
}

fn smf(settings: &Smf) -> Value {
    let mut slice = json!(settings.snssai);
    slice["dnn"] = json!([settings.session.dnn]);
    // Without `info`, an SMF would match every slice.
    let mut info = json!({"s_nssai": [slice]});
    if !settings.tacs.is_empty() {
        info["tai"] = settings.plmns.iter().map(|plmn| json!({"plmn_id": plmn, "tac": settings.tacs})).collect();
    }
    json!({
        "sbi": {"server": server(SBI), "client": {"nrf": [{"uri": settings.nrf_uri}]}},
        "pfcp": {"server": server(PFCP), "client": {"upf": [{"address": settings.upf_address}]}},
        "gtpu": {"server": server(GTPU)},
        "metrics": {"server": server(METRICS)},
        "info": [info],
        "session": [session(&settings.session)],
        "dns": settings.dns,
        "mtu": 1400,
    })
}

pub(super) fn workload(spec: &NetworkFunctionSpec) -> Result<Workload, Problem> {
    let missing = |field: &str| Problem::at(field, "is required for this role");
    let mut limits = json!({"ue": spec.max_ues.get() + SPARE_UES});
    let (role, section, ports, setup) = match spec.role {
        Role::Smf => {
            ("smf", smf(spec.smf.as_ref().ok_or_else(|| missing("smf"))?), vec![SBI, PFCP, GTPU, METRICS], None)
        }
        Role::Upf => {
            let settings = spec.upf.as_ref().ok_or_else(|| missing("upf"))?;
            let (pool, mut subnet) = (settings.ue_pool, session(settings));
            subnet["dev"] = json!(TUN);
            let section = json!({"pfcp": {"server": server(PFCP)}, "gtpu": {"server": server(GTPU)}, "metrics": {"server": server(METRICS)}, "session": [subnet]});
            let setup = [
                "sh",
                "-ec",
                TUN_SETUP,
                "sh",
                &format!("{}/{}", pool.gateway(), pool.prefix_len()),
                &pool.to_string(),
                TUN,
            ];
            ("upf", section, vec![METRICS, PFCP, GTPU], Some(setup.map(String::from).into()))
        }
        Role::Nrf => {
            let networks =
                spec.nrf.as_ref().ok_or_else(|| missing("nrf"))?.plmns.iter().map(|plmn| json!({"plmn_id": plmn}));
            limits["peer"] = json!(NRF_PEERS);
            ("nrf", json!({"serving": networks.collect::<Value>(), "sbi": {"server": server(SBI)}}), vec![SBI], None)
        }
    };
    let config =
        serde_saphyr::to_string(&json!({"global": {"max": limits}, role: section})).expect("JSON is valid YAML");
    Ok(Workload {
        role,
        config,
        command: vec![format!("open5gs-{role}d"), "-c".into()],
        ready_port: ports[0].name,
        ports,
        setup,
    })
}
