use imbl::{OrdMap, OrdSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use slicefed_crds::{values::Name, work::Stamp};

/// Every stamp that this store has issued. A stamp outside it comes from a history that the store
/// has lost: it was restored, or wiped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    pub latest: Stamp,
    /// The last sequence number of each earlier epoch.
    pub past: OrdMap<u64, u64>,
    /// Clusters that have not connected since lost history came to light. They may hold any address.
    pub unheard: OrdSet<Name>,
}

impl Lineage {
    pub(crate) fn advance(&mut self) -> Stamp {
        self.latest.sequence += 1;
        self.latest
    }

    /// Epochs follow the clock, so that a hub started from an old copy still outranks its lost future.
    pub(crate) fn begin_epoch(&mut self, now: Timestamp, after: u64) {
        if self.latest.epoch != 0 {
            self.past.insert(self.latest.epoch, self.latest.sequence);
        }
        let epoch = u64::try_from(now.as_millisecond()).unwrap_or(0).max(self.latest.epoch.max(after) + 1);
        self.latest = Stamp { epoch, sequence: 0 };
    }

    pub fn knows(&self, stamp: Stamp) -> bool {
        let last =
            if stamp.epoch == self.latest.epoch { Some(&self.latest.sequence) } else { self.past.get(&stamp.epoch) };
        last.is_some_and(|last| stamp.sequence <= *last)
    }
}
