//! The agent service.

use jiff::Timestamp;
use rcgen::{CertificateSigningRequestParams, PublicKeyData};
use slicefed_proto::v1::{AgentMessage, HubMessage, JoinReply, JoinRequest, agent_server::Agent};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use super::{Service, peer, refused, session};
use crate::pki::{Peer, fingerprint};

const CSR_BYTES: usize = 8 << 10;

#[tonic::async_trait]
impl Agent for Service {
    type SyncStream = ReceiverStream<Result<HubMessage, Status>>;

    async fn join(&self, request: Request<JoinRequest>) -> Result<Response<JoinReply>, Status> {
        let JoinRequest { secret, csr_pem, cluster_uid } = request.into_inner();
        let is_uid =
            (1..=64).contains(&cluster_uid.len()) && cluster_uid.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let csr =
            (is_uid && csr_pem.len() <= CSR_BYTES).then(|| CertificateSigningRequestParams::from_pem(&csr_pem).ok());
        let public_key = csr
            .flatten()
            .ok_or_else(|| Status::invalid_argument("the CSR or the cluster's UID is malformed"))?
            .public_key;
        let key = fingerprint(&public_key.subject_public_key_info());
        // Anyone may call this, so a bad token never reaches the engine's queue.
        self.0.engine.world().token(&secret, key, Timestamp::now()).map_err(refused)?;

        let joined = self
            .0
            .engine
            .command(move |world, now| world.transact(now, |world| world.join(&secret, key, &cluster_uid, now)));
        let agent = joined.await?.map_err(refused)?;
        tracing::info!(cluster = %agent.cluster, "joined");
        let certificate =
            self.0.authority.agent(&agent, &public_key).map_err(|error| Status::internal(error.to_string()))?;
        Ok(Response::new(JoinReply { certificate_pem: certificate, cluster: agent.cluster.to_string() }))
    }

    async fn sync(&self, request: Request<Streaming<AgentMessage>>) -> Result<Response<Self::SyncStream>, Status> {
        let Peer::Agent(agent) = peer(&request)? else {
            return Err(Status::permission_denied("only an agent's certificate can open an agent's stream"));
        };
        // One slot, so that a slow agent holds up its own orders and nothing else.
        let (outbox, stream) = mpsc::channel(1);
        let (hub, address) = (self.0.clone(), request.remote_addr());
        tokio::spawn(async move {
            let Err(end) = session::run(&hub, &agent, address, request.into_inner(), &outbox).await;
            tracing::info!(cluster = %agent.cluster, cause = end.message(), "stream ended");
            outbox.try_send(Err(end)).ok();
        });
        Ok(Response::new(stream.into()))
    }
}
