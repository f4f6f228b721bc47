//! Renders one work for many clusters, and only where something that it was rendered from has changed.

use std::sync::Arc;

use slicefed_crds::{
    hub::{Id, Kind},
    problem::Problem,
    values::{HttpUri, Name},
    view::HistoryResult,
    work::Digest,
};

use super::allocation::Allocator;
use crate::{
    render::{Base, Decided, Recipe},
    state::{Past, Pending, Version, Wait, World},
};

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
    /// The core, the address of its NRF, and a name for as much of its wiring as this work reads.
    wiring: (Option<Id>, Option<HttpUri>, Digest),
}

impl Drafter {
    pub fn new(world: &World, id: &Id) -> Self {
        let (history, progress) = (&world.objects[id].history, &world.works[id].progress);
        let core = world.core_of(id).map(|(core, _)| core);
        let wiring = match core.as_ref().and_then(|core| world.works.get(core)).map(|core| &core.wiring) {
            Some(wiring) if id.kind == Kind::MobileCore => (core, wiring.nrf.clone(), wiring.digest),
            Some(wiring) => (core, wiring.nrf.clone(), world.key.digest_json("wiring", &wiring.nrf)),
            None => Default::default(),
        };
        // If the fault lay in its core, an earlier generation would be no better.
        let is_own_fault = progress.changed <= world.objects[id].edited;
        let is_good = |past: &&Past| {
            is_own_fault
                && progress.rolled_back.is_some()
                && progress.results.get(&past.generation) == Some(&HistoryResult::Complete)
        };
        let fallback = history.iter().rev().find(is_good).and_then(|past| {
            let recipe = Recipe::new(world, id, &past.spec).ok()?;
            Some(Source {
                past: past.clone(),
                digest: recipe.digest(&world.key),
                recipe: Some(Ok(recipe)),
                wiring: wiring.clone(),
            })
        });
        let past = history.last().expect("a source has history").clone();
        Self { id: id.clone(), target: Source { past, digest: progress.recipe, recipe: None, wiring }, fallback }
    }

    pub fn draft(&mut self, world: &World, cluster: &Name, allocator: &mut Allocator) -> Result<Arc<Version>, Wait> {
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
        let (generation, work, (core_id, nrf, wiring)) = (self.past.generation, &world.works[id], &self.wiring);
        let drafted = work.pending.get(name).and_then(Pending::draft);
        let ordered = work.sites.get(name).map(|site| &site.current);
        // What really runs there comes first, so that its addresses do not move.
        let signed = world.stray(id, name).and_then(|stray| Some(&stray.holding.receipt.as_ref()?.allocation));
        let held =
            signed.or_else(|| ordered.into_iter().chain(drafted).find_map(|version| version.allocation.as_ref()));

        let is_fresh = |version: &&Version| {
            let same_pool = version.allocation.as_ref().map(|own| own.ue_pool) == held.map(|held| held.ue_pool);
            (version.recipe, version.cluster, version.wiring) == (self.digest, cluster.object.edited, *wiring)
                && same_pool
        };
        if let Some(version) = ordered.into_iter().chain(drafted).find(is_fresh) {
            return Ok(Arc::new(Version { generation, ..version.clone() }));
        }
        let stuck = |problem: Problem| Wait::Problem(Arc::new(problem));
        let recipe = self.recipe.get_or_insert_with(|| Recipe::new(world, id, &self.past.spec));
        let recipe = recipe.as_mut().map_err(|problem| stuck(problem.clone()))?;
        let (mut allocation, mut core) = (None, None);
        match &recipe.base {
            Base::Objects(_) => {}
            Base::Slice(slice) => {
                // First, so that an apply is refused for what it lacks even while the core is starting.
                allocation =
                    Some(allocator.slice(world, id, slice, cluster, held, signed.is_some() || ordered.is_some())?);
                nrf.as_ref().ok_or_else(|| Wait::Nrf(core_id.clone().expect("a slice has a core")))?;
            }
            Base::Core(own) => {
                let serving = ordered.and_then(|version| version.core.as_ref());
                core = Some(allocator.core(world, id, own, cluster, serving)?);
            }
        }
        let decided = Decided { allocation: allocation.as_ref(), core: core.as_ref(), nrf: nrf.as_ref() };
        let content = recipe.render(world, id, cluster, decided).map_err(stuck)?;
        Ok(Arc::new(Version {
            content,
            generation,
            recipe: self.digest,
            cluster: cluster.object.edited,
            wiring: *wiring,
            allocation,
            core,
        }))
    }
}
