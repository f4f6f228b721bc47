use anyhow::{Result, bail};
use slicefed_crds::view::HandOver;
use slicefed_proto::v1::read_request::Query;

use super::diagnose::Sites;
use crate::{
    hub::Hub,
    output::{Data, DataFormat},
    targets,
};

#[derive(clap::Args)]
pub struct Export {
    /// One intent, as KIND/NAME. Every intent of every tenant, if absent
    #[arg(value_name = "KIND/NAME", num_args = 0..=2)]
    words: Vec<String>,
    #[command(flatten)]
    sites: Sites,
    #[command(flatten)]
    format: DataFormat,
}

impl Export {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let intents = if self.words.is_empty() { Vec::new() } else { targets::ids(&self.words, &hub.namespace)? };
        if intents.len() > 1 {
            bail!("name one intent, or none for all");
        }
        let hand_over: HandOver = hub.read(Query::HandOver(self.sites.query(intents.first()))).await?;
        self.format.output.unwrap_or(Data::Yaml).print(&hand_over)
    }
}
