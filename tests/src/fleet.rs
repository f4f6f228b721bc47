use std::{
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
    sync::Arc,
};

use serde_json::Value;
use slicefed_sandbox::{Options, Sandbox};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::{Cluster, Ops, waiting::PATIENCE};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A sandbox that goes down with this handle. A failing test prints its status and the ends of its logs.
pub struct Fleet {
    pub sandbox: Sandbox,
    pub runtime: Arc<Runtime>,
    /// For the test's own files too.
    pub folder: TempDir,
}

/// A finished run of a command.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(mut command: Command, input: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A refusal may come before all the input has been read.
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn refused(self, cause: &str) {
        assert!(self.code != Some(0) && self.stderr.contains(cause), "expected a refusal with {cause:?}: {self:#?}");
    }
}

impl Fleet {
    /// With controller managers and simulated nodes.
    pub fn up(clusters: usize) -> Self {
        Self::with(clusters, |_| {})
    }

    /// API servers alone, which is quicker.
    pub fn bare(clusters: usize) -> Self {
        Self::with(clusters, |options| options.bare = true)
    }

    pub fn with(clusters: usize, adjust: impl FnOnce(&mut Options)) -> Self {
        slicefed_proto::install_crypto();
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let mut options = Options::new(folder.path().join("sandbox"), clusters);
        (options.binaries, options.down_on_drop) = (Some(Self::binaries()), true);
        adjust(&mut options);
        Self { sandbox: runtime.block_on(Sandbox::up(options)).unwrap(), runtime: Arc::new(runtime), folder }
    }

    /// Where cargo puts the binaries of this profile.
    pub fn binaries() -> PathBuf {
        let program = std::env::current_exe().unwrap();
        program.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).unwrap().to_owned()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(Self::binaries().join("slicefed"));
        command.args(line.split_whitespace()).env("SLICEFED_CONFIG", self.sandbox.config_path());
        command.current_dir(ROOT);
        command
    }

    /// Runs `slicefed` from the repository's root. `line` is split at spaces.
    pub fn attempt(&self, line: &str, input: &str) -> Ran {
        Ran::of(self.command(line), input)
    }

    /// Runs the real kubectl as the cluster's administrator.
    pub fn kubectl(&self, cluster: &str, line: &str, input: &str) -> Ran {
        let mut command = Command::new(self.sandbox.kubectl().unwrap());
        command.arg("--kubeconfig").arg(self.sandbox.kubeconfig(cluster));
        command.arg("--cache-dir").arg(self.folder.path().join("kubectl"));
        command.args(line.split_whitespace()).current_dir(ROOT);
        Ran::of(command, input)
    }

    /// The probes and metrics of `hub-1` or `agent-NAME`.
    pub fn ops(&self, process: &str) -> Ops {
        Ops(self.sandbox.ops_address(process).unwrap())
    }

    pub fn log(&self, process: &str) -> String {
        std::fs::read_to_string(self.sandbox.log(process)).unwrap_or_default()
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.attempt(line, "").succeeded()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} -o json"))).unwrap()
    }

    #[track_caller]
    pub fn apply(&self, document: &Value) {
        self.attempt("apply -f -", &document.to_string()).succeeded();
    }

    /// `until` is what `--for` takes.
    #[track_caller]
    pub fn wait(&self, object: &str, until: &str) {
        self.run(&format!("wait {object} --for={until} --timeout={}s", PATIENCE.as_secs()));
    }

    #[track_caller]
    pub fn wait_ready(&self, object: &str) {
        self.wait(object, "condition=Ready");
    }

    #[track_caller]
    pub fn apply_until_ready(&self, document: &Value) {
        self.apply(document);
        let tenant = document["metadata"]["namespace"].as_str().unwrap_or("default");
        self.wait_ready(&format!(
            "{}/{} -n {tenant}",
            document["kind"].as_str().unwrap(),
            document["metadata"]["name"].as_str().unwrap()
        ));
    }

    #[track_caller]
    pub fn delete_until_gone(&self, object: &str) {
        self.run(&format!("delete {object} --yes"));
        self.wait(object, "delete");
    }

    pub fn kill(&self, process: &str) {
        self.sandbox.stop(process).unwrap();
    }

    pub fn start(&self, process: &str) {
        self.runtime.block_on(self.sandbox.start(process)).unwrap();
    }

    pub fn cluster(&self, name: &str) -> Cluster {
        Cluster::new(self.runtime.block_on(self.sandbox.client(name)).unwrap(), self.runtime.clone())
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        eprintln!("{}", self.attempt("status", "").stdout);
        let agents = self.sandbox.clusters().unwrap_or_default().into_iter().map(|cluster| format!("agent-{cluster}"));
        for process in agents.chain(["hub-1".to_owned()]) {
            let log = self.log(&process);
            let lines: Vec<_> = log.lines().collect();
            eprintln!("--- {process}\n{}", lines[lines.len().saturating_sub(15)..].join("\n"));
        }
    }
}
