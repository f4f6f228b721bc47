//! One agent's stream, from its hello to its end.

use std::{convert::Infallible, net::SocketAddr, time::Duration};

use jiff::Timestamp;
use slicefed_crds::{
    hub::Id,
    limits::REPORT_BYTES,
    values::Name,
    work::{ClusterReport, Report},
};
use slicefed_planner::command::{AgentIdentity, Hello};
use slicefed_proto::{
    PROTOCOLS,
    v1::{AgentMessage, HubMessage, Reports, Welcome, agent_message::Body, hub_message},
};
use tonic::{Status, Streaming};

use super::{
    Hub, dispatch, from_json, parse, refused,
    sessions::{Outbox, Session},
};

/// More than two heartbeats, by the hub's monotonic clock.
const SILENCE: Duration = Duration::from_secs(8);
/// A hello lists every work, and may be slow to cross a thin link.
const HELLO_LIMIT: Duration = Duration::from_secs(60);

async fn next(inbox: &mut Streaming<AgentMessage>, limit: Duration) -> Result<Option<Body>, Status> {
    match tokio::time::timeout(limit, inbox.message()).await {
        Ok(Ok(Some(message))) => Ok(message.body),
        Ok(Err(error)) if error.code() == tonic::Code::OutOfRange => Err(error),
        Ok(_) => Err(Status::unavailable("the agent closed its stream")),
        Err(_) => Err(Status::unavailable("the agent fell silent")),
    }
}

pub(super) async fn send(outbox: &Outbox, body: hub_message::Body) -> Result<(), Status> {
    outbox
        .send(Ok(HubMessage { body: Some(body) }))
        .await
        .map_err(|_| Status::unavailable("the agent closed its stream"))
}

type Decoded = (Option<ClusterReport>, Vec<(Id, Report)>);

fn decode(reports: Reports) -> Result<Decoded, Status> {
    if reports.works_json.values().chain(&reports.cluster_json).any(|json| json.len() > REPORT_BYTES) {
        return Err(Status::invalid_argument("a report is over the size limit"));
    }
    let works = reports.works_json.iter().map(|(work, json)| Ok((parse(work)?, from_json(json)?)));
    Ok((reports.cluster_json.as_deref().map(from_json).transpose()?, works.collect::<Result<_, Status>>()?))
}

pub(super) async fn run(
    hub: &Hub,
    agent: &AgentIdentity,
    address: Option<SocketAddr>,
    mut inbox: Streaming<AgentMessage>,
    outbox: &Outbox,
) -> Result<Infallible, Status> {
    let cluster = &agent.cluster;
    let Some(Body::Hello(said)) = next(&mut inbox, HELLO_LIMIT).await? else {
        return Err(Status::invalid_argument("a stream begins with a hello"));
    };
    let offered = said.oldest_protocol..=said.newest_protocol;
    let protocol = slicefed_proto::agree(offered.clone()).ok_or_else(|| {
        Status::failed_precondition(format!(
            "the agent speaks protocols {offered:?} and the hub {PROTOCOLS:?}; upgrade the older one"
        ))
    })?;
    hub.engine.world().check_trust(agent).map_err(refused)?;
    let from = address.map_or(String::new(), |address| format!(" at {}", address.ip()));
    if said.cluster_uid != agent.uid {
        return Err(
            refuse_impostor(hub, cluster, format!("the Kubernetes cluster {:.64}{from}", said.cluster_uid)).await
        );
    }
    let Some(claim) = hub.sessions.claim(cluster, said.instance, outbox).await else {
        return Err(refuse_impostor(hub, cluster, format!("a second agent{from}")).await);
    };

    let holdings = said.holdings_json.iter().map(|(work, json)| Ok((parse(work)?, from_json(json)?)));
    let hello = Hello { holdings: holdings.collect::<Result<_, Status>>()?, last_epoch: said.last_epoch };
    let ((about_cluster, works), identity) = (decode(said.reports.unwrap_or_default())?, agent.clone());
    let connected = hub.engine.command(move |world, now| {
        world.transact(now, |world| {
            world.connect(&identity, &hello, now)?;
            world.report(&identity.cluster, about_cluster, works, now);
            Ok((hello.holdings, world.lineage.latest.epoch))
        })
    });
    let (holdings, epoch) = connected.await?.map_err(refused)?;
    tracing::info!(%cluster, protocol, works = holdings.len(), "connected");

    let mut last_report = Timestamp::now();
    let speak = async {
        send(outbox, hub_message::Body::Welcome(Welcome { protocol, epoch })).await?;
        dispatch::keep_in_step(hub, agent, holdings, outbox).await
    };
    let end = tokio::select! {
        end = speak => end,
        end = listen(hub, cluster, &claim.session, &mut inbox, &mut last_report) => end,
        () = claim.session.superseded.cancelled() => Err(Status::aborted("the agent has connected again")),
        () = hub.shutdown.cancelled() => return Err(Status::unavailable("the hub is shutting down")),
    };
    // Queued before the claim is given up, so that it cannot overtake the next connection.
    let cluster = cluster.clone();
    hub.engine.observe(move |world, now| world.disconnect(&cluster, last_report, now)).await;
    end
}

async fn refuse_impostor(hub: &Hub, cluster: &Name, other: String) -> Status {
    let (refusal, cluster) = (
        Status::already_exists(format!("the identity of {cluster} belongs to another cluster or agent")),
        cluster.clone(),
    );
    hub.engine.observe(move |world, now| world.note_impostor(&cluster, other, now)).await;
    refusal
}

async fn listen(
    hub: &Hub,
    cluster: &Name,
    session: &Session,
    inbox: &mut Streaming<AgentMessage>,
    last_report: &mut Timestamp,
) -> Result<Infallible, Status> {
    loop {
        let body = next(inbox, SILENCE).await?;
        *last_report = Timestamp::now();
        session.heard.notify_waiters();
        match body {
            Some(Body::Reports(reports)) => {
                let ((about_cluster, works), cluster) = (decode(reports)?, cluster.clone());
                hub.engine.observe(move |world, now| world.report(&cluster, about_cluster, works, now)).await;
            }
            Some(Body::Checked(result)) => {
                drop(session.checks.lock().remove(&result.id).map(|waiter| waiter.send(result)))
            }
            Some(Body::Hello(_)) => return Err(Status::invalid_argument("a stream has one hello")),
            None => {}
        }
    }
}
