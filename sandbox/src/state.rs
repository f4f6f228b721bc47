//! What a sandbox remembers in order to start any of its processes again.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::Tools;
use crate::folder::{Folder, write_private};
use crate::ports::PortBlock;
use crate::process::HUB;

#[derive(Debug, Serialize, Deserialize)]
pub struct State {
    pub bare: bool,
    pub audit: bool,
    pub binaries: PathBuf,
    pub tools: Tools,
    pub ports: PortBlock,
    pub hub: Hub,
    pub clusters: Vec<Cluster>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hub {
    pub port: u16,
    pub ops_port: u16,
    pub extra_args: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cluster {
    pub name: String,
    pub api_port: u16,
    pub etcd_port: u16,
    pub etcd_peer_port: u16,
    pub agent_ops_port: u16,
}

/// What `stop` and `start` act on.
pub enum Target<'a> {
    Hub,
    Agent(&'a Cluster),
    ControlPlane(&'a Cluster),
}

impl State {
    pub fn load(folder: &Folder) -> Result<Self> {
        let path = folder.state();
        let read = || -> Result<Self> { Ok(serde_json::from_slice(&std::fs::read(&path)?)?) };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn save(&self, folder: &Folder) -> Result<()> {
        write_private(&folder.state(), serde_json::to_vec_pretty(self)?)
    }

    pub fn cluster(&self, name: &str) -> Result<&Cluster> {
        let found = self.clusters.iter().find(|cluster| cluster.name == name);
        found.with_context(|| format!("the sandbox has no cluster {name}; it has {}", self.cluster_names().join(", ")))
    }

    pub fn cluster_names(&self) -> Vec<String> {
        self.clusters.iter().map(|cluster| cluster.name.clone()).collect()
    }

    pub fn target(&self, process: &str) -> Result<Target<'_>> {
        match process.split_once('-') {
            _ if process == HUB => Ok(Target::Hub),
            Some(("agent", name)) => self.cluster(name).map(Target::Agent),
            Some(("cluster", name)) => self.cluster(name).map(Target::ControlPlane),
            _ => bail!(
                "unknown process {process}; use {HUB}, agent-NAME or cluster-NAME, where NAME is one of {}",
                self.cluster_names().join(", ")
            ),
        }
    }
}

impl Cluster {
    pub fn new(name: &str, ports: &mut PortBlock) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            api_port: ports.take()?,
            etcd_port: ports.take()?,
            etcd_peer_port: ports.take()?,
            agent_ops_port: ports.take()?,
        })
    }

    pub fn agent_process(&self) -> String {
        format!("agent-{}", self.name)
    }

    pub fn api_server_process(&self) -> String {
        format!("cluster-{}", self.name)
    }

    pub fn etcd_process(&self) -> String {
        format!("etcd-{}", self.name)
    }

    pub fn controllers_process(&self) -> String {
        format!("controllers-{}", self.name)
    }
}

impl Target<'_> {
    pub fn processes(&self) -> Vec<String> {
        match self {
            Self::Hub => vec![HUB.to_owned()],
            Self::Agent(cluster) => vec![cluster.agent_process()],
            Self::ControlPlane(cluster) => {
                vec![cluster.controllers_process(), cluster.api_server_process(), cluster.etcd_process()]
            }
        }
    }
}
