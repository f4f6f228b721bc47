use std::{
    io::Read,
    process::{Child, Command, Stdio},
};

use slicefed_tests::Ran;

/// A network and mount namespace with no name and no way out. It lasts while a process of its own reads from a
/// pipe, so it goes with the test even if that is killed.
pub struct Namespace(Child);

impl Namespace {
    pub fn new() -> Self {
        let mut command = Command::new("unshare");
        command.args(["--net", "--mount", "--propagation", "private", "sh", "-c", "echo; exec cat"]);
        let mut namespace = Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        // Until it speaks, entering it would be entering the machine's own.
        namespace.0.stdout.take().unwrap().read_exact(&mut [0]).expect("making namespaces needs root");
        namespace.run("ip link set dev lo up");
        namespace
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// Runs whatever arguments are added, with none of the caller's proxies.
    pub fn enter(&self) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--net", "--mount", "--target", &self.id().to_string(), "--"]);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub fn attempt<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Ran {
        let mut command = self.enter();
        command.args(words);
        Ran::of(command, "")
    }

    /// `line` is split at spaces.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.attempt(line.split_whitespace()).succeeded()
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
