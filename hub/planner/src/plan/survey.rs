//! Works out what each cluster is due, without ordering anything.

use std::sync::Arc;

use jiff::Timestamp;
use slicefed_crds::{
    hub::Id,
    problem::{Problem, require},
    values::Name,
    view::HistoryResult,
    work::{Allocation, Digest},
};

use super::{
    Scope,
    allocator::Allocator,
    placement::{Reason, choose},
};
use crate::{
    render::{Recipe, Slice, latest_input},
    state::{ClusterRef, Past, Pending, Progress, Version, Wait, Want, World},
};

/// Starts a new rollout if an edit changed what clusters should hold.
pub(super) fn take_edit(world: &mut World, id: &Id) {
    let object = world.objects[id].clone();
    let inputs = latest_input(world, id);
    let recipe = Recipe::new(world, id, &object.spec).map(|recipe| recipe.digest(&world.key));
    world.edit_progress(id, |progress| {
        (progress.inputs, progress.open) = (inputs, true);
        if let Some(recipe) = recipe.ok().filter(|recipe| *recipe != progress.recipe) {
            let Progress { paused, results, guard, .. } = std::mem::take(progress);
            *progress =
                Progress { inputs, recipe, changed: inputs, open: true, paused, results, guard, ..Progress::default() };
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

/// Renders one work for many clusters.
pub(super) struct Drafter {
    id: Id,
    target: Source,
    /// After a rollback, what a cluster with nothing to return to gets.
    fallback: Option<Source>,
}

struct Source {
    past: Past,
    digest: Digest,
    /// Made only if something has to be rendered.
    recipe: Option<Result<Recipe, Problem>>,
}

impl Drafter {
    pub fn new(world: &World, id: &Id) -> Self {
        let (history, progress) = (&world.objects[id].history, &world.works[id].progress);
        let target = Source {
            past: history.last().expect("a source has history").clone(),
            digest: progress.recipe,
            recipe: None,
        };
        let is_good = |past: &&Past| {
            progress.rolled_back.is_some() && progress.results.get(&past.generation) == Some(&HistoryResult::Complete)
        };
        let fallback = history.iter().rev().find(is_good).and_then(|past| {
            let recipe = Recipe::new(world, id, &past.spec).ok()?;
            Some(Source { past: past.clone(), digest: recipe.digest(&world.key), recipe: Some(Ok(recipe)) })
        });
        Self { id: id.clone(), target, fallback }
    }

    fn draft(&mut self, world: &World, cluster: &Name, allocator: &mut Allocator) -> Result<Arc<Version>, Wait> {
        let is_new = world.site(&self.id, cluster).is_none_or(|site| site.removal.is_some());
        let source = self.fallback.as_mut().filter(|_| is_new).unwrap_or(&mut self.target);
        source.draft(world, &self.id, cluster, allocator)
    }

    pub fn last_good(&mut self, world: &World, cluster: &Name, allocator: &mut Allocator) -> Option<Arc<Version>> {
        self.fallback.as_mut()?.draft(world, &self.id, cluster, allocator).ok()
    }
}

impl Source {
    fn draft(&mut self, world: &World, id: &Id, name: &Name, allocator: &mut Allocator) -> Result<Arc<Version>, Wait> {
        let cluster = world.cluster(name).expect("only known clusters are chosen");
        let (generation, work) = (self.past.generation, &world.works[id]);
        let drafted = work.pending.get(name).and_then(Pending::draft);
        let ordered = work.sites.get(name).map(|site| &site.current);
        // What really runs there comes first, so that its addresses do not move.
        let signed = world.stray(id, name).and_then(|stray| Some(&stray.holding.receipt.as_ref()?.allocation));
        let held =
            signed.or_else(|| ordered.into_iter().chain(drafted).find_map(|version| version.allocation.as_ref()));

        let is_fresh = |version: &&Version| {
            let same_pool = version.allocation.as_ref().map(|own| own.ue_pool) == held.map(|held| held.ue_pool);
            version.recipe == self.digest && version.cluster == cluster.object.edited && same_pool
        };
        if let Some(version) = ordered.into_iter().chain(drafted).find(is_fresh) {
            return Ok(Arc::new(Version { generation, ..version.clone() }));
        }
        let recipe = self.recipe.get_or_insert_with(|| Recipe::new(world, id, &self.past.spec));
        let recipe = recipe.as_mut().map_err(|problem| stuck(problem.clone()))?;
        let is_fixed = signed.is_some() || ordered.is_some();
        let allocation =
            recipe.slice().map(|slice| allocate(world, slice, cluster, held, is_fixed, allocator)).transpose()?;
        let content = recipe.render(&world.key, cluster, allocation.as_ref()).map_err(stuck)?;
        Ok(Arc::new(Version { content, generation, recipe: self.digest, cluster: cluster.object.edited, allocation }))
    }
}

fn stuck(problem: Problem) -> Wait {
    Wait::Problem(Arc::new(problem))
}

/// `held` is fixed once a cluster has been told of it.
fn allocate(
    world: &World,
    slice: &Slice,
    cluster: ClusterRef,
    held: Option<&Allocation>,
    is_fixed: bool,
    allocator: &mut Allocator,
) -> Result<Allocation, Wait> {
    let ues = slice.max_ues.get();
    let ue_pool = match held.map(|held| held.ue_pool).filter(|pool| is_fixed || pool.ue_capacity() >= ues as u64) {
        Some(pool) => {
            let message = format!(
                "the site's pool holds {} UEs and never moves; for more, make a new intent",
                pool.ue_capacity()
            );
            require(pool.ue_capacity() >= ues as u64, "spec.maxUEs", &message).map_err(stuck)?;
            pool
        }
        None => {
            if let Some(unheard) = allocator.awaited(world) {
                return Err(Wait::Unheard(unheard));
            }
            let full = || {
                Problem::at(
                    "spec.addressPool",
                    format!("has no room for a site of {ues} UEs; add a range to it, or lower maxUEs"),
                )
            };
            allocator
                .carve(world, &slice.ranges, ues, &cluster.spec.site.reserved_cidrs)
                .ok_or_else(|| stuck(full()))?
        }
    };
    Ok(Allocation { plmns: slice.plmns.clone(), snssai: slice.snssai.clone(), ue_pool })
}
