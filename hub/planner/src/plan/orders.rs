//! The only place where a cluster is told to hold or to remove something.

use std::{collections::BTreeSet, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use slicefed_crds::{
    hub::Id,
    values::Name,
    work::{Allocation, DeletionPolicy, Digest, ObjectKey, Receipt, Ruling, Terms},
};

use crate::state::{Fate, HashKey, RemovalOrder, Site, Trial, Version, Wait, World};

/// Removals and prunes are counted together over this long.
pub(super) const GUARD_PERIOD: SignedDuration = SignedDuration::from_hours(1);

impl HashKey {
    pub(crate) fn sign(&self, work: &Id, cluster: &Name, allocation: &Allocation) -> Digest {
        self.digest_json("receipt", &(work, cluster, allocation))
    }
}

impl Site {
    /// What a user has chosen to leave in the cluster, and the agent may not have heard of: it gets only the latest order.
    fn orphans(&self, next: &Version) -> BTreeSet<ObjectKey> {
        let leaves = self
            .removal
            .map_or(next.content.policy.deletion_policy == DeletionPolicy::Orphan, |removal| removal.orphan);
        let dropped = self.current.content.objects.iter().map(|object| object.key()).filter(|_| leaves);
        let is_confirmed = self.removal.is_none() && self.proven() == Some(&self.current);
        let unconfirmed = self.terms.orphaned.iter().filter(|_| !is_confirmed);
        dropped.chain(unconfirmed).filter(|key| next.content.get(key).is_none()).cloned().collect()
    }

    /// The most objects that it has had within the guard period.
    pub(super) fn recent_peak(&self, now: Timestamp) -> (usize, Timestamp) {
        let present = self.current.content.objects.len();
        self.peak.filter(|(peak, time)| *peak > present && *time + GUARD_PERIOD > now).unwrap_or((present, now))
    }
}

pub(super) fn put(world: &mut World, id: &Id, cluster: &Name, version: Version, trial: Option<Trial>, now: Timestamp) {
    let order = world.stamp();
    let running = world.site(id, cluster).filter(|site| site.removal.is_none());
    let mut terms = running.map_or_else(|| Terms { since: order, ..Terms::default() }, |site| site.terms.clone());
    let since = terms.since;
    let later = world.objects[id].introduced.iter().filter(|(_, added)| **added > since);
    terms.added.extend(later.map(|(key, added)| (key.clone(), *added)));
    terms.added.retain(|key, _| version.content.get(key).is_some());
    terms.rulings.retain(|key, rulings| {
        rulings.remove(&Ruling::Recreate);
        version.content.get(key).is_some() && !rulings.is_empty()
    });
    let had = running
        .into_iter()
        .flat_map(|site| site.current.content.objects.iter().map(|object| object.key()).chain(&site.terms.spared));
    terms.spared = had
        .filter(|key| version.content.get(key).is_none() && world.heir(id, cluster, key).is_some())
        .cloned()
        .collect();
    terms.orphaned = world.site(id, cluster).map(|site| site.orphans(&version)).unwrap_or_default();
    let spares = !terms.spared.is_empty();
    terms.receipt = (version.allocation.clone())
        .map(|allocation| Receipt { signature: world.key.sign(id, cluster, &allocation), allocation });

    let slices = |version: &Version| {
        version
            .core
            .as_ref()
            .map_or(Vec::new(), |core| core.served.slices.iter().map(|(snssai, _)| snssai.clone()).collect())
    };
    let (old, new) = (running.map_or(Vec::new(), |site| slices(&site.current)), slices(&version));
    terms.reversed = new.len() < old.len() && new.iter().all(|snssai| old.binary_search(snssai).is_ok());
    let endpoints = running.map_or(Vec::new(), |site| site.endpoints.clone());

    let peak = running.map(|site| site.recent_peak(now)).filter(|(peak, _)| *peak > version.content.objects.len());
    let approved = world.works[id].progress.guard.approved_prunes.contains(&version.content.digest);
    // An earlier version is no refuge once it names addresses that the site has given up.
    let pool = |version: &Version| version.allocation.as_ref().map(|allocation| allocation.ue_pool);
    let good = running.and_then(|site| site.good.clone()).filter(|good| pool(good) == pool(&version));
    let site = Site {
        order,
        ordered_at: now,
        placed_at: running.map_or(now, |site| site.placed_at),
        current: version,
        good,
        terms,
        trial,
        removal: None,
        endpoints,
        peak: peak.filter(|_| !approved),
    };
    world.edit_progress(id, |progress| {
        progress.approved_restarts.retain(|(approved, _)| approved != cluster);
        progress.sparing.extend(spares.then(|| cluster.clone()));
    });
    world.works[id].sites.insert(cluster.clone(), Arc::new(site));
    if world.works[id].progress.guard.recent.contains_key(cluster) {
        world.edit_progress(id, |progress| progress.guard.recent.retain(|name, _| name != cluster));
    }
    fulfilled(world, id, cluster);
}

pub(super) fn remove(world: &mut World, id: &Id, cluster: &Name, now: Timestamp) {
    let order = world.stamp();
    // The latest spec decides, even if it has not reached this cluster.
    let orphan = world.objects[id].delivery().policy.deletion_policy == DeletionPolicy::Orphan;
    world.edit_site(id, cluster, |site| {
        (site.order, site.ordered_at, site.trial, site.removal) = (order, now, None, Some(RemovalOrder { orphan }));
    });
    fulfilled(world, id, cluster);
}

fn fulfilled(world: &mut World, id: &Id, cluster: &Name) {
    world.works[id].pending.remove(cluster);
    world.edit_stray(id, cluster, |stray| stray.fate = Fate::Replaced);
}

pub(super) fn defer(world: &mut World, id: &Id, cluster: &Name, wait: Wait) {
    if world.works[id].pending.get(cluster).is_some_and(|pending| pending.wait != wait) {
        world.works[id].pending[cluster].wait = wait;
    }
}
