//! Which clusters a work belongs on, with a reason for each.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    fmt,
};

use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Placement, TaintEffect},
    selector::Requirement,
    values::{LabelKey, LabelValue, Name},
    work::{Health, Stamp},
};

use super::{Scope, expression::Expression};
use crate::state::{ClusterRef, Link, Want, World};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reason {
    Matches,
    /// One of "any N".
    Picked,
    /// An error is never read as "no match": a cluster that has the work keeps it, and no other gets it.
    ExpressionFailed {
        error: String,
        kept: bool,
    },
    Deleting,
    NoPlacement,
    NotNamed,
    SelectorUnmet(Requirement),
    ExpressionFalse,
    NotJoined,
    Cordoned,
    Drained,
    Tainted(LabelKey, TaintEffect),
    NotNeeded,
    Unreachable,
    FailedOver,
}

impl Reason {
    pub fn is_chosen(&self) -> bool {
        matches!(self, Self::Matches | Self::Picked | Self::ExpressionFailed { kept: true, .. })
    }

    /// The variant's name.
    pub fn word(&self) -> String {
        format!("{self:?}").chars().take_while(char::is_ascii_alphabetic).collect()
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Matches => write!(f, "it matches the placement"),
            Self::Picked => write!(f, "it is one of the clusters picked for placement.count"),
            Self::ExpressionFailed { error, .. } => {
                write!(f, "placement.cel failed, which changes nothing here: {error}")
            }
            Self::Deleting => write!(f, "the work is being deleted"),
            Self::NoPlacement => write!(f, "the core has no placement"),
            Self::NotNamed => write!(f, "it is not in placement.clusterNames"),
            Self::SelectorUnmet(requirement) => write!(f, "its labels do not meet {requirement}"),
            Self::ExpressionFalse => write!(f, "placement.cel is false for it"),
            Self::NotJoined => write!(f, "its agent has not joined"),
            Self::Cordoned => write!(f, "it is cordoned"),
            Self::Drained => write!(f, "it is drained"),
            Self::Tainted(key, effect) => write!(f, "its taint {key}:{effect:?} is not tolerated"),
            Self::NotNeeded => write!(f, "it matches, but placement.count is met by others"),
            Self::Unreachable => write!(f, "it matches, but cannot be reached"),
            Self::FailedOver => write!(f, "it was unreachable for longer than placement.failoverAfter"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Choice {
    pub reasons: BTreeMap<Name, Reason>,
    pub shortfall: usize,
    pub reconsider_at: Option<Timestamp>,
}

/// An "any N" placement is always judged whole, whatever the scope.
pub(crate) fn choose(world: &World, id: &Id, scope: &Scope, now: Timestamp) -> Choice {
    let object = &world.objects[id];
    let placement = object.delivery().placement.filter(|_| !object.is_deleting());
    let expression = placement.and_then(|placement| placement.cel.as_deref()).map(Expression::compile);
    let judge = |cluster: ClusterRef| {
        let reason = match placement {
            Some(placement) => fit(world, id, placement, expression.as_ref(), cluster),
            None if object.is_deleting() => Reason::Deleting,
            None => Reason::NoPlacement,
        };
        (cluster.name().clone(), reason)
    };
    let count = placement.and_then(|placement| placement.count);
    let reasons = match scope {
        Some(names) if count.is_none() => names.iter().filter_map(|name| world.cluster(name)).map(judge).collect(),
        _ => world.clusters().map(judge).collect(),
    };
    let mut choice = Choice { reasons, ..Choice::default() };
    if let (Some(placement), Some(count)) = (placement, count) {
        pick(world, id, placement, count.get(), now, &mut choice);
    }
    choice
}

fn holds(world: &World, id: &Id, cluster: &Name) -> bool {
    world.site(id, cluster).is_some_and(|site| site.removal.is_none())
}

fn fit(
    world: &World,
    id: &Id,
    placement: &Placement,
    expression: Option<&Result<Expression, String>>,
    cluster: ClusterRef,
) -> Reason {
    let (name, labels) = (cluster.name(), cluster.labels());
    if placement.cluster_names.as_ref().is_some_and(|names| !names.contains(name)) {
        return Reason::NotNamed;
    }
    if let Some(selector) = placement.cluster_selector.as_ref().filter(|selector| !selector.matches(labels)) {
        return Reason::SelectorUnmet(
            selector.requirements().find(|wanted| !wanted.matches(labels)).expect("one is unmet"),
        );
    }
    let Some(member) = world.members.get(name) else { return Reason::NotJoined };
    if cluster.spec.drained {
        return Reason::Drained;
    }
    let repels = |effect| effect == TaintEffect::NoExecute || !holds(world, id, name);
    let mut taints = cluster.spec.taints.iter().filter(|taint| repels(taint.effect));
    if let Some(taint) =
        taints.find(|taint| !placement.tolerations.iter().any(|toleration| toleration.tolerates(taint)))
    {
        return Reason::Tainted(taint.key.clone(), taint.effect);
    }
    if cluster.spec.cordoned && !holds(world, id, name) {
        return Reason::Cordoned;
    }
    match expression.map(|compiled| compiled.as_ref()?.matches(cluster, member.facts.as_ref())) {
        None | Some(Ok(true)) => Reason::Matches,
        Some(Ok(false)) => Reason::ExpressionFalse,
        Some(Err(error)) => Reason::ExpressionFailed { error, kept: holds(world, id, name) },
    }
}

/// A stored outage lasts until the cluster connects, so a restart of the hub neither undoes nor delays a failover.
fn unreachable_since(world: &World, id: &Id, cluster: &Name) -> Option<Timestamp> {
    let observed = world.observed.get(cluster).filter(|observed| observed.link != Link::Connected)?;
    let stored = world.works.get(id).and_then(|work| work.progress.outages.get(cluster)).copied();
    stored.or(observed.link.is_unreachable().then_some(observed.since))
}

pub(super) fn note_outages(world: &mut World, id: &Id) {
    let fails_over = world.objects[id].delivery().placement.is_some_and(|placement| placement.failover_after.is_some());
    let work = &world.works[id];
    let holders = work.sites.keys().chain(work.pending.keys()).take_while(|_| fails_over);
    let outages = holders.filter_map(|name| Some((name.clone(), unreachable_since(world, id, name)?))).collect();
    world.edit_progress(id, |progress| progress.outages = outages);
}

/// Narrows the matching clusters to `count`. Those that have the work come first, so a new cluster moves nothing.
fn pick(world: &World, id: &Id, placement: &Placement, count: usize, now: Timestamp, choice: &mut Choice) {
    let pending =
        |name: &Name| world.works.get(id).and_then(|work| work.pending.get(name)).map(|pending| &pending.want);
    let (mut incumbents, mut newcomers) = (Vec::new(), Vec::new());
    for (name, reason) in choice.reasons.iter_mut().filter(|(_, reason)| reason.is_chosen()) {
        let give_up_at =
            placement.failover_after.and_then(|after| Some(unreachable_since(world, id, name)? + after.get()));
        *reason = if !holds(world, id, name) && matches!(pending(name), None | Some(Want::Remove { .. })) {
            let reachable = *world.link(name) == Link::Connected;
            newcomers.extend(reachable.then(|| name.clone()));
            if reachable { Reason::NotNeeded } else { Reason::Unreachable }
        } else if give_up_at.is_some_and(|time| time <= now) {
            Reason::FailedOver
        } else {
            choice.reconsider_at = choice.reconsider_at.into_iter().chain(give_up_at).min();
            incumbents.push(name.clone());
            Reason::NotNeeded
        };
    }
    incumbents.sort_by_cached_key(|name| {
        let site = world.site(id, name);
        let has_run = site.is_some_and(|site| {
            site.good.is_some()
                || world.outcome(id, name, site.order).is_some_and(|outcome| outcome.health == Health::Ready)
        });
        let since = site.map_or(Stamp { epoch: u64::MAX, sequence: 0 }, |site| site.terms.since);
        (world.link(name).is_unreachable(), !has_run, since)
    });
    // Just after a start, the first agent to reconnect would get everything.
    if incumbents.len() >= count || world.is_settling() {
        newcomers.clear();
    }
    newcomers.sort_by_cached_key(|name| room(world, name));

    let mut load = HashMap::new();
    choice.shortfall = count;
    for candidates in [incumbents, newcomers] {
        for name in spread(world, placement.spread_by.as_ref(), candidates, choice.shortfall, &mut load) {
            choice.reasons.insert(name, Reason::Picked);
            choice.shortfall -= 1;
        }
    }
}

/// Takes `count` of the ranked candidates, each from the group that has fewest so far.
fn spread<'a>(
    world: &'a World,
    label: Option<&LabelKey>,
    ranked: Vec<Name>,
    count: usize,
    load: &mut HashMap<Option<&'a LabelValue>, usize>,
) -> Vec<Name> {
    let mut next_turn = load.clone();
    let mut turns: Vec<_> = (ranked.into_iter())
        .map(|name| {
            let group = label.and_then(|label| world.cluster(&name)?.object.metadata.labels.get(label));
            let turn = next_turn.entry(group).or_default();
            *turn += 1;
            // A cluster without the label is in no known failure domain, so it is the last resort.
            ((group.is_none(), *turn), group, name)
        })
        .collect();
    turns.sort_by_key(|(turn, ..)| *turn);
    turns.truncate(count);
    turns.iter().for_each(|(_, group, _)| *load.entry(*group).or_default() += 1);
    turns.into_iter().map(|(.., name)| name).collect()
}

/// Sorts the roomiest cluster first: by allocatable CPU less what its works request, then by their number.
fn room(world: &World, cluster: &Name) -> (Reverse<i64>, usize) {
    let facts = world.members.get(cluster).and_then(|member| member.facts.as_ref());
    let placed = world.works.values().filter_map(|work| {
        let drafted = work.pending.get(cluster).and_then(|pending| pending.draft());
        drafted.or(work.sites.get(cluster).map(|site| &site.current))
    });
    let (requested, works) =
        placed.fold((0i64, 0), |(cpu, works), version| (cpu.saturating_add(version.content.cpu_millis()), works + 1));
    (Reverse(facts.map_or(0, |facts| facts.allocatable.cpu_millis).saturating_sub(requested)), works)
}
