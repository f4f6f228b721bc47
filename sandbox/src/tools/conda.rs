//! Fetching from conda-forge.

use std::path::Path;

use anyhow::{Context, Result};
use tokio::process::Command;

use super::{API_SERVER, CONTROLLER_MANAGER, ETCD, ETCD_VERSION, KUBECTL, KUBERNETES_VERSION, run};

pub async fn fetch(micromamba: &Path, scratch: &Path, programs: &Path) -> Result<()> {
    let environment = scratch.join("environment");
    let mut create = Command::new(micromamba);
    create.args(["create", "-y", "-p"]).arg(&environment).args(["-c", "conda-forge"]).args([
        format!("kubernetes-server={KUBERNETES_VERSION}"),
        format!("kubernetes-client={KUBERNETES_VERSION}"),
        format!("etcd={ETCD_VERSION}"),
    ]);
    run(&mut create).await?;
    // These are Go programs, which need nothing else from the environment.
    for program in [ETCD, API_SERVER, CONTROLLER_MANAGER, KUBECTL] {
        std::fs::rename(environment.join("bin").join(program), programs.join(program))
            .with_context(|| format!("cannot take {program} from conda-forge's packages"))?;
    }
    Ok(())
}
