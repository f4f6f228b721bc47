//! Reads the documents that `-f` names.
//!
//! [`files`] gives text, [`tree`] parses it, and [`resolve`] gives each scalar its type by the rules of [`scalars`].
//! Trees are not kept: when something is refused, [`faults`] parses the text again to find the line.

mod faults;
mod files;
mod resolve;
pub mod scalars;
mod split;
mod tree;

use std::{collections::HashMap, path::PathBuf};

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use slicefed_crds::{
    hub::{Document, Kind},
    limits,
    problem::{Problem, require},
    values::Name,
    view::Refusal,
};

pub use faults::Faults;
use faults::{Fault, Origin};
use files::Source;
use tree::AliasBudget;

#[derive(clap::Args)]
pub struct Files {
    /// A YAML or JSON file, a folder of them, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// Also read the folders inside a folder
    #[arg(short = 'R', long)]
    recursive: bool,
}

/// The namespace of documents that name none.
#[derive(Clone, Copy)]
pub struct Tenant<'a> {
    pub name: &'a Name,
    /// It was given with `-n`, so no document may name another.
    pub explicit: bool,
}

/// Valid documents, in the order they were read.
pub struct Input {
    pub documents: Vec<Document>,
    /// Each document as JSON, for the hub.
    pub encoded: Vec<Vec<u8>>,
    origins: Vec<Origin>,
    sources: Vec<Source>,
}

impl Files {
    /// Fails with [`Faults`] if any document is bad.
    pub fn read(&self, tenant: Tenant) -> Result<Input> {
        ensure!(!self.paths.is_empty(), "give the documents with -f FILE, -f DIR or -f -");
        Input::parse(files::read(&self.paths, self.recursive)?, tenant)
    }
}

impl Input {
    fn parse(sources: Vec<Source>, tenant: Tenant) -> Result<Self> {
        let (mut documents, mut encoded, mut origins, mut faults) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashMap::new();
        let budget = AliasBudget::default();
        for (index, source) in sources.iter().enumerate() {
            for (position, node) in split::documents(source, &budget).enumerate() {
                ensure!(
                    documents.len() + faults.len() < limits::APPLY_DOCUMENTS,
                    "{}: over the limit of {} documents at once; apply them in parts",
                    source.name,
                    limits::APPLY_DOCUMENTS
                );
                let origin = Origin { source: index, position };
                let node = match node {
                    Ok(node) => node,
                    Err(malformed) => {
                        faults.push((origin, Fault::Malformed(malformed)));
                        continue;
                    }
                };
                let checked = check(resolve::document(&node), tenant).and_then(|(document, json)| {
                    let id = document.id();
                    let Some((file, line)) = seen.insert(document.identity(), (&source.name, node.line)) else {
                        return Ok((document, json));
                    };
                    Err(Problem::at("metadata.name", format!("{} is also at {file}:{line}; keep one", id.argument())))
                });
                match checked {
                    Ok((document, json)) => {
                        documents.push(document);
                        encoded.push(json);
                        origins.push(origin);
                    }
                    Err(problem) => faults.push((origin, Fault::Refused(problem))),
                }
            }
        }
        if !faults.is_empty() {
            bail!(Faults::locate(&sources, faults));
        }
        let place = if let [only] = &sources[..] { &only.name } else { "the input" };
        ensure!(!documents.is_empty(), "there are no documents in {place}");
        ensure!(encoded.iter().map(Vec::len).sum::<usize>() <= limits::APPLY_BYTES, files::too_large("as JSON"));
        Ok(Self { documents, encoded, origins, sources })
    }

    /// Fails with the file and line of each refusal, if there are any.
    pub fn check_refusals(&self, refusals: &[Refusal]) -> Result<()> {
        let mut faults = Vec::new();
        for Refusal { document, problem } in refusals {
            let Some(origin) = self.origins.get(*document) else { bail!("{problem}") };
            faults.push((*origin, Fault::Refused(problem.clone())));
        }
        ensure!(faults.is_empty(), Faults::locate(&self.sources, faults));
        Ok(())
    }
}

fn check(mut value: Value, tenant: Tenant) -> Result<(Document, Vec<u8>), Problem> {
    fill_namespace(&mut value, tenant.name);
    let json = slicefed_proto::to_json(&value);
    let document = Document::parse(value)?;
    if let Some(named) = document.metadata.namespace.as_ref().filter(|_| tenant.explicit) {
        let message = format!("is {named}, but -n says {}; make them agree, or leave one out", tenant.name);
        require(named == tenant.name, "metadata.namespace", &message)?;
    }
    Ok((document, json))
}

fn fill_namespace(value: &mut Value, namespace: &Name) {
    let kind = value["kind"].as_str().and_then(|kind| kind.parse::<Kind>().ok());
    if kind.is_some_and(Kind::is_namespaced)
        && let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut)
        && metadata.get("namespace").is_none_or(|named| named.is_null() || named == "")
    {
        metadata.insert("namespace".into(), namespace.to_string().into());
    }
}

#[cfg(test)]
mod tests;
