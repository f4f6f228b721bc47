//! `status`: the fleet at a glance, whatever its size.

use anyhow::Result;
use jiff::Timestamp;
use slicefed_crds::view::{Overview, SourceStatus};

use super::{columns::source_state, *};

/// Rows of each table. The worst come first, so what is cut off is the least urgent.
const ROWS_SHOWN: usize = 20;
/// Entries of each sort that needs attention.
const ALERTS_SHOWN: usize = 5;

struct Entry<'a, Status> {
    item: &'a Item,
    truth: Truth,
    status: Status,
}

pub fn overview(fleet: &Overview, now: Timestamp) -> Result<Page> {
    let clusters = worst_first(&fleet.clusters, |status: &ClusterStatus| (&status.conditions, status.summary))?;
    let works = worst_first(&fleet.sources, |status: &SourceStatus| (&status.conditions, status.summary))?;
    let mut page = Page::default();
    page.line(format!("Clusters:  {}", totals(&clusters)));
    page.line(format!("Works:     {}", totals(&works)));
    page.line(format!(
        "Conflicts: {}",
        if fleet.conflicts.is_empty() { "none".into() } else { fleet.conflicts.len().to_string() }
    ));
    page.section("Needs attention", |page| {
        cluster_alerts(page, &clusters, now);
        work_alerts(page, &works);
        fleet.conflicts.iter().take(ALERTS_SHOWN).for_each(|conflict| conflict_with_remedy(page, conflict));
        rest(page, fleet.conflicts.len(), ALERTS_SHOWN, "conflicts");
    });
    page.section("Works", |page| {
        page.table(&works.iter().take(ROWS_SHOWN).map(work_row).collect());
        rest(page, works.len(), ROWS_SHOWN, ALL_WORKS);
    });
    page.section("Clusters", |page| {
        page.table(&clusters.iter().take(ROWS_SHOWN).map(|cluster| cluster_row(cluster, now)).collect());
        rest(page, clusters.len(), ROWS_SHOWN, "clusters");
    });
    if clusters.is_empty() {
        page.gap();
        page.line("No cluster has joined. `slicefed token create NAME` makes a token for the first.");
    }
    Ok(page)
}

const ALL_WORKS: &str = "cores,intents,bundles -A";

fn worst_first<Status: DeserializeOwned + Default>(
    items: &[Item],
    health: fn(&Status) -> (&[Condition], Tally),
) -> Result<Vec<Entry<'_, Status>>> {
    let entry = |item| {
        let status = status_of(item)?;
        Ok(Entry { item, truth: Readiness::of(item, health(&status).0).truth, status })
    };
    let mut entries = items.iter().map(entry).collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| {
        let tally = health(&entry.status).1;
        (entry.truth == Truth::True, tally.failed == 0, tally.ready == tally.total)
    });
    Ok(entries)
}

fn totals<Status>(entries: &[Entry<Status>]) -> String {
    let with = |truth| entries.iter().filter(|entry| entry.truth == truth).count();
    counts(&[(with(Truth::True), "ready"), (with(Truth::False), "not ready"), (with(Truth::Unknown), "unknown")])
}

/// One line per reason, so that the outage of a region is one line too.
fn cluster_alerts(page: &mut Page, clusters: &[Entry<ClusterStatus>], now: Timestamp) {
    let mut by_reason = std::collections::BTreeMap::<_, (Readiness, Vec<String>)>::new();
    let mut unrepaired = Vec::new();
    for Entry { item, truth, status } in clusters {
        let (ready, name) = (Readiness::of(item, &status.conditions), &item.metadata.name);
        if *truth != Truth::True {
            let age = status.last_report.map(|_| format!(" (last report {})", last_report(status, now)));
            let (_, names) = by_reason.entry(ready.reason).or_insert((ready, Vec::new()));
            names.push(format!("{name}{}", words::optional(age)));
        }
        if holds(&status.conditions, "RepairPaused") {
            unrepaired.push(name);
        }
    }
    for (ready, names) in by_reason.values() {
        let state = format!("{} Ready={:?}", words::count(names.len(), "cluster"), ready.truth);
        let why = if names.len() == 1 && !ready.message.is_empty() { ready.message } else { ready.reason };
        page.toned(ready.tone(), words::clauses([&state, &words::some(names), why]));
    }
    if !unrepaired.is_empty() {
        page.toned(Tone::Warning, format!("repair is paused on {}", words::some(&unrepaired)));
    }
}

/// Work that is merely on its way needs nobody.
fn work_alerts(page: &mut Page, works: &[Entry<SourceStatus>]) {
    let alert = |Entry { item, truth, status }: &Entry<SourceStatus>| {
        let failed = status.causes.iter().find(|cause| cause.state == SiteState::Failed);
        let (tone, why) = match (phase_tone(status.rollout.phase), failed) {
            (Tone::Plain, Some(cause)) => (Tone::Bad, format!("failed on {cause}")),
            (Tone::Plain, None) if *truth == Truth::False && status.summary.total == 0 => {
                (Tone::Warning, Readiness::of(item, &status.conditions).message.into())
            }
            (Tone::Plain, None) => return None,
            (tone, _) => (tone, rollout_state(&status.rollout)),
        };
        Some((tone, words::clauses([&item.id().argument(), &why])))
    };
    let alerts: Vec<_> = works.iter().filter_map(alert).collect();
    alerts.iter().take(ALERTS_SHOWN).for_each(|(tone, line)| page.toned(*tone, line));
    rest(page, alerts.len(), ALERTS_SHOWN, ALL_WORKS);
}

fn work_row(Entry { item, status, .. }: &Entry<SourceStatus>) -> columns::Row {
    let mut row = vec![("NAME", item.id().argument().into())];
    row.extend(source_state(&Readiness::of(item, &status.conditions), status));
    row.push(("S-NSSAI", words::optional(status.snssai.as_ref()).into()));
    row
}

fn cluster_row(Entry { item, status, .. }: &Entry<ClusterStatus>, now: Timestamp) -> columns::Row {
    vec![
        ("NAME", (&*item.metadata.name).into()),
        ("READY", Readiness::of(item, &status.conditions).cell()),
        ("WORKS", ready_of_total(status.summary).into()),
        ("LAST-REPORT", last_report(status, now).into()),
        ("LABELS", labels_text(&item.metadata.labels).into()),
    ]
}

fn rest(page: &mut Page, total: usize, shown: usize, what: &str) {
    if total > shown {
        page.line(format!("and {} more: slicefed get {what}", total - shown));
    }
}
