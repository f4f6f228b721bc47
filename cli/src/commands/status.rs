use std::{io::IsTerminal, time::Duration};

use anyhow::Result;
use futures::StreamExt;
use jiff::Timestamp;
use slicefed_crds::view::Overview;
use slicefed_proto::v1::{Empty, read_request::Query};

use super::show_each;
use crate::{
    hub::{Hub, Update},
    output::{self, DataFormat, Page, Tone},
    views::overview::overview,
};

const FLEET: Query = Query::Overview(Empty {});
/// Ages grow while nothing else changes.
const REDRAW_AFTER: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Status {
    /// Keep it up to date
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    format: DataFormat,
}

impl Status {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        match (self.watch, self.format.output) {
            (false, Some(data)) => data.print(&hub.read::<Overview>(FLEET).await?),
            (false, None) => overview(&hub.read(FLEET).await?, Timestamp::now())?.print(),
            (true, Some(data)) => show_each(hub.watch(FLEET), |fleet: Overview| data.print_next(&fleet)).await,
            (true, None) if std::io::stdout().is_terminal() => watch_on_screen(hub).await,
            (true, None) => watch_in_pipe(hub).await,
        }
    }
}

async fn watch_in_pipe(hub: &Hub) -> Result<()> {
    let mut last = Page::default();
    show_each(hub.watch(FLEET), |fleet| {
        let now = Timestamp::now();
        let page = overview(&fleet, now)?;
        if page != last {
            output::say(format!("--- {now:.0}"))?;
            page.print()?;
            last = page;
        }
        Ok(())
    })
    .await
}

async fn watch_on_screen(hub: &Hub) -> Result<()> {
    let mut updates = hub.watch(FLEET);
    let mut latest = None;
    loop {
        if let Ok(Some(update)) = tokio::time::timeout(REDRAW_AFTER, updates.next()).await {
            latest = Some(update?);
        }
        match &latest {
            Some(Update::Answer(fleet)) => overview(fleet, Timestamp::now())?.redraw()?,
            Some(Update::Interrupted(cause)) => {
                let mut page = Page::default();
                page.toned(Tone::Bad, format!("{cause}; trying again"));
                page.redraw()?;
            }
            None => {}
        }
    }
}
