//! The agent's key and certificate, and joining to get them. The key never leaves the cluster.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, anyhow};
use rcgen::{CertificateParams, KeyPair};
use serde::{Deserialize, Serialize};
use slicefed_proto::{credentials::Credentials, to_json, token::JoinToken, v1::JoinRequest};
use tonic::Code;

use crate::{
    backoff::until_done,
    kubernetes::Secrets,
    works::{FORMAT, check_format},
};

const NAME: &str = "slicefed-identity";
const JOIN_LIMIT: Duration = Duration::from_secs(30);

pub struct TokenSource {
    pub file: Option<PathBuf>,
    /// Replaces the address in the token.
    pub hub: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    credentials: Option<Credentials>,
    /// The hash of the token that they came from.
    joined_with: String,
    /// Saved before it is offered, so that a join whose reply is lost can be repeated.
    next_key: Option<String>,
}

pub(super) struct Identity {
    secrets: Secrets,
    source: TokenSource,
    stored: Stored,
    /// A token that the hub has turned down for good.
    refused: Option<String>,
}

impl Identity {
    pub async fn load(secrets: Secrets, source: TokenSource) -> anyhow::Result<Self> {
        let stored = until_done("read the identity", || secrets.read(NAME)).await.map(|data| {
            check_format(NAME, &data)?;
            let parsed = data.get("identity").and_then(|json| serde_json::from_slice(json).ok());
            parsed.with_context(|| format!("the Secret {NAME} is damaged; delete it, and join again"))
        });
        Ok(Self { secrets, source, stored: stored.transpose()?.unwrap_or_default(), refused: None })
    }

    pub fn is_standalone(&self) -> bool {
        self.stored.credentials.is_none() && self.source.file.is_none()
    }

    /// Joins first if the token file holds a token that has not been tried. A failed join keeps the old identity.
    pub async fn credentials(&mut self, cluster_uid: &str) -> anyhow::Result<Credentials> {
        let joined = self.join_if_asked(cluster_uid).await;
        let Some(mut credentials) = self.stored.credentials.clone() else {
            return Err(joined.err().unwrap_or_else(|| anyhow!("waiting for a new join token")));
        };
        joined.inspect_err(|error| tracing::warn!("keeping the present identity: {error:#}")).ok();
        credentials.server = self.source.hub.clone().unwrap_or(credentials.server);
        Ok(credentials)
    }

    async fn join_if_asked(&mut self, cluster_uid: &str) -> anyhow::Result<()> {
        // A token is needed once, so its file may well be gone.
        let Some(path) = self.source.file.as_ref().filter(|path| path.exists() || self.stored.credentials.is_none())
        else {
            return Ok(());
        };
        let token: JoinToken =
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?.parse()?;
        let hash = blake3::hash(&token.secret).to_string();
        if hash == self.stored.joined_with || self.refused.as_ref() == Some(&hash) {
            return Ok(());
        }
        let key = self.stored.next_key.as_deref().map_or_else(KeyPair::generate, KeyPair::from_pem)?;
        if self.stored.next_key.is_none() {
            self.save(Stored { next_key: Some(key.serialize_pem()), ..self.stored.clone() }).await?;
        }

        let server = self.source.hub.as_ref().unwrap_or(&token.hub_address).clone();
        let anonymous = Credentials { server, ca: token.ca_pem(), ..Credentials::default() };
        let csr_pem = CertificateParams::default().serialize_request(&key)?.pem()?;
        let request = JoinRequest { secret: token.secret.to_vec(), csr_pem, cluster_uid: cluster_uid.to_owned() };
        let reply = tokio::time::timeout(JOIN_LIMIT, anonymous.agent().await?.join(request))
            .await
            .context("the hub did not answer")?;
        let reply = reply.map_err(|status| {
            self.refused = (status.code() == Code::PermissionDenied).then(|| hash.clone());
            anyhow!("cannot join: {}", status.message())
        })?;
        let joined = reply.into_inner();
        let credentials = Credentials { certificate: joined.certificate_pem, key: key.serialize_pem(), ..anonymous };
        self.save(Stored { credentials: Some(credentials), joined_with: hash, next_key: None }).await?;
        tracing::info!(cluster = joined.cluster, "joined");
        Ok(())
    }

    async fn save(&mut self, stored: Stored) -> anyhow::Result<()> {
        let exists = self.stored.credentials.is_some() || self.stored.next_key.is_some();
        let written =
            self.secrets.write(NAME, "identity", &[("format", FORMAT), ("identity", &to_json(&stored))], exists).await;
        written
            .map_err(|error| anyhow!(error.about(&slicefed_crds::work::ObjectKey::new("v1", "Secret", "", NAME))))?;
        self.stored = stored;
        Ok(())
    }
}
