//! Placement, previews, stages and rollback.

mod placement;
mod plan;
mod rollback;
mod steering;

use serde_json::Value;
use slicefed_tests::Fleet;

fn rollout(fleet: &Fleet, object: &str) -> Value {
    fleet.json(&format!("get {object}"))["status"]["rollout"].take()
}

/// Prints the output too, for a failing test to show.
#[track_caller]
fn assert_in_order(output: &str, parts: &[&str]) {
    println!("{output}");
    let mut rest = output;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { panic!("{part:?} is missing or out of order") };
        rest = after;
    }
}
