//! A converged fleet is left alone, by the API server's own records.

use std::time::Duration;

use slicefed_tests::{Fleet, eventually, manifests::*};

use super::support::*;

/// The agent asks for `/readyz` every few seconds, which makes a clock of its own.
fn wait_for_probes(fleet: &Fleet, more: u64) {
    let count = || -> u64 {
        let metrics = fleet.kubectl(CENTRAL, "get --raw /metrics", "").succeeded();
        let series =
            metrics.lines().filter(|line| line.starts_with("apiserver_request_total") && line.contains("/readyz"));
        series.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    };
    let goal = count() + more;
    eventually("the agent has probed again", || {
        std::thread::sleep(Duration::from_secs(1));
        count() >= goal
    });
}

fn stays_unwritten(rest: impl Fn(&Fleet)) {
    let fleet = Fleet::with(1, |options| options.audit = true);
    fleet.apply_until_ready(&bundle("web", [namespace("site"), deployment("web", "web:1"), config_map("web", "1")]));
    fleet.apply_until_ready(&slice("video", "000001"));
    // Events are recorded in the background.
    wait_for_probes(&fleet, 1);
    let settled = fleet.writes(CENTRAL).len();
    assert!(settled > 0, "the audit log shows no agent");

    for process in ["hub-1", AGENT] {
        fleet.restart(process);
        fleet.wait_ready("bundle/web intent/video core/default");
    }
    rest(&fleet);
    assert_eq!(fleet.writes(CENTRAL)[settled..], []);
}

// An upgrade of the hub is a restart too: neither may write to a spoke, or delete what is still wanted.
#[test]
fn agents_write_nothing_at_rest_nor_when_the_hub_or_an_agent_restarts() {
    stays_unwritten(|fleet| wait_for_probes(fleet, 3));
}

#[test]
#[ignore = "takes over a minute"]
fn agents_write_nothing_for_a_minute() {
    stays_unwritten(|_| std::thread::sleep(Duration::from_secs(60)));
}
