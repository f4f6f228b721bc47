use std::{
    fs::{self, File},
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    path::Path,
    process::{Child, Command, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{Fleet, eventually};

/// A hub or an agent that a test runs itself, to choose its flags or to see it exit. It logs JSON, and
/// listens on loopback ports that the system picks.
pub struct Daemon {
    child: Child,
    log: NamedTempFile,
}

impl Daemon {
    /// One of slicefed's programs, for a user whose home is `home` and who has set nothing up.
    pub fn command(program: &str, home: &Path) -> Command {
        let mut command = Command::new(Fleet::binaries().join(program));
        command.env_clear().env("HOME", home);
        command
    }

    pub fn hub(home: &Path) -> Self {
        Self::start(Self::command("slicefed-hub", home).args(["serve", "--listen", "127.0.0.1:0"]))
    }

    /// Takes the place of the sandbox's agent of `cluster`.
    pub fn agent(fleet: &Fleet, cluster: &str, args: &[&str]) -> Self {
        fleet.kill(&format!("agent-{cluster}"));
        let mut command = Self::command("slicefed-agent", fleet.folder.path());
        Self::start(command.arg("--kubeconfig").arg(fleet.sandbox.agent_kubeconfig(cluster)).args(args))
    }

    fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.args(["--ops-listen", "127.0.0.1:0"]).env("SLICEFED_LOG_FORMAT", "json");
        let file = File::options().append(true).open(&log).unwrap();
        Self { child: command.stdin(Stdio::null()).stderr(file).spawn().unwrap(), log }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Waits for a message that holds `text`, and returns its fields. Every line must be JSON.
    #[track_caller]
    pub fn logged(&self, text: &str) -> Value {
        let find = || {
            let log = self.log();
            let whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            let mut entries = whole_lines.map(|line| serde_json::from_str::<Value>(line).expect(line)["fields"].take());
            entries.find(|fields| fields["message"].as_str().is_some_and(|message| message.contains(text)))
        };
        eventually(&format!("it logs {text:?}"), || find().is_some());
        find().unwrap()
    }

    #[track_caller]
    pub fn ops(&self) -> Ops {
        Ops(self.logged("probes and metrics")["address"].as_str().unwrap().parse().unwrap())
    }

    /// Sends SIGTERM, and returns the exit code.
    #[track_caller]
    pub fn terminate(&mut self) -> Option<i32> {
        kill(Pid::from_raw(self.child.id().try_into().unwrap()), Signal::SIGTERM).unwrap();
        self.exit_code()
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("it exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
        if std::thread::panicking() {
            eprintln!("--- daemon\n{:.4000}", self.log());
        }
    }
}

/// Where a process serves its probes and metrics.
pub struct Ops(pub SocketAddr);

impl Ops {
    /// The status code and the body.
    pub fn get(&self, path: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(self.0).unwrap(), String::new());
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
    }

    /// `series` is a name with its labels, as `/metrics` prints it.
    pub fn metric(&self, series: &str) -> Option<f64> {
        self.get("/metrics").1.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }
}
