use anyhow::Result;
use serde_json::{Value, json};
use slicefed_crds::{API_VERSION, hub::Document};

use crate::{
    hub::Scope,
    input::{Files, Tenant},
    output::{DataFormat, List, Page, words},
};

#[derive(clap::Args)]
pub struct Validate {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    format: DataFormat,
}

impl Validate {
    pub fn run(self, scope: &Scope) -> Result<()> {
        let name = &scope.namespace.clone().unwrap_or_default();
        let input = self.files.read(Tenant { name, explicit: scope.namespace.is_some() })?;
        input.check_refusals(&slicefed_planner::view::check_offline(&input.documents))?;
        if let Some(data) = self.format.output {
            return data.print(&List::of(&input.documents.iter().map(normalised).collect::<Vec<_>>()));
        }
        let mut page = Page::default();
        input.documents.iter().for_each(|document| page.line(format!("{} valid", words::name(&document.id()))));
        page.print()
    }
}

/// With its defaults, and without the values of Secrets.
fn normalised(Document { metadata, spec }: &Document) -> Value {
    json!({"apiVersion": API_VERSION, "kind": spec.kind(), "metadata": metadata, "spec": spec.redacted()})
}
