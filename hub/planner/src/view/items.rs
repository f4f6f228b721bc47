//! Objects as `get` and `status` show them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    condition::{READY, Truth},
    hub::{Id, Kind, Spec},
    selector::Selector,
    values::{Cidr, Name},
    view::{Item, Overview, PlainStatus, PoolStatus},
};

use super::sources::condition;
use crate::{
    plan::reserved,
    state::{Object, World},
};

#[derive(Clone, Debug)]
pub struct Query {
    pub kind: Kind,
    pub namespace: Option<Name>,
    pub name: Option<Name>,
    pub selector: Selector,
    pub with_spec: bool,
    pub with_detail: bool,
}

impl Query {
    pub fn all(kind: Kind) -> Self {
        Self { kind, namespace: None, name: None, selector: Selector::default(), with_spec: false, with_detail: false }
    }
}

impl World {
    pub fn items(&self, query: &Query) -> Vec<Item> {
        let is_wanted = |id: &Id, object: &Object| {
            query.name.as_ref().is_none_or(|name| *name == id.name)
                && query.namespace.as_ref().is_none_or(|tenant| *tenant == id.namespace || !id.kind.is_namespaced())
                && query.selector.matches(&object.metadata.labels)
        };
        let items = self.of_kind(query.kind).filter(|(id, object)| is_wanted(id, object)).map(|(id, object)| Item {
            api_version: API_VERSION.into(),
            kind: id.kind,
            metadata: object.metadata.clone(),
            spec: if query.with_spec { object.spec.redacted() } else { Value::Null },
            status: self.status(id, object, query.with_detail),
        });
        items.collect()
    }

    fn status(&self, id: &Id, object: &Object, with_detail: bool) -> Value {
        let observed_generation = object.metadata.generation;
        let accepted = || vec![condition(object, READY, Truth::True, "Accepted", String::new(), None)];
        match &*object.spec {
            Spec::Cluster(_) => json!(self.cluster_status(object, with_detail)),
            Spec::SliceTemplate(_) => json!(PlainStatus { observed_generation, conditions: accepted() }),
            Spec::AddressPool(pool) => {
                let size = |cidr: &Cidr| cidr.range().end - cidr.range().start;
                let carved = reserved(self).map(|(.., held)| held.ue_pool);
                let carved: BTreeSet<_> =
                    carved.filter(|carved| pool.cidrs.iter().any(|range| range.overlaps(*carved))).collect();
                let (addresses, allocated) = (pool.cidrs.iter().map(size).sum(), carved.iter().map(size).sum());
                json!(PoolStatus { observed_generation, conditions: accepted(), addresses, allocated })
            }
            Spec::MobileCore(_) | Spec::NetworkIntent(_) | Spec::FleetBundle(_) => {
                json!(self.source_status(id, with_detail))
            }
        }
    }

    pub fn overview(&self, now: Timestamp) -> Overview {
        let sources =
            Kind::ALL.into_iter().filter(|kind| kind.is_source()).flat_map(|kind| self.items(&Query::all(kind)));
        let clusters = self.items(&Query { with_spec: true, ..Query::all(Kind::Cluster) });
        Overview { clusters, sources: sources.collect(), conflicts: self.conflicts(now) }
    }
}
