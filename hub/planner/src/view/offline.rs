//! Admission with no hub: the same apply, into an empty world that has the documents' own clusters.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use serde_json::json;
use slicefed_crds::{
    API_VERSION,
    hub::{Document, Id, Kind, Spec},
    values::Cidr,
    view::Refusal,
};

use crate::{
    render::references,
    state::{HashKey, Member, World},
};

/// A core, pool or template that is not among the documents is taken to exist and to allow anything.
pub fn check_offline(documents: &[Document]) -> Vec<Refusal> {
    let (mut world, now) = (World::new(HashKey([0; 32])), Timestamp::UNIX_EPOCH);
    world.start(now);
    let given: BTreeSet<Id> = documents.iter().map(Document::id).chain(world.objects.keys().cloned()).collect();
    for cluster in given.iter().filter(|id| id.kind == Kind::Cluster) {
        world.members.insert(
            cluster.name.clone(),
            Arc::new(Member { uid: String::new(), keys: [].into(), facts: Some(Default::default()) }),
        );
    }

    let mut documents = documents.to_vec();
    let mut missing = BTreeSet::new();
    for document in &mut documents {
        missing.extend(references(&document.spec).into_iter().map(|(_, id)| id).filter(|id| !given.contains(id)));
        match &mut document.spec {
            // No agent will report one, and slices are rendered only once there is one.
            Spec::MobileCore(core) => core.nrf_uri = core.nrf_uri.take().or("http://nrf".parse().ok()),
            Spec::NetworkIntent(intent) if missing.contains(&Id::global(Kind::SliceTemplate, &intent.template)) => {
                (intent.template_version, intent.parameters) = Default::default();
            }
            _ => {}
        }
    }
    // Each stand-in gets an identity of its own, from ranges that nobody uses, so that it causes no clash.
    let stand_ins = missing.iter().zip(0u64..).filter_map(|(id, index)| {
        let spec = match id.kind {
            Kind::MobileCore => json!({
                "plmns": [{"mcc": "000", "mnc": format!("{:03}", index % 1000)}],
                "nrfUri": "http://nrf",
                "existing": ["AMF"],
                "placement": {"clusterNames": []},
            }),
            Kind::AddressPool => {
                let ranges = [((0xe0 << 24) + (index << 25), 1 << 25), ((0xfc << 56) + (index << 40), 1 << 40)];
                json!({"cidrs": ranges.map(|(start, size)| Cidr::spanning(start, size))})
            }
            _ => json!({"sst": 255 - index % 128, "maxUEs": 1, "qos": {"fiveQi": 9, "uplinkPerUE": "0 bps", "downlinkPerUE": "0 bps"}}),
        };
        Document::parse(json!({"apiVersion": API_VERSION, "kind": id.kind, "metadata": {"name": id.name}, "spec": spec})).ok()
    });
    world.apply(stand_ins.collect(), "", now).ok();
    world.apply(documents, "", now).err().unwrap_or_default()
}
