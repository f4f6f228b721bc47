//! Keeps an object alive while it moves from one work to another. Each work rolls out at its own
//! pace, so the old owner may reach a cluster long before the new one does.

use jiff::Timestamp;
use slicefed_crds::{hub::Id, values::Name, work::ObjectKey};

use crate::state::World;

impl World {
    /// Another work that is due to bring this object to a cluster, and has yet to be ordered to.
    pub(super) fn heir(&self, owner: &Id, cluster: &Name, key: &ObjectKey) -> Option<&Id> {
        let mut others = self.works.iter().filter(|(id, _)| *id != owner);
        let heir = others.find(|(_, work)| {
            let is_due = work
                .pending
                .get(cluster)
                .and_then(|pending| pending.draft())
                .is_some_and(|draft| draft.content.get(key).is_some());
            is_due && work.running(cluster).is_none_or(|running| running.content.get(key).is_none())
        });
        // An empty namespace is soon made again, and one that is not empty is kept anyway.
        heir.map(|(id, _)| id).filter(|_| !key.is_namespace())
    }
}

/// Lets go of each spared object whose heir has been ordered, or no longer wants it.
pub(super) fn release(world: &mut World, now: Timestamp) {
    for (id, work) in world.works.clone().iter().filter(|(_, work)| !work.progress.sparing.is_empty()) {
        for cluster in &work.progress.sparing {
            let site = work.sites.get(cluster).filter(|site| site.removal.is_none());
            let mut spared = site.map(|site| site.terms.spared.clone()).unwrap_or_default();
            spared.retain(|key| world.heir(id, cluster, key).is_some());
            if spared.is_empty() {
                world.edit_progress(id, |progress| progress.sparing.retain(|other| other != cluster));
            }
            if site.is_some_and(|site| site.terms.spared != spared) {
                let order = world.stamp();
                world.edit_site(id, cluster, |site| {
                    (site.terms.spared, site.order, site.ordered_at) = (spared, order, now)
                });
            }
        }
    }
}
