//! How many more clusters may be made unavailable: in all, and in each group.

use std::collections::HashMap;

use slicefed_crds::{hub::Rollout, values::LabelValue};

use crate::plan::stages::{Entry, budget};

/// What one cluster takes of a budget.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Load {
    None,
    /// Not yet Ready on a recent order, such as a rollback. Changing it takes nothing more down.
    Recovering,
    Changing,
}

#[derive(Default)]
struct Room {
    limit: usize,
    changing: usize,
    recovering: usize,
}

pub(super) struct Budgets<'a> {
    all: Room,
    groups: HashMap<Option<&'a LabelValue>, Room>,
}

impl<'a> Budgets<'a> {
    pub fn new(rollout: &Rollout, stage: usize, entries: &[Entry<'a>]) -> Self {
        let mut groups = HashMap::<_, Room>::new();
        if let Some(per_group) = &rollout.max_unavailable_per {
            entries.iter().for_each(|entry| groups.entry(entry.group).or_default().limit += 1);
            groups.values_mut().for_each(|room| room.limit = per_group.value.of(room.limit));
        }
        Self { all: Room { limit: budget(rollout, stage, entries), ..Room::default() }, groups }
    }

    fn rooms(&mut self, entry: &Entry<'a>) -> impl Iterator<Item = &mut Room> {
        self.groups.get_mut(&entry.group).into_iter().chain([&mut self.all])
    }

    pub fn charge(&mut self, entry: &Entry<'a>, load: Load) {
        for room in self.rooms(entry) {
            room.changing += usize::from(load == Load::Changing);
            room.recovering += usize::from(load == Load::Recovering);
        }
    }

    /// Whether a cluster that now takes `load` may be changed.
    pub fn admit(&mut self, entry: &Entry<'a>, load: Load) -> bool {
        let used = |room: &Room| room.changing + if load == Load::Recovering { 0 } else { room.recovering };
        self.rooms(entry).all(|room| used(room) < room.limit)
    }

    pub fn take(&mut self, entry: &Entry<'a>, load: Load) {
        for room in self.rooms(entry) {
            room.changing += 1;
            room.recovering -= usize::from(load == Load::Recovering);
        }
    }
}
