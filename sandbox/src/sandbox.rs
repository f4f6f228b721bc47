//! The handle through which the CLI, tests and benchmarks use a sandbox.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::control_plane::ControlPlane;
use crate::credentials::{self, User};
use crate::folder::{Folder, write_private};
use crate::launcher::Launcher;
use crate::ports::loopback;
use crate::process::{self, SIMULATOR};
use crate::state::{Cluster, State, Target};
use crate::teardown::Teardown;
use crate::{Options, services, simulator};

/// A local fleet. Processes are named `hub-1`, `agent-NAME` and `cluster-NAME`.
#[derive(Debug)]
pub struct Sandbox {
    folder: Folder,
    _teardown: Option<Teardown>,
}

impl Sandbox {
    /// Returns once every cluster has joined. Leaves no process if it fails or is cancelled.
    pub async fn up(options: Options) -> Result<Self> {
        let down_on_drop = options.down_on_drop;
        let (folder, teardown) = crate::up::up(options).await?;
        if down_on_drop {
            return Ok(Self { folder, _teardown: Some(teardown) });
        }
        teardown.disarm();
        Ok(Self { folder, _teardown: None })
    }

    /// Opens the sandbox in `dir`, running or not.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { folder: Folder::open(dir.as_ref())?, _teardown: None })
    }

    /// Sends SIGKILL and returns once the process is gone. `cluster-NAME` covers the whole control plane.
    pub fn stop(&self, process: &str) -> Result<()> {
        process::kill(&self.folder, &self.state()?.target(process)?.processes())
    }

    /// Starts a process unless it is running, with the data and ports it had, and returns once it serves.
    pub async fn start(&self, process: &str) -> Result<()> {
        let state = self.running_state()?;
        let launcher = Launcher::new(&self.folder, &state);
        match state.target(process)? {
            Target::Hub => launcher.supervise(services::start_hub(&launcher)).await,
            Target::ControlPlane(cluster) => launcher.supervise(ControlPlane::new(&launcher, cluster).start()).await,
            Target::Agent(cluster) => {
                let api_server = cluster.api_server_process();
                ensure!(self.pid(&api_server).is_some(), "{process} cannot get ready; start {api_server} first");
                launcher.supervise(services::start_agent(&launcher, cluster)).await
            }
        }
    }

    /// Kills every process and keeps the files.
    pub fn down(&self) -> Result<()> {
        process::kill_all(&self.folder)
    }

    /// Starts one more control plane, which has no agent and is unknown to the hub.
    pub async fn add_cluster(&self, name: &str) -> Result<()> {
        let state = self.record_cluster(name)?;
        simulator::announce_new_cluster(&state)?;
        let launcher = Launcher::new(&self.folder, &state);
        let control_plane = ControlPlane::new(&launcher, state.cluster(name)?);
        launcher.supervise(control_plane.start()).await?;
        launcher.supervise(control_plane.until_nodes_exist()).await
    }

    fn record_cluster(&self, name: &str) -> Result<State> {
        let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        ensure!(
            (1..=50).contains(&name.len()) && name.chars().all(allowed) && !name.starts_with('-'),
            "{name:?} is not a cluster name; use up to 50 lower-case letters, digits and inner dashes"
        );
        let _lock = self.folder.lock()?;
        let mut state = self.running_state()?;
        ensure!(state.cluster(name).is_err(), "the sandbox already has a cluster {name}");
        let cluster = Cluster::new(name, &mut state.ports)?;
        credentials::create(&self.folder, &cluster)?;
        state.clusters.push(cluster);
        state.save(&self.folder)?;
        Ok(state)
    }

    /// Starts a cluster's agent with this join token, and returns once it is ready.
    pub async fn start_agent(&self, cluster: &str, token: &str) -> Result<()> {
        let agent = self.state()?.cluster(cluster)?.agent_process();
        write_private(&self.folder.join_token(cluster), token)?;
        self.start(&agent).await
    }

    /// The sandbox's folder, as an absolute path.
    pub fn dir(&self) -> &Path {
        self.folder.root()
    }

    /// The administrator's contexts, for `$SLICEFED_CONFIG`.
    pub fn config_path(&self) -> PathBuf {
        self.folder.config()
    }

    /// The names of all clusters, `central-1` first.
    pub fn clusters(&self) -> Result<Vec<String>> {
        Ok(self.state()?.cluster_names())
    }

    /// The cluster administrator's kubeconfig.
    pub fn kubeconfig(&self, cluster: &str) -> PathBuf {
        User::Admin.kubeconfig(&self.folder, cluster)
    }

    /// The kubeconfig of the user `slicefed-agent`.
    pub fn agent_kubeconfig(&self, cluster: &str) -> PathBuf {
        User::Agent.kubeconfig(&self.folder, cluster)
    }

    /// A client with the cluster administrator's rights. It does not retry.
    pub async fn client(&self, cluster: &str) -> Result<kube::Client> {
        User::Admin.client(&self.folder, cluster).await
    }

    /// One JSON line per write, if [`Options::audit`] was set.
    pub fn audit_log(&self, cluster: &str) -> PathBuf {
        self.folder.audit_log(cluster)
    }

    /// A process's output, across its restarts.
    pub fn log(&self, process: &str) -> PathBuf {
        self.folder.log(process)
    }

    /// The pid of a process that is running. That of `cluster-NAME` is its kube-apiserver's.
    pub fn pid(&self, process: &str) -> Option<u32> {
        process::find(&self.folder, process).map(|identity| identity.pid)
    }

    /// Where the hub serves gRPC.
    pub fn hub_address(&self) -> Result<SocketAddr> {
        Ok(loopback(self.state()?.hub.port))
    }

    /// Where the hub or an agent serves `/healthz`, `/readyz` and `/metrics`.
    pub fn ops_address(&self, process: &str) -> Result<SocketAddr> {
        let state = self.state()?;
        match state.target(process)? {
            Target::Hub => Ok(loopback(state.hub.ops_port)),
            Target::Agent(cluster) => Ok(loopback(cluster.agent_ops_port)),
            Target::ControlPlane(_) => bail!("only the hub and the agents have an ops address"),
        }
    }

    /// The folder of `slicefed`, `slicefed-hub` and `slicefed-agent`.
    pub fn binaries(&self) -> Result<PathBuf> {
        Ok(self.state()?.binaries)
    }

    /// The kubectl beside the API server's program, else the one on `PATH`.
    pub fn kubectl(&self) -> Result<PathBuf> {
        self.state()?.tools.kubectl.context("kubectl is neither beside kube-apiserver nor on PATH")
    }

    /// Read afresh each time, because another handle may have added a cluster.
    fn state(&self) -> Result<State> {
        State::load(&self.folder)
    }

    /// Once the simulator is gone, the ports may be another sandbox's.
    fn running_state(&self) -> Result<State> {
        ensure!(self.pid(SIMULATOR).is_some(), "the sandbox is down; `slicefed sandbox up` starts it afresh");
        self.state()
    }
}
