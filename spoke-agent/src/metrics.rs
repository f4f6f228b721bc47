//! The agent's metrics. No label holds an object's name.

use std::sync::LazyLock;

use prometheus::{HistogramVec, IntCounter, IntCounterVec, IntGauge, histogram_opts, opts};
use slicefed_daemon::register;

fn counter(name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
    register(IntCounterVec::new(opts!(name, help), labels))
}

pub static CONNECTED: LazyLock<IntGauge> =
    LazyLock::new(|| register(IntGauge::new("slicefed_agent_connected", "1 while the hub's stream is open")));
pub static WORKS: LazyLock<IntGauge> = LazyLock::new(|| register(IntGauge::new("slicefed_agent_works", "Works held")));
pub static REPAIRS: LazyLock<IntCounter> =
    LazyLock::new(|| register(IntCounter::new("slicefed_agent_repairs_total", "Objects put back after drift")));
pub static REQUESTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("slicefed_agent_api_requests_total", "Requests to the API server, watches aside", &["method"])
});
pub static RECONCILES: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("slicefed_agent_reconcile_total", "Reconciles of local resources", &["kind", "result"]));
pub static RECONCILE_SECONDS: LazyLock<HistogramVec> = LazyLock::new(|| {
    register(HistogramVec::new(
        histogram_opts!("slicefed_agent_reconcile_duration_seconds", "Time for one reconcile"),
        &["kind"],
    ))
});
