//! Starts the parts of a hub, and stops them in order.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
};

use anyhow::Context as _;
use slicefed_daemon::{LogOptions, Probes};
use slicefed_proto::contexts::{Context, Contexts};
use tokio::net::TcpListener;

use crate::{
    api,
    engine::Engine,
    keys::Keys,
    metrics,
    pki::Authority,
    store::{Backend, Embedded, Store},
};

#[derive(clap::Args)]
pub struct Options {
    /// The embedded store [default: slicefed/hub in the user's data folder]
    #[arg(long, env = "SLICEFED_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// The CA and the store's key. Keep it apart from the store [default: slicefed/hub-keys in the user's configuration folder]
    #[arg(long, env = "SLICEFED_KEY_DIR")]
    key_dir: Option<PathBuf>,
    /// For gRPC over TLS, from agents and the CLI
    #[arg(long, env = "SLICEFED_LISTEN", default_value = "0.0.0.0:7443")]
    listen: SocketAddr,
    /// For /healthz, /readyz and /metrics, over plain HTTP
    #[arg(long, env = "SLICEFED_OPS_LISTEN", default_value = "127.0.0.1:7480")]
    ops_listen: SocketAddr,
    /// Gets an administrator's context, if it has none for this hub [default: the CLI's configuration file]
    #[arg(long)]
    admin_config: Option<PathBuf>,
    #[command(flatten)]
    log: LogOptions,
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    options.log.install()?;
    let shutdown = slicefed_daemon::shutdown_signal()?;
    let probes = Probes::serve(options.ops_listen).await?;
    let data_dir =
        options.data_dir.or_else(|| Some(dirs::data_dir()?.join("slicefed/hub"))).context("give --data-dir")?;
    let key_dir =
        options.key_dir.or_else(|| Some(dirs::config_dir()?.join("slicefed/hub-keys"))).context("give --key-dir")?;

    let in_store = || format!("cannot open the store in {}", data_dir.display());
    let backend = Embedded::open(&data_dir).with_context(in_store)?;
    let keys = Keys::open(&key_dir, backend.head()?.is_none())?;
    let (store, world) = Store::open(Box::new(backend), &keys.secret).with_context(in_store)?;
    let listener =
        TcpListener::bind(options.listen).await.with_context(|| format!("cannot listen on {}", options.listen))?;
    let address = listener.local_addr()?;
    let config = options.admin_config.unwrap_or_else(Contexts::default_path);
    add_administrator(&config, &keys.authority, address)
        .with_context(|| format!("cannot add a context to {}", config.display()))?;

    let (engine, stopped) = Engine::start(store, world, shutdown.clone())?;
    let observed = engine.clone();
    probes.ready(move || metrics::refresh(&observed.world()));
    tracing::info!(%address, store = %data_dir.display(), "serving");
    let served = api::serve(listener, engine, keys.authority, shutdown.clone()).await;
    shutdown.cancel();
    stopped.await?.and(served)
}

fn add_administrator(path: &Path, authority: &Authority, mut address: SocketAddr) -> anyhow::Result<()> {
    let mut file = Contexts::load(path)?;
    if file.contexts.values().any(|context| context.hub.ca == authority.pem) {
        return Ok(());
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let names = std::iter::once("default".to_owned()).chain((2..).map(|number| format!("hub-{number}")));
    let name = names.take(file.contexts.len() + 1).find(|name| !file.contexts.contains_key(name)).expect("one is free");
    let hub = authority.administrator("admin", format!("https://{address}"))?;
    file.contexts.insert(name.clone(), Context { namespace: Default::default(), hub });
    // Someone who works with another hub must not find their commands going here.
    if !file.contexts.contains_key(&file.current_context) {
        file.current_context.clone_from(&name);
    }
    file.save(path)?;
    tracing::info!(context = name, file = %path.display(), "added an administrator's context");
    Ok(())
}
