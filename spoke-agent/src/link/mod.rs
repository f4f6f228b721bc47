//! The agent's one stream to the hub. Losing it changes nothing in the cluster.

mod identity;

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, anyhow, bail};
use slicefed_crds::work::Content;
use slicefed_proto::{
    HEARTBEAT, PROTOCOLS,
    credentials::Credentials,
    packing::unpack,
    to_json,
    v1::{AgentMessage, Check, CheckResult, Hello, HubMessage, Reports, agent_message, hub_message},
};
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Streaming;

use self::identity::Identity;
pub use self::identity::TokenSource;
use crate::{
    applier::Applier, backoff::Backoff, kubernetes::Secrets, metrics, reconcilers, surroundings::Observations,
    works::Works,
};

const REPORTS_PER_MESSAGE: usize = 200;
const OPEN_LIMIT: Duration = Duration::from_secs(30);
/// A stream that ends sooner than this does not reset the backoff.
const STEADY: Duration = Duration::from_secs(1);

type Outbox = mpsc::Sender<AgentMessage>;

pub struct Link {
    applier: Applier,
    works: Arc<Works>,
    observations: watch::Receiver<Observations>,
    cluster_uid: String,
    instance: u64,
    last_epoch: AtomicU64,
}

async fn send(outbox: &Outbox, body: Option<agent_message::Body>) -> anyhow::Result<()> {
    outbox.send(AgentMessage { body }).await.map_err(|_| anyhow!("the hub closed the stream"))
}

fn from_hub(status: tonic::Status) -> anyhow::Error {
    anyhow!("{}", status.message())
}

impl Link {
    pub fn new(
        applier: Applier,
        works: Arc<Works>,
        observations: watch::Receiver<Observations>,
        cluster_uid: String,
    ) -> Self {
        Self { applier, works, observations, cluster_uid, instance: fastrand::u64(..), last_epoch: 0.into() }
    }

    /// Returns only if the identity cannot be read.
    pub async fn run(self: Arc<Self>, secrets: Secrets, token: TokenSource) -> anyhow::Result<()> {
        metrics::CONNECTED.set(0);
        let mut identity = Identity::load(secrets, token).await?;
        if identity.is_standalone() {
            tracing::info!("no hub: reconciling local resources alone");
            return std::future::pending().await;
        }
        let (mut backoff, mut last_cause) = (Backoff::RECONNECT, String::new());
        loop {
            let started = Instant::now();
            let Err(error) = async { self.converse(&identity.credentials(&self.cluster_uid).await?).await }.await;
            if metrics::CONNECTED.get() == 1 {
                metrics::CONNECTED.set(0);
                last_cause.clear();
                backoff = if started.elapsed() > STEADY { Backoff::RECONNECT } else { backoff };
            }
            let cause = format!("{error:#}");
            if cause != last_cause {
                tracing::warn!("not connected to the hub: {cause}");
            }
            last_cause = cause;
            backoff.wait().await;
        }
    }

    async fn converse(self: &Arc<Self>, credentials: &Credentials) -> anyhow::Result<Infallible> {
        let mut client = credentials.agent().await?;
        let mut observations = self.observations.clone();
        let hello = Hello {
            oldest_protocol: *PROTOCOLS.start(),
            newest_protocol: *PROTOCOLS.end(),
            cluster_uid: self.cluster_uid.clone(),
            instance: self.instance,
            holdings_json: self
                .works
                .introduce()
                .iter()
                .map(|(work, holding)| (work.to_string(), to_json(holding)))
                .collect(),
            last_epoch: self.last_epoch.load(Ordering::Relaxed),
            reports: Some(self.reports(Some(&mut observations))),
        };
        // One slot: what cannot be sent yet stays as state, where later news replaces it.
        let (outbox, outgoing) = mpsc::channel(1);
        send(&outbox, Some(agent_message::Body::Hello(hello))).await?;
        let opened = tokio::time::timeout(OPEN_LIMIT, client.sync(ReceiverStream::new(outgoing))).await;
        let inbox = opened.context("the hub did not answer")?.map_err(from_hub)?.into_inner();
        tokio::select! {
            // The hub's reason for ending the stream says more than a failed send.
            biased;
            end = self.listen(inbox, &outbox) => end,
            end = self.speak(observations, &outbox) => end,
        }
    }

    fn reports(&self, observations: Option<&mut watch::Receiver<Observations>>) -> Reports {
        Reports {
            works_json: self
                .works
                .take_reports(REPORTS_PER_MESSAGE)
                .iter()
                .map(|(work, report)| (work.to_string(), to_json(report)))
                .collect(),
            cluster_json: observations.map(|observations| to_json(&observations.borrow_and_update().report())),
        }
    }

    async fn speak(
        &self,
        mut observations: watch::Receiver<Observations>,
        outbox: &Outbox,
    ) -> anyhow::Result<Infallible> {
        loop {
            let reports = tokio::select! {
                () = self.works.news.notified() => Some(self.reports(None)),
                Ok(()) = observations.changed() => Some(self.reports(Some(&mut observations))),
                () = tokio::time::sleep(HEARTBEAT) => None,
            };
            send(outbox, reports.map(agent_message::Body::Reports)).await?;
        }
    }

    async fn listen(self: &Arc<Self>, mut inbox: Streaming<HubMessage>, outbox: &Outbox) -> anyhow::Result<Infallible> {
        let mut batch = Vec::new();
        loop {
            match inbox.message().await.map_err(from_hub)?.context("the hub closed the stream")?.body {
                Some(hub_message::Body::Welcome(welcome)) => {
                    self.last_epoch.store(welcome.epoch, Ordering::Relaxed);
                    metrics::CONNECTED.set(1);
                    tracing::info!(protocol = welcome.protocol, "connected to the hub");
                }
                Some(hub_message::Body::Orders(orders)) => {
                    batch.extend(orders.orders);
                    if !orders.more {
                        // Unpacking a large work must not hold up the heartbeat.
                        let (works, batch) = (self.works.clone(), std::mem::take(&mut batch));
                        tokio::task::spawn_blocking(move || works.accept(batch, orders.repair_paused)).await??;
                    }
                }
                Some(hub_message::Body::Check(check)) => drop(tokio::spawn(self.clone().check(check, outbox.clone()))),
                None => bail!("the hub sent something that this protocol does not have"),
            }
        }
    }

    async fn check(self: Arc<Self>, check: Check, outbox: Outbox) -> anyhow::Result<()> {
        let content = Content::decode(&unpack(&check.packed, "")?)?;
        let objects: Vec<_> = content.objects.iter().flat_map(reconcilers::with_descendants).collect();
        let verdict = self.applier.dry_run(&content, &objects).await;
        let result = CheckResult { id: check.id, refusals: verdict.refusals, unchecked: verdict.unchecked };
        send(&outbox, Some(agent_message::Body::Checked(result))).await
    }
}
