//! What the hub knows. Types with `Serialize` are part of the stored format.

mod hashing;
mod lineage;
mod member;
mod object;
mod observed;
mod wiring;
mod work;

pub use hashing::*;
use imbl::OrdMap;
use jiff::Timestamp;
pub use lineage::*;
pub use member::*;
pub use object::*;
pub use observed::*;
use slicefed_crds::{
    hub::{ClusterSpec, Id, Kind, Spec},
    values::Name,
    work::{Digest, Stamp},
};
use std::sync::Arc;
pub use wiring::*;
pub use work::*;

#[derive(Clone, Debug, PartialEq)]
pub struct World {
    pub key: HashKey,
    pub lineage: Arc<Lineage>,
    pub objects: OrdMap<Id, Arc<Object>>,
    pub members: OrdMap<Name, Arc<Member>>,
    /// By the hash of their secret.
    pub tokens: OrdMap<Digest, Arc<Token>>,
    /// Agent keys that are no longer trusted, and since when.
    pub revoked: OrdMap<Digest, Timestamp>,
    pub works: OrdMap<Id, Work>,
    /// By cluster, then by work.
    pub strays: OrdMap<Name, Arc<Strays>>,
    /// In the order in which they end.
    pub quarantine: OrdMap<String, Arc<Quarantined>>,
    /// Not stored: agents report it all again.
    pub observed: OrdMap<Name, Observed>,
}

/// A cluster as placement and rendering see it.
#[derive(Clone, Copy)]
pub(crate) struct ClusterRef<'a> {
    pub object: &'a Object,
    pub spec: &'a ClusterSpec,
}

impl ClusterRef<'_> {
    pub fn name(&self) -> &Name {
        &self.object.metadata.name
    }

    pub fn labels(&self) -> &slicefed_crds::values::Labels {
        &self.object.metadata.labels
    }
}

impl World {
    pub fn new(key: HashKey) -> Self {
        Self {
            key,
            lineage: Arc::default(),
            objects: OrdMap::new(),
            members: OrdMap::new(),
            tokens: OrdMap::new(),
            revoked: OrdMap::new(),
            works: OrdMap::new(),
            strays: OrdMap::new(),
            quarantine: OrdMap::new(),
            observed: OrdMap::new(),
        }
    }

    pub(crate) fn stamp(&mut self) -> Stamp {
        Arc::make_mut(&mut self.lineage).advance()
    }

    /// In order of namespace and name.
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (&Id, &Arc<Object>)> {
        let least: Name = "0".parse().expect("a valid name");
        self.objects
            .range(Id { kind, namespace: least.clone(), name: least }..)
            .take_while(move |(id, _)| id.kind == kind)
    }

    pub(crate) fn global(&self, kind: Kind, name: &Name) -> Option<&Object> {
        self.objects.get(&Id::global(kind, name)).map(Arc::as_ref)
    }

    pub(crate) fn cluster(&self, name: &Name) -> Option<ClusterRef<'_>> {
        as_cluster(self.global(Kind::Cluster, name)?)
    }

    pub(crate) fn clusters(&self) -> impl Iterator<Item = ClusterRef<'_>> {
        self.of_kind(Kind::Cluster).filter_map(|(_, object)| as_cluster(object))
    }

    pub fn repair_paused(&self, cluster: &Name) -> bool {
        self.cluster(cluster).is_some_and(|cluster| cluster.spec.repair_paused)
    }

    pub fn site(&self, work: &Id, cluster: &Name) -> Option<&Arc<Site>> {
        self.works.get(work)?.sites.get(cluster)
    }

    pub fn stray(&self, work: &Id, cluster: &Name) -> Option<&Stray> {
        self.strays.get(cluster)?.get(work)
    }

    /// The stray that keeps the hub's own orders away from a cluster.
    pub(crate) fn blocking_stray(&self, work: &Id, cluster: &Name) -> Option<&Stray> {
        self.stray(work, cluster).filter(|stray| stray.fate != Fate::Replaced)
    }

    pub(crate) fn edit_stray(&mut self, work: &Id, cluster: &Name, edit: impl FnOnce(&mut Stray)) {
        if self.stray(work, cluster).is_some() {
            self.strays.get_mut(cluster).and_then(|strays| Arc::make_mut(strays).get_mut(work)).map(edit);
        }
    }

    pub(crate) fn edit_site(&mut self, work: &Id, cluster: &Name, edit: impl FnOnce(&mut Site)) {
        self.works.get_mut(work).and_then(|work| work.sites.get_mut(cluster)).map(Arc::make_mut).map(edit);
    }

    /// Leaves the world untouched if the edit changes nothing.
    pub(crate) fn edit_progress(&mut self, work: &Id, edit: impl FnOnce(&mut Progress)) {
        let Some(current) = self.works.get(work) else { return };
        let mut progress = Progress::clone(&current.progress);
        edit(&mut progress);
        if progress != *current.progress {
            self.works[work].progress = Arc::new(progress);
        }
    }
}

fn as_cluster(object: &Object) -> Option<ClusterRef<'_>> {
    if let Spec::Cluster(spec) = &*object.spec { Some(ClusterRef { object, spec }) } else { None }
}
