//! The subscriber database: one MongoDB server on a volume.

use super::provider::{Probe, Rights, Workload};

pub(super) const PORT: u16 = 27017;
pub(super) const DATA_FOLDER: &str = "/data/db";

pub(super) fn workload() -> Workload {
    let command = ["mongod", "--bind_ip_all", "--dbpath", DATA_FOLDER].map(String::from).into();
    Workload { command, probe: Probe::Tcp(None, PORT), rights: Rights::None, ..Workload::default() }
}
