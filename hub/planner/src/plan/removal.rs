//! Takes work off clusters, unless that looks like a mistake.

use jiff::Timestamp;
use slicefed_crds::{
    hub::Id,
    spoke::Role,
    values::Name,
    work::{DeletionPolicy, Health},
};

use super::{
    drain,
    orders::{self, GUARD_PERIOD},
};
use crate::state::{Fate, Site, Version, Wait, Want, World};

pub(super) fn advance(world: &mut World, id: &Id, now: Timestamp) {
    let (object, work) = (world.objects[id].clone(), world.works[id].clone());
    let leaving: Vec<(&Name, bool)> = (work.pending.iter())
        .filter_map(
            |(name, pending)| {
                if let Want::Remove { relocated } = pending.want { Some((name, relocated)) } else { None }
            },
        )
        .collect();
    let is_leaving = |name: &Name| leaving.binary_search_by_key(&name, |(name, _)| name).is_ok();
    let mut guard = work.progress.guard.clone();
    guard.held.retain(is_leaving);
    guard.approved.retain(is_leaving);
    guard.recent.retain(|name, time| {
        *time + GUARD_PERIOD > now && work.sites.get(name).is_none_or(|site| site.removal.is_some())
    });
    guard.draining.retain(|name, _| is_leaving(name));
    if leaving.is_empty() {
        note_drain(world, id, None);
        return world.edit_progress(id, |progress| progress.guard = guard);
    }

    let staying = || work.sites.iter().filter(|(name, site)| site.removal.is_none() && !is_leaving(name));
    let chooses = object.delivery().placement.is_some_and(|placement| placement.count.is_some());
    let is_ready = |name: &Name, site: &Site| {
        world.outcome(id, name, site.order).is_some_and(|outcome| outcome.health == Health::Ready)
    };
    let replaced = chooses
        && work.pending.keys().all(|name| work.sites.get(name).is_some_and(|site| site.removal.is_none()))
        && staying().all(|(name, site)| site.good.is_some() || is_ready(name, site));

    let (mut going, mut unasked) = (Vec::new(), Vec::new());
    for &(name, relocated) in &leaving {
        let stray = world.blocking_stray(id, name);
        let outranks_stray = stray.is_none_or(|stray| {
            let deleted_since = object.is_deleting() && object.edited > stray.holding.revision.stamp;
            stray.holding.removed || stray.fate == Fate::Overruled || deleted_since
        });
        if !outranks_stray {
            orders::defer(world, id, name, Wait::Stray);
        } else if object.is_deleting() || stray.is_some() || guard.approved.contains(name) {
            going.push(name);
        } else if work.progress.paused {
            orders::defer(world, id, name, Wait::Paused);
        } else if chooses && (!replaced || (relocated && work.shortfall > 0)) {
            orders::defer(world, id, name, Wait::Replacement);
        } else if holds_subscribers(world, id, name) {
            guard.held.insert(name.clone());
            orders::defer(world, id, name, Wait::RemovalHeld);
        } else if chooses && relocated {
            going.push(name);
        } else {
            unasked.push(name);
        }
    }

    // A hold is stored, so clusters that get the work through the same change cannot water the count down later.
    let (gone, left) = (unasked.len() + guard.recent.len(), staying().count());
    if !guard.held.is_empty() || left == 0 || (gone > 1 && gone * 4 > gone + left) {
        for name in unasked {
            guard.held.insert(name.clone());
            orders::defer(world, id, name, Wait::RemovalHeld);
        }
    } else {
        guard.recent.extend(unasked.iter().map(|name| ((*name).clone(), now)));
        going.extend(unasked);
    }
    let mut drain_at = None;
    for name in going {
        guard.held.remove(name);
        let since = guard.draining.remove(name).unwrap_or(now);
        let site = &work.sites[name];
        let mut objects = site.current.content.objects.iter().map(|object| object.key()).chain(&site.terms.spared);
        let heir = objects.find_map(|key| world.heir(id, name, key)).map(|heir| (Wait::Heir(heir.clone()), None));
        if let Some((wait, until)) =
            heir.or_else(|| drain::obstacle(world, id, name, since, now).map(|(wait, until)| (wait, Some(until))))
        {
            guard.draining.insert(name.clone(), since);
            drain_at = drain_at.into_iter().chain(until).min();
            orders::defer(world, id, name, wait);
            continue;
        }
        guard.approved.remove(name);
        orders::remove(world, id, name, now);
    }
    note_drain(world, id, drain_at);
    world.edit_progress(id, |progress| progress.guard = guard);
}

/// The subscriber database does not move with its core.
fn holds_subscribers(world: &World, id: &Id, cluster: &Name) -> bool {
    let is_home =
        world.site(id, cluster).and_then(|site| site.good.as_ref()?.core.as_ref()).is_some_and(|site| site.is_home);
    is_home && world.core_of(id).is_some_and(|(_, core)| core.runs(Role::Database))
}

fn note_drain(world: &mut World, id: &Id, until: Option<Timestamp>) {
    if world.works[id].drain_at != until {
        world.works[id].drain_at = until;
    }
}

/// Whether `draft` would prune most of a site's objects, and more than five, counting recent prunes.
pub(super) fn prunes_most(site: &Site, draft: &Version, now: Timestamp) -> bool {
    let held = &site.current.content;
    let pruned = held.objects.iter().filter(|object| draft.content.get(object.key()).is_none()).count();
    let (peak, _) = site.recent_peak(now);
    let lost = pruned + peak - held.objects.len();
    pruned > 0 && is_most(lost, peak, draft)
}

pub(super) fn is_most(lost: usize, of: usize, draft: &Version) -> bool {
    lost > 5 && lost * 2 > of && draft.content.policy.deletion_policy == DeletionPolicy::Delete
}
