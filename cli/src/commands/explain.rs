use anyhow::Result;
use slicefed_crds::view::Explanation;
use slicefed_proto::v1::read_request::Query;

use crate::{
    hub::Hub,
    output::{Cell, DataFormat, List, Page, Tone, words},
    targets::Target,
    views::{columns::Row, state_cell},
};

#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    format: DataFormat,
}

impl Explain {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let id = self.target.source(hub)?;
        let mut clusters: Vec<Explanation> = hub.read(Query::Explain(id.to_string())).await?;
        if let Some(data) = self.format.output {
            return data.print(&List::of(&clusters));
        }
        clusters.sort_by_key(|cluster| (!cluster.chosen, cluster.site.is_none()));
        let chosen = clusters.iter().filter(|cluster| cluster.chosen).count();
        let mut page = Page::default();
        page.toned(
            Tone::Strong,
            format!("{}: {chosen} of {} chosen", id.argument(), words::count(clusters.len(), "cluster")),
        );
        page.table(&clusters.iter().map(row).collect());
        page.print()
    }
}

fn row(Explanation { cluster, chosen, reason, message, site }: &Explanation) -> Row {
    let waits_for = site.as_ref().map(|site| &site.message).filter(|text| !text.is_empty() && *text != message);
    vec![
        ("CLUSTER", (&**cluster).into()),
        ("CHOSEN", if *chosen { Cell::new(Tone::Good, "yes") } else { "no".into() }),
        ("REASON", reason.into()),
        ("STATE", site.as_ref().map_or("".into(), |site| state_cell(site.state))),
        ("MESSAGE", words::join([message].into_iter().chain(waits_for), "; ").into()),
    ]
}
