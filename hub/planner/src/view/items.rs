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
    view::{Item, Overview, PoolStatus, TemplateStatus, TemplateVersion},
    work::Allocation,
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
            Spec::SliceTemplate(_) => {
                let is_pinned = |spec: &Spec, version| matches!(spec, Spec::NetworkIntent(intent) if intent.template == id.name && intent.template_version == Some(version));
                let versions = object.template_versions().map(|template| TemplateVersion {
                    intents: self
                        .of_kind(Kind::NetworkIntent)
                        .filter(|(_, intent)| is_pinned(&intent.spec, template.version))
                        .count(),
                    spec: template.clone(),
                });
                json!(TemplateStatus { observed_generation, conditions: accepted(), versions: versions.collect() })
            }
            Spec::AddressPool(pool) => {
                let inside = |held: &mut dyn Iterator<Item = &Allocation>| -> BTreeSet<Cidr> {
                    held.flat_map(Allocation::pools)
                        .filter(|carved| pool.cidrs.iter().any(|range| range.overlaps(*carved)))
                        .collect()
                };
                let resting = inside(&mut self.quarantine.values().filter_map(|entry| entry.allocation.as_ref()));
                let sets =
                    [pool.cidrs.iter().copied().collect(), inside(&mut reserved(self).map(|(.., held)| held)), resting];
                let slots = |is_ipv6| {
                    sets.each_ref()
                        .map(|set| set.iter().filter(|cidr| cidr.is_ipv6() == is_ipv6).map(|cidr| cidr.size()).sum())
                };
                let ([addresses, allocated, quarantined], [prefixes, allocated_prefixes, quarantined_prefixes]) =
                    (slots(false), slots(true));
                json!(PoolStatus {
                    observed_generation,
                    conditions: accepted(),
                    addresses,
                    allocated,
                    quarantined,
                    prefixes,
                    allocated_prefixes,
                    quarantined_prefixes
                })
            }
            Spec::TelecomPolicy(_) | Spec::MobileCore(_) | Spec::NetworkIntent(_) | Spec::FleetBundle(_) => {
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
