//! The planner as a whole, driven through its commands on a passed-in clock.

mod dependencies;
mod disruption;
mod documents;
mod overrides;
mod placement;
mod preview;
mod properties;
mod relocation;
mod removal;
mod rollback;
mod sim;
mod slices;
mod staging;
mod windows;

use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
