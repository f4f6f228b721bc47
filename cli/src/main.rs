//! The slicefed command line.
//!
//! [`commands`] read documents through [`input`], call the [`hub`], lay its answers out with [`views`], and print
//! through [`output`].

mod commands;
mod hub;
mod input;
mod output;
mod targets;
mod views;
mod waiting;

use std::process::ExitCode;

use clap::Parser;

use crate::{commands::Command, hub::Scope};

/// Rolls network slices, and the platform under them, out to a fleet of Kubernetes clusters
#[derive(Parser)]
#[command(name = "slicefed", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    scope: Scope,
}

fn main() -> ExitCode {
    slicefed_proto::install_crypto();
    let cli = Cli::parse();
    let failure = cli.command.failure_code();
    run(cli).unwrap_or_else(|error| {
        output::report(&error);
        failure
    })
}

fn run(Cli { command, scope }: Cli) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(command.run(&scope));
    // Dropping it would wait for a name lookup that a deadline has already given up on.
    runtime.shutdown_background();
    result
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    pub fn seeded() -> Config {
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
    }

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn kubectl_spellings_are_accepted() {
        for line in [
            "apply -Rf a -f - -n acme --wait",
            "-n acme get bundles -A -l tier=edge -ojson -w",
            "wait fleetbundle/a --for=condition=Ready --timeout=400s",
            "wait cluster a b --for delete",
            "label --overwrite cluster/a k=v old-",
            "label cluster a k=v --overwrite=false",
            "rollout status intent/a --watch=false",
            "rollout undo intent a --to-generation 3",
            "token create edge-1 --label tier=edge --label region=north --ttl 1h",
            "context set --namespace acme",
        ] {
            assert!(Cli::try_parse_from(["slicefed"].into_iter().chain(line.split(' '))).is_ok(), "{line}");
        }
    }
}
