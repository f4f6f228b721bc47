//! Read-only answers about a [`World`](crate::World).

mod clusters;
mod conflicts;
mod diagnosis;
mod handover;
mod items;
mod offline;
mod orders;
mod preview;
mod sites;
mod slices;
mod sources;

pub use diagnosis::SiteFilter;
pub use items::Query;
pub use offline::check_offline;
pub use orders::Order;
pub use preview::DryRun;
