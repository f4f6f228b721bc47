//! The slicefed hub.
//!
//! ```text
//! api (admin, agents) ─▶ engine: one thread that runs the planner ─▶ store
//!        ▲                         │
//!        └──── published world ◀───┘
//! ```

mod api;
mod engine;
mod keys;
mod metrics;
mod pki;
mod serve;
mod store;

use std::process::ExitCode;

use clap::Parser;

/// The slicefed hub: holds the fleet's intent, and sends each cluster its work
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run the hub. A first start creates its keys, its CA and an administrator's context
    Serve(serve::Options),
}

#[tokio::main]
async fn main() -> ExitCode {
    let Command::Serve(options) = Command::parse();
    slicefed_proto::install_crypto();
    slicefed_daemon::exit_code(serve::run(options).await)
}
