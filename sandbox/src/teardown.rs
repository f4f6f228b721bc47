//! Takes a sandbox down when its starter fails, panics or is killed.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};

use anyhow::{Context, Result};

use crate::folder::Folder;
use crate::process;

/// Nothing is ever written to the pipe: `read` returns when the kernel closes it, however this process ended.
const WATCHDOG: &str = r#"read -r line; exec "$0" sandbox down --dir "$1""#;

#[derive(Debug)]
pub struct Teardown {
    folder: Folder,
    watchdog: Child,
    armed: bool,
}

impl Teardown {
    pub fn arm(folder: &Folder, cli: &Path) -> Result<Self> {
        let mut command = process::command("/bin/sh");
        command.args(["-c", WATCHDOG]).arg(cli).arg(folder.root());
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { folder: folder.clone(), watchdog: command.spawn().context("cannot run /bin/sh")?, armed: true })
    }

    /// Lets the sandbox outlive this process.
    pub fn disarm(mut self) {
        self.armed = false;
    }
}

impl Drop for Teardown {
    fn drop(&mut self) {
        if self.armed
            && let Err(error) = process::kill_all(&self.folder)
        {
            eprintln!("cannot take down the sandbox in {}: {error:#}", self.folder.root().display());
        }
        let _ = self.watchdog.kill();
        let _ = self.watchdog.wait();
    }
}
