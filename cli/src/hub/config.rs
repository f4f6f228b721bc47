//! Which hub and tenant a command is for.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use slicefed_crds::values::{Name, Period};
use slicefed_proto::contexts::{Context, Contexts};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Scope {
    /// The tenant of intents and bundles [default: the context's]
    #[arg(short, long, global = true)]
    pub namespace: Option<Name>,
    /// The context to use [default: the current one]
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// How long one call to the hub may take
    #[arg(long, global = true, value_name = "TIME", default_value = "2m")]
    pub request_timeout: Period,
}

/// The configuration file.
pub struct Config {
    path: PathBuf,
    pub file: Contexts,
}

impl Config {
    pub fn load() -> Result<Self> {
        Self::load_from(Contexts::default_path())
    }

    pub fn load_from(path: PathBuf) -> Result<Self> {
        let file = Contexts::load(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path, file })
    }

    pub fn save(&self) -> Result<()> {
        self.file.save(&self.path).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// The name of the context in use.
    pub fn chosen(&self, scope: &Scope) -> Result<String> {
        ensure!(
            !self.file.contexts.is_empty(),
            "no hub is configured in {}; set SLICEFED_CONFIG, or run `slicefed context import FILE`",
            self.path.display()
        );
        let name = scope.context.as_ref().unwrap_or(&self.file.current_context);
        ensure!(!name.is_empty(), "no context is current; choose one with `slicefed context use NAME`");
        Ok(name.clone())
    }

    pub fn get(&mut self, name: &str) -> Result<&mut Context> {
        let missing = || format!("{} has no context {name:?}; see `slicefed context list`", self.path.display());
        self.file.contexts.get_mut(name).with_context(missing)
    }
}
