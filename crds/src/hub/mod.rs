//! The kinds that users give to the hub.

mod catalog;
mod cluster;
mod document;
mod identity;
mod overrides;
mod placement;
mod policy;
mod rollout;
mod sources;

pub use catalog::*;
pub use cluster::*;
pub use document::*;
pub use identity::*;
pub use overrides::*;
pub use placement::*;
pub use policy::*;
pub use rollout::*;
pub use sources::*;

#[cfg(test)]
mod tests;
