//! What a client needs to reach a hub.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use slicefed_crds::limits;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use crate::v1::{admin_client::AdminClient, agent_client::AgentClient};

/// Every hub's certificate has this name. The pinned CA tells hubs apart, so any address of a hub
/// works, through NAT or a load balancer too.
pub const HUB_NAME: &str = "hub.slicefed.internal";

/// Certificates and the key are PEM. There is no `Debug`, to keep the key out of logs.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    /// `https://HOST:PORT`.
    pub server: String,
    pub ca: String,
    /// Empty for an agent that has yet to join.
    pub certificate: String,
    pub key: String,
}

#[derive(Debug, thiserror::Error)]
pub enum DialError {
    #[error("{0:?} is not a hub address: write it as https://HOST:PORT")]
    Address(String),
    #[error("cannot reach the hub at {server}")]
    Connect { server: String, source: tonic::transport::Error },
}

/// Checks a hub's address. There is no plaintext mode.
pub fn endpoint(server: &str) -> Result<Endpoint, DialError> {
    let parsed = Endpoint::from_shared(server.to_owned()).ok().filter(|_| server.starts_with("https://"));
    parsed.ok_or_else(|| DialError::Address(server.to_owned()))
}

impl Credentials {
    pub async fn connect(&self) -> Result<Channel, DialError> {
        let mut tls = ClientTlsConfig::new()
            .domain_name(HUB_NAME)
            .ca_certificate(Certificate::from_pem(&self.ca))
            .timeout(Duration::from_secs(10));
        if !self.certificate.is_empty() {
            tls = tls.identity(Identity::from_pem(&self.certificate, &self.key));
        }
        let failed = |source| DialError::Connect { server: self.server.clone(), source };
        let endpoint = (endpoint(&self.server)?.tls_config(tls).map_err(failed)?)
            .connect_timeout(Duration::from_secs(10))
            .http2_keep_alive_interval(Duration::from_secs(10))
            .keep_alive_timeout(Duration::from_secs(10));
        endpoint.connect().await.map_err(failed)
    }

    pub async fn admin(&self) -> Result<AdminClient<Channel>, DialError> {
        // A reply may hold every bundle of a hub that the caller already trusts.
        Ok(AdminClient::new(self.connect().await?).max_decoding_message_size(usize::MAX))
    }

    pub async fn agent(&self) -> Result<AgentClient<Channel>, DialError> {
        Ok(AgentClient::new(self.connect().await?).max_decoding_message_size(limits::MESSAGE_BYTES))
    }
}
