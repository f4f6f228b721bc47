//! The slicefed agent.
//!
//! ```text
//! link ◀─▶ works: record, then ─┐
//!                               ├─▶ applier ◀─▶ the cluster's API server
//! reconcilers: build, then ─────┘
//! ```
//!
//! Both kinds of owner hand their objects to the one applier, so ownership, drift, health and
//! pruning behave alike for a bundle's objects and for a reconciler's children.

mod applier;
mod backoff;
mod kubernetes;
mod link;
mod metrics;
mod reconcilers;
mod run;
mod surroundings;
mod works;

use std::process::ExitCode;

use clap::Parser;

// The agent waits on the network; more threads would only cost memory on large nodes.
#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let options = run::Options::parse();
    slicefed_proto::install_crypto();
    slicefed_daemon::exit_code(run::run(options).await)
}
