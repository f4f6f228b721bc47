//! Why a document was refused.

use std::fmt;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use serde_path_to_error::Segment;

/// One step into a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    Index(usize),
    Key(String),
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

/// A fault in one field, with the likely fix in its message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub path: Vec<Step>,
    pub message: String,
}

impl Problem {
    /// A problem at a dotted path, in which numbers are list positions.
    pub fn at(path: &str, message: impl Into<String>) -> Self {
        Self { path: Vec::new(), message: message.into() }.under(path)
    }

    /// The same problem, seen from the field that encloses it.
    pub fn under(mut self, parent: &str) -> Self {
        let steps = parent.split('.').filter(|step| !step.is_empty());
        self.path.splice(0..0, steps.map(|step| step.parse().map_or_else(|_| step.into(), Step::Index)));
        self
    }

    /// The path as users write it: `spec.manifests[0].kind`.
    pub fn field(&self) -> String {
        let mut field = String::new();
        for step in &self.path {
            match step {
                Step::Index(index) => field += &format!("[{index}]"),
                Step::Key(key) if field.is_empty() => field += key,
                Step::Key(key) => field += &format!(".{key}"),
            }
        }
        field
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() { f.write_str(&self.message) } else { write!(f, "{}: {}", self.field(), self.message) }
    }
}

impl std::error::Error for Problem {}

/// Fails with a problem at `path` unless `holds`.
pub fn require(holds: bool, path: &str, message: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err(Problem::at(path, message)) }
}

/// Deserialises, naming the field at fault.
pub fn decode<T: DeserializeOwned>(value: Value) -> Result<T, Problem> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(key.as_str().into()),
            Segment::Unknown => None,
        });
        Problem { path: path.collect(), message: with_likely_fix(&error.inner().to_string()) }
    })
}

/// The candidate that `typed` is probably a slip for.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |candidate: &str| strsim::jaro_winkler(&typed.to_lowercase(), &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// Rewords serde's messages for people who write YAML.
fn with_likely_fix(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown field") || message.starts_with("unknown variant") {
        let message = message.replacen("unknown variant", "unknown value", 1);
        return match (quoted.next().and_then(|typed| closest(typed, quoted)), message.split_once(", expected")) {
            (Some(meant), Some((fault, _))) => format!("{fault}; did you mean `{meant}`?"),
            _ => message,
        };
    }
    if message.starts_with("missing field") {
        return format!("{message}; add it");
    }
    let Some((found, expected)) = message.strip_prefix("invalid ").and_then(|rest| rest.rsplit_once(", expected "))
    else {
        return message.to_owned();
    };
    let expected = match expected {
        "a sequence" => "a list; start each item with `- `",
        "a boolean" => "true or false, without quotes",
        "u8" => "a whole number from 0 to 255, without quotes or leading zeros",
        "u16" | "u32" | "u64" | "i32" => "a whole number, without quotes or leading zeros",
        "a string" if found.contains('`') => "text; put the value in quotes",
        "a string" => "text",
        other if other.starts_with("struct ") || other == "a map" => "a map of fields",
        other => other,
    };
    // Text in the wrong place may be a secret, so only its type is repeated.
    let found = found.split_once(": ").map_or(found, |(_, found)| found);
    let found = if found.starts_with("string") { "text" } else { &found.replace("sequence", "a list") };
    format!("found {found}, expected {expected}")
}

pub(crate) fn check_nesting(value: &Value) -> Result<(), Problem> {
    let most = crate::limits::NESTING;
    if depth(value) <= most { Ok(()) } else { Err(Problem::at("", format!("nested deeper than {most} levels"))) }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
