//! Works out what each cluster is due, without ordering anything.

use jiff::Timestamp;
use slicefed_crds::{hub::Id, values::Name, view::HistoryResult};

use super::{
    Scope,
    allocation::Allocator,
    draft::Drafter,
    placement::{Reason, choose},
};
use crate::{
    render::{Recipe, latest_input},
    state::{Pending, Progress, Version, Wait, Want, World},
};

/// Starts a new rollout if an edit changed what clusters should hold.
pub(super) fn take_edit(world: &mut World, id: &Id) {
    let object = world.objects[id].clone();
    let inputs = latest_input(world, id);
    let recipe = Recipe::new(world, id, &object.spec).map(|recipe| recipe.digest(&world.key));
    world.edit_progress(id, |progress| {
        (progress.inputs, progress.open) = (inputs, true);
        if let Some(recipe) = recipe.ok().filter(|recipe| *recipe != progress.recipe) {
            let Progress { paused, results, guard, sparing, .. } = std::mem::take(progress);
            *progress = Progress {
                inputs,
                recipe,
                changed: inputs,
                open: true,
                paused,
                results,
                guard,
                sparing,
                ..Progress::default()
            };
        }
        let result = if progress.rolled_back.is_some() { HistoryResult::RolledBack } else { HistoryResult::InProgress };
        progress.results.retain(|generation, _| object.history.iter().any(|past| past.generation == *generation));
        for earlier in progress.results.values_mut().filter(|earlier| **earlier == HistoryResult::InProgress) {
            *earlier = HistoryResult::Superseded;
        }
        progress.results.insert(object.metadata.generation, result);
    });
}

pub(super) fn survey(world: &mut World, id: &Id, scope: &Scope, allocator: &mut Allocator, now: Timestamp) {
    let choice = choose(world, id, scope, now);
    let mut drafter = Drafter::new(world, id);
    for (cluster, reason) in &choice.reasons {
        let site = world.site(id, cluster).filter(|site| site.removal.is_none()).cloned();
        let has_stray = world.blocking_stray(id, cluster).is_some();
        let want = if reason.is_chosen() {
            match drafter.draft(world, cluster, allocator) {
                Ok(draft) if !has_stray && site.as_ref().is_some_and(|site| site.current.content == draft.content) => {
                    restate(world, id, cluster, &draft);
                    None
                }
                Ok(draft) => Some((Want::Put(draft), Wait::Budget)),
                Err(wait) => Some((Want::Nothing, wait)),
            }
        } else {
            // A stray has kept even an ordered removal from being sent.
            let is_there = site.is_some() || (has_stray && world.site(id, cluster).is_some());
            is_there.then(|| {
                (Want::Remove { relocated: matches!(reason, Reason::Drained | Reason::FailedOver) }, Wait::Budget)
            })
        };
        match (want, world.works[id].pending.get(cluster)) {
            (Some((want, wait)), held) if held.is_none_or(|held| held.want != want || want == Want::Nothing) => {
                world.works[id].pending.insert(cluster.clone(), Pending { want, wait });
            }
            (None, Some(_)) => {
                world.works[id].pending.remove(cluster);
                // The gate has yet to see that nothing is left to do.
                world.edit_progress(id, |progress| progress.open = true);
            }
            _ => {}
        }
    }
    let work = &world.works[id];
    if (work.shortfall, work.reconsider_at) != (choice.shortfall, choice.reconsider_at) {
        let work = &mut world.works[id];
        (work.shortfall, work.reconsider_at) = (choice.shortfall, choice.reconsider_at);
    }
}

/// Notes that what a cluster holds is also what newer inputs give.
fn restate(world: &mut World, id: &Id, cluster: &Name, draft: &Version) {
    if world.site(id, cluster).is_some_and(|site| site.current != *draft) {
        world.edit_site(id, cluster, |site| {
            site.good.iter_mut().filter(|good| good.content == draft.content).for_each(|good| *good = draft.clone());
            site.current = draft.clone();
        });
    }
}
