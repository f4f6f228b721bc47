use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::json;
use slicefed_crds::{
    API_VERSION,
    hub::{Id, Kind, SliceTemplateSpec},
    values::Name,
    view::{TemplateStatus, TemplateVersion},
};

use crate::{
    hub::{Hub, Query},
    output::{self, DataFormat, List, Page, Tone, yaml},
    targets::value,
    views::{
        columns::{Columns, Row},
        status_of,
    },
};

#[derive(clap::Subcommand)]
pub enum Catalog {
    /// List the newest version of each template
    List(DataFormat),
    /// Show a template: its versions, its profile, and what an intent may set
    Show {
        #[command(flatten)]
        entry: Entry,
        #[command(flatten)]
        format: DataFormat,
    },
    /// Print an intent to start from
    Starter {
        #[command(flatten)]
        entry: Entry,
        /// The intent's name, and its DNN [default: the template's name]
        #[arg(long, value_parser = value::<Name>)]
        name: Option<Name>,
    },
}

#[derive(clap::Args)]
pub struct Entry {
    #[arg(value_parser = value::<Name>)]
    template: Name,
    /// The newest, if absent
    #[arg(long = "version", id = "template_version", value_name = "NUMBER")]
    version: Option<usize>,
}

impl Entry {
    /// The version asked for, and all of them.
    async fn read(&self, hub: &Hub) -> Result<(SliceTemplateSpec, Vec<TemplateVersion>)> {
        let query = Query::one(&Id::global(Kind::SliceTemplate, &self.template));
        let found = hub.objects(&query).await?;
        query.check_found(&found)?;
        let TemplateStatus { versions, .. } = status_of(&found[0])?;
        let asked =
            versions.iter().rfind(|known| self.version.is_none_or(|version| version == known.spec.version.get()));
        Ok((asked.with_context(|| format!("{} has no such version", self.template))?.spec.clone(), versions))
    }
}

impl Catalog {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        match self {
            Self::List(format) => list(hub, format).await,
            Self::Show { entry, format } => {
                let (template, versions) = entry.read(hub).await?;
                match format.output {
                    Some(data) => data.print(&json!({"apiVersion": API_VERSION, "kind": Kind::SliceTemplate, "metadata": {"name": entry.template}, "spec": template})),
                    None => show(&entry.template, &template, &versions),
                }
            }
            Self::Starter { entry, name } => {
                let (template, _) = entry.read(hub).await?;
                output::write(starter(name.as_ref().unwrap_or(&entry.template), &entry.template, &template).as_bytes())
            }
        }
    }
}

async fn list(hub: &Hub, format: DataFormat) -> Result<()> {
    let items = hub.objects(&Query { with_spec: true, ..Query::all(Kind::SliceTemplate, None) }).await?;
    if let Some(data) = format.output {
        return data.print(&List::of(&items));
    }
    let rows = items.iter().map(|item| {
        let row = Columns { wide: true, ..Columns::default() }.object(item, Timestamp::now())?;
        Ok(row.into_iter().filter(|(heading, _)| !["AGE", "LABELS"].contains(heading)).collect::<Row>())
    });
    let mut page = Page::default();
    page.table(&rows.collect::<Result<_>>()?);
    page.print()
}

fn show(name: &Name, template: &SliceTemplateSpec, versions: &[TemplateVersion]) -> Result<()> {
    let mut page = Page::default();
    page.toned(Tone::Strong, format!("{name}, version {}: {}", template.version, template.description));
    let SliceTemplateSpec { sst, max_ues, qos, topology, sizing, .. } = template;
    let profile = json!({"sst": sst, "maxUEs": max_ues, "qos": qos, "topology": topology, "sizing": sizing});
    page.section("Profile", |page| page.lines(&yaml::render(&profile)));
    let parameters = template
        .describe_parameters()
        .into_iter()
        .map(|cells| ["PARAMETER", "DEFAULT", "MIN", "MAX"].into_iter().zip(cells.map(Into::into)).collect::<Row>());
    page.section("Parameters", |page| page.table(&parameters.collect()));
    let versions = versions.iter().map(|known| -> Row {
        vec![("VERSION", known.spec.version.to_string().into()), ("INTENTS", known.intents.to_string().into())]
    });
    page.section("Versions", |page| page.table(&versions.collect()));
    page.print()
}

/// It applies as it is. Each parameter is shown with its default, as a comment.
fn starter(name: &Name, template_name: &Name, template: &SliceTemplateSpec) -> String {
    let spec = json!({
        "template": template_name,
        "templateVersion": template.version,
        "snssai": {"allocateSd": true},
        "dnn": name,
        "placement": {"clusterSelector": {"matchLabels": {"tier": "edge"}}},
    });
    let mut text = yaml::render(
        &json!({"apiVersion": API_VERSION, "kind": Kind::NetworkIntent, "metadata": {"name": name}, "spec": spec}),
    );
    for (index, [parameter, default, min, max]) in template.describe_parameters().into_iter().enumerate() {
        text += if index == 0 { "  # parameters:\n" } else { "" };
        text += &format!("  #   {parameter}: {default}  # {min} to {max}\n");
    }
    text
}
