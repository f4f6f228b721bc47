//! The checks that need more than one object.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use slicefed_crds::{
    hub::{Id, Kind, SharedRestarts, Spec},
    problem::{Problem, require},
    provider::AMF_SLICES,
    spoke::Role,
    values::{Cidr, Name, Plmn, Snssai},
    view::{Applied, Change, Refusal},
    work::Allocation,
};

use crate::{
    plan::{expression::Expression, oversold, reserved},
    render::{Recipe, Slice, policy::check_content, references},
    state::{Wait, World},
};

fn refusals(applied: &[Applied], mut check: impl FnMut(&Applied) -> Result<(), Problem>) -> Result<(), Vec<Refusal>> {
    let refused =
        applied.iter().enumerate().filter_map(|(document, one)| Some(Refusal { document, problem: check(one).err()? }));
    let refused: Vec<_> = refused.collect();
    if refused.is_empty() { Ok(()) } else { Err(refused) }
}

/// The works whose content an object decides: its own, and those of the intents that draw on it.
fn affected<'a>(world: &'a World, id: &'a Id) -> impl Iterator<Item = &'a Id> {
    let is_drawn_on = matches!(id.kind, Kind::MobileCore | Kind::AddressPool);
    let intents = is_drawn_on.then(|| world.of_kind(Kind::NetworkIntent)).into_iter().flatten();
    let users = intents.filter(move |(_, intent)| references(&intent.spec).iter().any(|(_, used)| used == id));
    id.kind.is_source().then_some(id).into_iter().chain(users.map(|(intent, _)| intent))
}

/// These answer for their own problems.
fn edited(applied: &[Applied]) -> BTreeSet<&Id> {
    applied.iter().filter(|one| one.change != Change::Unchanged).map(|one| &one.id).collect()
}

/// Another object's problem, as the applied document's.
fn on_behalf(problem: Problem, work: &Id, document: &Id) -> Problem {
    if work == document { problem } else { Problem::at("spec", format!("this would break {work}: {problem}")) }
}

pub(super) fn check_objects(before: &World, world: &World, applied: &[Applied]) -> Result<(), Vec<Refusal>> {
    let (mut owners, mut ranges, mut slices) = (None, None, None);
    let edited = edited(applied);
    refusals(applied, |Applied { id, change }| {
        if *change == Change::Unchanged {
            return Ok(());
        }
        if !ranges_of(&world.objects[id].spec).is_empty() {
            check_ranges(world, id, ranges.get_or_insert_with(|| overlapping_ranges(world)))?;
        }
        check_cluster(before, world, id)?;
        check_core(before, world, id)?;
        check_policy(world, id)?;
        affected(world, id)
            .filter(|work| (*work == id || !edited.contains(work)) && !world.objects[*work].is_deleting())
            .try_for_each(|work| {
                let recipe = check_source(world, work).map_err(|problem| on_behalf(problem, work, id))?;
                let Some(slice) = recipe.slice() else { return Ok(()) };
                let owners = owners.get_or_insert_with(|| snssai_owners(before, world));
                let slices = slices.get_or_insert_with(|| slices_by_core(world));
                check_running_slice(before, world, work, slice)
                    .and_then(|()| claim_snssai(owners, work, slice))
                    .and_then(|()| check_slice_count(before, world, work, slices))
                    .map_err(|problem| on_behalf(problem, work, id))
            })
    })
}

fn check_source(world: &World, id: &Id) -> Result<Recipe, Problem> {
    let object = &world.objects[id];
    if let Some(cel) = object.delivery().placement.and_then(|placement| placement.cel.as_deref()) {
        Expression::compile(cel).map_err(|message| Problem::at("spec.placement.cel", message))?;
    }
    let dependencies = |id: &Id| -> Vec<Id> {
        let listed = world.objects.get(id).map(|object| object.delivery().depends_on).unwrap_or_default();
        listed.iter().map(|dependency| dependency.id(&id.namespace)).collect()
    };
    let mut reached = BTreeSet::new();
    for (index, first) in dependencies(id).into_iter().enumerate() {
        let mut open = vec![first.clone()];
        while let Some(next) = open.pop() {
            if next == *id {
                return Err(Problem::at(
                    &format!("spec.dependsOn.{index}"),
                    format!("{first} leads back here, so neither could start"),
                ));
            }
            if reached.insert(next.clone()) {
                open.extend(dependencies(&next));
            }
        }
    }
    let recipe = Recipe::new(world, id, &object.spec)?;
    recipe.check(world, id)?;
    Ok(recipe)
}

/// The ranges that an object hands addresses out of, with the field of each.
fn ranges_of(spec: &Spec) -> Vec<(String, Cidr)> {
    match spec {
        Spec::AddressPool(pool) => {
            pool.cidrs.iter().enumerate().map(|(index, cidr)| (format!("spec.cidrs.{index}"), *cidr)).collect()
        }
        Spec::Cluster(cluster) => cluster
            .site
            .networks
            .iter()
            .enumerate()
            .map(|(index, network)| (format!("spec.site.networks.{index}.cidr"), network.cidr))
            .collect(),
        _ => Vec::new(),
    }
}

/// For each range that overlaps another, by its owner and field: that other range and its owner.
type Overlaps<'a> = HashMap<(&'a Id, String), (Cidr, &'a Id)>;

fn overlapping_ranges(world: &World) -> Overlaps<'_> {
    let owners = world.of_kind(Kind::AddressPool).chain(world.of_kind(Kind::Cluster));
    let mut ranges: Vec<_> = owners
        .flat_map(|(id, object)| ranges_of(&object.spec).into_iter().map(move |(field, cidr)| (cidr, id, field)))
        .collect();
    ranges.sort();
    let (mut overlaps, mut widest) = (Overlaps::new(), None::<&(Cidr, &Id, String)>);
    for range @ (cidr, id, field) in &ranges {
        match widest.filter(|(wider, ..)| wider.overlaps(*cidr)) {
            // Planes of one site may share a network, as one allocator serves them all.
            Some((_, other, _)) if other == id => {}
            Some((wider, other, their_field)) => overlaps
                .extend([((*id, field.clone()), (*wider, *other)), ((*other, their_field.clone()), (*cidr, *id))]),
            None => widest = Some(range),
        }
    }
    overlaps
}

fn check_ranges(world: &World, id: &Id, overlaps: &Overlaps) -> Result<(), Problem> {
    ranges_of(&world.objects[id].spec).into_iter().try_for_each(|(field, cidr)| {
        match overlaps.get(&(id, field.clone())) {
            Some((theirs, other)) => Err(Problem::at(&field, format!("{cidr} overlaps {theirs} of {other}"))),
            None => Ok(()),
        }
    })
}

/// Site data may not take away what the site's slices hold.
fn check_cluster(before: &World, world: &World, id: &Id) -> Result<(), Problem> {
    let Some(cluster) = world.cluster(&id.name).filter(|_| id.kind == Kind::Cluster) else { return Ok(()) };
    let site = &cluster.spec.site;
    if before.cluster(&id.name).is_none_or(|earlier| earlier.spec.site == *site) {
        return Ok(());
    }
    let own: Vec<Cidr> =
        site.networks.iter().map(|network| network.subnet()).chain(site.reserved_cidrs.iter().copied()).collect();
    for (work, plan) in &world.works {
        let mut pools =
            plan.versions_at(&id.name).filter_map(|version| version.allocation.as_ref()).flat_map(Allocation::pools);
        if let Some(pool) = pools.find(|pool| own.iter().any(|range| range.overlaps(*pool))) {
            return Err(Problem::at(
                "spec.site",
                format!("a range overlaps the UE pool {pool} of {work}, which never moves"),
            ));
        }
    }
    oversold(world, cluster, None).map_or(Ok(()), |(_, message)| Err(Problem::at("spec.site.capacity", message)))
}

fn check_core(before: &World, world: &World, id: &Id) -> Result<(), Problem> {
    let Some((_, core)) = world.core_of(id).filter(|_| id.kind == Kind::MobileCore) else { return Ok(()) };
    let most = core.provider.amf_tacs(core.plmns.len(), 1);
    require(
        core.tacs.len() <= most,
        "spec.tacs",
        &format!("an AMF with these PLMNs cannot take more than {most} TACs"),
    )?;
    let is_kept = before.core_of(id).is_none_or(|(_, earlier)| earlier.provider == core.provider);
    let is_unused = || affected(before, id).all(|work| before.works[work].sites.is_empty());
    require(is_kept || is_unused(), "spec.provider", "cannot change while the core or its slices run; make a new core")
}

/// A policy that something already breaks would be refused by that work's clusters.
fn check_policy(world: &World, id: &Id) -> Result<(), Problem> {
    let Spec::TelecomPolicy(policy) = &*world.objects[id].spec else { return Ok(()) };
    for (work, plan) in
        world.works.iter().filter(|(work, _)| policy.covers(&work.namespace) && !world.objects[*work].is_deleting())
    {
        let broken =
            |fault: String| Problem::at("spec.limits", format!("{work} breaks it: {fault}; change that first"));
        let mut seen = BTreeSet::new();
        let running = plan.sites.values().filter(|site| site.removal.is_none()).map(|site| &site.current);
        for version in running
            .chain(plan.pending.values().filter_map(|pending| pending.draft()))
            .filter(|version| seen.insert(version.content.digest))
        {
            check_content(&policy.limits, &version.content).map_err(broken)?;
        }
        if let Ok(Err(problem)) =
            Recipe::new(world, work, &world.objects[work].spec).map(|recipe| recipe.check(world, work))
        {
            return Err(broken(problem.message));
        }
    }
    Ok(())
}

/// Sites change a few at a time and the core at once, so these would leave some of them without service.
fn check_running_slice(before: &World, world: &World, id: &Id, slice: &Slice) -> Result<(), Problem> {
    let is_running = before.works.get(id).is_some_and(|work| work.sites.values().any(|site| site.removal.is_none()));
    let (Some(earlier), Some((old_core, _)), Some((core_id, core))) =
        (before.slice(id).filter(|_| is_running), before.core_of(id), world.core_of(id))
    else {
        return Ok(());
    };
    const FIXED: &str = "cannot change while the slice runs; make a new intent";
    require(old_core == core_id, "spec.core", FIXED)?;
    require(earlier.topology.smf == slice.topology.smf, "spec.topology.smf", FIXED)?;
    let is_kept = earlier.snssai == slice.snssai && earlier.plmns.iter().all(|plmn| slice.plmns.contains(plmn));
    let rule = "the sites would take a new S-NSSAI or PLMN before the AMF may; make a new intent, or set the core's sharedRestarts to Anytime";
    require(is_kept || !core.runs(Role::Amf) || core.shared_restarts == SharedRestarts::Anytime, "spec.snssai", rule)
}

fn slices_by_core(world: &World) -> HashMap<Id, usize> {
    let mut counts = HashMap::new();
    world
        .of_kind(Kind::NetworkIntent)
        .filter_map(|(id, _)| world.core_of(id))
        .for_each(|(core, _)| *counts.entry(core).or_default() += 1);
    counts
}

fn check_slice_count(before: &World, world: &World, id: &Id, counts: &HashMap<Id, usize>) -> Result<(), Problem> {
    let joins = |core: &Id| before.core_of(id).is_none_or(|(earlier, _)| earlier != *core);
    match world.core_of(id).filter(|(core, spec)| spec.runs(Role::Amf) && counts[core] > AMF_SLICES && joins(core)) {
        Some((core, _)) => Err(Problem::at(
            "spec.core",
            format!("the AMF of {core} would crash on more than {AMF_SLICES} slices; use another core"),
        )),
        None => Ok(()),
    }
}

type Owners = BTreeMap<(Plmn, Snssai), BTreeSet<Id>>;

/// Who has each S-NSSAI: intents that still ask for the one they had, and whatever still runs with one.
fn snssai_owners(before: &World, world: &World) -> Owners {
    let identity = |world: &World, id: &Id| {
        let Spec::NetworkIntent(intent) = &*world.objects.get(id)?.spec else { return None };
        Slice::resolve(world, id, intent).ok().map(|slice| (slice.plmns, slice.snssai))
    };
    let mut owners = Owners::new();
    let mut own = |id: &Id, plmns: &[Plmn], snssai: &Snssai| {
        for plmn in plmns {
            owners.entry((plmn.clone(), snssai.clone())).or_default().insert(id.clone());
        }
    };
    for (id, _) in before.of_kind(Kind::NetworkIntent) {
        if let Some((plmns, snssai)) = identity(before, id).filter(|held| identity(world, id).as_ref() == Some(held)) {
            own(id, &plmns, &snssai);
        }
    }
    let mut last = None;
    for (id, _, held) in reserved(world) {
        if last.replace((id, &held.plmns, &held.snssai)) != Some((id, &held.plmns, &held.snssai)) {
            own(id, &held.plmns, &held.snssai);
        }
    }
    owners
}

fn claim_snssai(owners: &mut Owners, id: &Id, slice: &Slice) -> Result<(), Problem> {
    for plmn in &slice.plmns {
        let holders = owners.entry((plmn.clone(), slice.snssai.clone())).or_default();
        if let Some(owner) = holders.first().filter(|_| !holders.contains(id)) {
            let message = format!("{} in network {plmn} belongs to {owner}; choose another sd", slice.snssai);
            return Err(Problem::at("spec.snssai", message));
        }
        holders.insert(id.clone());
    }
    Ok(())
}

/// Refuses what could not be rendered or allocated for some cluster.
pub(super) fn check_plans(before: &World, world: &World, applied: &[Applied]) -> Result<(), Vec<Refusal>> {
    let edited = edited(applied);
    refusals(applied, |Applied { id, .. }| {
        let at_cluster = world.works.keys().take_while(|_| id.kind == Kind::Cluster);
        for (work, plan) in affected(world, id)
            .chain(at_cluster)
            .filter(|work| *work == id || !edited.contains(work))
            .filter_map(|work| world.works.get_key_value(work))
        {
            let concerned = if id.kind == Kind::Cluster {
                plan.pending.range::<_, Name>(&id.name..=&id.name)
            } else {
                plan.pending.range::<_, Name>(..)
            };
            for (cluster, pending) in concerned {
                let earlier = before.works.get(work).and_then(|plan| plan.pending.get(cluster));
                if let (Wait::Problem(problem), true) = (&pending.wait, earlier != Some(pending)) {
                    let message = format!("{} (for cluster {cluster})", problem.message);
                    return Err(on_behalf(Problem { path: problem.path.clone(), message }, work, id));
                }
            }
        }
        Ok(())
    })
}
