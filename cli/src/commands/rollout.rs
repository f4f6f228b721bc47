use anyhow::Result;
use clap::ArgAction;
use slicefed_crds::{
    values::Period,
    view::{HistoryEntry, Written},
};
use slicefed_proto::v1::{SteerRequest, read_request, steer_request::Action};

use super::report_written;
use crate::{
    hub::{Hub, Query},
    output::{self, DataFormat, List, Page, words},
    targets::Target,
    views::columns::Row,
    waiting::{self, Goal, Standing},
};

#[derive(clap::Subcommand)]
pub enum Rollout {
    /// Follow a rollout until it is complete; fail if it is rolled back
    Status {
        #[command(flatten)]
        target: Target,
        /// With =false, print its state and return
        #[arg(short, long, action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
        #[arg(default_value_t = true, default_missing_value = "true", value_name = "BOOL")]
        watch: bool,
        /// How long to follow it; 0 sets no limit
        #[arg(long, value_name = "TIME", default_value = "0")]
        timeout: Period,
    },
    /// List the generations, with their authors and results
    History {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        format: DataFormat,
    },
    /// Send the change to no more clusters
    Pause(Target),
    /// Go on after a pause, or try a rolled-back change again
    Resume(Target),
    /// Let a held removal, or else the stage that waits, go ahead
    Approve(Target),
    /// Go back to an earlier generation
    Undo {
        #[command(flatten)]
        target: Target,
        /// One from `rollout history` [default: the last that was not rolled back]
        #[arg(long, value_name = "N", alias = "to-revision")]
        to_generation: Option<u64>,
    },
}

impl Rollout {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let (target, action, to_generation, done) = match self {
            Self::Status { target, watch: false, .. } => return state(hub, &target).await,
            Self::Status { target, timeout, .. } => {
                let limit = timeout.get().is_positive().then_some(timeout);
                return waiting::until(hub, &[target.source(hub)?], &Goal::RolledOut, limit).await;
            }
            Self::History { target, format } => return history(hub, &target, format).await,
            Self::Pause(target) => (target, Action::Pause, None, "paused"),
            Self::Resume(target) => (target, Action::Resume, None, "resumed"),
            Self::Approve(target) => (target, Action::Approve, None, "approved"),
            Self::Undo { target, to_generation } => (target, Action::Undo, to_generation, "undone"),
        };
        let id = target.source(hub)?;
        let request = SteerRequest { id: id.to_string(), action: action.into(), to_generation };
        let mut written: Written = hub.ask(async |admin| admin.steer(request).await).await?;
        // The hub's account is shown only when it says more.
        written.notices.retain(|notice| *notice != format!("{}: {done}", id.argument()));
        report_written(&written, &format!("{} {done}", words::name(&id)))
    }
}

async fn state(hub: &Hub, target: &Target) -> Result<()> {
    let id = target.source(hub)?;
    let name = words::name(&id);
    match Goal::RolledOut.judge(&id, hub.objects(&Query::one(&id)).await?.first())? {
        Standing::Reached => output::say(format!("{name} {}", Goal::RolledOut.reached())),
        Standing::Pending { state, .. } => output::say(format!("{name}: {state}")),
    }
}

async fn history(hub: &Hub, target: &Target, format: DataFormat) -> Result<()> {
    let entries: Vec<HistoryEntry> = hub.read(read_request::Query::History(target.source(hub)?.to_string())).await?;
    if let Some(data) = format.output {
        return data.print(&List::of(&entries));
    }
    let mut page = Page::default();
    page.table(&entries.iter().map(history_row).collect());
    page.print()
}

fn history_row(entry: &HistoryEntry) -> Row {
    vec![
        ("GENERATION", entry.generation.to_string().into()),
        ("RESULT", format!("{:?}", entry.result).into()),
        ("CLUSTERS", entry.clusters.to_string().into()),
        ("TIME", format!("{:.0}", entry.time).into()),
        ("AUTHOR", (&entry.author).into()),
        ("CAUSE", (&entry.cause).into()),
    ]
}
