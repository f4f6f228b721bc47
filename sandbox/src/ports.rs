//! Ports that stay a sandbox's own, even while the process that listens on one is stopped.
//!
//! A sandbox owns a block of TCP ports for as long as it holds the UDP socket numbered like the block's start. The
//! kernel grants that socket to one claimant, whoever the user is, and takes it back when its holder dies.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::net::TcpSocket;

const BLOCK_SIZE: u16 = 512;
const FIRST_BLOCK: u16 = 12288;

#[derive(Debug, Serialize, Deserialize)]
pub struct PortBlock {
    start: u16,
    taken: u16,
}

impl PortBlock {
    /// The block is the caller's until every copy of the socket is closed.
    pub fn claim() -> Result<(Self, UdpSocket)> {
        let mut starts = block_starts(ephemeral_range().unwrap_or(32768..=60999));
        fastrand::shuffle(&mut starts);
        starts
            .into_iter()
            .find_map(|start| Some((Self { start, taken: 0 }, UdpSocket::bind(loopback(start)).ok()?)))
            .context("no block of ports is free; stop another sandbox")
    }

    /// The block's next port that no other program listens on.
    pub fn take(&mut self) -> Result<u16> {
        let offset = (self.taken..BLOCK_SIZE).find(|offset| is_free(self.start + offset));
        let offset = offset.context("the sandbox has used up its ports")?;
        self.taken = offset + 1;
        Ok(self.start + offset)
    }

    pub fn claim_address(&self) -> SocketAddr {
        loopback(self.start)
    }
}

pub fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// Any outgoing connection may take an ephemeral port, so those are used only where there are no others.
fn block_starts(ephemeral: RangeInclusive<u16>) -> Vec<u16> {
    let (clear, overlapping): (Vec<_>, Vec<_>) = (FIRST_BLOCK..=u16::MAX)
        .step_by(BLOCK_SIZE.into())
        .partition(|start| start + (BLOCK_SIZE - 1) < *ephemeral.start() || start > ephemeral.end());
    if clear.is_empty() { overlapping } else { clear }
}

fn ephemeral_range() -> Option<RangeInclusive<u16>> {
    let text = std::fs::read_to_string("/proc/sys/net/ipv4/ip_local_port_range").ok()?;
    let mut bounds = text.split_whitespace().map(str::parse);
    Some(bounds.next()?.ok()?..=bounds.next()?.ok()?)
}

/// Never listens, so a copy of the socket in a child that another thread is starting cannot block the port.
fn is_free(port: u16) -> bool {
    TcpSocket::new_v4().and_then(|socket| socket.set_reuseaddr(true).and_then(|()| socket.bind(loopback(port)))).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claimed_block_cannot_be_claimed_again() {
        let (block, _claim) = PortBlock::claim().unwrap();
        assert!(UdpSocket::bind(block.claim_address()).is_err());
    }

    #[test]
    fn a_port_in_use_is_skipped() {
        let (mut block, _claim) = PortBlock::claim().unwrap();
        let busy = block.take().unwrap();
        let _listener = std::net::TcpListener::bind(loopback(busy)).unwrap();
        block.taken = 0;
        assert!(block.take().unwrap() > busy);
    }

    #[test]
    fn blocks_avoid_the_ephemeral_range_where_they_can() {
        let starts = block_starts(32768..=60999);
        assert!(starts.iter().all(|start| *start <= 32768 - BLOCK_SIZE || *start > 60999));
        assert!(!block_starts(1024..=65535).is_empty());
    }
}
