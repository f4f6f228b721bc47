//! slicefed's own programs: the hub, the agents, the simulator and the CLI.

use std::net::UdpSocket;
use std::os::fd::OwnedFd;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::io::AsyncWriteExt;

use crate::credentials::User;
use crate::launcher::{Launcher, READY_DEADLINE, http_ok};
use crate::ports::loopback;
use crate::process::{self, HUB, SIMULATOR};
use crate::state::Cluster;

pub const CLI_PROGRAM: &str = "slicefed";
pub const HUB_PROGRAM: &str = "slicefed-hub";
pub const AGENT_PROGRAM: &str = "slicefed-agent";

pub async fn start_hub(launcher: &Launcher<'_>) -> Result<()> {
    let Launcher { folder, state, .. } = launcher;
    let mut command = process::command(state.binaries.join(HUB_PROGRAM));
    command.arg("serve");
    command.arg("--data-dir").arg(folder.hub_data());
    command.arg("--key-dir").arg(folder.hub_keys());
    command.arg("--listen").arg(loopback(state.hub.port).to_string());
    command.arg("--ops-listen").arg(loopback(state.hub.ops_port).to_string());
    command.arg("--admin-config").arg(folder.config());
    command.args(&state.hub.extra_args);
    launcher.launch(HUB, command)?;
    launcher.until_ready(HUB, || http_ok(state.hub.ops_port, "/readyz")).await
}

/// Does not wait for the agent to reach the hub, which may be down.
pub async fn start_agent(launcher: &Launcher<'_>, cluster: &Cluster) -> Result<()> {
    let Launcher { folder, state, .. } = launcher;
    let mut command = process::command(state.binaries.join(AGENT_PROGRAM));
    command.arg("--kubeconfig").arg(User::Agent.kubeconfig(folder, &cluster.name));
    command.arg("--token-file").arg(folder.join_token(&cluster.name));
    command.arg("--ops-listen").arg(loopback(cluster.agent_ops_port).to_string());
    launcher.launch(&cluster.agent_process(), command)?;
    launcher.until_ready(&cluster.agent_process(), || http_ok(cluster.agent_ops_port, "/readyz")).await
}

/// The simulator is the one process that runs until `down`, so it holds the claim on the ports, as its standard input.
pub fn start_simulator(launcher: &Launcher<'_>, port_claim: UdpSocket) -> Result<()> {
    let mut command = process::command(launcher.state.binaries.join(CLI_PROGRAM));
    command.args(["sandbox", "simulate", "--dir"]).arg(launcher.folder.root()).stdin(OwnedFd::from(port_claim));
    launcher.launch(SIMULATOR, command)
}

/// Runs `slicefed` as the hub's administrator and returns what it printed.
pub async fn run_cli(launcher: &Launcher<'_>, args: &[&str], input: &str) -> Result<String> {
    let mut command = tokio::process::Command::from(process::command(launcher.state.binaries.join(CLI_PROGRAM)));
    command.args(args).env("SLICEFED_CONFIG", launcher.folder.config());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let run = async {
        let mut child = command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            // If it exits without reading, its own message says why.
            let _ = stdin.write_all(input.as_bytes()).await;
        }
        child.wait_with_output().await
    };
    let shown = format!("`{CLI_PROGRAM} {}`", args.join(" "));
    let output = tokio::time::timeout(READY_DEADLINE, run).await.with_context(|| format!("{shown} did not finish"))?;
    let output = output.with_context(|| format!("cannot run {shown}"))?;
    ensure!(output.status.success(), "{shown} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8(output.stdout)?)
}
