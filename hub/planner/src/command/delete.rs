//! Deleting objects, and forgetting clusters.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Kind},
    values::Name,
    view::Removal,
    work::DeletionPolicy,
};

use super::Rejected;
use crate::{
    render::references,
    state::{Fate, Strays, World},
};

impl World {
    /// Returns what goes, or for a cluster what is left on it.
    pub fn delete(&mut self, ids: &[Id], now: Timestamp) -> Result<Vec<Removal>, Rejected> {
        let mut removals = Vec::new();
        for id in ids.iter().collect::<BTreeSet<_>>() {
            match id.kind {
                // A work that only clusters know of can be deleted by its name too.
                _ if !self.objects.contains_key(id) => {
                    let holders = self.remove_strays(id);
                    if !self.release_orphans(id, now) && holders.is_empty() {
                        self.find(id)?;
                    }
                    removals.push(self.removal(id, &holders, false));
                }
                Kind::Cluster => removals.extend(self.forget(&id.name, now)),
                Kind::SliceTemplate | Kind::AddressPool => drop(self.objects.remove(id)),
                Kind::TelecomPolicy | Kind::MobileCore | Kind::NetworkIntent | Kind::FleetBundle => {
                    let orphaned = self.objects[id].delivery().policy.deletion_policy == DeletionPolicy::Orphan;
                    let mut clusters = if orphaned { BTreeSet::new() } else { self.remove_strays(id) };
                    clusters.extend(self.works[id].sites.keys().cloned());
                    removals.push(self.removal(id, &clusters, orphaned));
                    if !self.objects[id].is_deleting() {
                        let edited = self.stamp();
                        let object = Arc::make_mut(&mut self.objects[id]);
                        (object.metadata.deletion_timestamp, object.edited) = (Some(now), edited);
                    }
                }
            }
        }
        for (user, intent) in self.of_kind(Kind::NetworkIntent).filter(|(_, intent)| !intent.is_deleting()) {
            if let Some((_, used)) = references(&intent.spec).into_iter().find(|(_, used)| ids.contains(used)) {
                return Err(Rejected::Invalid(format!("{used} is in use by {user}; delete or change that first")));
            }
        }
        Ok(removals)
    }

    pub(crate) fn removal<'a>(
        &self,
        work: &Id,
        clusters: impl IntoIterator<Item = &'a Name>,
        orphaned: bool,
    ) -> Removal {
        let clusters: Vec<Name> = clusters.into_iter().cloned().collect();
        let mut seen = BTreeSet::new();
        let contents = clusters.iter().filter_map(|cluster| self.site(work, cluster)).map(|site| &site.current.content);
        let keys = contents
            .filter(|content| seen.insert(content.digest))
            .flat_map(|content| &content.objects)
            .map(|object| object.key());
        let objects = keys.collect::<BTreeSet<_>>().into_iter().cloned().collect();
        Removal { work: work.clone(), clusters, objects, orphaned }
    }

    /// Orders a work off the clusters that run it though this hub did not place it there, and returns them.
    fn remove_strays(&mut self, work: &Id) -> BTreeSet<Name> {
        let holders =
            self.strays.iter().filter(|(_, strays)| strays.get(work).is_some_and(|stray| !stray.holding.removed));
        let holders: BTreeSet<Name> =
            holders.map(|(cluster, _)| cluster.clone()).filter(|cluster| self.site(work, cluster).is_none()).collect();
        for cluster in &holders {
            let order = self.stamp();
            self.edit_stray(work, cluster, |stray| stray.fate = Fate::Removing(order));
        }
        holders
    }

    /// Gives up what an orphaned slice was keeping. Returns whether it kept anything.
    fn release_orphans(&mut self, work: &Id, now: Timestamp) -> bool {
        let is_orphan = |strays: &Strays| {
            strays.get(work).is_some_and(|stray| stray.holding.removed && stray.running_allocation().is_some())
        };
        let keepers: Vec<Name> =
            self.strays.iter().filter(|(_, strays)| is_orphan(strays)).map(|(cluster, _)| cluster.clone()).collect();
        for cluster in &keepers {
            self.quarantine_stray(work, cluster, now);
            Arc::make_mut(&mut self.strays[cluster]).remove(work);
        }
        !keepers.is_empty()
    }

    /// Takes a cluster out of a work's plan, and orders nothing.
    pub(super) fn drop_site(&mut self, work: &Id, cluster: &Name) {
        self.works[work].sites.remove(cluster);
        self.works[work].pending.remove(cluster);
        self.edit_progress(work, |progress| progress.open = true);
    }

    /// Orders nothing. The cluster's agent is locked out, and its addresses go into quarantine.
    fn forget(&mut self, cluster: &Name, now: Timestamp) -> Vec<Removal> {
        let strays = self.strays.get(cluster).cloned().unwrap_or_default();
        strays.keys().for_each(|work| self.quarantine_stray(work, cluster, now));
        self.strays.remove(cluster);
        let placed = self.works.iter().filter(|(_, work)| work.sites.contains_key(cluster)).map(|(id, _)| id);
        let held: BTreeSet<_> =
            placed.chain(strays.iter().filter(|(_, stray)| !stray.holding.removed).map(|(id, _)| id)).collect();
        let left = held.into_iter().map(|work| self.removal(work, [cluster], true)).collect();

        for (id, work) in &self.works.clone() {
            work.sites.get(cluster).inspect(|site| self.quarantine_site(id, cluster, site, now));
            if work.sites.contains_key(cluster) || work.pending.contains_key(cluster) {
                self.drop_site(id, cluster);
            }
        }
        self.expel(cluster, now);
        self.objects.remove(&Id::global(Kind::Cluster, cluster));
        self.observed.remove(cluster);
        self.drop_tokens(|token| token.cluster == *cluster);
        Arc::make_mut(&mut self.lineage).unheard.remove(cluster);
        left
    }
}
