//! A slicefed fleet on one Linux machine, shared by the demo, the tests and the benchmarks.
//!
//! Each cluster is a real etcd, kube-apiserver and kube-controller-manager on loopback, joined to a real hub by a real
//! agent. Only nodes are simulated. There is no supervisor: all that is known about a sandbox is in its folder, so any
//! process can [open](Sandbox::open) it.

mod command;
mod control_plane;
mod credentials;
mod fleet;
mod folder;
mod launcher;
mod ports;
mod process;
mod sandbox;
mod services;
mod simulator;
mod state;
mod teardown;
mod tools;
mod up;

pub use command::{Command, run};
pub use sandbox::Sandbox;
pub use tools::Tools;
pub use up::Options;

/// Receives one line for each finished step of a slow operation.
pub type Progress = fn(&str);
