//! Brings a shaken fleet to rest as its user would, and judges the result.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use slicefed_tests::{Fleet, eventually_equal};

use super::model::*;
use crate::safety::support::*;

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// The hub's bundles and intents, named as in the model.
pub fn works(fleet: &Fleet) -> BTreeMap<Name, Value> {
    let named =
        |object: Value| (*BUNDLES.iter().chain(&INTENTS).find(|id| own_object(id) == name(&object)).unwrap(), object);
    items(fleet.json("get bundles,intents")).into_iter().map(named).collect()
}

/// Approves what is held and settles what a restore left open. Either may have passed meanwhile.
pub fn decide(fleet: &Fleet, model: &Model) {
    for (id, _) in works(fleet).iter().filter(|(_, work)| work["status"]["rollout"]["phase"] == "RemovalHeld") {
        fleet.attempt(&format!("rollout approve {id}"), "");
    }
    for conflict in fleet.conflicts() {
        let mut ids = model.works.keys().filter(|id| text(&conflict["work"]).ends_with(own_object(id)));
        let is_wanted = ids.any(|id| model.clusters_of(id).contains(&text(&conflict["cluster"])));
        if ["UnknownWork", "NewerRevision", "RemovedSince"].contains(&text(&conflict["type"])) {
            let decision = if is_wanted { "--overwrite" } else { "--remove" };
            fleet.attempt(&format!("resolve {} {decision}", text(&conflict["name"])), "");
        }
    }
}

/// How the fleet differs from the model: in what is missing, stale or leaked, and in what the hub says.
fn differences(fleet: &Fleet, model: &Model) -> Vec<String> {
    let mut found: Vec<_> = fleet.conflicts().iter().map(Value::to_string).collect();
    for (id, work) in works(fleet) {
        // A bare cluster runs no pods, so a slice gets no further than this.
        let (tally, state) = (&work["status"]["summary"], if INTENTS.contains(&id) { "progressing" } else { "ready" });
        let placed = model.clusters_of(id).len();
        if !model.works.contains_key(id) || tally["total"] != placed || tally[state] != placed {
            found.push(format!("{id}: {}", work["status"]));
        }
    }
    for at in CLUSTERS {
        let (cluster, wanted) = (fleet.cluster(at), model.contents(at));
        let values = |collection: &str, field: &'static str| {
            let objects = cluster.list(collection).into_iter();
            objects.map(move |object| (name(&object).to_owned(), text(object.pointer(field).unwrap()).to_owned()))
        };
        let held: BTreeMap<_, _> =
            values("configmaps default/", "/data/key").chain(values("networkslices", "/spec/dnn")).collect();
        if held != wanted {
            found.push(format!("{at} holds {held:?}, not {wanted:?}"));
        }
        let slices = wanted.keys().filter(|object| object.starts_with("slice"));
        let functions: BTreeSet<_> =
            slices.flat_map(|slice| [format!("{slice}-smf"), format!("{slice}-upf")]).collect();
        for kind in ["networkfunctions", "deployments", "services", "configmaps"] {
            let held = cluster.list(&format!("{kind} slices-default/"));
            let held: BTreeSet<_> = held.iter().map(|object| name(object).to_owned()).collect();
            if held != functions {
                found.push(format!("{at} holds the {kind} {held:?}, not {functions:?}"));
            }
        }
        if functions.is_empty() && cluster.has("namespaces slices-default") {
            found.push(format!("{at} still has the slices' namespace"));
        }
    }
    found
}

pub fn converge(fleet: &Fleet, model: &Model) {
    let remaining = || {
        decide(fleet, model);
        differences(fleet, model)
    };
    eventually_equal(remaining, Vec::<String>::new());
    let slices = CLUSTERS.iter().flat_map(|at| fleet.cluster(at).list("networkslices"));
    let pools: Vec<_> = slices.map(|slice| text(&slice["spec"]["uePool"]).parse().unwrap()).collect();
    for (index, pool) in pools.iter().enumerate() {
        assert!(pools[..index].iter().all(|other| !overlap(*pool, *other)), "UE pools overlap: {pools:?}");
    }
}

/// How often the agents have deleted each ConfigMap and slice.
pub fn deletions(fleet: &Fleet) -> BTreeMap<(Name, String), usize> {
    let mut counts = BTreeMap::new();
    for at in CLUSTERS {
        for write in fleet.writes(at) {
            if write.verb == "delete" && (write.resource == "networkslices" || write.namespace == "default") {
                *counts.entry((at, write.name)).or_default() += 1;
            }
        }
    }
    counts
}
