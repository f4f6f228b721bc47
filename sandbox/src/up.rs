//! Bringing a new sandbox up.

use std::net::UdpSocket;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tokio::sync::Semaphore;

use crate::control_plane::ControlPlane;
use crate::fleet::{self, Member};
use crate::folder::{Folder, write_private};
use crate::launcher::Launcher;
use crate::ports::{PortBlock, loopback};
use crate::process::{self, HUB};
use crate::services::{self, AGENT_PROGRAM, CLI_PROGRAM, HUB_PROGRAM, run_cli};
use crate::state::{Cluster, Hub, State};
use crate::teardown::Teardown;
use crate::{Progress, Tools, credentials};

/// What one block of ports has room for, with some to spare.
const MAX_CLUSTERS: usize = 100;

/// What [`Sandbox::up`](crate::Sandbox::up) starts.
#[derive(Clone, Debug)]
pub struct Options {
    /// A folder that is new, empty, or a stopped sandbox's.
    pub dir: PathBuf,
    /// How many clusters in all, `central-1` included.
    pub clusters: usize,
    /// API servers alone: no controller manager, no nodes, no core workloads.
    pub bare: bool,
    /// Log every write that an API server receives.
    pub audit: bool,
    /// The folder of `slicefed`, `slicefed-hub` and `slicefed-agent`. By default, that of the current executable.
    pub binaries: Option<PathBuf>,
    /// More arguments for `slicefed-hub serve`, also used when it restarts.
    pub hub_args: Vec<String>,
    /// Take the sandbox down when its handle is dropped or this process dies, even by SIGKILL.
    pub down_on_drop: bool,
    /// Where to report finished steps.
    pub progress: Progress,
}

impl Options {
    /// A sandbox with nodes that starts silently and outlives its caller.
    pub fn new(dir: impl Into<PathBuf>, clusters: usize) -> Self {
        Self {
            dir: dir.into(),
            clusters,
            bare: false,
            audit: false,
            binaries: None,
            hub_args: Vec::new(),
            down_on_drop: false,
            progress: |_| {},
        }
    }
}

pub async fn up(options: Options) -> Result<(Folder, Teardown)> {
    let Options { dir, clusters, bare, audit, binaries, hub_args, progress, .. } = options;
    ensure!(cfg!(target_os = "linux"), "the sandbox needs Linux");
    ensure!((1..=MAX_CLUSTERS).contains(&clusters), "a sandbox has 1 to {MAX_CLUSTERS} clusters, not {clusters}");
    let binaries = find_binaries(binaries)?;
    let (folder, _lock) = Folder::claim(&dir)?;
    ensure!(folder.root().to_str().is_some(), "the path {} is not valid UTF-8", folder.root().display());
    let tools = Tools::find_or_fetch(progress).await?;

    let members = fleet::members(clusters);
    let (mut ports, port_claim) = PortBlock::claim()?;
    let hub = Hub { port: ports.take()?, ops_port: ports.take()?, extra_args: hub_args };
    let clusters = members.iter().map(|member| Cluster::new(&member.name, &mut ports)).collect::<Result<_>>()?;
    let state = State { bare, audit, binaries, tools, ports, hub, clusters };
    // Saved first: it marks the folder as a sandbox, which a later `up` may take over.
    state.save(&folder)?;
    folder.reset()?;
    state.clusters.iter().try_for_each(|cluster| credentials::create(&folder, cluster))?;

    progress(&format!("Starting a hub and {} in {}", state.cluster_names().join(", "), folder.root().display()));
    let teardown = Teardown::arm(&folder, &state.binaries.join(CLI_PROGRAM))?;
    let launcher = Launcher::new(&folder, &state);
    launcher.supervise(start_fleet(&launcher, &members, port_claim, progress)).await?;
    Ok((folder.clone(), teardown))
}

fn find_binaries(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let folder = match chosen {
        Some(folder) => std::path::absolute(folder)?,
        None => {
            let executable = std::env::current_exe()?;
            // Cargo keeps test and benchmark executables one level below the programs.
            let folder = executable.ancestors().skip(1).find(|folder| !folder.ends_with("deps"));
            folder.unwrap_or(Path::new("/")).to_owned()
        }
    };
    for program in [CLI_PROGRAM, HUB_PROGRAM, AGENT_PROGRAM] {
        ensure!(
            folder.join(program).is_file(),
            "{program} is not in {}; a sandbox needs {CLI_PROGRAM}, {HUB_PROGRAM} and {AGENT_PROGRAM} in one folder",
            folder.display()
        );
    }
    Ok(folder)
}

async fn start_fleet(launcher: &Launcher<'_>, members: &[Member], claim: UdpSocket, progress: Progress) -> Result<()> {
    services::start_simulator(launcher, claim)?;
    services::start_hub(launcher).await?;
    run_cli(launcher, &["apply", "-f", "-"], &fleet::manifests(members, launcher.state.bare)).await?;
    progress(&format!("{HUB}: serving on {}", loopback(launcher.state.hub.port)));

    // An API server that is starved of processor time while it starts gives up and exits.
    let turns = Semaphore::new(2 * std::thread::available_parallelism().map_or(1, usize::from));
    let starts = members.iter().map(|member| start_member(launcher, member, &turns, progress));
    futures::future::try_join_all(starts).await?;
    if !launcher.state.bare {
        run_cli(launcher, &["wait", "mobilecore/default", "--for=condition=Ready", "--timeout=120s"], "").await?;
        progress("mobilecore/default: ready");
    }
    Ok(())
}

async fn start_member(launcher: &Launcher<'_>, member: &Member, turns: &Semaphore, progress: Progress) -> Result<()> {
    let name = &member.name;
    let cluster = launcher.state.cluster(name)?;
    let control_plane = ControlPlane::new(launcher, cluster);
    let turn = turns.acquire().await?;
    control_plane.start_api_server().await?;
    drop(turn);
    progress(&format!("{name}: API server on {}", loopback(cluster.api_port)));
    // The agent's first report then includes the nodes.
    control_plane.until_nodes_exist().await?;

    write_private(&launcher.folder.join_token(name), create_token(launcher, member).await?)?;
    services::start_agent(launcher, cluster).await?;
    // The garbage collector looks for new kinds only every 30 s. Started after the agent, it knows its CRDs at once.
    control_plane.start_controllers().await?;
    run_cli(launcher, &["wait", &format!("cluster/{name}"), "--for=condition=Ready", "--timeout=120s"], "")
        .await
        .with_context(|| {
            format!("{name} did not join; {}", process::log_tail(launcher.folder, &cluster.agent_process()))
        })?;
    progress(&format!("{name}: joined"));
    Ok(())
}

async fn create_token(launcher: &Launcher<'_>, member: &Member) -> Result<String> {
    let labels: Vec<_> = member.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let mut args = vec!["token", "create", &member.name];
    args.extend(labels.iter().flat_map(|label| ["--label", label]));
    Ok(run_cli(launcher, &args, "").await?.trim().to_owned())
}
