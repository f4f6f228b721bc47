//! The hub's metrics. No label holds a name, so their number does not grow with the fleet.

use std::sync::LazyLock;

use jiff::Timestamp;
use prometheus::{Histogram, IntCounter, IntGaugeVec, histogram_opts, opts};
use slicefed_crds::{view::Tally, work::ConflictKind};
use slicefed_daemon::register;
use slicefed_planner::{World, state::Link};

fn seconds(name: &str, help: &str) -> Histogram {
    register(Histogram::with_opts(histogram_opts!(name, help, vec![0.0001, 0.001, 0.01, 0.1, 1.0, 10.0])))
}

fn gauge(name: &str, help: &str, label: &str) -> IntGaugeVec {
    register(IntGaugeVec::new(opts!(name, help), &[label]))
}

pub static PLAN_SECONDS: LazyLock<Histogram> =
    LazyLock::new(|| seconds("slicefed_hub_plan_duration_seconds", "Time to plan for one batch of changes"));
pub static COMMIT_SECONDS: LazyLock<Histogram> =
    LazyLock::new(|| seconds("slicefed_hub_commit_duration_seconds", "Time to make one batch of changes durable"));
pub static CONTENT_BYTES: LazyLock<IntCounter> = LazyLock::new(|| {
    register(IntCounter::new("slicefed_hub_content_sent_bytes_total", "Compressed content sent to agents"))
});
static CLUSTERS: LazyLock<IntGaugeVec> =
    LazyLock::new(|| gauge("slicefed_hub_clusters", "Joined clusters, by link", "link"));
static PLACEMENTS: LazyLock<IntGaugeVec> =
    LazyLock::new(|| gauge("slicefed_hub_placements", "Works in clusters, by state", "state"));
static CONFLICTS: LazyLock<IntGaugeVec> =
    LazyLock::new(|| gauge("slicefed_hub_conflicts", "Open conflicts, by type", "type"));

/// Brings the gauges up to date, for a scrape.
pub fn refresh(world: &World) {
    LazyLock::force(&CONTENT_BYTES);
    let set = |gauge: &IntGaugeVec, label: &str, count: usize| gauge.with_label_values(&[label]).set(count as i64);
    let links = |is: fn(&Link) -> bool| world.members.keys().filter(|cluster| is(world.link(cluster))).count();
    set(&CLUSTERS, "connected", links(|link| *link == Link::Connected));
    set(&CLUSTERS, "api_server_down", links(|link| matches!(link, Link::ApiDown(_))));
    set(&CLUSTERS, "unknown", links(|link| matches!(link, Link::Expected | Link::Lost { .. })));

    let tallies: Vec<Tally> = world.works.keys().map(|id| world.source_status(id, false).summary).collect();
    let placements = |state: &str, count: fn(&Tally) -> usize| set(&PLACEMENTS, state, tallies.iter().map(count).sum());
    placements("ready", |tally| tally.ready);
    placements("progressing", |tally| tally.progressing);
    placements("waiting", |tally| tally.waiting);
    placements("failed", |tally| tally.failed);
    placements("unknown", |tally| tally.unknown);
    placements("removing", |tally| tally.removing);

    let conflicts = world.conflicts(Timestamp::now());
    for kind in ConflictKind::ALL {
        set(&CONFLICTS, &format!("{kind:?}"), conflicts.iter().filter(|conflict| conflict.kind == kind).count());
    }
}
