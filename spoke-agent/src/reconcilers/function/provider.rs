//! The one interface behind which each 5G core is configured.

use std::net::Ipv4Addr;

use slicefed_crds::{
    problem::Problem,
    spoke::{NetworkFunctionSpec, Plane},
};

/// Where a function's files are mounted.
pub const CONFIG_FOLDER: &str = "/etc/slicefed";
/// A variable in each container that holds the pod's own address.
pub const POD_IP: &str = "POD_IP";

/// A function, and where its peers reach it.
pub struct Function<'a> {
    pub name: &'a str,
    pub spec: &'a NetworkFunctionSpec,
    /// The address of its Service, which forwards to the pod's `eth0`.
    pub service: Ipv4Addr,
}

impl Function<'_> {
    /// The address of its own interface on a plane, which is named after the plane. Without one it listens on `eth0`.
    pub fn interface(&self, plane: Plane) -> Option<Ipv4Addr> {
        self.spec.interface(plane).map(|interface| interface.address)
    }

    /// The address that it must give its peers.
    pub fn advertised(&self, plane: Plane) -> Ipv4Addr {
        self.interface(plane).unwrap_or(self.service)
    }
}

/// The value of a field that the function's role needs.
pub fn required<'a, T>(value: &'a Option<T>, field: &str) -> Result<&'a T, Problem> {
    value.as_ref().ok_or_else(|| Problem::at(field, "is required for this role"))
}

/// What a provider says of one function. The objects around it are the same for all.
#[derive(Default)]
pub struct Workload {
    /// By name, in [`CONFIG_FOLDER`].
    pub files: Vec<(String, String)>,
    pub command: Vec<String>,
    pub probe: Probe,
    /// The port of its Prometheus metrics on the pod's address.
    pub metrics_port: Option<u16>,
    pub rights: Rights,
    /// Prepares the pod's network, in a privileged container of the same image.
    pub setup: Option<Vec<String>>,
    /// Labels that its node must have, with any value.
    pub node_labels: Vec<&'static str>,
}

/// How to tell that it has started.
#[derive(Default)]
pub enum Probe {
    #[default]
    None,
    /// This TCP port is open: on the interface of this plane if it has one, else on the pod's address.
    Tcp(Option<Plane>, u16),
    Exec(Vec<String>),
}

#[derive(Default)]
pub enum Rights {
    #[default]
    None,
    /// As root, with `NET_ADMIN`.
    NetworkAdmin,
    Privileged,
}

/// The names in an SMF's metrics that say how it stands.
pub struct Evidence {
    pub port: u16,
    /// The number of UPFs with which it is associated.
    pub peers: &'static str,
    pub sessions: &'static str,
}

pub trait Core {
    /// A pure function. For every role but the database, which is the same for all cores.
    fn workload(&self, function: &Function) -> Result<Workload, Problem>;

    /// `Err` says why its SMF offers none.
    fn evidence(&self) -> Result<Evidence, &'static str>;
}
