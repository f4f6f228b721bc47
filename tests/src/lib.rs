//! Drives a sandbox as a user would: through the CLI, and through each cluster's API server.
//!
//! The binaries must be built first, which `make test` does.

mod cluster;
mod daemon;
mod fleet;
pub mod manifests;
mod waiting;

pub use cluster::Cluster;
pub use daemon::{Daemon, Ops};
pub use fleet::{Fleet, Ran};
pub use waiting::{eventually, eventually_equal};
