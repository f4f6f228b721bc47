//! Turns what agents report into stored knowledge.

use std::sync::Arc;

use slicefed_crds::{
    hub::Id,
    values::Name,
    work::{Health, Revision},
};

use crate::state::{Fate, Strays, World};

/// Returns whether an allocation may have been freed.
pub(super) fn take_report(world: &mut World, id: &Id, cluster: &Name) -> bool {
    let health = |world: &World, order| world.outcome(id, cluster, order).map(|outcome| outcome.health);
    let site = world.site(id, cluster).cloned();
    let site_health = site.as_ref().and_then(|site| health(world, site.order));

    let stray_gone = match world.stray(id, cluster).map(|stray| stray.fate) {
        Some(Fate::Replaced) => site_health.is_some(),
        Some(Fate::Removing(order)) if health(world, order) == Some(Health::Removed) => {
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

    match (site, site_health) {
        (Some(site), Some(Health::Removed)) if site.removal.is_some() => {
            world.works[id].sites.remove(cluster);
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
