use anyhow::Result;
use slicefed_crds::{
    values::Period,
    view::{Applied, Written},
};
use slicefed_proto::v1::ApplyRequest;

use super::{read_documents, report_notices};
use crate::{
    hub::{Hub, Scope},
    input::Files,
    output::{Page, words},
    waiting::{self, Goal},
};

#[derive(clap::Args)]
pub struct Apply {
    #[command(flatten)]
    files: Files,
    /// Wait until the intents, bundles and cores are Ready; fail if one is rolled back
    #[arg(long)]
    wait: bool,
    /// How long to wait
    #[arg(long, value_name = "TIME", default_value = "10m", requires = "wait")]
    timeout: Period,
}

impl Apply {
    pub async fn run(self, hub: &Hub, scope: &Scope) -> Result<()> {
        let mut input = read_documents(&self.files, hub, scope)?;
        let request = ApplyRequest { documents: std::mem::take(&mut input.encoded) };
        let written: Written = hub.ask(async |admin| admin.apply(request).await).await?;
        input.check_refusals(&written.refusals)?;
        let mut page = Page::default();
        for Applied { id, change } in &written.applied {
            page.line(format!("{} {}", words::name(id), format!("{change:?}").to_lowercase()));
        }
        page.print()?;
        report_notices(&written);
        if self.wait {
            let ids = written.applied.into_iter().map(|applied| applied.id);
            let sources: Vec<_> = ids.filter(|id| id.kind.is_source()).collect();
            waiting::until(hub, &sources, &Goal::Ready, Some(self.timeout)).await?;
        }
        Ok(())
    }
}
