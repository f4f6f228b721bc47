use std::{collections::BTreeMap, process::ExitCode};

use anyhow::Result;
use slicefed_crds::{
    condition::Truth,
    hub::Id,
    view::{Diagnosis, Hop},
};
use slicefed_proto::v1::{SiteQuery, read_request::Query};

use crate::{
    hub::Hub,
    output::{Cell, DataFormat, List, Page, Tone, words},
    targets::Target,
    views::columns::Row,
};

/// Narrows a slice to some of its sites.
#[derive(clap::Args)]
pub struct Sites {
    /// Only this site
    #[arg(long)]
    cluster: Option<String>,
    /// Only the site that serves this tracking area, in decimal
    #[arg(long)]
    tac: Option<u32>,
}

impl Sites {
    pub fn query(self, intent: Option<&Id>) -> SiteQuery {
        SiteQuery {
            id: words::optional(intent),
            cluster: self.cluster.unwrap_or_default(),
            tac: self.tac,
            dnn: String::new(),
        }
    }
}

#[derive(clap::Args)]
pub struct Diagnose {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    sites: Sites,
    /// The DNN that the UE asks for
    #[arg(long)]
    dnn: Option<String>,
    #[command(flatten)]
    format: DataFormat,
}

impl Diagnose {
    pub async fn run(self, hub: &Hub) -> Result<ExitCode> {
        let query = SiteQuery { dnn: self.dnn.unwrap_or_default(), ..self.sites.query(Some(&self.target.id(hub)?)) };
        let sites: Vec<Diagnosis> = hub.read(Query::Diagnose(query)).await?;
        match self.format.output {
            Some(data) => data.print(&List::of(&sites))?,
            None => page(&sites).print()?,
        }
        Ok(if sites.iter().any(|site| site.failing_hop().is_some()) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// Sites that fail alike are shown once, by the first of them.
fn page(sites: &[Diagnosis]) -> Page {
    let mut groups = BTreeMap::<_, Vec<&Diagnosis>>::new();
    for site in sites {
        let failure = site.failing_hop().map(|hop| (&hop.name, &hop.message));
        let evidence: Vec<bool> = site.hops.iter().map(|hop| hop.works == Truth::Unknown).collect();
        groups.entry((failure.is_none(), failure, evidence)).or_default().push(site);
    }
    let mut page = Page::default();
    for ((_, failure, _), alike) in groups {
        let clusters = words::some(&alike.iter().map(|site| &site.cluster).collect::<Vec<_>>());
        let verdict =
            failure.map_or("no hop is known to fail".into(), |(hop, cause)| format!("fails at {hop}: {cause}"));
        page.section(format!("{clusters}: {verdict}"), |page| page.table(&alike[0].hops.iter().map(row).collect()));
    }
    page
}

fn row(hop: &Hop) -> Row {
    let result = match hop.works {
        Truth::True => Cell::new(Tone::Good, "ok"),
        Truth::False => Cell::new(Tone::Bad, "FAILS"),
        Truth::Unknown => "unknown".into(),
    };
    vec![("HOP", (&hop.name).into()), ("RESULT", result), ("EVIDENCE", (&hop.message).into())]
}
