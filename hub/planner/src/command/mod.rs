//! Everything that changes a [`World`]. Run each inside [`World::transact`].

mod admission;
mod agents;
mod apply;
mod completion;
mod delete;
mod membership;
mod steer;

pub use agents::Hello;
pub use apply::Edit;
use jiff::Timestamp;
pub use membership::AgentIdentity;
use slicefed_crds::hub::Id;
pub use steer::Steer;

use crate::state::{Object, World};

/// Why a command changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejected {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Denied(String),
}

impl World {
    /// Runs `change` and plans for it. If it fails, the world stays as it was.
    pub fn transact<T, E>(&mut self, now: Timestamp, change: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let mut next = self.clone();
        let result = change(&mut next)?;
        next.replan(self, now);
        *self = next;
        Ok(result)
    }

    pub(crate) fn find(&self, id: &Id) -> Result<&Object, Rejected> {
        self.objects
            .get(id)
            .map(|object| &**object)
            .ok_or_else(|| Rejected::NotFound(format!("{} was not found", id.argument())))
    }

    pub(crate) fn find_source(&self, id: &Id) -> Result<&Object, Rejected> {
        let wrong_kind =
            || Rejected::Invalid(format!("a {:?} is not rolled out; name an intent, a bundle or a core", id.kind));
        id.kind.is_source().then(|| self.find(id)).ok_or_else(wrong_kind)?
    }
}
