//! What an agent should be told.

use std::collections::{BTreeMap, BTreeSet};

use imbl::OrdMap;
use slicefed_crds::{
    hub::{Id, Kind},
    values::Name,
    work::{Content, Revision, Terms},
};

use crate::{
    changed_keys,
    state::{Fate, Hashed, World},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Order<'a> {
    Put {
        revision: Revision,
        content: &'a Hashed<Content>,
        terms: &'a Terms,
    },
    /// With no `orphan`, the revision that the cluster holds decides, because this hub has never seen it.
    Remove {
        revision: Revision,
        orphan: Option<bool>,
    },
}

impl Order<'_> {
    pub fn revision(&self) -> Revision {
        match self {
            Self::Put { revision, .. } | Self::Remove { revision, .. } => *revision,
        }
    }
}

impl World {
    /// A cluster's standing orders. A work that is not among them is to be left alone.
    pub fn orders(&self, cluster: &Name) -> BTreeMap<&Id, Order<'_>> {
        let sites = self.works.iter().filter_map(|(id, work)| Some((id, work.sites.get(cluster)?)));
        let own =
            sites.filter(|(id, _)| self.blocking_stray(id, cluster).is_none()).map(|(id, site)| match site.removal {
                Some(removal) => {
                    let orphan = (removal.orphan || self.stray(id, cluster).is_none()).then_some(removal.orphan);
                    (id, Order::Remove { revision: site.revision(), orphan })
                }
                None => {
                    (id, Order::Put { revision: site.revision(), content: &site.current.content, terms: &site.terms })
                }
            });
        let unwanted =
            self.strays.get(cluster).into_iter().flat_map(|strays| strays.iter()).filter_map(|(id, stray)| {
                let Fate::Removing(stamp) = stray.fate else { return None };
                Some((id, Order::Remove { revision: Revision { stamp, ..stray.holding.revision }, orphan: None }))
            });
        own.chain(unwanted).collect()
    }

    /// The clusters whose orders, pause or membership may differ from those in `before`.
    pub fn clusters_to_tell(&self, before: &World) -> BTreeSet<Name> {
        let (mut clusters, none) = (BTreeSet::new(), OrdMap::new());
        for id in changed_keys(&before.works, &self.works) {
            let [old, new] = [before, self].map(|world| world.works.get(id).map_or(&none, |work| &work.sites));
            let is_reordered =
                |name: &&Name| old.get(*name).map(|site| site.order) != new.get(*name).map(|site| site.order);
            clusters.extend(changed_keys(old, new).filter(is_reordered).cloned());
        }
        let edited =
            changed_keys(&before.objects, &self.objects).filter(|id| id.kind == Kind::Cluster).map(|id| &id.name);
        let others = changed_keys(&before.strays, &self.strays).chain(changed_keys(&before.members, &self.members));
        clusters.extend(edited.chain(others).cloned());
        clusters
    }
}
