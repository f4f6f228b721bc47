use anyhow::Result;
use jiff::Timestamp;
use slicefed_crds::view::Conflict;
use slicefed_proto::v1::{Empty, read_request};

use crate::{
    hub::{Hub, Query},
    output::Page,
    targets::Selection,
    views::description,
};

#[derive(clap::Args)]
pub struct Describe {
    /// The objects, as KIND/NAME or KIND NAME
    #[arg(value_name = "KIND/NAME", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    selection: Selection,
}

impl Describe {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let ids = self.selection.resolve(&self.words, hub).await?;
        let conflicts: Vec<Conflict> = hub.read(read_request::Query::Conflicts(Empty {})).await?;
        let mut page = Page::default();
        for id in &ids {
            for item in hub.objects(&Query { with_spec: true, with_detail: true, ..Query::one(id) }).await? {
                description::describe(&mut page, &item, &conflicts, Timestamp::now())?;
            }
        }
        page.print()
    }
}
