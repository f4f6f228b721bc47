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

pub(crate) fn clusters_in_words(count: usize) -> String {
    format!("{count} cluster{}", if count == 1 { "" } else { "s" })
}
