//! free5GC 4.x. Functions talk plain HTTP/2 without OAuth, so none needs a certificate or a key.

mod amf;
mod file;
mod nssf;
mod pools;
#[cfg(test)]
mod rules;
mod shared;
mod smf;
#[cfg(test)]
mod tests;
mod upf;

use slicefed_crds::{
    problem::{Problem, require},
    spoke::{Plane, Role},
};

use super::provider::{CONFIG_FOLDER, Core, Evidence, Function, Probe, Workload};

const CONFIG: &str = "config.yaml";
const ROUTING: &str = "uerouting.yaml";

pub struct Free5gc;

impl Core for Free5gc {
    fn workload(&self, function: &Function) -> Result<Workload, Problem> {
        let spec = function.spec;
        require(spec.role == Role::Upf || !spec.plmns.is_empty(), "plmns", "is required for this role")?;
        let config = match spec.role {
            Role::Nrf => shared::nrf(function)?,
            Role::Udr => shared::udr(function)?,
            Role::Udm => shared::udm(function)?,
            Role::Ausf => shared::ausf(function)?,
            Role::Pcf => shared::pcf(function)?,
            Role::Nssf => nssf::config(function)?,
            Role::Amf => amf::config(function)?,
            Role::Smf => smf::config(function)?,
            Role::Upf => return upf::workload(function),
            Role::Bsf | Role::Database => {
                return Err(Problem::at("role", "is not rendered for free5GC, whose PCF works without a BSF"));
            }
        };
        let mut files = vec![(CONFIG.to_owned(), config)];
        let mut command = command(spec.role);
        if spec.role == Role::Smf {
            files.push((ROUTING.to_owned(), smf::routing()));
            command.extend(["-u".to_owned(), format!("{CONFIG_FOLDER}/{ROUTING}")]);
        }
        let probe = Probe::Tcp(Some(Plane::Sbi), spec.provider.sbi_port());
        Ok(Workload { files, command, probe, ..Workload::default() })
    }

    fn evidence(&self) -> Result<Evidence, &'static str> {
        Err("free5GC's SMF has no metric of its PFCP associations")
    }
}

fn command(role: Role) -> Vec<String> {
    vec![format!("/free5gc/{}", role.lowercase()), "-c".to_owned(), format!("{CONFIG_FOLDER}/{CONFIG}")]
}
