//! Budgets, stages, soaks and approvals.

use slicefed_crds::view::Phase;

use super::{documents::*, sim::Sim};

#[test]
fn a_first_placement_goes_everywhere_and_a_change_to_a_quarter_at_a_time() {
    for kind in SOURCES {
        let mut sim = Sim::new(8);
        let id = sim.apply(&source(kind, "a", "1"));
        assert_eq!(sim.on(&id, "1").len(), 8);
        sim.settle();

        sim.apply(&source(kind, "a", "2"));
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2"]);
        sim.sync("edge-1");
        assert_eq!(sim.on(&id, "2"), ["edge-1", "edge-2", "edge-3"]);
        sim.restart(5);
        sim.settle();
        assert_eq!((sim.on(&id, "2").len(), sim.phase(&id)), (8, Phase::Complete));
    }
}
