//! Maintenance windows. New York's clocks skip 02:00 to 03:00 on 8 March 2026, and repeat 01:00 to 02:00 on 1 November.

use jiff::Timestamp;
use serde_json::{Value, json};
use slicefed_crds::hub::Kind;

use super::{documents::*, sim::Sim};

fn time(utc: &str) -> Timestamp {
    format!("2026-{utc}:00Z").parse().unwrap()
}

/// When a change applied at `applied` reaches a cluster in New York.
fn sent_at(kind: Kind, window: &Value, applied: &str) -> Timestamp {
    let mut sim = Sim::new(1);
    sim.apply(&object(Kind::Cluster, "edge-1", json!({"site": {"timeZone": "America/New_York"}})));
    let rollout = json!({"windows": [window]});
    let id = sim.deploy(&staged(kind, "1", &rollout));
    assert_eq!(sim.on(&id, "1").len(), 1, "a first placement needs no window");
    sim.now = time(applied);
    sim.apply(&staged(kind, "2", &rollout));
    sim.restart(0);
    sim.pass(20 * 86400);
    assert_eq!(sim.on(&id, "2").len(), 1);
    sim.world.works[&id].sites[&name("edge-1")].ordered_at
}

#[test]
fn a_window_follows_the_local_clock_across_both_daylight_saving_changes() {
    let cases = [
        // An hour earlier in UTC from the spring on, and an hour later from the autumn.
        ("04:00", "05:00", "03-07T08:00", "03-07T09:00"),
        ("04:00", "05:00", "03-07T10:00", "03-08T08:00"),
        ("04:00", "05:00", "10-31T09:00", "11-01T09:00"),
        // A start, an end, and a whole window in the skipped hour.
        ("02:30", "04:00", "03-08T06:00", "03-08T07:00"),
        ("01:00", "02:30", "03-08T07:10", "03-09T05:00"),
        ("02:10", "02:50", "03-08T06:00", "03-09T06:10"),
        // A window in the repeated hour opens once, and one around it is an hour longer.
        ("01:10", "01:50", "11-01T05:00", "11-01T05:10"),
        ("01:10", "01:50", "11-01T06:00", "11-02T06:10"),
        ("23:00", "02:00", "11-01T06:59", "11-01T06:59"),
    ];
    for kind in SOURCES {
        for (start, end, applied, sent) in cases {
            let window = json!({"start": start, "end": end});
            assert_eq!(sent_at(kind, &window, applied), time(sent), "{window} at {applied}");
        }
    }
}

#[test]
fn a_weekly_window_belongs_to_the_day_on_which_it_opens() {
    let overnight = json!({"days": ["Tue"], "start": "23:00", "end": "01:00"});
    assert_eq!(sent_at(Kind::FleetBundle, &overnight, "03-04T05:30"), time("03-04T05:30"));
    assert_eq!(sent_at(Kind::FleetBundle, &overnight, "03-04T06:00"), time("03-11T03:00"));
    let skipped = json!({"days": ["Sun"], "start": "02:10", "end": "02:50"});
    assert_eq!(sent_at(Kind::FleetBundle, &skipped, "03-03T00:00"), time("03-15T06:10"));
}

#[test]
fn each_cluster_has_its_own_night_and_a_rollback_waits_for_none() {
    let mut sim = Sim::new(2);
    sim.apply(&object(Kind::Cluster, "edge-2", json!({"site": {"timeZone": "Asia/Tokyo"}})));
    sim.deploy(&source(Kind::FleetBundle, "a", "1"));
    let rollout = json!({"windows": [{"start": "02:00", "end": "02:05"}]});
    let id = sim.apply(&staged(Kind::FleetBundle, "slow", &rollout));
    assert_eq!(sim.explain(&id, "edge-1"), "Matches: waiting for the maintenance window at 2026-03-03T02:00:00Z");
    sim.pass(5 * 3600);
    assert_eq!(sim.on(&id, "slow"), ["edge-2"]);
    sim.pass(600);
    assert_eq!(sim.on(&id, "1").len(), 2);
}
