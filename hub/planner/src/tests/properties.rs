//! What holds through any sequence of edits, relabels, failures, outages, restarts and time.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use serde_json::{Value, json};
use slicefed_crds::{
    hub::{Id, Kind},
    values::Name,
    view::Phase,
    work::{Digest, Health},
};

use super::{documents::*, sim::Sim};
use crate::{
    World,
    command::{Edit, Steer},
    plan::reserved,
};

const CLUSTERS: usize = 6;
const WORKS: [(Kind, &str); 4] =
    [(Kind::FleetBundle, "a"), (Kind::NetworkIntent, "b"), (Kind::NetworkIntent, "c"), (Kind::MobileCore, "e")];

#[derive(Clone, Debug)]
enum Event {
    Apply(Value),
    Steer(usize, Steer),
    Relabel(String, &'static str),
    Drain(String, bool),
    Health(String, Option<Health>),
    Sync(String),
    Disconnect(String),
    Connect(String),
    Pass(i64),
    Restart(i64),
}

fn one_of<T: Clone + std::fmt::Debug + 'static, const N: usize>(choices: [T; N]) -> impl Strategy<Value = T> {
    prop::sample::select(choices.to_vec())
}

fn document() -> impl Strategy<Value = Value> {
    let placement = one_of([
        json!({}),
        json!({}),
        json!({"clusterSelector": region("north")}),
        json!({"count": 3, "spreadBy": "region", "failoverAfter": "1m"}),
    ]);
    let rollout = one_of([
        json!({}),
        json!({"maxUnavailable": 3, "maxUnavailablePer": {"label": "region", "value": 1}}),
        json!({"maxUnavailable": 2, "stages": [{"name": "canary", "count": 1, "soak": "1m"}]}),
        json!({"maxUnavailable": 1, "stages": [
            {"name": "south", "clusterSelector": region("south"), "maxUnavailable": 2},
            {"name": "north", "clusterSelector": region("north"), "approval": true},
        ]}),
        json!({"windows": [{"start": "12:05", "end": "12:30"}]}),
    ]);
    let tag = one_of(["1", "2", "3", "broken", "slow"]);
    (one_of(WORKS), tag, placement, rollout).prop_map(|((kind, name), tag, placement, rollout)| {
        with(source(kind, name, tag), json!({"placement": placement, "rollout": rollout}))
    })
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let cluster = || (1..=CLUSTERS).prop_map(|number| format!("edge-{number}"));
    let steer = one_of([Steer::Pause, Steer::Resume, Steer::Resume, Steer::Approve, Steer::Undo { to: None }]);
    let health = one_of([None, None, Some(Health::Failed), Some(Health::Progressing)]);
    let event = prop_oneof![
        5 => document().prop_map(Event::Apply),
        2 => (0..WORKS.len(), steer).prop_map(|(work, action)| Event::Steer(work, action)),
        1 => (cluster(), one_of(["north", "south"])).prop_map(|(name, region)| Event::Relabel(name, region)),
        1 => (cluster(), any::<bool>()).prop_map(|(name, drained)| Event::Drain(name, drained)),
        1 => (cluster(), health).prop_map(|(name, health)| Event::Health(name, health)),
        6 => cluster().prop_map(Event::Sync),
        2 => cluster().prop_map(Event::Disconnect),
        2 => cluster().prop_map(Event::Connect),
        2 => one_of([1, 15, 90, 700]).prop_map(Event::Pass),
        1 => one_of([1, 90]).prop_map(Event::Restart),
    ];
    prop::collection::vec(event, 1..40)
}

/// Every work is running everywhere.
fn fleet() -> (Sim, [Id; 4]) {
    let mut sim = Sim::new(CLUSTERS);
    let works = WORKS.map(|(kind, name)| sim.deploy(&source(kind, name, "1")));
    (sim, works)
}

fn happen(sim: &mut Sim, works: &[Id], event: &Event) {
    match event {
        Event::Apply(document) => drop(sim.apply(document)),
        // Nothing may be waiting for approval, or there to undo.
        Event::Steer(work, action) => drop(sim.change(|world, now| world.steer(&works[*work], *action, "bob", now))),
        Event::Relabel(cluster, region) => sim.label(cluster, "region", region),
        Event::Drain(cluster, drained) => sim.edit(cluster, Edit { drained: Some(*drained), ..Edit::default() }),
        Event::Health(cluster, health) => sim.agent(cluster).health = *health,
        Event::Sync(cluster) if sim.connected().contains(&name(cluster)) => sim.sync(cluster),
        Event::Sync(_) => {}
        Event::Disconnect(cluster) => sim.disconnect(cluster),
        Event::Connect(cluster) => sim.connect(cluster),
        Event::Pass(seconds) => sim.pass(*seconds),
        Event::Restart(seconds) => sim.restart(*seconds),
    }
}

fn heal(sim: &mut Sim) {
    for cluster in Vec::from_iter(sim.agents.keys().cloned()) {
        sim.agent(&cluster).health = Some(Health::Ready);
        sim.connect(&cluster);
    }
}

/// Says yes to whatever waits for a user, until the rollouts are over.
fn see_through(sim: &mut Sim, works: &[Id]) {
    for _ in 0..8 {
        sim.pass(86400);
        let waiting = works.iter().filter_map(|id| match sim.phase(id) {
            Phase::AwaitingApproval | Phase::RemovalHeld => Some((id, Steer::Approve)),
            Phase::Paused | Phase::RolledBack => Some((id, Steer::Resume)),
            _ => None,
        });
        let waiting: Vec<_> = waiting.collect();
        if waiting.is_empty() {
            return;
        }
        waiting.into_iter().for_each(|(id, action)| sim.steer(id, action));
    }
}

fn held(sim: &Sim, id: &Id) -> BTreeMap<Name, Digest> {
    sim.agents.iter().filter_map(|(name, agent)| Some((name.clone(), agent.held.get(id)?.1.as_ref()?.digest))).collect()
}

/// Addresses that no cluster has been told of are not stored, so they may differ.
fn assert_same_plan(sim: &Sim, other: &World, what: &str) {
    for (id, work) in &sim.world.works {
        let summary = |work: &crate::state::Work| {
            let waits: Vec<_> =
                work.pending.iter().map(|(name, pending)| (name.clone(), pending.wait.clone())).collect();
            (work.progress.clone(), work.sites.clone(), waits, work.standing.clone(), work.shortfall)
        };
        assert_eq!(summary(work), summary(&other.works[id]), "{what} changed {id}");
    }
}

/// Checks the orders that one transaction gave against the spec alone.
fn assert_within_budget(before: &World, after: &World, id: &Id) {
    let (work, rollout) = (&after.works[id], after.objects[id].delivery().rollout);
    // By the latest reports: one that came with this transaction may be why the order was given.
    let is_ready = |ordered_in: &World, name: &Name| {
        let outcome = ordered_in.site(id, name).and_then(|site| after.outcome(id, name, site.order));
        outcome.is_some_and(|outcome| outcome.health == Health::Ready)
    };
    let region = |name: &Name| after.cluster(name).unwrap().object.metadata.labels.get("region");
    let changing = work.sites.iter().filter(|(name, site)| {
        let is_judged = site.trial.as_ref().is_some_and(|trial| !trial.was_failing) && site.good.is_some();
        is_judged && !work.pending.contains_key(*name) && !after.link(name).is_unreachable() && !is_ready(after, name)
    });
    let changing: Vec<_> = changing.collect();
    for (name, site) in &changing {
        let is_taken_down = is_ready(before, name) && before.site(id, name).unwrap().order != site.order;
        if !is_taken_down {
            continue;
        }
        let stage =
            rollout.stages.iter().find(|stage| Some(&stage.name) == site.trial.as_ref().unwrap().stage.as_ref());
        let budget = stage.and_then(|stage| stage.max_unavailable).unwrap_or(rollout.max_unavailable).of(CLUSTERS);
        assert!(changing.len() <= budget, "{id} took {name} down, with {changing:#?}");
        if let Some(per_region) = &rollout.max_unavailable_per {
            let neighbours = changing.iter().filter(|(other, _)| region(other) == region(name)).count();
            assert!(neighbours <= per_region.value.of(CLUSTERS), "{id} took down too much of {name}'s region");
        }
    }
}

proptest! {
    #![proptest_config(super::seeded(48))]

    #[test]
    fn planning_twice_or_from_scratch_changes_nothing(events in events()) {
        let (mut sim, works) = fleet();
        for event in &events {
            happen(&mut sim, &works, event);
            let (nothing, mut again) = (World::new(sim.world.key), sim.world.clone());
            again.replan(&nothing, sim.now);
            assert_same_plan(&sim, &again, "planning twice");
            // Picks that have yet to be ordered are not stored either.
            let is_picking = |id: &Id| {
                let work = &sim.world.works[id];
                sim.world.objects[id].delivery().placement.unwrap().count.is_some()
                    && work.pending.keys().any(|name| work.sites.get(name).is_none_or(|site| site.removal.is_some()))
            };
            if !works.iter().any(is_picking) {
                let mut afresh = World { observed: sim.world.observed.clone(), ..sim.stored() };
                afresh.replan(&nothing, sim.now);
                assert_same_plan(&sim, &afresh, "planning from scratch");
            }
        }
    }

    #[test]
    fn no_budget_is_exceeded_and_no_address_is_given_twice(events in events()) {
        let (mut sim, works) = fleet();
        sim.invariant = |before, after| {
            after.works.keys().filter(|id| before.works.contains_key(*id)).for_each(|id| assert_within_budget(before, after, id));
            let pools: Vec<_> = reserved(after).map(|(id, cluster, held)| ((id, cluster), held.ue_pool)).collect();
            for (owner, pool) in &pools {
                assert!(pools.iter().all(|(other, theirs)| other == owner || !theirs.overlaps(*pool)), "{pools:?}");
            }
        };
        events.iter().for_each(|event| happen(&mut sim, &works, event));
    }

    #[test]
    fn the_fleet_converges_on_the_spec_and_then_on_what_a_preview_showed(events in events(), edit in document()) {
        let (mut sim, works) = fleet();
        events.iter().for_each(|event| happen(&mut sim, &works, event));
        heal(&mut sim);
        see_through(&mut sim, &works);
        for id in &works {
            let spec = json!(*sim.world.objects[id].spec).to_string();
            let explained = sim.world.explain(id, sim.now).unwrap();
            let chosen: Vec<_> = explained.iter().filter(|one| one.chosen).map(|one| &*one.cluster).collect();
            // A drained copy stays for as long as there is nowhere to move it to.
            if sim.world.works[id].shortfall == 0 {
                prop_assert_eq!(sim.on(id, tag_in(&spec).unwrap()), chosen.clone(), "{:#?}", sim.status(id));
                prop_assert_eq!((held(&sim, id).len(), sim.phase(id)), (chosen.len(), Phase::Complete));
            }
        }

        let id = id_of(&edit);
        let (preview, dry_runs) = sim.world.preview(vec![parse(&edit)], sim.now);
        let (mut expected, was_short) = (held(&sim, &id), sim.world.works[&id].shortfall > 0);
        let removed: BTreeSet<_> = preview.removals.iter().flat_map(|removal| &removal.clusters).collect();
        expected.retain(|cluster, _| !removed.contains(cluster));
        expected.extend(dry_runs.into_iter().map(|dry_run| (dry_run.cluster, dry_run.content.digest)));
        sim.apply(&edit);
        see_through(&mut sim, &works);
        if !was_short && sim.world.works[&id].shortfall == 0 {
            prop_assert_eq!(held(&sim, &id), expected);
        }
        for (cluster, allocation) in preview.works.iter().flat_map(|work| &work.allocations) {
            prop_assert_eq!(sim.world.site(&id, cluster).unwrap().current.allocation.as_ref(), Some(allocation));
        }
    }
}
