//! `slicefed sandbox ...`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tokio::signal::unix::{SignalKind, signal};

use crate::folder::Folder;
use crate::{Options, Sandbox, Tools, simulator};

/// The subcommands of `slicefed sandbox`.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Start a hub and clusters with real control planes and simulated nodes
    Up {
        /// Folder for the sandbox's files: new, empty, or a stopped sandbox's
        #[arg(long)]
        dir: PathBuf,
        /// How many clusters in all: central-1, edge-1, edge-2...
        #[arg(long, value_name = "N", default_value_t = 4)]
        clusters: usize,
        /// Run API servers alone: no controller manager, no nodes, no core workloads
        #[arg(long)]
        bare: bool,
        /// Log every write to DIR/clusters/NAME/audit.log
        #[arg(long)]
        audit: bool,
    },
    /// Kill the hub, an agent or a cluster's control plane with SIGKILL
    Stop {
        /// The sandbox's folder
        #[arg(long)]
        dir: PathBuf,
        /// hub-1, agent-NAME or cluster-NAME
        process: String,
    },
    /// Start a stopped hub, agent or control plane, with the data and ports it had
    Start {
        /// The sandbox's folder
        #[arg(long)]
        dir: PathBuf,
        /// hub-1, agent-NAME or cluster-NAME
        process: String,
    },
    /// Stop every process of a sandbox, and keep its files
    Down {
        /// The sandbox's folder
        #[arg(long)]
        dir: PathBuf,
    },
    /// Print the folders that hold etcd and the Kubernetes programs, fetching them if needed
    Tools,
    /// Run the node simulator; `up` starts this
    #[command(hide = true)]
    Simulate {
        /// The sandbox's folder
        #[arg(long)]
        dir: PathBuf,
    },
}

/// Carries out a subcommand, reporting on standard output.
pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Up { dir, clusters, bare, audit } => {
            let options = Options { bare, audit, progress: say, ..Options::new(dir, clusters) };
            say_how_to_use(&unless_interrupted(Sandbox::up(options)).await?, bare);
        }
        Command::Stop { dir, process } => {
            Sandbox::open(dir)?.stop(&process)?;
            say(&format!("{process} is stopped"));
        }
        Command::Start { dir, process } => {
            Sandbox::open(dir)?.start(&process).await?;
            say(&format!("{process} is serving"));
        }
        Command::Down { dir } => {
            let sandbox = Sandbox::open(dir)?;
            sandbox.down()?;
            say(&format!("The sandbox is down. Its files are still in {}", sandbox.dir().display()));
        }
        Command::Tools => {
            let tools = unless_interrupted(Tools::find_or_fetch(|line| eprintln!("{line}"))).await?;
            tools.folders().iter().for_each(|folder| say(&folder.to_string_lossy()));
        }
        Command::Simulate { dir } => simulator::run(&Folder::open(&dir)?).await?,
    }
    Ok(())
}

/// Drops `work` on a signal, so that it has cleaned up by the time the command exits.
async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        result = work => return result,
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    bail!("interrupted")
}

fn say_how_to_use(sandbox: &Sandbox, bare: bool) {
    say(if bare {
        "\nThe sandbox is up. Its API servers are real; it has no controller manager or nodes, and no container runs."
    } else {
        "\nThe sandbox is up. Its control planes are real; nodes are simulated, and no container runs."
    });
    say(&format!("Stop it with: slicefed sandbox down --dir {}\n", shell_quoted(sandbox.dir())));
    say(&format!("export SLICEFED_CONFIG={}", shell_quoted(&sandbox.config_path())));
    say(&format!("# Kubeconfigs: {}", sandbox.kubeconfig("NAME").display()));
}

/// A reader that went away is no reason to fail.
fn say(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

fn shell_quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        text.into_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_paths_can_be_pasted_into_a_shell() {
        assert_eq!(shell_quoted(Path::new("/srv/fleet-1/config")), "/srv/fleet-1/config");
        assert_eq!(shell_quoted(Path::new("/srv/Ann's fleet")), r"'/srv/Ann'\''s fleet'");
    }
}
