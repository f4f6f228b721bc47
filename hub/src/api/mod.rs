//! The gRPC services, on one TLS port.

mod admin;
mod agents;
mod checks;
mod dispatch;
mod reads;
mod session;
mod sessions;

use std::{str::FromStr, sync::Arc, time::Duration};

use futures::{Stream, StreamExt};
use slicefed_crds::limits;
use slicefed_planner::command::Rejected;
use slicefed_proto::v1::{Reply, admin_server::AdminServer, agent_server::AgentServer};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Status, service::interceptor::InterceptedService, transport::Server};

use self::{dispatch::Packer, sessions::Sessions};
use crate::{
    engine::Engine,
    pki::{Authority, Peer},
};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
const HANDSHAKES_AT_ONCE: usize = 1024;
const AGENT_MESSAGE_BYTES: usize = 16 << 20;
/// How long calls in progress get to finish on shutdown.
const DRAIN: Duration = Duration::from_secs(3);

/// What the services share.
struct Hub {
    engine: Engine,
    authority: Authority,
    sessions: Sessions,
    packer: Packer,
    shutdown: CancellationToken,
}

#[derive(Clone)]
struct Service(Arc<Hub>);

/// The administrator's name, put on every request that reaches the admin service.
#[derive(Clone)]
struct Author(String);

pub async fn serve(
    listener: TcpListener,
    engine: Engine,
    authority: Authority,
    shutdown: CancellationToken,
) -> anyhow::Result<()> {
    let connections = connections(listener, TlsAcceptor::from(Arc::new(authority.server_config()?)));
    let hub =
        Hub { engine, authority, sessions: Sessions::default(), packer: Packer::default(), shutdown: shutdown.clone() };
    let service = Service(Arc::new(hub));

    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<AdminServer<Service>>().await;
    reporter.set_serving::<AgentServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(slicefed_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let admin = AdminServer::new(service.clone()).max_decoding_message_size(limits::MESSAGE_BYTES);
    let serving = Server::builder()
        // Frees the connections of peers that vanished. Agents are judged sooner, by their heartbeats.
        .http2_keepalive_interval(Some(Duration::from_secs(60)))
        .add_service(health)
        .add_service(InterceptedService::new(reflection().build_v1()?, administrators_only))
        .add_service(InterceptedService::new(reflection().build_v1alpha()?, administrators_only))
        .add_service(InterceptedService::new(admin, administrators_only))
        .add_service(AgentServer::new(service).max_decoding_message_size(AGENT_MESSAGE_BYTES))
        .serve_with_incoming_shutdown(connections, shutdown.cancelled());
    tokio::select! {
        result = serving => Ok(result?),
        () = async { shutdown.cancelled().await; tokio::time::sleep(DRAIN).await } => Ok(()),
    }
}

fn connections(
    listener: TcpListener,
    acceptor: TlsAcceptor,
) -> impl Stream<Item = std::io::Result<TlsStream<TcpStream>>> {
    let accepted = futures::stream::unfold(listener, async |listener| {
        loop {
            match listener.accept().await {
                Ok(connection) => return Some((connection, listener)),
                Err(error) => {
                    // Out of descriptors, most likely: trying again at once would spin.
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    });
    let handshakes = accepted.map(move |(stream, peer)| {
        let acceptor = acceptor.clone();
        tokio::spawn(async move {
            stream.set_nodelay(true).ok()?;
            let handshake = tokio::time::timeout(HANDSHAKE_LIMIT, acceptor.accept(stream)).await.ok()?;
            handshake.inspect_err(|error| tracing::debug!(%peer, %error, "refused a connection")).ok()
        })
    });
    handshakes.buffer_unordered(HANDSHAKES_AT_ONCE).filter_map(async |handshake| handshake.ok().flatten().map(Ok))
}

/// Identity comes from the certificate alone.
fn peer<T>(request: &Request<T>) -> Result<Peer, Status> {
    let peer = request.peer_certs().and_then(|chain| Peer::named_by(chain.first()?));
    peer.ok_or_else(|| Status::unauthenticated("this call needs a client certificate from the hub's CA"))
}

fn administrators_only(mut request: Request<()>) -> Result<Request<()>, Status> {
    match peer(&request)? {
        Peer::Administrator(name) => request.extensions_mut().insert(Author(name)),
        Peer::Agent(_) => return Err(Status::permission_denied("an agent's certificate cannot use the admin API")),
    };
    Ok(request)
}

fn refused(rejected: Rejected) -> Status {
    match rejected {
        Rejected::NotFound(message) => Status::not_found(message),
        Rejected::Invalid(message) => Status::failed_precondition(message),
        Rejected::Denied(message) => Status::permission_denied(message),
    }
}

fn parse<T: FromStr<Err = String>>(text: &str) -> Result<T, Status> {
    text.parse().map_err(Status::invalid_argument)
}

fn from_json<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T, Status> {
    serde_json::from_slice(json).map_err(|error| Status::invalid_argument(format!("malformed JSON: {error}")))
}

fn reply(value: &impl serde::Serialize) -> Reply {
    Reply { json: slicefed_proto::to_json(value) }
}

/// Runs work whose length depends on the input off the threads that carry heartbeats.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Status::internal("the hub failed on this request; see its log"))
}
