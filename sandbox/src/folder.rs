//! A sandbox's folder: where each file lives, and when the folder may be taken over.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::process;

const STATE: &str = "slicefed-sandbox.json";
const SUBFOLDERS: [&str; 4] = ["clusters", "logs", "pids", "run"];

#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn open(dir: &Path) -> Result<Self> {
        ensure!(dir.join(STATE).is_file(), "{} is not a sandbox; `slicefed sandbox up` makes one", dir.display());
        Ok(Self { root: dir.canonicalize()? })
    }

    /// Takes `dir` for a new sandbox. The returned lock keeps out a second `up`.
    pub fn claim(dir: &Path) -> Result<(Self, File)> {
        let shown = dir.display();
        fs::create_dir_all(dir).with_context(|| format!("cannot create the folder {shown}"))?;
        let folder = Self { root: dir.canonicalize()? };
        let lock = File::open(dir)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("a sandbox is already starting in {shown}"),
            other => other.with_context(|| format!("cannot lock {shown}"))?,
        }
        if folder.state().is_file() {
            ensure!(
                process::recorded(&folder)?.iter().all(|name| process::find(&folder, name).is_none()),
                "a sandbox is running in {shown}; stop it first with `slicefed sandbox down`"
            );
        } else {
            ensure!(
                fs::read_dir(dir)?.next().is_none(),
                "{shown} is neither empty nor a sandbox; choose another folder"
            );
        }
        Ok((folder, lock))
    }

    /// Removes what an earlier sandbox left. Files that the user put beside it stay.
    pub fn reset(&self) -> Result<()> {
        let subfolders = SUBFOLDERS.map(|name| self.root.join(name));
        for path in subfolders.iter().chain(&[self.config(), self.hub_data(), self.hub_keys()]) {
            remove(path)?;
        }
        Ok(subfolders.iter().try_for_each(fs::create_dir)?)
    }

    /// Serializes brief read-and-change steps among all processes that use this sandbox.
    pub fn lock(&self) -> Result<File> {
        let lock = File::open(self.identities())?;
        lock.lock()?;
        Ok(lock)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn state(&self) -> PathBuf {
        self.root.join(STATE)
    }

    pub fn config(&self) -> PathBuf {
        self.root.join("config")
    }

    pub fn hub_data(&self) -> PathBuf {
        self.root.join(process::HUB)
    }

    pub fn hub_keys(&self) -> PathBuf {
        self.root.join("hub-keys")
    }

    pub fn cluster(&self, name: &str) -> PathBuf {
        self.root.join("clusters").join(name)
    }

    pub fn join_token(&self, cluster: &str) -> PathBuf {
        self.cluster(cluster).join("join-token")
    }

    pub fn audit_log(&self, cluster: &str) -> PathBuf {
        self.cluster(cluster).join("audit.log")
    }

    pub fn log(&self, process: &str) -> PathBuf {
        self.root.join("logs").join(format!("{process}.log"))
    }

    pub fn pid_file(&self, process: &str) -> PathBuf {
        self.root.join("pids").join(process)
    }

    /// Kept apart from the pid files, so that those hold nothing but a number.
    pub fn identities(&self) -> PathBuf {
        self.root.join("run")
    }
}

/// Replaces a file in one step, readable by its owner alone.
pub fn write_private(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().context("the path has no folder")?)?;
        file.write_all(content.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes a file or folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot remove {}", path.display())),
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn stopped_sandbox() -> (tempfile::TempDir, Folder) {
        let dir = tempfile::Builder::new().prefix("a sandbox").tempdir().unwrap();
        fs::write(dir.path().join(STATE), "{}").unwrap();
        let folder = Folder::open(dir.path()).unwrap();
        folder.reset().unwrap();
        (dir, folder)
    }

    fn refusal(dir: &Path) -> String {
        Folder::claim(dir).unwrap_err().to_string()
    }

    #[test]
    fn a_folder_with_other_content_is_refused() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("config"), "mine").unwrap();
        assert!(refusal(dir.path()).contains("neither empty nor a sandbox"));
    }

    #[test]
    fn a_folder_is_claimed_once() {
        let dir = tempfile::tempdir().unwrap();
        let _first = Folder::claim(dir.path()).unwrap();
        assert!(refusal(dir.path()).contains("already starting"));
    }

    #[test]
    fn a_running_sandbox_is_refused() {
        let (dir, folder) = stopped_sandbox();
        process::tests::spawn_idle(&folder, "idle");
        let refusal = refusal(dir.path());
        process::kill_all(&folder).unwrap();
        assert!(refusal.contains("is running"));
    }

    #[test]
    fn starting_afresh_keeps_the_users_own_files() {
        let (dir, folder) = stopped_sandbox();
        fs::write(folder.config(), "old").unwrap();
        fs::write(dir.path().join("notes"), "mine").unwrap();
        Folder::claim(dir.path()).unwrap().0.reset().unwrap();
        assert!(!folder.config().exists());
        assert!(dir.path().join("notes").exists());
    }
}
