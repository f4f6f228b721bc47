//! Read-only answers about a [`World`](crate::World).

mod clusters;
mod conflicts;
mod items;
mod orders;
mod preview;
mod sites;
mod sources;

pub use items::Query;
pub use orders::Order;
pub use preview::{DryRun, check_offline};
