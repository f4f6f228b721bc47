//! Output for programs.

use anyhow::Result;
use serde::Serialize;

use super::{is_unsafe, replace, write, yaml};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Data {
    Json,
    Yaml,
}

#[derive(clap::Args)]
pub struct DataFormat {
    /// Print data for programs
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<Data>,
}

impl Data {
    pub fn print(self, value: &impl Serialize) -> Result<()> {
        write(self.render(value)?.as_bytes())
    }

    /// Prints one value of many.
    pub fn print_next(self, value: &impl Serialize) -> Result<()> {
        let separator = if self == Self::Yaml { "---\n" } else { "" };
        write(format!("{separator}{}", self.render(value)?).as_bytes())
    }

    pub fn render(self, value: &impl Serialize) -> Result<String> {
        Ok(match self {
            Self::Json => harden(&serde_json::to_string_pretty(value)?) + "\n",
            Self::Yaml => yaml::render(&serde_json::to_value(value)?),
        })
    }
}

/// Escapes the unsafe characters that JSON allows in strings, and YAML mostly does not.
pub fn harden(json: &str) -> String {
    replace(json, |c| c > '~' && is_unsafe(c), |c| format!("\\u{:04x}", u32::from(c))).into_owned()
}

/// Several objects, as kubectl prints them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct List<'a, T> {
    api_version: &'static str,
    kind: &'static str,
    items: &'a [T],
}

impl<'a, T> List<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self { api_version: "v1", kind: "List", items }
    }
}
