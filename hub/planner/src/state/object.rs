use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use slicefed_crds::{
    hub::{ClusterSpec, Delivery, Metadata, Spec},
    values::LabelKey,
    work::{ObjectKey, Stamp},
};

use super::Hashed;

/// A hub object. `S` is a digest while it is being loaded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object<S = Hashed<Spec>> {
    pub metadata: Metadata,
    pub spec: S,
    /// When a user last changed or deleted it.
    pub edited: Stamp,
    /// Oldest first, ending with the present spec. Only for what is rolled out, and for templates.
    pub history: Vec<Past<S>>,
    /// When each object that was not in the first generation was added.
    pub introduced: BTreeMap<ObjectKey, Stamp>,
    pub last_applied: LastApplied,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Past<S = Hashed<Spec>> {
    pub generation: u64,
    pub spec: S,
    pub author: String,
    pub time: Timestamp,
    pub cause: String,
}

/// What the last apply said, so that the next one leaves alone what `label` or `cordon` set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastApplied {
    pub labels: BTreeSet<LabelKey>,
    pub cluster: Option<ClusterSpec>,
}

impl Object {
    pub fn is_deleting(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// For intents, bundles and cores alone.
    pub(crate) fn delivery(&self) -> Delivery<'_> {
        self.spec.delivery().expect("only sources have work")
    }
}

impl<S> Object<S> {
    pub fn specs(&self) -> impl Iterator<Item = &S> {
        self.history.iter().map(|past| &past.spec).chain([&self.spec])
    }

    pub fn try_map<T, E>(self, mut convert: impl FnMut(S) -> Result<T, E>) -> Result<Object<T>, E> {
        let Self { metadata, spec, edited, history, introduced, last_applied } = self;
        let spec = convert(spec)?;
        let history = history.into_iter().map(|Past { generation, spec, author, time, cause }| {
            Ok(Past { generation, spec: convert(spec)?, author, time, cause })
        });
        Ok(Object { metadata, spec, edited, history: history.collect::<Result<_, _>>()?, introduced, last_applied })
    }
}
