//! Turns what agents report into stored knowledge.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Kind},
    spoke::Role,
    values::Name,
    work::{Address, Health, Holding, Revision},
};

use crate::state::{Fate, Site, Stray, Strays, World};

/// Returns whether an allocation may have been freed.
pub(super) fn take_report(world: &mut World, id: &Id, cluster: &Name, now: Timestamp) -> bool {
    let health = |world: &World, order| world.outcome(id, cluster, order).map(|outcome| outcome.health);
    let site = world.site(id, cluster).cloned();
    let site_health = site.as_ref().and_then(|site| health(world, site.order));

    let stray_gone = match world.stray(id, cluster).map(|stray| stray.fate) {
        Some(Fate::Replaced) => site_health.is_some(),
        Some(Fate::Removing(order)) if health(world, order) == Some(Health::Removed) => {
            world.quarantine_stray(id, cluster, now);
            // The hub's own version must not take the place of what the user removed.
            world.edit_stray(id, cluster, |stray| {
                stray.holding.revision = Revision { stamp: order, ..stray.holding.revision };
                (stray.holding.removed, stray.holding.receipt, stray.fate) = (true, None, Fate::Adopted);
            });
            site.is_none() && world.works.get(id).is_none_or(|work| !work.pending.contains_key(cluster))
        }
        _ => false,
    };
    if stray_gone {
        Arc::make_mut(&mut world.strays[cluster]).remove(id);
        if world.strays[cluster].is_empty() {
            world.strays.remove(cluster);
        }
    }

    site.as_ref().inspect(|site| take_endpoints(world, id, cluster, site));
    match (site, site_health) {
        (Some(site), Some(Health::Removed)) if site.removal.is_some() => {
            world.works[id].sites.remove(cluster);
            match site.terms.receipt.clone().filter(|_| site.removal.is_some_and(|removal| removal.orphan)) {
                // It still runs, so it keeps what it holds, and gets that back if it is placed here again.
                Some(receipt) => {
                    let holding =
                        Holding { revision: site.revision(), removed: true, objects: 0, receipt: Some(receipt) };
                    Arc::make_mut(world.strays.entry(cluster.clone()).or_default())
                        .insert(id.clone(), Stray { holding, fate: Fate::Replaced });
                }
                None => world.quarantine_site(id, cluster, &site, now),
            }
            return true;
        }
        (Some(site), Some(Health::Ready)) if site.removal.is_none() => match &site.trial {
            Some(trial) if !trial.has_been_ready => world.edit_site(id, cluster, |site| {
                site.trial.iter_mut().for_each(|trial| trial.has_been_ready = true);
            }),
            None if site.good.as_ref() != Some(&site.current) => {
                world.edit_site(id, cluster, |site| site.good = Some(site.current.clone()));
            }
            _ => {}
        },
        _ => {}
    }
    stray_gone
}

/// Addresses are stored, so that a function's peers keep them while its cluster is out of reach.
fn take_endpoints(world: &mut World, id: &Id, cluster: &Name, site: &Site) {
    // A core may have many SMFs, and no peer needs their addresses.
    let is_needed = |role: Role| id.kind == Kind::NetworkIntent || (id.kind == Kind::MobileCore && role != Role::Smf);
    let readings = world
        .outcome(id, cluster, site.order)
        .into_iter()
        .flat_map(|outcome| &outcome.functions)
        .filter(|reading| is_needed(reading.role));
    let reported = readings.flat_map(|reading| {
        reading.addresses.iter().map(|(plane, ip)| Address { role: reading.role, plane: *plane, ip: *ip })
    });
    let latest: BTreeMap<_, _> = site
        .endpoints
        .iter()
        .copied()
        .chain(reported)
        .map(|address| ((address.role, address.plane), address))
        .collect();
    if !latest.values().eq(&site.endpoints) {
        world.edit_site(id, cluster, |site| site.endpoints = latest.into_values().collect());
    }
}

/// A deleted object stays visible until every cluster has confirmed.
pub(super) fn finish_deletion(world: &mut World, id: &Id) {
    let deleting = world.objects.get(id).is_some_and(|object| object.is_deleting());
    let is_leaving = |strays: &Arc<Strays>| strays.get(id).is_some_and(|stray| matches!(stray.fate, Fate::Removing(_)));
    if deleting
        && world.works.get(id).is_some_and(|work| work.sites.is_empty())
        && !world.strays.values().any(is_leaving)
    {
        world.objects.remove(id);
        world.works.remove(id);
    }
}
