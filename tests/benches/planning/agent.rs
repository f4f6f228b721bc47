//! An agent with no Kubernetes behind it, on the real protocol.

use anyhow::{Context, Result};
use rcgen::{CertificateParams, KeyPair};
use slicefed_crds::work::{Health, Outcome, Report};
use slicefed_proto::{
    HEARTBEAT, PROTOCOLS,
    credentials::Credentials,
    to_json,
    token::JoinToken,
    v1::{AgentMessage, Hello, JoinRequest, Reports, agent_message, hub_message, order::Action},
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

pub async fn join(token: &JoinToken, uid: &str) -> Result<Credentials> {
    let key = KeyPair::generate()?;
    let anonymous = Credentials { server: token.hub_address.clone(), ca: token.ca_pem(), ..Credentials::default() };
    let csr_pem = CertificateParams::default().serialize_request(&key)?.pem()?;
    let request = JoinRequest { secret: token.secret.to_vec(), csr_pem, cluster_uid: uid.to_owned() };
    let certificate = anonymous.agent().await?.join(request).await?.into_inner().certificate_pem;
    Ok(Credentials { certificate, key: key.serialize_pem(), ..anonymous })
}

/// Heartbeats, and reports each order as carried out, until the stream ends.
pub async fn serve(credentials: Credentials, cluster_uid: String) -> Result<()> {
    let (outbox, stream) = mpsc::channel(16);
    let (oldest_protocol, newest_protocol) = PROTOCOLS.into_inner();
    let reports = Some(Reports { cluster_json: Some(br#"{"facts": {}}"#.into()), ..Reports::default() });
    let hello = Hello { oldest_protocol, newest_protocol, cluster_uid, instance: 1, reports, ..Hello::default() };
    outbox.send(AgentMessage { body: Some(agent_message::Body::Hello(hello)) }).await?;
    let mut inbox = credentials.agent().await?.sync(ReceiverStream::new(stream)).await?.into_inner();
    loop {
        let mut reports = Reports::default();
        if let Ok(message) = tokio::time::timeout(HEARTBEAT, inbox.message()).await
            && let Some(hub_message::Body::Orders(orders)) = message?.context("the hub closed the stream")?.body
        {
            for order in orders.orders {
                let health = if matches!(order.action, Some(Action::Put(_))) { Health::Ready } else { Health::Removed };
                let revision = order.revision.context("an order has no revision")?.try_into()?;
                let report = Report { revision, outcome: Outcome { health, ..Outcome::default() } };
                reports.works_json.insert(order.work, to_json(&report));
            }
        }
        let body = (!reports.works_json.is_empty()).then_some(agent_message::Body::Reports(reports));
        outbox.send(AgentMessage { body }).await?;
    }
}
