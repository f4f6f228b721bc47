//! Placement, previews, stages and rollback.

use slicefed_tests::{Fleet, manifests::*};

#[test]
fn smoke() {
    let fleet = Fleet::bare(1);
    fleet.apply_until_ready(&bundle("a", [config_map("a", "1")]));
    assert!(fleet.cluster("central-1").has("configmaps default/a"));
    fleet.delete_until_gone("bundle/a");
    assert!(!fleet.cluster("central-1").has("configmaps default/a"));
}
