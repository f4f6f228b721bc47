//! What the hub and the agent share as processes: logs, probes, metrics and shutdown.

use std::{
    io::IsTerminal,
    net::SocketAddr,
    sync::{Arc, OnceLock},
};

use anyhow::Context;
use axum::{Router, http::StatusCode, routing::get};
use prometheus::{TextEncoder, core::Collector};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
pub struct LogOptions {
    /// A level, or tracing directives such as `info,slicefed_hub=debug`
    #[arg(long, env = "SLICEFED_LOG", default_value = "info")]
    log_level: String,
    #[arg(long, env = "SLICEFED_LOG_FORMAT", value_enum, default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LogOptions {
    pub fn install(&self) -> anyhow::Result<()> {
        // The Kubernetes client logs bodies that it cannot parse, and those may be Secrets.
        let filter = EnvFilter::try_new(format!("{},kube_client=off", self.log_level)).context("--log-level")?;
        let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        match self.log_format {
            LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => logs.json().init(),
        }
        Ok(())
    }
}

/// Cancelled on SIGTERM or SIGINT.
pub fn shutdown_signal() -> anyhow::Result<CancellationToken> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let shutdown = CancellationToken::new();
    let guard = shutdown.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("shutting down");
        drop(guard);
    });
    Ok(shutdown)
}

type Refresh = Box<dyn Fn() + Send + Sync>;

/// Serves `/healthz`, `/readyz` and `/metrics`.
pub struct Probes(Arc<OnceLock<Refresh>>);

impl Probes {
    pub async fn serve(address: SocketAddr) -> anyhow::Result<Self> {
        let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        tracing::info!(address = %listener.local_addr()?, "listening for probes and metrics");
        let state = Arc::new(OnceLock::<Refresh>::new());
        let (for_ready, for_metrics) = (state.clone(), state.clone());
        let ready = async move || match for_ready.get() {
            Some(_) => (StatusCode::OK, "ok\n"),
            None => (StatusCode::SERVICE_UNAVAILABLE, "starting\n"),
        };
        let metrics = async move || {
            for_metrics.get().inspect(|refresh| refresh());
            let text = TextEncoder::new().encode_to_string(&prometheus::gather());
            text.map(|text| ([("content-type", prometheus::TEXT_FORMAT)], text))
                .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        };
        let routes = Router::new()
            .route("/healthz", get(async || "ok\n"))
            .route("/readyz", get(ready))
            .route("/metrics", get(metrics));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(Self(state))
    }

    /// Turns `/readyz` to 200. From now on, `refresh` runs before each scrape.
    pub fn ready(self, refresh: impl Fn() + Send + Sync + 'static) {
        self.0.get_or_init(|| Box::new(refresh));
    }
}

/// Adds a metric to `/metrics`.
pub fn register<M: Collector + Clone + 'static>(metric: prometheus::Result<M>) -> M {
    let metric = metric.expect("a valid metric");
    prometheus::register(Box::new(metric.clone())).expect("a metric is registered once");
    metric
}

/// Prints a fatal error with each cause once.
pub fn exit_code(result: anyhow::Result<()>) -> std::process::ExitCode {
    let Err(error) = result else { return std::process::ExitCode::SUCCESS };
    if tracing::dispatcher::has_been_set() {
        tracing::error!("{error:#}");
    } else {
        eprintln!("error: {error:#}");
    }
    std::process::ExitCode::FAILURE
}
