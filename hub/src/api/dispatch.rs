//! Sends an agent the difference between what it holds and its standing orders. Nothing is queued:
//! an agent that is slow gets the latest state when it can take more.

use std::{
    collections::{BTreeMap, HashMap},
    convert::Infallible,
    sync::Arc,
};

use parking_lot::Mutex;
use prost::{Message, bytes::Bytes};
use slicefed_crds::{
    hub::Id,
    work::{Content, Digest, Holding, Stamp},
};
use slicefed_planner::{command::AgentIdentity, state::Hashed, view::Order};
use slicefed_proto::{
    packing::pack,
    to_json,
    v1::{self, Orders, Put, Remove, hub_message::Body, order::Action},
};
use tokio::sync::OnceCell;
use tonic::Status;

use super::{Hub, off_thread, session::send, sessions::Outbox};
use crate::metrics;

const MESSAGE_BYTES: usize = 1 << 20;
/// Content up to this size is packed faster than it could be handed to another thread.
const SMALL_BYTES: usize = 32 << 10;
const CACHE_BYTES: usize = 16 << 20;

/// Packs each content once for all the clusters that get it.
#[derive(Default)]
pub(super) struct Packer(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    packed: HashMap<(Digest, Option<Digest>), Arc<OnceCell<Bytes>>>,
    /// Before compression.
    bytes: usize,
}

impl Packer {
    pub async fn pack(&self, content: &Hashed<Content>, base: Option<&Hashed<Content>>) -> Result<Bytes, Status> {
        let size: usize = content.objects.iter().map(|object| object.json().len()).sum();
        let key = (content.digest, base.map(|base| base.digest));
        let cell = {
            let mut cache = self.0.lock();
            if !cache.packed.contains_key(&key) {
                if cache.bytes > CACHE_BYTES {
                    *cache = Cache::default();
                }
                cache.bytes += size + 1024;
            }
            cache.packed.entry(key).or_default().clone()
        };
        let (content, base) = (content.clone(), base.cloned());
        let compress = move || Bytes::from(pack(&content.encode(), &base.map_or(String::new(), |base| base.encode())));
        cell.get_or_try_init(async || if size <= SMALL_BYTES { Ok(compress()) } else { off_thread(compress).await })
            .await
            .cloned()
    }
}

struct Held {
    order: Stamp,
    /// What a difference can be taken against.
    content: Option<Hashed<Content>>,
}

pub(super) async fn keep_in_step(
    hub: &Hub,
    agent: &AgentIdentity,
    holdings: BTreeMap<Id, Holding>,
    outbox: &Outbox,
) -> Result<Infallible, Status> {
    let (cluster, bell) = (&agent.cluster, hub.engine.bell(&agent.cluster));
    // A removal is ordered again until it is confirmed, which makes the agent repeat its confirmation.
    let running =
        holdings.into_iter().filter(|(_, holding)| !holding.removed).map(|(work, Holding { revision, .. })| {
            let world = hub.engine.world();
            let same = world
                .site(&work, cluster)
                .and_then(|site| site.versions().find(|version| version.content.digest == revision.content));
            let held = Held { order: revision.stamp, content: same.map(|version| version.content.clone()) };
            (work, held)
        });
    let (mut held, mut told_paused): (HashMap<Id, Held>, _) = (running.collect(), None);
    loop {
        let world = hub.engine.world();
        if !world.is_member(agent) {
            return Err(Status::permission_denied(format!("this identity of {cluster} is no longer trusted")));
        }
        let (orders, repair_paused) = (world.orders(cluster), world.repair_paused(cluster));
        held.retain(|work, _| orders.contains_key(work));
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for (work, order) in orders {
            let (revision, earlier) = (order.revision(), held.get(work));
            if earlier.is_some_and(|earlier| earlier.order == revision.stamp) {
                continue;
            }
            let (action, content) = match order {
                Order::Remove { orphan, .. } => {
                    let site = world.site(work, cluster);
                    let orphaned: Vec<_> = site.into_iter().flat_map(|site| &site.terms.orphaned).collect();
                    let unrecorded =
                        site.filter(|_| earlier.is_none()).into_iter().flat_map(|site| &site.current.content.objects);
                    let inventory: Vec<_> = unrecorded.map(|object| object.reference()).collect();
                    (
                        Action::Remove(Remove {
                            orphan,
                            orphaned_json: to_json(&orphaned),
                            inventory_json: to_json(&inventory),
                        }),
                        None,
                    )
                }
                Order::Put { content, terms, .. } => {
                    let base = earlier.and_then(|earlier| earlier.content.as_ref());
                    let packed = hub.packer.pack(content, base).await?;
                    metrics::CONTENT_BYTES.inc_by(packed.len() as u64);
                    let put = Put { packed, base: base.map(|base| base.digest.0.to_vec()), terms_json: to_json(terms) };
                    (Action::Put(put), Some(content.clone()))
                }
            };
            held.insert(work.clone(), Held { order: revision.stamp, content });
            if bytes > MESSAGE_BYTES {
                send(outbox, Body::Orders(Orders { orders: std::mem::take(&mut batch), more: true, repair_paused }))
                    .await?;
                bytes = 0;
            }
            let order = v1::Order { work: work.to_string(), revision: Some(revision.into()), action: Some(action) };
            bytes += order.encoded_len();
            batch.push(order);
        }
        drop(world);
        if told_paused.replace(repair_paused) != Some(repair_paused) || !batch.is_empty() {
            send(outbox, Body::Orders(Orders { orders: batch, more: false, repair_paused })).await?;
        }
        bell.notified().await;
    }
}
