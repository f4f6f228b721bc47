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
};

use super::changed_keys;
use crate::{
    render::Slice,
    state::{CoreSite, Served, Site, Version, Wiring, World},
};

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

    /// What an intent needs of its core, given the version that counts at each cluster.
    pub(crate) fn offer<'a>(&self, id: &Id, versions: impl Iterator<Item = (&'a Name, &'a Version)>) -> Option<Served> {
        let object = self.objects.get(id).filter(|object| !object.is_deleting())?;
        let Spec::NetworkIntent(intent) = &*object.spec else { return None };
        let slice = Slice::resolve(self, id, intent).ok()?;
        let (mut offer, mut slices, mut upfs) = (Served::default(), BTreeMap::<_, BTreeSet<_>>::new(), Vec::new());
        let is_central = slice.topology.smf == SmfPlacement::Central;
        for (cluster, allocation) in
            versions.filter_map(|(cluster, version)| Some((cluster, version.allocation.as_ref()?)))
        {
            slices
                .entry(&allocation.snssai)
                .or_default()
                .extend((slice.provider == Provider::Free5gc).then(|| allocation.dnn.clone()));
            offer.tacs.extend(self.cluster(cluster).into_iter().flat_map(|cluster| &cluster.spec.site.tacs));
            offer.smfs += 1;
            if let Some(site) = is_central.then(|| self.site(id, cluster)).flatten() {
                let session = Session {
                    dnn: allocation.dnn.clone(),
                    ue_pool: allocation.ue_pool,
                    second_ue_pool: allocation.second_ue_pool,
                };
                let addresses = site.address(Role::Upf, Plane::N4).zip(site.address(Role::Upf, Plane::N3));
                upfs.extend(addresses.map(|(n4, n3)| UpfPeer { n4, n3, session }));
            }
        }
        offer.slices = slices.into_iter().map(|(snssai, dnns)| (snssai.clone(), dnns)).collect();
        offer.central_smfs.extend((!upfs.is_empty()).then(|| slice.central_smf(upfs)));
        (!offer.slices.is_empty()).then_some(offer)
    }

    fn running_offer(&self, id: &Id) -> Option<Served> {
        let sites = self.works.get(id)?.sites.iter().filter(|(_, site)| site.removal.is_none());
        self.offer(id, sites.filter_map(|(cluster, site)| Some((cluster, site.proven()?))))
    }

    fn nrf(&self, id: &Id, core: &MobileCoreSpec) -> Option<HttpUri> {
        core.nrf_uri.clone().or_else(|| {
            let (_, home, _) = self.core_sites(id).find(|(.., site)| site.is_home)?;
            format!("http://{}:{}", home.address(Role::Nrf, Plane::Sbi)?, core.provider.sbi_port()).parse().ok()
        })
    }
}

/// Brings the wiring up to date with what differs from `before`, and returns the works that must be surveyed again.
pub(super) fn refresh(world: &mut World, before: &World) -> BTreeSet<Id> {
    let mut stale = BTreeSet::new();
    let frozen = world.clone();
    let changed: BTreeSet<&Id> =
        changed_keys(&before.objects, &frozen.objects).chain(changed_keys(&before.works, &frozen.works)).collect();
    let tacs = |world: &'_ World, name: &Name| world.cluster(name).map(|cluster| cluster.spec.site.tacs.clone());
    let tacs_moved =
        changed.iter().any(|id| id.kind == Kind::Cluster && tacs(before, &id.name) != tacs(&frozen, &id.name));

    for (id, object) in frozen.of_kind(Kind::MobileCore) {
        let Spec::MobileCore(core) = &*object.spec else { continue };
        let (old, is_edited) = (&frozen.works[id].wiring, before.objects.get(id) != Some(object));
        let belongs = |intent: &&Id| frozen.core_of(intent).is_some_and(|(own, _)| own == *id);
        let slices = || frozen.of_kind(Kind::NetworkIntent).map(|(intent, _)| intent).filter(belongs);
        let mut new = Wiring { nrf: frozen.nrf(id, core), offers: old.offers.clone(), ..Wiring::default() };
        let touched: Vec<&Id> = match is_edited || tacs_moved {
            true => slices().chain(old.offers.keys()).collect(),
            false => changed.iter().copied().filter(|id| id.kind == Kind::NetworkIntent).collect(),
        };
        for intent in touched {
            match (core.placement.is_some() && belongs(&intent)).then(|| frozen.running_offer(intent)).flatten() {
                Some(offer) if new.offers.get(intent).is_some_and(|held| **held == offer) => {}
                Some(offer) => drop(new.offers.insert(intent.clone(), Arc::new(offer))),
                None => drop(new.offers.remove(intent)),
            }
        }
        new.has_home = frozen.core_sites(id).any(|(.., site)| site.is_home);
        let others = frozen.core_sites(id).filter(|(.., site)| !site.is_home);
        new.tacs_elsewhere = others.filter_map(|(name, ..)| tacs(&frozen, name)).flatten().collect();
        new.digest = old.digest;
        if new != **old {
            new.digest = frozen.key.digest_json("wiring", &(new.has_home, &new.nrf, &new.offers, &new.tacs_elsewhere));
            stale.extend((new.nrf != old.nrf).then(slices).into_iter().flatten().chain([id]).cloned());
            world.works[id].wiring = Arc::new(new);
        }
    }
    stale
}
