//! Starts the parts of an agent, in the order that keeps a restart from changing anything.

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use anyhow::Context;
use kube::config::{Config, KubeConfigOptions, Kubeconfig};
use slicefed_crds::values::Name;
use slicefed_daemon::{LogOptions, Probes};

use crate::{
    applier::Applier,
    backoff::until_done,
    kubernetes::{Kubernetes, Secrets},
    link::{Link, TokenSource},
    metrics, reconcilers,
    surroundings::{self, Surroundings},
    works::{Ledger, Works},
};

/// The slicefed agent: applies its cluster's work and reconciles slices, with or without a hub
#[derive(clap::Parser)]
#[command(version)]
pub struct Options {
    /// [default: $KUBECONFIG, ~/.kube/config or the pod's service account]
    #[arg(long)]
    kubeconfig: Option<PathBuf>,
    /// Where the agent keeps its identity and its records
    #[arg(long, env = "SLICEFED_NAMESPACE", default_value = "slicefed-system")]
    namespace: Name,
    /// A file with a token from `slicefed token create`. Needed only to join
    #[arg(long, env = "SLICEFED_TOKEN_FILE")]
    token_file: Option<PathBuf>,
    /// Reach the hub here (https://HOST:PORT), not at the address in the token
    #[arg(long, env = "SLICEFED_HUB")]
    hub: Option<String>,
    /// For /healthz, /readyz and /metrics, over plain HTTP
    #[arg(long, env = "SLICEFED_OPS_LISTEN", default_value = "127.0.0.1:7481")]
    ops_listen: SocketAddr,
    #[command(flatten)]
    log: LogOptions,
}

/// Every step can be cut short and repeated, so stopping needs no more than dropping the work in progress.
pub async fn run(options: Options) -> anyhow::Result<()> {
    options.log.install()?;
    let shutdown = slicefed_daemon::shutdown_signal()?;
    shutdown.run_until_cancelled(serve(options)).await.unwrap_or(Ok(()))
}

async fn serve(options: Options) -> anyhow::Result<()> {
    options.hub.as_deref().map(slicefed_proto::credentials::endpoint).transpose().context("--hub")?;
    let probes = Probes::serve(options.ops_listen).await?;
    let config = match &options.kubeconfig {
        Some(path) => {
            Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &KubeConfigOptions::default()).await?
        }
        None => Config::infer().await?,
    };
    let kubernetes = Kubernetes::new(config)?;
    let Surroundings { cluster_uid, paused_locally } =
        until_done("reach the API server", || surroundings::enter(&kubernetes, &options.namespace)).await;

    let secrets = Secrets::new(kubernetes.clone(), &options.namespace);
    let ledger = Ledger::open(secrets.clone()).await?;
    let applier = Applier::new(kubernetes.clone(), ledger.salt());
    applier.pause_locally(paused_locally);
    let report = surroundings::observe(&applier, &options.namespace, paused_locally);
    // Works come before reconcilers, whose children follow their work's policy.
    let works = Works::resume(applier.clone(), secrets.clone(), ledger).await?;
    reconcilers::start(&applier, &options.namespace, report.clone()).await;
    let counted = works.clone();
    probes.ready(move || metrics::WORKS.set(counted.count() as i64));
    tracing::info!(works = works.count(), "running");

    let token = TokenSource { file: options.token_file, hub: options.hub };
    Arc::new(Link::new(applier, works, report, cluster_uid)).run(secrets, token).await
}
