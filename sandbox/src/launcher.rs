//! Starts processes and waits for them, giving up as soon as one dies.

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};

use crate::folder::Folder;
use crate::ports::loopback;
use crate::process::{self, Identity};
use crate::state::State;

/// Only a hung process meets this deadline, so it can be long enough for a badly overloaded machine.
pub const READY_DEADLINE: Duration = Duration::from_secs(180);
const PROBE_DEADLINE: Duration = Duration::from_secs(10);
const PROBE_INTERVAL: Duration = Duration::from_millis(50);

pub struct Launcher<'a> {
    pub folder: &'a Folder,
    pub state: &'a State,
    launched: Mutex<Vec<(String, Identity)>>,
}

impl<'a> Launcher<'a> {
    pub fn new(folder: &'a Folder, state: &'a State) -> Self {
        Self { folder, state, launched: Mutex::default() }
    }

    pub fn launch(&self, name: &str, command: Command) -> Result<()> {
        let identity = process::spawn(self.folder, name, command)?;
        self.launched().push((name.to_owned(), identity));
        Ok(())
    }

    /// Runs `work`, unless a process that it launched dies first.
    pub async fn supervise(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let mut work = std::pin::pin!(work);
        loop {
            let outcome = timeout(2 * PROBE_INTERVAL, &mut work).await;
            // A death explains more than whatever error it caused in `work`.
            if let Some((name, _)) = self.launched().iter().find(|(_, identity)| !identity.is_running()) {
                bail!("{name} exited; {}", process::log_tail(self.folder, name));
            }
            if let Ok(result) = outcome {
                return result;
            }
        }
    }

    /// Repeats `probe` until it succeeds. Blames the process `name` if it never does.
    pub async fn until_ready<F>(&self, name: &str, probe: impl Fn() -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let deadline = Instant::now() + READY_DEADLINE;
        loop {
            let error = match timeout(PROBE_DEADLINE, probe()).await {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(error)) => error,
                Err(_) => anyhow!("no answer"),
            };
            ensure!(
                Instant::now() < deadline,
                "{name} is not ready after {READY_DEADLINE:?} ({error:#}); {}",
                process::log_tail(self.folder, name)
            );
            sleep(PROBE_INTERVAL).await;
        }
    }

    fn launched(&self) -> MutexGuard<'_, Vec<(String, Identity)>> {
        self.launched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Succeeds if a plain HTTP GET on loopback answers 200.
pub async fn http_ok(port: u16, path: &str) -> Result<()> {
    let address = loopback(port);
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").as_bytes()).await?;
    let mut status = String::new();
    BufReader::new(stream).read_line(&mut status).await?;
    ensure!(status.split(' ').nth(1) == Some("200"), "{path} answered {:?}", status.trim());
    Ok(())
}
