use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use slicefed_crds::{
    hub::{Document, Id, Kind},
    values::Period,
    view::Removal,
};
use slicefed_proto::v1::DeleteRequest;

use super::read_documents;
use crate::{
    hub::{Hub, Scope},
    input::Files,
    output::{self, Page, words},
    targets::{self, Selection},
    views::removals,
    waiting::{self, Goal},
};

#[derive(clap::Args)]
pub struct Delete {
    /// The objects, as KIND/NAME or KIND NAME
    #[arg(value_name = "KIND/NAME", required_unless_present = "paths", conflicts_with = "paths")]
    words: Vec<String>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    consent: Consent,
    /// Wait until every cluster has confirmed the removal
    #[arg(long, conflicts_with = "dry_run")]
    wait: bool,
    /// How long to wait
    #[arg(long, value_name = "TIME", default_value = "10m", requires = "wait")]
    timeout: Period,
}

#[derive(clap::Args)]
pub struct Forget {
    /// The clusters, as cluster/NAME or NAME
    #[arg(value_name = "CLUSTER", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Only list what would go
    #[arg(long)]
    dry_run: bool,
}

impl Delete {
    pub async fn run(self, hub: &Hub, scope: &Scope) -> Result<()> {
        let ids = if self.files.paths.is_empty() {
            self.selection.resolve(&self.words, hub).await?
        } else {
            ensure!(!self.selection.is_given(), "give -f, or a kind with -l or --all, not both");
            read_documents(&self.files, hub, scope)?.documents.iter().map(Document::id).collect()
        };
        let removals = self.consent.delete(hub, &ids).await?;
        if self.wait {
            return waiting::until(hub, &ids, &Goal::Deleted, Some(self.timeout)).await;
        }
        if let Some(pending) =
            removals.iter().find(|removal| !removal.clusters.is_empty() && ids.contains(&removal.work))
        {
            let follow = format!("slicefed wait {} --for=delete", pending.work.argument());
            output::note(format!("Removal is in progress until each cluster confirms it. To follow it: {follow}"));
        }
        Ok(())
    }
}

impl Forget {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        self.consent.delete(hub, &targets::clusters(&self.words)?).await.map(drop)
    }
}

impl Consent {
    /// Returns the removals that were ordered.
    async fn delete(&self, hub: &Hub, ids: &[Id]) -> Result<Vec<Removal>> {
        let mut listed = Vec::new();
        if self.dry_run || !self.yes {
            listed = request(hub, ids, true).await?;
            let mut page = Page::default();
            ids.iter().for_each(|id| page.line(format!("{} would be {}", id.argument(), fate(id))));
            listed.iter().for_each(|removal| removals::removal(&mut page, removal));
            page.print()?;
            if self.dry_run {
                return Ok(Vec::new());
            }
            confirm()?;
        }
        let ordered = request(hub, ids, false).await?;
        let mut page = Page::default();
        // The fleet may have changed while the question was open.
        if ordered != listed {
            ordered.iter().for_each(|removal| removals::removal(&mut page, removal));
        }
        ids.iter().for_each(|id| page.line(format!("{} {}", words::name(id), fate(id))));
        page.print()?;
        Ok(ordered)
    }
}

async fn request(hub: &Hub, ids: &[Id], dry_run: bool) -> Result<Vec<Removal>> {
    let request = DeleteRequest { ids: ids.iter().map(Id::to_string).collect(), dry_run };
    let mut removals: Vec<Removal> = hub.ask(async |admin| admin.delete(request).await).await?;
    // A work that is listed without being deleted is one that stays on a forgotten cluster.
    if ids.iter().any(|id| id.kind == Kind::Cluster) {
        removals.iter_mut().for_each(|removal| removal.orphaned |= !ids.contains(&removal.work));
    }
    Ok(removals)
}

fn fate(id: &Id) -> &'static str {
    if id.kind == Kind::Cluster { "forgotten" } else { "deleted" }
}

fn confirm() -> Result<()> {
    ensure!(io::stdin().is_terminal(), "nothing was deleted: there is no terminal to ask on; pass --yes to go ahead");
    output::write_aside("Go ahead? [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was deleted");
    Ok(())
}
