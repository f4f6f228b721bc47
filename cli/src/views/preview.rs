//! `plan`: what an apply would do, the most dangerous part first.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use slicefed_crds::{
    values::Name,
    view::{Applied, Change, Check, ObjectDiff, Preview, StagePreview, Verdict, WorkPreview},
    work::Allocation,
};

use super::{columns::Row, removals::removal};
use crate::output::{Page, Tone, words, yaml};

const ALLOCATIONS_SHOWN: usize = 20;
/// After this, the diff of an object is still right but no longer the shortest.
const DIFF_EFFORT: Duration = Duration::from_secs(1);

pub fn has_changes(preview: &Preview) -> bool {
    preview.applied.iter().any(|applied| applied.change != Change::Unchanged)
        || !preview.removals.is_empty()
        || preview.works.iter().any(|work| !work.added.is_empty() || !work.updated.is_empty())
}

pub fn preview(preview: &Preview) -> Page {
    let mut page = Page::default();
    page.section("Removals", |page| preview.removals.iter().for_each(|entry| removal(page, entry)));
    page.section("On the hub", |page| {
        for Applied { id, change } in &preview.applied {
            match change {
                Change::Created => page.toned(Tone::Good, format!("+ {}", id.argument())),
                Change::Configured => page.toned(Tone::Warning, format!("~ {}", id.argument())),
                Change::Unchanged => {}
            }
        }
    });
    for entry in &preview.works {
        page.section(entry.work.argument(), |page| work(page, entry));
    }
    page.section("Notices", |page| preview.notices.iter().for_each(|notice| page.toned(Tone::Warning, notice)));
    if !has_changes(preview) {
        page.gap();
        page.line("No changes.");
    }
    page
}

fn work(page: &mut Page, work: &WorkPreview) {
    page.section("Clusters", |page| {
        for (tone, verb, names) in [(Tone::Good, "added to", &work.added), (Tone::Warning, "updated on", &work.updated)]
        {
            if !names.is_empty() {
                page.toned(tone, format!("{verb} {}", clusters(names)));
            }
        }
    });
    page.section("Allocations", |page| {
        page.table(&work.allocations.iter().take(ALLOCATIONS_SHOWN).map(allocation_row).collect());
        if work.allocations.len() > ALLOCATIONS_SHOWN {
            page.line(format!("and {} more; -o json lists all", work.allocations.len() - ALLOCATIONS_SHOWN));
        }
    });
    page.section("Stages", |page| page.table(&work.stages.iter().map(stage_row).collect()));
    for diff in &work.diffs {
        let heading = format!("Diff on {}", clusters(&diff.clusters));
        page.section(heading, |page| diff.objects.iter().for_each(|object| object_diff(page, object)));
    }
    page.section("Restarts", |page| {
        for diff in &work.diffs {
            for object in &diff.restarts {
                page.toned(Tone::Warning, format!("{object} on {}", clusters(&diff.clusters)));
            }
        }
    });
    page.section("Dry runs", |page| checks(page, &work.checks));
}

fn clusters(names: &[impl std::fmt::Display]) -> String {
    format!("{} ({})", words::count(names.len(), "cluster"), words::some(names))
}

fn allocation_row((cluster, allocation): &(Name, Allocation)) -> Row {
    vec![
        ("CLUSTER", (&**cluster).into()),
        ("S-NSSAI", allocation.snssai.to_string().into()),
        ("UE-POOL", allocation.ue_pool.to_string().into()),
        ("PLMNS", words::join(&allocation.plmns, ",").into()),
    ]
}

fn stage_row(stage: &StagePreview) -> Row {
    vec![
        ("STAGE", (&stage.name).into()),
        ("AT-ONCE", stage.at_once.to_string().into()),
        ("APPROVAL", if stage.approval { "needed" } else { "" }.into()),
        ("SOAK", words::optional(stage.soak.get().is_positive().then_some(stage.soak)).into()),
        ("CLUSTERS", words::some(&stage.clusters).into()),
    ]
}

fn object_diff(page: &mut Page, ObjectDiff { object, before, after }: &ObjectDiff) {
    for (mark, side) in [("---", before), ("+++", after)] {
        page.toned(
            Tone::Strong,
            format!("{mark} {}", side.as_ref().map_or("/dev/null".into(), |_| object.to_string())),
        );
    }
    let text = |side: &Option<Value>| side.as_ref().map(yaml::render).unwrap_or_default();
    let (before, after) = (text(before), text(after));
    let diff = TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(before.as_str(), after.as_str());
    for hunk in diff.unified_diff().iter_hunks() {
        page.toned(Tone::Accent, hunk.header().to_string());
        for change in hunk.iter_changes() {
            let (tone, mark) = match change.tag() {
                ChangeTag::Delete => (Tone::Bad, '-'),
                ChangeTag::Insert => (Tone::Good, '+'),
                ChangeTag::Equal => (Tone::Plain, ' '),
            };
            page.toned(tone, format!("{mark}{}", change.value().trim_end_matches('\n')));
        }
    }
}

/// Clusters with the same verdict and messages share an entry.
fn checks(page: &mut Page, checks: &[Check]) {
    for (verdict, tone, word) in [
        (Verdict::Refused, Tone::Bad, "refused"),
        (Verdict::Unchecked, Tone::Warning, "unchecked"),
        (Verdict::Passed, Tone::Good, "passed"),
    ] {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for check in checks.iter().filter(|check| check.verdict == verdict) {
            groups.entry(&check.messages).or_default().push(&check.cluster);
        }
        for (messages, names) in groups {
            page.toned(tone, format!("{word} on {}", clusters(&names)));
            messages.iter().for_each(|message| page.line(format!("  {message}")));
        }
    }
}
