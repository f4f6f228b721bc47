//! Finds etcd and the Kubernetes programs, or fetches pinned versions into the user's cache.

mod conda;
mod releases;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tokio::process::Command;

use crate::Progress;
use crate::folder::remove;

const KUBERNETES_VERSION: &str = "1.34.3";
const ETCD_VERSION: &str = "3.4.16";

const ETCD: &str = "etcd";
const API_SERVER: &str = "kube-apiserver";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const KUBECTL: &str = "kubectl";

/// The programs that make up a control plane.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tools {
    pub etcd: PathBuf,
    pub api_server: PathBuf,
    pub controller_manager: PathBuf,
    /// The sandbox itself does not need it, so it is fetched only along with the others.
    pub kubectl: Option<PathBuf>,
}

impl Tools {
    /// Prefers programs on `PATH`, and takes the rest from the cache, filling it if needed.
    pub async fn find_or_fetch(progress: Progress) -> Result<Self> {
        let etcd = match on_path(ETCD) {
            Some(etcd) => etcd,
            None => cached(progress).await?.join(ETCD),
        };
        // These two come from one place, so that their versions match.
        let (api_server, controller_manager) = match on_path(API_SERVER).zip(on_path(CONTROLLER_MANAGER)) {
            Some(both) => both,
            None => cached(progress).await.map(|cache| (cache.join(API_SERVER), cache.join(CONTROLLER_MANAGER)))?,
        };
        let kubectl = Some(api_server.with_file_name(KUBECTL)).filter(|path| path.is_file());
        Ok(Self { etcd, api_server, controller_manager, kubectl: kubectl.or_else(|| on_path(KUBECTL)) })
    }

    /// The folders that hold the programs, each once, the API server's first.
    pub fn folders(&self) -> Vec<&Path> {
        let programs = [&self.api_server, &self.controller_manager, &self.etcd].into_iter().chain(&self.kubectl);
        let mut folders = Vec::new();
        for folder in programs.filter_map(|program| program.parent()) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }

    pub(crate) async fn etcd_can_skip_fsync(&self) -> bool {
        let output = Command::from(crate::process::command(&self.etcd)).arg("--version").output().await;
        output.is_ok_and(|output| survives_kill_without_fsync(&String::from_utf8_lossy(&output.stdout)))
    }
}

/// 3.4.16 is the oldest etcd seen to keep its data through SIGKILL under `--unsafe-no-fsync`.
fn survives_kill_without_fsync(version_output: &str) -> bool {
    let version = version_output.lines().find_map(|line| line.strip_prefix("etcd Version: ")).unwrap_or_default();
    version.split('.').map_while(|number| number.parse::<u32>().ok()).ge([3, 4, 16])
}

fn on_path(program: &str) -> Option<PathBuf> {
    std::path::absolute(which::which(program).ok()?).ok()
}

async fn cached(progress: Progress) -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("there is no cache folder; set HOME or XDG_CACHE_HOME")?;
    let target = cache.join("slicefed").join(format!("kubernetes-{KUBERNETES_VERSION}-etcd-{ETCD_VERSION}"));
    let wanted = format!("Kubernetes {KUBERNETES_VERSION} and etcd {ETCD_VERSION}");
    let fetch = |scratch: PathBuf, programs: PathBuf| {
        let wanted = &wanted;
        async move {
            if let Some(micromamba) = on_path("micromamba") {
                progress(&format!("Fetching {wanted} from conda-forge, once"));
                conda::fetch(&micromamba, &scratch, &programs).await
            } else {
                progress(&format!("Fetching {wanted} from their official releases, once"));
                releases::Releases::official()?.fetch(&scratch, &programs).await
            }
        }
    };
    fill_once(&target, fetch).await.with_context(|| {
        format!("cannot fetch {wanted} (putting {ETCD}, {API_SERVER} and {CONTROLLER_MANAGER} on PATH also works)")
    })?;
    Ok(target)
}

/// Makes `target` appear complete or not at all. `fill` gets a scratch folder and the folder to put its results in.
async fn fill_once<F>(target: &Path, fill: impl FnOnce(PathBuf, PathBuf) -> F) -> Result<()>
where
    F: Future<Output = Result<()>>,
{
    if target.is_dir() {
        return Ok(());
    }
    let cache = target.parent().context("the cache has no parent folder")?;
    fs::create_dir_all(cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let lock = File::create(cache.join("fetch.lock"))?;
    while let Err(error) = lock.try_lock() {
        ensure!(matches!(error, TryLockError::WouldBlock), "cannot lock {}: {error}", cache.display());
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    if target.is_dir() {
        return Ok(());
    }
    // A fixed name, so that the next fetch clears what a killed one left.
    let scratch = cache.join("fetching");
    let results = scratch.join("results");
    remove(&scratch)?;
    fs::create_dir_all(&results)?;
    let outcome = fill(scratch.clone(), results.clone()).await.and_then(|()| Ok(fs::rename(&results, target)?));
    outcome.and(remove(&scratch))
}

/// Runs a helper program to its end. Its output is shown only if it fails.
async fn run(command: &mut Command) -> Result<()> {
    let program = command.as_std().get_program().display().to_string();
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await;
    let output = output.with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fsync_is_skipped_only_where_known_to_be_safe() {
        let skips = |version| survives_kill_without_fsync(&format!("etcd Version: {version}\nGit SHA: none\n"));
        assert_eq!(["3.3.25", "3.4.9", "3.4.16", "3.6.0-rc.1", "?"].map(skips), [false, false, true, true, false]);
    }

    #[tokio::test]
    async fn a_failed_fetch_caches_nothing_and_a_good_one_is_not_repeated() {
        let cache = tempfile::tempdir().unwrap();
        let target = cache.path().join("tools");
        let fetch = |succeed: bool| {
            fill_once(&target, move |_, results| async move {
                fs::write(results.join(ETCD), "")?;
                ensure!(succeed, "connection lost");
                Ok(())
            })
        };
        fetch(false).await.unwrap_err();
        assert!(!target.exists());
        fetch(true).await.unwrap();
        fetch(false).await.unwrap();
        assert!(target.join(ETCD).exists());
    }
}
