//! The checks that need more than one object.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use slicefed_crds::{
    hub::{Id, Kind, Spec},
    problem::Problem,
    values::{Plmn, Snssai},
    view::{Applied, Change, Refusal},
};

use crate::{
    plan::{expression::Expression, reserved},
    render::{Recipe, Slice, references},
    state::{Wait, World},
};

fn refusals(
    applied: &[Applied],
    mut check: impl FnMut(usize, &Applied) -> Result<(), Problem>,
) -> Result<(), Vec<Refusal>> {
    let refused = applied
        .iter()
        .enumerate()
        .filter_map(|(document, one)| Some(Refusal { document, problem: check(document, one).err()? }));
    let refused: Vec<_> = refused.collect();
    if refused.is_empty() { Ok(()) } else { Err(refused) }
}

/// The works whose content an object decides: its own, and those of the intents that draw on it.
fn affected<'a>(world: &'a World, id: &'a Id) -> impl Iterator<Item = &'a Id> {
    let is_drawn_on = matches!(id.kind, Kind::SliceTemplate | Kind::MobileCore | Kind::AddressPool);
    let intents = is_drawn_on.then(|| world.of_kind(Kind::NetworkIntent)).into_iter().flatten();
    let users = intents.filter(move |(_, intent)| references(&intent.spec).iter().any(|(_, used)| used == id));
    id.kind.is_source().then_some(id).into_iter().chain(users.map(|(intent, _)| intent))
}

/// Another object's problem, as the applied document's.
fn on_behalf(problem: Problem, work: &Id, document: &Id) -> Problem {
    if work == document { problem } else { Problem::at("spec", format!("this would break {work}: {problem}")) }
}

pub(super) fn check_objects(before: &World, world: &World, applied: &[Applied]) -> Result<(), Vec<Refusal>> {
    let mut seen = HashMap::new();
    let mut owners = None;
    refusals(applied, |document, Applied { id, change }| {
        if let Some(first) = seen.insert(id.clone(), document) {
            return Err(Problem::at("metadata.name", format!("document {} is {id} too; give it once", first + 1)));
        }
        if *change == Change::Unchanged {
            return Ok(());
        }
        check_pool(world, id)?;
        affected(world, id).filter(|work| !world.objects[*work].is_deleting()).try_for_each(|work| {
            let recipe = check_source(world, work).map_err(|problem| on_behalf(problem, work, id))?;
            let Some(slice) = recipe.slice() else { return Ok(()) };
            claim_snssai(owners.get_or_insert_with(|| snssai_owners(before, world)), work, slice)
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
    recipe.check_targets()?;
    Ok(recipe)
}

fn check_pool(world: &World, id: &Id) -> Result<(), Problem> {
    let Spec::AddressPool(pool) = &*world.objects[id].spec else { return Ok(()) };
    for (other, object) in world.of_kind(Kind::AddressPool).filter(|(other, _)| *other != id) {
        let Spec::AddressPool(theirs) = &*object.spec else { continue };
        for (index, cidr) in pool.cidrs.iter().enumerate() {
            if let Some(clash) = theirs.cidrs.iter().find(|theirs| theirs.overlaps(*cidr)) {
                return Err(Problem::at(&format!("spec.cidrs.{index}"), format!("{cidr} overlaps {clash} of {other}")));
            }
        }
    }
    Ok(())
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
    refusals(applied, |_, Applied { id, .. }| {
        for (work, plan) in affected(world, id).filter_map(|work| world.works.get_key_value(work)) {
            for (cluster, pending) in &plan.pending {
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
