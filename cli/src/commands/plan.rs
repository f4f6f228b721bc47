use std::{collections::BTreeSet, process::ExitCode};

use anyhow::{Result, ensure};
use slicefed_crds::view::{Preview, Verdict};
use slicefed_proto::v1::PlanRequest;

use super::read_documents;
use crate::{
    hub::{Hub, Scope},
    input::Files,
    output::{DataFormat, words},
    views::preview,
};

/// The exit codes of `kubectl diff`.
const CHANGES: u8 = 1;
pub const FAILED: u8 = 2;

#[derive(clap::Args)]
pub struct Plan {
    #[command(flatten)]
    files: Files,
    /// Do not ask the clusters for server-side dry runs
    #[arg(long)]
    no_checks: bool,
    #[command(flatten)]
    format: DataFormat,
}

impl Plan {
    pub async fn run(self, hub: &Hub, scope: &Scope) -> Result<ExitCode> {
        let mut input = read_documents(&self.files, hub, scope)?;
        let request = PlanRequest { documents: std::mem::take(&mut input.encoded), skip_checks: self.no_checks };
        let plan: Preview = hub.ask(async |admin| admin.plan(request).await).await?;
        match self.format.output {
            Some(data) => data.print(&plan)?,
            None if plan.refusals.is_empty() => preview::preview(&plan).print()?,
            None => {}
        }
        input.check_refusals(&plan.refusals)?;
        let checks = plan.works.iter().flat_map(|work| &work.checks);
        let refusing: BTreeSet<_> =
            checks.filter(|check| check.verdict == Verdict::Refused).map(|check| &check.cluster).collect();
        ensure!(refusing.is_empty(), "the dry run was refused on {}", words::some(&Vec::from_iter(&refusing)));
        Ok(if preview::has_changes(&plan) { CHANGES.into() } else { ExitCode::SUCCESS })
    }
}
