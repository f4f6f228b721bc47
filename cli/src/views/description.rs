//! `describe`: whether it works, why not, and then the detail.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};
use slicefed_crds::{
    condition::{self, Condition, READY},
    hub::{Id, Kind},
    view::{ClusterStatus, Conflict, Item, PlainStatus, PoolStatus, SiteStatus, SourceStatus},
};

use super::*;
use crate::output::{Table, yaml};

pub fn describe(page: &mut Page, item: &Item, conflicts: &[Conflict], now: Timestamp) -> Result<()> {
    let id = item.id();
    let PlainStatus { conditions, .. } = status_of(item)?;
    page.gap();
    page.toned(Tone::Strong, id.argument());
    if let Some(ready) = condition::find(&conditions, READY) {
        page.toned(Readiness::of(item, &conditions).tone(), condition_state(ready));
    }
    match item.kind {
        Kind::Cluster => cluster(page, status_of(item)?, now),
        Kind::AddressPool => {
            let PoolStatus { addresses, allocated, .. } = status_of(item)?;
            page.line(format!("{allocated} of {addresses} addresses are allocated"));
        }
        Kind::SliceTemplate => {}
        Kind::TelecomPolicy | Kind::MobileCore | Kind::NetworkIntent | Kind::FleetBundle => {
            source(page, status_of(item)?)
        }
    }
    page.section("Conflicts", |page| {
        conflicts.iter().filter(|conflict| involves(conflict, &id)).for_each(|c| conflict_with_remedy(page, c));
    });
    page.section("Conditions", |page| page.table(&conditions.iter().map(|c| condition_row(c, now)).collect()));
    page.section("Metadata", |page| page.lines(&yaml::render(&json!(item.metadata))));
    if item.spec.as_object().is_some_and(|spec| !spec.is_empty()) {
        page.section("Spec", |page| page.lines(&yaml::render(&with_manifests_named(&item.spec))));
    }
    Ok(())
}

fn source(page: &mut Page, status: SourceStatus) {
    for cause in &status.causes {
        page.toned(state_tone(cause.state), format!("  {:?} on {cause}", cause.state));
    }
    page.section("Rollout", |page| page.toned(phase_tone(status.rollout.phase), rollout_state(&status.rollout)));
    page.section("Slice", |page| {
        status.snssai.iter().for_each(|snssai| page.line(format!("S-NSSAI: {snssai}")));
        status.warnings.iter().for_each(|warning| page.line(format!("Warning: {warning}")));
        if !status.unenforced.is_empty() {
            page.line(format!("Requested, but enforced by nothing: {}", status.unenforced.join(", ")));
        }
    });
    let heading = format!("Clusters: {}", tally_text(status.summary));
    page.section(heading, |page| page.table(&sites(status.clusters, |site| ("CLUSTER", (&*site.cluster).into()))));
}

fn cluster(page: &mut Page, status: ClusterStatus, now: Timestamp) {
    page.line(format!("Last report: {}", last_report(&status, now)));
    if let Some(facts) = &status.facts {
        page.section("Facts", |page| page.lines(&yaml::render(&json!(facts))));
    }
    let heading = format!("Works: {}", tally_text(status.summary));
    page.section(heading, |page| page.table(&sites(status.works, |site| ("WORK", site.work.argument().into()))));
}

/// The worst come first.
fn sites(mut sites: Vec<SiteStatus>, name: fn(&SiteStatus) -> (&'static str, Cell)) -> Table {
    sites.sort_by_key(|site| site.state);
    let any_pool = sites.iter().any(|site| site.ue_pool.is_some());
    let row = |site: &SiteStatus| {
        let mut row = vec![
            name(site),
            ("STATE", state_cell(site.state)),
            ("GENERATION", words::optional(site.generation).into()),
            ("REVISION", words::optional(site.revision.as_ref()).into()),
        ];
        row.extend(any_pool.then(|| ("UE-POOL", words::optional(site.ue_pool).into())));
        row.push(("MESSAGE", (&site.message).into()));
        row
    };
    sites.iter().map(row).collect()
}

fn condition_row(condition: &Condition, now: Timestamp) -> [(&'static str, Cell); 5] {
    [
        ("TYPE", (&condition.kind).into()),
        ("STATUS", format!("{:?}", condition.status).into()),
        ("REASON", (&condition.reason).into()),
        ("AGE", words::age(condition.last_transition_time, now).into()),
        ("MESSAGE", (&condition.message).into()),
    ]
}

fn involves(conflict: &Conflict, id: &Id) -> bool {
    match id.kind {
        Kind::Cluster => conflict.cluster == id.name,
        _ => conflict.work.as_ref() == Some(id) || conflict.other == id.to_string(),
    }
}

/// A bundle's objects in full are for `get -o yaml`.
fn with_manifests_named(spec: &Value) -> Value {
    let mut spec = spec.clone();
    for manifest in spec.get_mut("manifests").and_then(Value::as_array_mut).into_iter().flatten() {
        let parts = [&manifest["kind"], &manifest["metadata"]["namespace"], &manifest["metadata"]["name"]];
        *manifest = words::join(parts.into_iter().filter_map(Value::as_str), "/").into();
    }
    spec
}
