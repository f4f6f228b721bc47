use anyhow::{Result, ensure};
use slicefed_crds::values::{Name, Period};
use slicefed_proto::{credentials::endpoint, v1::CreateTokenRequest};

use super::edit::label;
use crate::{hub::Hub, output, targets::value};

const LONGEST_TTL: Period = Period::seconds(24 * 3600);

#[derive(clap::Subcommand)]
pub enum Token {
    /// Print a token with which one cluster can join, once
    Create {
        /// The name that the cluster gets
        #[arg(value_parser = |text: &str| value::<Name>(text.strip_prefix("cluster/").unwrap_or(text)))]
        cluster: Name,
        /// A label for the cluster; may be repeated
        #[arg(long = "label", value_name = "KEY=VALUE", value_parser = label, value_delimiter = ',')]
        labels: Vec<(String, String)>,
        /// How long the token works, up to 24h
        #[arg(long, value_name = "TIME", default_value = "15m")]
        ttl: Period,
        /// Where the agent reaches the hub, as https://HOST:PORT [default: the context's server]
        #[arg(long, value_name = "URL")]
        hub_address: Option<String>,
        /// Let a different Kubernetes cluster take over the name
        #[arg(long)]
        replace: bool,
    },
}

impl Token {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let Self::Create { cluster, labels, ttl, hub_address, replace } = self;
        ensure!((Period::seconds(1)..=LONGEST_TTL).contains(&ttl), "--ttl must be from 1s to {LONGEST_TTL}");
        let address = hub_address.as_deref().unwrap_or(hub.server());
        endpoint(address)?;
        let request = CreateTokenRequest {
            cluster: cluster.to_string(),
            labels: labels.into_iter().collect(),
            ttl_seconds: ttl.get().as_secs().try_into()?,
            hub_address: address.into(),
            replace,
        };
        let reply = hub.call(async |admin| admin.create_token(request).await).await?;
        output::say(&reply.token)?;
        output::note(format!("Give this token to the agent of {cluster}. It works once, until {}.", reply.expires));
        if hub_address.is_none() {
            output::note(format!("The agent will dial {address}; if it cannot reach that, pass --hub-address."));
        }
        Ok(())
    }
}
