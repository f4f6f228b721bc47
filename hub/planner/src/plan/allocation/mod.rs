//! Gives each site its addresses and its share of capacity. What is in use is derived from the plan,
//! so there is no second record to disagree with it.

mod core;
mod slice;
mod space;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    net::IpAddr,
    sync::Arc,
};

use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Kind, Spec, default_quarantine},
    problem::Problem,
    spoke::Role,
    values::{Name, Tac},
    work::{Address, Allocation},
};

pub(crate) use self::slice::oversold;
use self::space::Space;
use crate::state::{ClusterRef, Link, Pending, Quarantined, Site, Version, Wait, Work, World};

/// Every allocation that a cluster holds, may return to, or is about to get.
pub(crate) fn reserved(world: &World) -> impl Iterator<Item = (&Id, &Name, &Allocation)> {
    let planned = world.works.iter().filter(|(id, _)| id.kind == Kind::NetworkIntent).flat_map(|(id, work)| {
        let ordered =
            work.sites.iter().flat_map(|(cluster, site)| site.versions().map(move |version| (cluster, version)));
        let drafted = work.pending.iter().filter_map(|(cluster, pending)| Some((cluster, pending.draft()?)));
        ordered.chain(drafted).filter_map(move |(cluster, version)| Some((id, cluster, version.allocation.as_ref()?)))
    });
    let signed = world.strays.iter().flat_map(|(cluster, strays)| {
        strays.iter().filter_map(move |(id, stray)| Some((id, cluster, &stray.holding.receipt.as_ref()?.allocation)))
    });
    planned.chain(signed)
}

impl Work {
    /// All that it has, may return to, or is about to get in one cluster.
    pub(crate) fn versions_at(&self, cluster: &Name) -> impl Iterator<Item = &Version> {
        self.sites
            .get(cluster)
            .into_iter()
            .flat_map(|site| site.versions())
            .chain(self.pending.get(cluster).and_then(Pending::draft))
    }
}

impl World {
    /// Lets what a site held rest before anyone else gets it.
    pub(crate) fn quarantine_site(&mut self, id: &Id, cluster: &Name, site: &Site, now: Timestamp) {
        let addresses: Vec<Address> = site.versions().flat_map(Version::addresses).copied().collect();
        self.quarantine_holding(id, cluster, site.current.allocation.clone(), addresses, now);
    }

    pub(crate) fn quarantine_stray(&mut self, id: &Id, cluster: &Name, now: Timestamp) {
        if let Some(receipt) = self.stray(id, cluster).and_then(|stray| stray.holding.receipt.clone()) {
            let addresses = receipt.allocation.addresses.clone();
            self.quarantine_holding(id, cluster, Some(receipt.allocation), addresses, now);
        }
    }

    fn quarantine_holding(
        &mut self,
        id: &Id,
        cluster: &Name,
        allocation: Option<Allocation>,
        addresses: Vec<Address>,
        now: Timestamp,
    ) {
        let rest = match self.objects.get(id).map(|object| &*object.spec) {
            Some(Spec::NetworkIntent(intent)) => {
                self.global(Kind::AddressPool, &intent.address_pool).map(|pool| &*pool.spec)
            }
            _ => None,
        };
        let until =
            now + if let Some(Spec::AddressPool(pool)) = rest { pool.quarantine } else { default_quarantine() }.get();
        if until > now && (allocation.is_some() || !addresses.is_empty()) {
            let entry = Quarantined { cluster: cluster.clone(), allocation, addresses, until };
            // Keys sort by time, so the next to end is the first.
            let key = format!("{:020}-{}", until.as_millisecond(), self.key.digest_json("quarantine", &(id, &entry)));
            self.quarantine.insert(key, Arc::new(entry));
        }
    }

    /// Returns whether anything was freed.
    pub(super) fn end_quarantines(&mut self, now: Timestamp) -> bool {
        let before = self.quarantine.len();
        while let Some((key, _)) = self.quarantine.get_min().filter(|(_, entry)| entry.until <= now).cloned() {
            self.quarantine.remove(&key);
        }
        self.quarantine.len() < before
    }
}

pub(super) fn stuck(field: &str, message: String) -> Wait {
    Wait::Problem(Arc::new(Problem::at(field, message)))
}

/// Lives for one replan, and reads each part of the world only if it is asked about it.
#[derive(Default)]
pub(super) struct Allocator {
    space: Option<Space>,
    awaited: Option<Option<Name>>,
    clusters_by_tac: Option<BTreeMap<Tac, Vec<Name>>>,
    /// By core: the TACs that its first AMF will have to hold.
    amf_tacs: HashMap<Id, BTreeSet<Tac>>,
}

impl Allocator {
    /// Fails while a cluster may hold addresses of which this hub knows nothing. A hub cannot tell
    /// that its store is an old copy, so after any start it first gives every agent a moment to speak.
    fn check_heard(&mut self, world: &World) -> Result<(), Wait> {
        let expected =
            || world.observed.iter().find(|(_, observed)| observed.link == Link::Expected).map(|(name, _)| name);
        let awaited = self.awaited.get_or_insert_with(|| world.lineage.unheard.get_min().or_else(expected).cloned());
        awaited.clone().map_or(Ok(()), |cluster| Err(Wait::Unheard(cluster)))
    }

    /// `held`, and an address for each of `roles` on each of the site's networks where it has none yet.
    fn addresses(
        &mut self,
        world: &World,
        cluster: ClusterRef,
        roles: &[Role],
        held: &[Address],
    ) -> Result<Vec<Address>, Wait> {
        let (name, mut addresses, mut used) = (cluster.name(), held.to_vec(), None::<BTreeSet<IpAddr>>);
        for network in &cluster.spec.site.networks {
            let plane = network.plane;
            for role in roles.iter().copied().filter(|role| role.planes().contains(&plane)) {
                if let Some(own) = held.iter().find(|own| (own.role, own.plane) == (role, plane)) {
                    if network.cidr.has_host(own.ip.into()) {
                        continue;
                    }
                    return Err(stuck(
                        "",
                        format!(
                            "the {role} has {} on {}, and addresses never move; keep it within the site's network",
                            own.ip,
                            plane.lowercase()
                        ),
                    ));
                }
                self.check_heard(world)?;
                let used = used.get_or_insert_with(|| {
                    let planned =
                        world.works.values().flat_map(|work| work.versions_at(name)).flat_map(Version::addresses);
                    let signed = world
                        .strays
                        .get(name)
                        .into_iter()
                        .flat_map(|strays| strays.values())
                        .filter_map(|stray| stray.holding.receipt.as_ref());
                    let resting = world.quarantine.values().flat_map(|entry| &entry.addresses);
                    planned
                        .chain(signed.flat_map(|receipt| &receipt.allocation.addresses))
                        .chain(resting)
                        .map(|address| address.ip.into())
                        .collect()
                });
                let Some(IpAddr::V4(ip)) = network.cidr.hosts().find(|ip| used.insert(*ip)) else {
                    return Err(stuck(
                        "",
                        format!(
                            "the site's {} network {} has no free address; widen it",
                            plane.lowercase(),
                            network.cidr
                        ),
                    ));
                };
                addresses.push(Address { role, plane, ip });
            }
        }
        addresses.sort();
        Ok(addresses)
    }
}
