//! Stands in for what a sandbox does not run: the scheduler, kubelets and load balancers or, if it is bare, the
//! namespace controller.

mod balancers;
mod driver;
mod namespaces;
mod nodes;
mod pod_status;
mod pods;

use std::collections::HashSet;
use std::os::fd::AsFd;

use anyhow::{Context, Result};
use tokio::net::UdpSocket;
use tokio::task::JoinSet;

use crate::credentials::User;
use crate::folder::Folder;
use crate::ports::loopback;
use crate::state::State;

pub use nodes::NODES_PER_CLUSTER;

/// Serves every cluster of the sandbox until it is killed.
pub async fn run(folder: &Folder) -> Result<()> {
    let announcements = port_claim()?;
    let mut served = HashSet::new();
    let mut tasks = JoinSet::new();
    loop {
        let state = State::load(folder)?;
        for (name, number) in state.cluster_names().into_iter().zip(0..) {
            if served.insert(name.clone()) {
                let client = User::Simulator.client(folder, &name).await?;
                if state.bare {
                    tasks.spawn(namespaces::run(client, name));
                } else {
                    tasks.spawn(balancers::run(client.clone(), name.clone(), number));
                    tasks.spawn(pods::run(client, name));
                }
            }
        }
        tokio::select! {
            ended = tasks.join_next() => anyhow::bail!("the simulation of a cluster ended: {ended:?}"),
            announced = announcements.readable() => announced?,
        }
        while announcements.try_recv(&mut [0]).is_ok() {}
    }
}

/// Has the simulator read the sandbox's state again. Unlike a signal, a datagram waits until it is ready.
pub fn announce_new_cluster(state: &State) -> Result<()> {
    std::net::UdpSocket::bind(loopback(0))?.send_to(&[0], state.ports.claim_address())?;
    Ok(())
}

fn port_claim() -> Result<UdpSocket> {
    let socket = std::net::UdpSocket::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    socket.local_addr().context("only `slicefed sandbox up` can start the simulator")?;
    socket.set_nonblocking(true)?;
    Ok(UdpSocket::from_std(socket)?)
}
