//! Open5GS 2.7. Configuration is built as data and then serialised, so no value can become syntax.

mod config;
mod sections;
#[cfg(test)]
mod tests;
mod tunnel;

use slicefed_crds::{
    problem::Problem,
    spoke::{NetworkFunctionSpec, Plane, Role},
};

use self::config::{File, Global, Max, Parameters};
use super::provider::{CONFIG_FOLDER, Core, Evidence, Function, Probe, Rights, Workload, required};

const METRICS_PORT: u16 = 9090;
/// Its defaults. Its timers, sockets and messages are sized from these too, so they are never lowered.
const LEAST: Max = Max { ue: 1024, peer: 64 };

pub struct Open5gs;

impl Core for Open5gs {
    fn workload(&self, function: &Function) -> Result<Workload, Problem> {
        let (spec, role) = (function.spec, function.spec.role.lowercase());
        let uses_database = matches!(spec.role, Role::Udr | Role::Pcf);
        let file = File {
            db_uri: uses_database.then(|| required(&spec.database_uri, "databaseUri")).transpose()?,
            global: Global { max: max(spec), parameter: Parameters { no_ipv6: true } },
            section: sections::of(function)?,
        };
        let text = serde_saphyr::to_string(&file).expect("plain data can be written as YAML");

        // The default image sets DB_URI, which would win over the file.
        let mut command = if uses_database { ["env", "-u", "DB_URI"].map(String::from).into() } else { Vec::new() };
        command.extend([format!("open5gs-{role}d"), "-c".into(), format!("{CONFIG_FOLDER}/{role}.yaml")]);
        let workload = Workload {
            files: vec![(format!("{role}.yaml"), text)],
            command,
            probe: Probe::Tcp(Some(Plane::Sbi), spec.provider.sbi_port()),
            metrics_port: matches!(spec.role, Role::Amf | Role::Smf | Role::Upf | Role::Pcf).then_some(METRICS_PORT),
            ..Workload::default()
        };
        if spec.role != Role::Upf {
            return Ok(workload);
        }
        Ok(Workload {
            probe: Probe::Tcp(None, METRICS_PORT),
            // Only a privileged container has /dev/net/tun.
            rights: Rights::Privileged,
            setup: Some(tunnel::setup(required(&spec.upf, "upf")?, spec.interface(Plane::N6))),
            ..workload
        })
    }

    fn evidence(&self) -> Result<Evidence, &'static str> {
        Ok(Evidence { port: METRICS_PORT, peers: "pfcp_peers_active", sessions: "pfcp_sessions_active" })
    }
}

fn max(spec: &NetworkFunctionSpec) -> Max {
    // An NSSF keeps its slices in a pool of the same size as its peers', and aborts when that is full.
    let slices = if spec.role == Role::Nssf { spec.slices.len() } else { 0 };
    let peer = spec.max_peers.map_or(0, |peers| peers.get()).max(slices).max(LEAST.peer);
    Max { ue: spec.max_ues.get().max(LEAST.ue), peer }
}
