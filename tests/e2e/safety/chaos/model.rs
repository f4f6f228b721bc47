//! What the user has asked for, and so what the clusters should hold and may lose.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use slicefed_tests::manifests::*;

use crate::safety::support::{placed, slice};

pub const CLUSTERS: [&str; 2] = ["central-1", "edge-1"];
pub const BUNDLES: [&str; 3] = ["bundle/b0", "bundle/b1", "bundle/b2"];
pub const INTENTS: [&str; 2] = ["intent/slice1", "intent/slice2"];
pub const OBJECTS: [&str; 5] = ["item0", "item1", "item2", "item3", "item4"];
pub const ZONES: [&str; 2] = ["a", "b"];

pub type Name = &'static str;
/// A cluster, a ConfigMap or slice in it, and a work that wants it there.
pub type Claim = (Name, Name, Name);

#[derive(Clone, Debug, Default)]
pub struct Work {
    /// Every cluster, if absent.
    pub zone: Option<Name>,
    /// Besides the object that has the work's own name.
    pub objects: BTreeSet<Name>,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub works: BTreeMap<Name, Work>,
    pub zones: BTreeMap<Name, Name>,
    /// How often each object has been edited.
    pub edits: BTreeMap<Name, u32>,
}

pub fn own_object(work: Name) -> Name {
    work.split_once('/').unwrap().1
}

impl Model {
    /// A ConfigMap's value, or a slice's DNN.
    fn value(&self, object: Name) -> String {
        format!("{object}-v{}", self.edits.get(object).unwrap_or(&0))
    }

    pub fn clusters_of(&self, work: &str) -> Vec<Name> {
        let is_chosen = |cluster: &Name| {
            self.works.get(work).is_some_and(|work| work.zone.is_none_or(|zone| self.zones.get(cluster) == Some(&zone)))
        };
        CLUSTERS.into_iter().filter(is_chosen).collect()
    }

    fn objects_of(&self, work: Name) -> impl Iterator<Item = Name> {
        self.works[work].objects.iter().copied().chain([own_object(work)])
    }

    pub fn claims(&self) -> BTreeSet<Claim> {
        let placements = self.works.keys().flat_map(|work| self.clusters_of(work).into_iter().map(|at| (at, *work)));
        placements.flat_map(|(at, work)| self.objects_of(work).map(move |object| (at, object, work))).collect()
    }

    pub fn contents(&self, cluster: Name) -> BTreeMap<String, String> {
        let claims = self.claims().into_iter().filter(|(at, ..)| *at == cluster);
        claims.map(|(_, object, _)| (object.to_owned(), self.value(object))).collect()
    }

    /// Everything, as the user's files would have it.
    pub fn documents(&self) -> Value {
        let clusters = CLUSTERS.into_iter().zip(1..).map(|(name, tac)| {
            let mut cluster = hub_object("Cluster", name, json!({"site": {"tacs": [tac]}}));
            cluster["metadata"]["labels"] = json!({"zone": self.zones.get(name).unwrap_or(&"none")});
            cluster
        });
        let works = self.works.iter().map(|(id, work)| {
            let name = own_object(id);
            let document = match name.strip_prefix("slice") {
                Some(number) => with(slice(name, &format!("00000{number}")), json!({"dnn": self.value(name)})),
                None => bundle(name, self.objects_of(id).map(|object| config_map(object, &self.value(object)))),
            };
            placed(document, work.zone.map_or(json!({}), |zone| json!({"zone": zone})))
        });
        json!({"apiVersion": "v1", "kind": "List", "items": Value::from_iter(clusters.chain(works))})
    }
}
