//! What one site of a slice holds, and why it may not have it.

use std::collections::{BTreeMap, BTreeSet};

use slicefed_crds::{
    hub::{Id, Kind, SessionType, SmfPlacement},
    provider::{OPEN5GS_SMF_SUBNETS, Provider},
    spoke::Role,
    values::{BitRate, Cidr, Name, Tac},
    work::Allocation,
};

use super::{Allocator, Space, reserved, stuck};
use crate::{
    render::Slice,
    state::{ClusterRef, Wait, World},
};

/// The most UPFs that a NetworkFunction lists.
const SMF_UPFS: usize = 256;

impl Allocator {
    /// `held` is fixed once a cluster has been told of it.
    pub fn slice(
        &mut self,
        world: &World,
        id: &Id,
        slice: &Slice,
        cluster: ClusterRef,
        held: Option<&Allocation>,
        is_fixed: bool,
    ) -> Result<Allocation, Wait> {
        self.check_tacs(world, id, slice, cluster)?;
        if slice.topology.smf == SmfPlacement::Central && held.is_none() {
            check_central_smf(world, id, slice)?;
        }
        let families: &[bool] = match slice.session_type {
            SessionType::IPv4 => &[false],
            SessionType::IPv6 => &[true],
            SessionType::IPv4v6 => &[false, true],
        };
        let ues = slice.max_ues.get() as u64;
        let fits = |held: &&Allocation| {
            held.pools().map(Cidr::is_ipv6).eq(families.iter().copied())
                && held.pools().all(|pool| pool.ue_capacity() >= ues)
        };
        let pools: Vec<Cidr> = match (held.filter(fits), held.filter(|_| is_fixed)) {
            (Some(held), _) => held.pools().collect(),
            (None, Some(held)) if held.ue_pool.ue_capacity() < ues => {
                let room = held.ue_pool.ue_capacity();
                return Err(stuck(
                    "spec.parameters.maxUEs",
                    format!("the site's pool holds {room} UEs and never moves; for more, make a new intent"),
                ));
            }
            (None, Some(_)) => {
                return Err(stuck(
                    "spec.sessionType",
                    "cannot change where the slice runs, since pools never move; make a new intent".into(),
                ));
            }
            (None, None) => {
                families.iter().map(|is_ipv6| self.carve(world, slice, cluster, *is_ipv6)).collect::<Result<_, _>>()?
            }
        };
        let roles: &[Role] =
            if slice.topology.smf == SmfPlacement::Central { &[Role::Upf] } else { &[Role::Upf, Role::Smf] };
        let allocation = Allocation {
            plmns: slice.plmns.clone(),
            snssai: slice.snssai.clone(),
            dnn: slice.dnn_at(cluster.name()).map_err(|message| stuck("spec.dnn", message))?,
            ue_pool: pools[0],
            second_ue_pool: pools.get(1).copied(),
            addresses: self.addresses(world, cluster, roles, held.map_or(&[], |held| &held.addresses))?,
            max_ues: slice.max_ues,
            guaranteed_uplink: slice.qos.guaranteed_uplink,
            guaranteed_downlink: slice.qos.guaranteed_downlink,
        };
        // A slice that asks for no more than it has is never the one at fault.
        let grows = held
            .filter(|_| is_fixed)
            .is_none_or(|held| demand(&allocation).into_iter().zip(demand(held)).any(|(new, old)| new > old));
        match grows.then(|| oversold(world, cluster, Some((id, &allocation)))).flatten() {
            Some((parameter, message)) => Err(stuck(&format!("spec.parameters.{parameter}"), message)),
            None => check_gtp5g(world, slice, cluster).map(|()| allocation),
        }
    }

    /// The lowest free pool that keeps clear of the cluster's own ranges.
    fn carve(&mut self, world: &World, slice: &Slice, cluster: ClusterRef, is_ipv6: bool) -> Result<Cidr, Wait> {
        self.check_heard(world)?;
        let facts = world.members.get(cluster.name()).and_then(|member| member.facts.as_ref()).ok_or(Wait::Facts)?;
        let resting = || world.quarantine.values().filter_map(|entry| entry.allocation.as_ref());
        let space = self.space.get_or_insert_with(|| {
            Space::using(reserved(world).map(|(.., held)| held).chain(resting()).flat_map(Allocation::pools))
        });
        let site = &cluster.spec.site;
        let own = site.networks.iter().map(|network| network.subnet()).chain(site.reserved_cidrs.iter().copied());
        let avoid: Vec<Cidr> = own.chain(facts.ranges.iter().copied()).collect();
        let ranges: Vec<Cidr> = slice.ranges.iter().copied().filter(|range| range.is_ipv6() == is_ipv6).collect();
        space.carve(&ranges, (slice.max_ues.get() as u64 + 3).next_power_of_two(), &avoid).ok_or_else(|| {
            let is_inside =
                |held: &Allocation| held.pools().any(|pool| ranges.iter().any(|range| range.overlaps(pool)));
            let freed = world.quarantine.values().find(|entry| entry.allocation.as_ref().is_some_and(is_inside));
            let hint =
                freed.map_or(String::new(), |entry| format!(", or wait for a quarantine to end at {:.0}", entry.until));
            let family = if is_ipv6 { "IPv6" } else { "IPv4" };
            stuck(
                "spec.addressPool",
                format!(
                    "has no room in {family} for a site of {} UEs; add a range to it, or lower maxUEs{hint}",
                    slice.max_ues
                ),
            )
        })
    }

    /// An AMF picks an SMF by slice, DNN and TAC, and holds only so many TACs.
    fn check_tacs(&mut self, world: &World, id: &Id, slice: &Slice, cluster: ClusterRef) -> Result<(), Wait> {
        let (name, tacs) = (cluster.name(), &cluster.spec.site.tacs);
        if tacs.is_empty() {
            return Ok(());
        }
        if !slice.topology.dnn_per_site && !slice.topology.load_sharing && !slice.is_single_site {
            let by_tac = self.clusters_by_tac.get_or_insert_with(|| {
                let mut by_tac = BTreeMap::<_, Vec<Name>>::new();
                for cluster in world.clusters() {
                    cluster
                        .spec
                        .site
                        .tacs
                        .iter()
                        .for_each(|tac| by_tac.entry(*tac).or_default().push(cluster.name().clone()));
                }
                by_tac
            });
            let work = &world.works[id];
            let serves = |other: &&Name| *other != name && work.destined(other).is_some();
            if let Some((tac, other)) =
                tacs.iter().find_map(|tac| Some((tac.get(), by_tac.get(tac)?.iter().find(serves)?)))
            {
                let fix = "give each its own TACs, or set topology.loadSharing or topology.dnnPerSite";
                return Err(stuck(
                    "spec.placement",
                    format!("the SMF on {other} claims TAC {tac} for this slice and DNN too; {fix}"),
                ));
            }
        }
        let Some((core_id, core)) = world.core_of(id).filter(|(_, core)| core.runs(Role::Amf)) else { return Ok(()) };
        let wiring = &world.works[&core_id].wiring;
        let most = core
            .provider
            .amf_tacs(core.plmns.len(), wiring.offers.len() + usize::from(!wiring.offers.contains_key(id)));
        // free5GC's limit is its NSSF's, which has every TAC.
        let is_elsewhere = |tac: &Tac| core.provider == Provider::Open5gs && wiring.tacs_elsewhere.contains(tac);
        let held = self.amf_tacs.entry(core_id.clone()).or_insert_with(|| {
            let slices = world
                .of_kind(Kind::NetworkIntent)
                .filter(|(other, _)| world.core_of(other).is_some_and(|(own, _)| own == core_id));
            let sites: BTreeSet<&Name> = slices
                .filter_map(|(other, _)| world.works.get(other))
                .flat_map(|work| work.destined_clusters())
                .collect();
            let tacs = sites.into_iter().filter_map(|site| world.cluster(site)).flat_map(|site| &site.spec.site.tacs);
            tacs.filter(|tac| !is_elsewhere(tac)).chain(&core.tacs).copied().collect()
        });
        let new: Vec<_> = tacs.iter().filter(|tac| !held.contains(tac) && !is_elsewhere(tac)).collect();
        if held.len() + new.len() > most {
            let fix = match core.provider {
                Provider::Open5gs => "place the core on this site too, which gives it an AMF of its own",
                Provider::Free5gc => "use another core",
            };
            return Err(stuck(
                "spec.placement",
                format!("the AMF of {core_id} cannot take more than {most} TACs; {fix}"),
            ));
        }
        held.extend(new);
        Ok(())
    }
}

fn check_central_smf(world: &World, id: &Id, slice: &Slice) -> Result<(), Wait> {
    let subnets = if slice.session_type == SessionType::IPv4v6 { 2 } else { 1 };
    let most = if slice.provider == Provider::Open5gs { OPEN5GS_SMF_SUBNETS / subnets } else { SMF_UPFS };
    if world.works[id].destined_clusters().take(most).count() < most {
        return Ok(());
    }
    Err(stuck(
        "spec.topology.smf",
        format!("one {} SMF cannot serve more than {most} such sites; use `smf: PerSite`", slice.provider),
    ))
}

fn check_gtp5g(world: &World, slice: &Slice, cluster: ClusterRef) -> Result<(), Wait> {
    let Some(fitting) = slice.provider.gtp5g(slice.release) else { return Ok(()) };
    let reported =
        world.members.get(cluster.name()).and_then(|member| member.facts.as_ref()).map(|facts| facts.gtp5g.clone());
    let versions = cluster.spec.site.gtp5g.map_or(reported.unwrap_or_default(), |version| [version].into());
    match versions.iter().find(|version| !fitting.contains(version)) {
        Some(version) => {
            let needs = format!(
                "{} {} needs gtp5g from {} up to, not including, {}",
                slice.provider, slice.release, fitting.start, fitting.end
            );
            Err(stuck("spec.core", format!("{needs}, and the site has {version}")))
        }
        // It may be on its way, in a work that this one depends on.
        None if versions.is_empty() => Err(Wait::Gtp5g),
        None => Ok(()),
    }
}

fn demand(allocation: &Allocation) -> [u64; 3] {
    [allocation.max_ues.get() as u64, allocation.guaranteed_uplink.0, allocation.guaranteed_downlink.0]
}

/// The parameter in which a site's slices, with `asked` in place of that work's own, exceed its capacity, and how.
pub(crate) fn oversold(
    world: &World,
    cluster: ClusterRef,
    asked: Option<(&Id, &Allocation)>,
) -> Option<(&'static str, String)> {
    let (name, capacity) = (cluster.name(), cluster.spec.site.capacity);
    let limits = [
        capacity.max_ues.map(|ues| ues.get() as u64),
        capacity.uplink.map(|rate| rate.0),
        capacity.downlink.map(|rate| rate.0),
    ];
    ["maxUEs", "guaranteedUplink", "guaranteedDownlink"].into_iter().zip(limits).enumerate().find_map(
        |(index, (parameter, limit))| {
            let limit = limit?;
            let others = world.works.iter().filter(|(id, _)| asked.is_none_or(|(own, _)| own != *id)).filter_map(
                |(id, work)| {
                    let most = work
                        .versions_at(name)
                        .filter_map(|version| Some(demand(version.allocation.as_ref()?)[index]))
                        .max()?;
                    Some((most, id))
                },
            );
            let others: Vec<_> = others.filter(|(amount, _)| *amount > 0).collect();
            let total = others.iter().fold(asked.map_or(0, |(_, own)| demand(own)[index]), |total, (amount, _)| {
                total.saturating_add(*amount)
            });
            let show = |amount: u64| if index == 0 { format!("{amount} UEs") } else { BitRate(amount).to_string() };
            let largest =
                others.iter().max().map_or(String::new(), |(amount, id)| format!("; {id} has {}", show(*amount)));
            (total > limit).then(|| {
                (
                    parameter,
                    format!(
                        "the site's slices would be promised {}, and its capacity is {}{largest}",
                        show(total),
                        show(limit)
                    ),
                )
            })
        },
    )
}
