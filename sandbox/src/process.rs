//! Processes that outlive their starter, found again by name through the sandbox's folder.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use nix::sys::signal::{self, Signal};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use crate::folder::{Folder, remove, write_private};

pub const HUB: &str = "hub-1";
pub const SIMULATOR: &str = "simulator";

const EXIT_DEADLINE: Duration = Duration::from_secs(60);

/// Tells a process from a later one that was given the same pid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub pid: u32,
    boot: String,
    started: u64,
}

impl Identity {
    fn of(pid: u32) -> Option<Self> {
        Some(Self { pid, boot: boot_id()?, started: Stat::read(pid)?.started })
    }

    pub fn is_running(&self) -> bool {
        self.stat().is_some_and(|stat| !stat.exited)
    }

    fn stat(&self) -> Option<Stat> {
        Stat::read(self.pid).filter(|stat| stat.started == self.started && boot_id().is_some_and(|id| id == self.boot))
    }

    fn as_pid(&self) -> Pid {
        Pid::from_raw(self.pid.cast_signed())
    }
}

#[derive(Debug, PartialEq)]
struct Stat {
    started: u64,
    exited: bool,
}

impl Stat {
    fn read(pid: u32) -> Option<Self> {
        Self::parse(&fs::read_to_string(format!("/proc/{pid}/stat")).ok()?)
    }

    fn parse(text: &str) -> Option<Self> {
        // The program's name may itself hold spaces and brackets.
        let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
        let (state, threads, started) = (*fields.first()?, *fields.get(17)?, fields.get(19)?);
        // The main thread turns zombie while the others may still hold the sockets and file locks.
        let exited = matches!(state, "Z" | "X") && matches!(threads, "0" | "1");
        Some(Self { started: started.parse().ok()?, exited })
    }
}

fn boot_id() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok().map(|id| id.trim().to_owned())
}

/// A command without the settings that would send loopback traffic to a proxy, or clash with etcd's flags.
pub fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    for (key, _) in std::env::vars_os() {
        let name = key.to_string_lossy().to_ascii_uppercase();
        if name.starts_with("ETCD_") || ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].contains(&name.as_str()) {
            command.env_remove(key);
        }
    }
    command.stdin(Stdio::null());
    command
}

/// Starts `command` as `name`, unless a process of that name is running.
pub fn spawn(folder: &Folder, name: &str, mut command: Command) -> Result<Identity> {
    let _lock = folder.lock()?;
    if let Some(running) = find(folder, name) {
        return Ok(running);
    }
    let log = File::options().create(true).append(true).open(folder.log(name))?;
    command.current_dir(folder.root()).process_group(0).stdout(log.try_clone()?).stderr(log);
    let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    record(folder, name, child.id()).inspect_err(|_| {
        // Without a record, nothing could ever stop it.
        let _ = child.kill();
        let _ = child.wait();
    })
}

fn record(folder: &Folder, name: &str, pid: u32) -> Result<Identity> {
    let identity = Identity::of(pid).with_context(|| format!("cannot find {name} in /proc"))?;
    write_private(&folder.identities().join(name), serde_json::to_vec(&identity)?)?;
    fs::write(folder.pid_file(name), format!("{pid}\n"))?;
    Ok(identity)
}

fn read_record(folder: &Folder, name: &str) -> Option<Identity> {
    serde_json::from_slice(&fs::read(folder.identities().join(name)).ok()?).ok()
}

/// The running process of that name.
pub fn find(folder: &Folder, name: &str) -> Option<Identity> {
    read_record(folder, name).filter(Identity::is_running)
}

/// The names of the processes that were started and not stopped. Some may have died.
pub fn recorded(folder: &Folder) -> Result<Vec<String>> {
    match fs::read_dir(folder.identities()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect(),
    }
}

/// Sends SIGKILL to the named processes and returns once they are gone.
pub fn kill(folder: &Folder, names: &[String]) -> Result<()> {
    let _lock = folder.lock()?;
    let targets: Vec<_> = names.iter().filter_map(|name| Some((name, read_record(folder, name)?))).collect();
    for (name, identity) in targets.iter().filter(|(_, identity)| identity.is_running()) {
        match signal::kill(identity.as_pid(), Signal::SIGKILL) {
            Err(Errno::ESRCH) => {}
            other => other.with_context(|| format!("cannot kill {name}"))?,
        }
    }
    let deadline = Instant::now() + EXIT_DEADLINE;
    for (name, identity) in targets {
        while identity.is_running() {
            ensure!(Instant::now() < deadline, "{name} (pid {}) is still there after SIGKILL", identity.pid);
            std::thread::sleep(Duration::from_millis(2));
        }
        if identity.stat().is_some() {
            // Reaps the zombie if this process is its parent, and fails harmlessly if not.
            let _ = waitpid(identity.as_pid(), Some(WaitPidFlag::WNOHANG));
        }
        remove(&folder.pid_file(name))?;
        remove(&folder.identities().join(name))?;
    }
    Ok(())
}

pub fn kill_all(folder: &Folder) -> Result<()> {
    let names = recorded(folder)?;
    if names.is_empty() { Ok(()) } else { kill(folder, &names) }
}

/// The end of a process's log, for an error message.
pub fn log_tail(folder: &Folder, name: &str) -> String {
    let path = folder.log(name);
    let mut bytes = Vec::new();
    let _ = File::open(&path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(8192)))?;
        file.read_to_end(&mut bytes)
    });
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    format!("{} ends with:\n{}", path.display(), lines[lines.len().saturating_sub(15)..].join("\n"))
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::folder::tests::stopped_sandbox;

    pub fn spawn_idle(folder: &Folder, name: &str) -> Identity {
        let mut idle = command("sleep");
        idle.arg("60");
        spawn(folder, name, idle).unwrap()
    }

    #[test]
    fn a_process_is_started_once_and_gone_after_kill() {
        let (_dir, folder) = stopped_sandbox();
        let first = spawn_idle(&folder, "idle");
        assert_eq!(spawn_idle(&folder, "idle").pid, first.pid);
        assert_eq!(fs::read_to_string(folder.pid_file("idle")).unwrap().trim(), first.pid.to_string());
        kill_all(&folder).unwrap();
        assert!(first.stat().is_none());
        assert!(!folder.pid_file("idle").exists());
    }

    #[test]
    fn a_process_that_reuses_a_recorded_pid_is_spared() {
        let (_dir, folder) = stopped_sandbox();
        let bystander = spawn_idle(&folder, "bystander");
        let earlier = Identity { started: bystander.started - 1, ..bystander.clone() };
        fs::write(folder.identities().join("earlier"), serde_json::to_vec(&earlier).unwrap()).unwrap();
        kill(&folder, &["earlier".into()]).unwrap();
        assert!(bystander.is_running());
        kill_all(&folder).unwrap();
    }

    #[test]
    fn a_zombie_has_exited_once_its_other_threads_have() {
        let stat = |state, threads| Stat::parse(&format!("7 (a) b) {state}{} {threads} 0 4242 0", " 0".repeat(16)));
        assert_eq!(stat("S", 1), Some(Stat { started: 4242, exited: false }));
        assert_eq!(stat("Z", 3), Some(Stat { started: 4242, exited: false }));
        assert_eq!(stat("Z", 1), Some(Stat { started: 4242, exited: true }));
    }
}
