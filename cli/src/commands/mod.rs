//! The subcommands.

mod apply;
mod catalog;
mod context;
mod delete;
mod describe;
mod diagnose;
mod edit;
mod explain;
mod export;
mod get;
mod plan;
mod resolve;
mod rollout;
mod status;
mod token;
mod validate;
mod wait;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::CommandFactory;
use futures::{Stream, StreamExt};
use slicefed_crds::view::Written;

use crate::{
    hub::{Hub, Scope, Update},
    input::{Files, Input, Tenant},
    output::{self, words},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create or update objects: all of them, or none
    Apply(apply::Apply),
    /// Show what an apply would do. Exits with 0 for no change, 1 for changes, 2 for an error
    #[command(alias = "diff")]
    Plan(plan::Plan),
    /// Check documents without a hub
    Validate(validate::Validate),
    /// Show the fleet at a glance
    Status(status::Status),
    /// List objects or conflicts
    Get(get::Get),
    /// Show how an object is doing, and why
    Describe(describe::Describe),
    /// Say why each cluster was or was not chosen, and what it waits for
    Explain(explain::Explain),
    /// Name the hop at which a slice fails at a site. Exits with 1 if one does
    Diagnose(diagnose::Diagnose),
    /// Print what gNBs, subscriber records and the data network need for slices
    Export(export::Export),
    /// Browse slice templates, and print a starter intent
    #[command(subcommand)]
    Catalog(catalog::Catalog),
    /// Wait for a condition or a deletion
    Wait(wait::Wait),
    /// Follow and steer a rollout
    #[command(subcommand)]
    Rollout(rollout::Rollout),
    /// Delete objects, and remove their work from the clusters
    Delete(delete::Delete),
    /// Settle a conflict
    Resolve(resolve::Resolve),
    /// Set or remove labels
    Label(edit::Label),
    /// Keep new work off clusters
    Cordon(edit::Clusters),
    /// Let cordoned or drained clusters take work again
    Uncordon(edit::Clusters),
    /// Move or remove the work of clusters, and keep new work off them
    Drain(edit::Clusters),
    /// Set or remove taints of clusters
    Taint(edit::Taint),
    /// Pause or resume the repair of drift in clusters
    #[command(subcommand)]
    Repair(edit::Repair),
    /// Forget clusters that are gone for good, and list what is left on them
    Forget(delete::Forget),
    /// Make tokens with which clusters join
    #[command(subcommand)]
    Token(token::Token),
    /// Choose and edit the hubs that this command line knows
    #[command(subcommand)]
    Context(context::Context),
    /// Run a local fleet of real control planes
    #[command(subcommand)]
    Sandbox(slicefed_sandbox::Command),
    /// Print a shell's completion script
    Completion { shell: clap_complete::Shell },
}

impl Command {
    pub fn failure_code(&self) -> ExitCode {
        if matches!(self, Self::Plan(_)) { plan::FAILED.into() } else { ExitCode::FAILURE }
    }

    pub async fn run(self, scope: &Scope) -> Result<ExitCode> {
        let hub = || Hub::new(scope);
        match self {
            Self::Plan(plan) => return plan.run(&hub()?, scope).await,
            Self::Apply(apply) => apply.run(&hub()?, scope).await,
            Self::Validate(validate) => validate.run(scope),
            Self::Status(status) => status.run(&hub()?).await,
            Self::Get(get) => get.run(&hub()?, scope).await,
            Self::Describe(describe) => describe.run(&hub()?).await,
            Self::Explain(explain) => explain.run(&hub()?).await,
            Self::Diagnose(diagnose) => return diagnose.run(&hub()?).await,
            Self::Export(export) => export.run(&hub()?).await,
            Self::Catalog(catalog) => catalog.run(&hub()?).await,
            Self::Wait(wait) => wait.run(&hub()?).await,
            Self::Rollout(rollout) => rollout.run(&hub()?).await,
            Self::Delete(delete) => delete.run(&hub()?, scope).await,
            Self::Resolve(resolve) => resolve.run(&hub()?).await,
            Self::Label(label) => label.run(&hub()?).await,
            Self::Cordon(clusters) => clusters.cordon(&hub()?).await,
            Self::Uncordon(clusters) => clusters.uncordon(&hub()?).await,
            Self::Drain(clusters) => clusters.drain(&hub()?).await,
            Self::Taint(taint) => taint.run(&hub()?).await,
            Self::Repair(repair) => repair.run(&hub()?).await,
            Self::Forget(forget) => forget.run(&hub()?).await,
            Self::Token(token) => token.run(&hub()?).await,
            Self::Context(context) => context.run(scope),
            Self::Sandbox(sandbox) => slicefed_sandbox::run(sandbox).await,
            Self::Completion { shell } => {
                // The generator panics if its writer fails, as a closed pipe would.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "slicefed", &mut script);
                output::write(&script)
            }
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

fn read_documents(files: &Files, hub: &Hub, scope: &Scope) -> Result<Input> {
    files.read(Tenant { name: &hub.namespace, explicit: scope.namespace.is_some() })
}

/// Reports a write that has no documents to point into.
fn report_written(written: &Written, done: &str) -> Result<()> {
    ensure!(written.refusals.is_empty(), words::join(written.refusals.iter().map(|refusal| &refusal.problem), "\n"));
    output::say(done)?;
    report_notices(written);
    Ok(())
}

fn report_notices(written: &Written) {
    written.notices.iter().for_each(|notice| output::note(format!("notice: {notice}")));
}

/// Shows each answer of a watch for as long as anyone reads, and mentions each outage once.
async fn show_each<T>(
    mut updates: impl Stream<Item = Result<Update<T>>> + Unpin,
    mut show: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut interrupted = false;
    while output::has_reader()
        && let Some(update) = updates.next().await
    {
        let update = update?;
        let mentioned = std::mem::replace(&mut interrupted, matches!(update, Update::Interrupted(_)));
        match update {
            Update::Answer(answer) => show(answer)?,
            Update::Interrupted(cause) if !mentioned => output::note(format!("{cause}; trying again")),
            Update::Interrupted(_) => {}
        }
    }
    Ok(())
}
