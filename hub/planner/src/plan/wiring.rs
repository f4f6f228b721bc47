//! Keeps each core's [`Wiring`] in step with its slices. A slice is offered to the shared functions
//! once it has run somewhere, which brings up its UPF and SMF before the NSSF and AMF name it.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::Ipv4Addr,
    sync::Arc,
};

use slicefed_crds::{
    hub::{Id, Kind, MobileCoreSpec, SmfPlacement, Spec},
    provider::Provider,
    spoke::{Plane, Role, Session, UpfPeer},
    values::{HttpUri, Name},
    work::{Allocation, DeletionPolicy, Digest},
};

use super::changed_keys;
use crate::state::{CoreSite, Object, Served, Site, Version, Wiring, World};

impl Site {
    /// The newest version that has been Ready here.
    pub(crate) fn proven(&self) -> Option<&Version> {
        if self.trial.as_ref().is_some_and(|trial| trial.has_been_ready) {
            Some(&self.current)
        } else {
            self.good.as_ref()
        }
    }

    /// The address that the hub gave a function, or else the one that its agent reported.
    pub(crate) fn address(&self, role: Role, plane: Plane) -> Option<Ipv4Addr> {
        let mut known = self.endpoints.iter().chain(self.current.addresses());
        known.find(|address| (address.role, address.plane) == (role, plane)).map(|address| address.ip)
    }
}

impl World {
    pub(crate) fn core(&self, name: &Name) -> Option<(Id, &MobileCoreSpec)> {
        let Spec::MobileCore(core) = &*self.global(Kind::MobileCore, name)?.spec else { return None };
        Some((Id::global(Kind::MobileCore, name), core))
    }

    /// The core of an intent, or the core itself.
    pub(crate) fn core_of(&self, work: &Id) -> Option<(Id, &MobileCoreSpec)> {
        match &*self.objects.get(work)?.spec {
            Spec::NetworkIntent(intent) => self.core(&intent.core),
            Spec::MobileCore(core) => Some((work.clone(), core)),
            _ => None,
        }
    }

    pub(crate) fn core_sites(&self, core: &Id) -> impl Iterator<Item = (&Name, &Site, &CoreSite)> {
        let sites =
            self.works.get(core).into_iter().flat_map(|work| &work.sites).filter(|(_, site)| site.removal.is_none());
        sites.filter_map(|(name, site)| Some((name, &**site, site.current.core.as_ref()?)))
    }

    /// What a slice needs of `core`, given what it holds at each cluster. It need not be an intent that this hub knows.
    pub(crate) fn offer<'a>(
        &self,
        id: &Id,
        core: &MobileCoreSpec,
        held: impl Iterator<Item = (&'a Name, &'a Allocation)>,
    ) -> Option<Served> {
        let central = self.slice(id).filter(|slice| slice.topology.smf == SmfPlacement::Central);
        let (mut offer, mut slices, mut upfs) = (Served::default(), BTreeMap::<_, BTreeSet<_>>::new(), Vec::new());
        for (cluster, allocation) in held {
            slices
                .entry(&allocation.snssai)
                .or_default()
                .extend((core.provider == Provider::Free5gc).then(|| allocation.dnn.clone()));
            offer.tacs.extend(self.cluster(cluster).into_iter().flat_map(|cluster| &cluster.spec.site.tacs));
            offer.smfs += 1;
            if let Some(site) = central.as_ref().and_then(|_| self.site(id, cluster)) {
                let session = Session {
                    dnn: allocation.dnn.clone(),
                    ue_pool: allocation.ue_pool,
                    second_ue_pool: allocation.second_ue_pool,
                };
                let addresses = site.address(Role::Upf, Plane::N4).zip(site.address(Role::Upf, Plane::N3));
                upfs.extend(addresses.map(|(n4, n3)| UpfPeer { n4, n3, session }));
            }
        }
        offer.central_smfs.extend(central.filter(|_| !upfs.is_empty()).map(|slice| slice.central_smf(upfs)));
        // A slice that is going leaves the AMF first. Its central SMF stays while it drains.
        let is_going = |object: &Arc<Object>| {
            object.is_deleting() && object.delivery().policy.deletion_policy == DeletionPolicy::Delete
        };
        if self.objects.get(id).is_some_and(is_going) {
            offer.tacs.clear();
        } else {
            offer.slices = slices.into_iter().map(|(snssai, dnns)| (snssai.clone(), dnns)).collect();
        }
        (!offer.slices.is_empty() || !offer.central_smfs.is_empty()).then_some(offer)
    }

    /// Counts what runs with no order from this hub too, so that a restored hub takes no slice off the AMF.
    fn running_offer(&self, id: &Id, core_id: &Id, core: &MobileCoreSpec) -> Option<Served> {
        let own = self.core_of(id).map(|(own, _)| own == *core_id);
        let sites = self
            .works
            .get(id)
            .into_iter()
            .flat_map(|work| &work.sites)
            .filter(|(_, site)| site.removal.is_none_or(|removal| removal.orphan));
        let sites: Vec<_> = sites.collect();
        // Sites that were launched together count once one of them has run, so that they cost the AMF one restart.
        let launched = sites.iter().filter(|(_, site)| site.proven().is_some()).map(|(_, site)| site.placed_at).max();
        let counted = sites.into_iter().filter(|(_, site)| Some(site.placed_at) <= launched);
        let mut held: BTreeMap<_, _> = counted
            .filter_map(|(cluster, site)| Some((cluster, site.proven().unwrap_or(&site.current).allocation.as_ref()?)))
            .collect();
        held.extend(
            self.strays.iter().filter_map(|(cluster, strays)| Some((cluster, strays.get(id)?.running_allocation()?))),
        );
        self.offer(id, core, held.into_iter().filter(|(_, held)| own.unwrap_or(held.plmns == core.plmns)))
    }

    fn nrf(&self, id: &Id, core: &MobileCoreSpec) -> Option<HttpUri> {
        let planned = || self.core_sites(id).find(|(.., site)| site.is_home)?.1.address(Role::Nrf, Plane::Sbi);
        // A hub that has lost its store finds the core running.
        let found = || {
            let reports = self.strays.keys().filter_map(|cluster| {
                self.outcome(id, cluster, self.blocking_stray(id, cluster)?.holding.revision.stamp)
            });
            reports
                .flat_map(|outcome| &outcome.functions)
                .find(|reading| reading.role == Role::Nrf)?
                .addresses
                .get(&Plane::Sbi)
                .copied()
        };
        core.nrf_uri
            .clone()
            .or_else(|| format!("http://{}:{}", planned().or_else(found)?, core.provider.sbi_port()).parse().ok())
    }
}

/// Making an offer reads every site, so a change to nothing that it reads must not ask for one.
fn offer_may_differ(before: &World, after: &World, id: &Id) -> bool {
    fn read(site: &Site) -> impl PartialEq {
        (
            site.removal,
            site.placed_at,
            &site.endpoints,
            &site.current.allocation,
            site.proven().map(|proven| &proven.allocation),
        )
    }
    let (Some(old), Some(new)) = (before.works.get(id), after.works.get(id)) else { return true };
    changed_keys(&old.sites, &new.sites)
        .any(|cluster| old.sites.get(cluster).map(|site| read(site)) != new.sites.get(cluster).map(|site| read(site)))
}

/// Brings the wiring up to date with what differs from `before`, and returns the works that must be surveyed again.
pub(super) fn refresh(world: &mut World, before: &World) -> BTreeSet<Id> {
    let (frozen, mut stale) = (world.clone(), BTreeSet::new());
    let mut changed: BTreeSet<&Id> = changed_keys(&before.objects, &frozen.objects)
        .chain(changed_keys(&before.works, &frozen.works).filter(|id| offer_may_differ(before, &frozen, id)))
        .collect();
    for cluster in changed_keys(&before.strays, &frozen.strays) {
        changed.extend(
            [before, &frozen]
                .into_iter()
                .filter_map(|world| world.strays.get(cluster))
                .flat_map(|strays| strays.keys()),
        );
    }
    let tacs = |world: &'_ World, name: &Name| world.cluster(name).map(|cluster| cluster.spec.site.tacs.clone());
    let tacs_moved =
        changed.iter().any(|id| id.kind == Kind::Cluster && tacs(before, &id.name) != tacs(&frozen, &id.name));
    let intents = || frozen.of_kind(Kind::NetworkIntent).map(|(intent, _)| intent);

    for (id, object) in frozen.of_kind(Kind::MobileCore) {
        let Spec::MobileCore(core) = &*object.spec else { continue };
        let (old, is_edited) = (&frozen.works[id].wiring, before.objects.get(id) != Some(object));
        let mut touched = changed.clone();
        if is_edited || tacs_moved {
            touched.extend(
                intents().chain(old.offers.keys()).chain(frozen.strays.values().flat_map(|strays| strays.keys())),
            );
        }
        let mut offers = old.offers.clone();
        for intent in touched.into_iter().filter(|id| id.kind == Kind::NetworkIntent) {
            match core.placement.as_ref().and_then(|_| frozen.running_offer(intent, id, core)) {
                Some(offer) if offers.get(intent).is_some_and(|held| **held == offer) => {}
                Some(offer) => drop(offers.insert(intent.clone(), Arc::new(offer))),
                None => drop(offers.remove(intent)),
            }
        }
        let (nrf, has_home) = (frozen.nrf(id, core), frozen.core_sites(id).any(|(.., site)| site.is_home));
        let others = frozen.core_sites(id).filter(|(.., site)| !site.is_home);
        let tacs_elsewhere = others.filter_map(|(name, ..)| tacs(&frozen, name)).flatten().collect();
        let is_same =
            (has_home, &nrf, &offers, &tacs_elsewhere) == (old.has_home, &old.nrf, &old.offers, &old.tacs_elsewhere);
        if is_same && old.digest != Digest::default() {
            continue;
        }
        let served = Served::union(offers.values().map(Arc::as_ref));
        let digest = frozen.key.digest_json("wiring", &(has_home, &nrf, &served, &tacs_elsewhere));
        if nrf != old.nrf {
            stale.extend(intents().filter(|intent| frozen.core_of(intent).is_some_and(|(own, _)| own == *id)).cloned());
        }
        stale.extend((digest != old.digest).then(|| id.clone()));
        world.works[id].wiring = Arc::new(Wiring { has_home, nrf, offers, served, tacs_elsewhere, digest });
    }
    stale
}
