//! The work that the hub has ordered. Each is recorded in the cluster before any of it is applied,
//! so the agent goes on repairing with no hub, also after its own restart.

mod keeper;
mod ledger;
mod record;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use anyhow::Context;
use parking_lot::Mutex;
use slicefed_crds::{
    hub::Id,
    work::{Content, DeletionPolicy, Holding, Policy, Report, Revision, Terms},
};
use slicefed_proto::{
    packing::unpack,
    v1::{self, order::Action},
};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use self::record::{Record, Shelf};
pub use self::{
    ledger::Ledger,
    record::{FORMAT, check_format},
};
use crate::{
    applier::{Applier, Desired, Owner, waker},
    kubernetes::Secrets,
};

/// One order, as the agent holds it.
#[derive(Clone)]
struct Held {
    revision: Revision,
    is_removal: bool,
    desired: Arc<Desired>,
}

struct Entry {
    held: Held,
    wake: Arc<Notify>,
}

#[derive(Default)]
struct Books {
    entries: HashMap<Id, Entry>,
    reports: HashMap<Id, Report>,
    /// Reports that the hub has yet to get.
    unsent: HashSet<Id>,
}

pub struct Works {
    applier: Applier,
    secrets: Secrets,
    ledger: Ledger,
    books: Mutex<Books>,
    /// Rings when there are unsent reports.
    pub news: Notify,
    /// Set once a hub has given its orders to this run.
    has_heard: CancellationToken,
}

fn wish(id: &Id, content: Content, terms: Terms) -> Desired {
    Desired {
        tenant: Some(id.namespace.clone()),
        terms,
        is_recorded: false.into(),
        ..Desired::new(Owner::Work(id.clone()), content)
    }
}

impl Works {
    /// Takes up the work in the cluster's records.
    pub async fn resume(applier: Applier, secrets: Secrets, ledger: Ledger) -> anyhow::Result<Arc<Self>> {
        let records = record::read_all(&secrets).await?;
        applier.pause_by_hub(ledger.repair_paused());
        let works = Arc::new(Self {
            applier,
            secrets,
            ledger,
            books: Mutex::default(),
            news: Notify::new(),
            has_heard: CancellationToken::new(),
        });
        let resumed = records.into_iter().map(
            |(Record { work, revision, is_removal, is_settled, terms, retired }, content, shelf)| {
                let desired = Desired {
                    retired,
                    is_resumed: true,
                    is_settled,
                    is_recorded: true.into(),
                    ..wish(&work, content, terms)
                };
                (work, Held { revision, is_removal, desired: Arc::new(desired) }, shelf)
            },
        );
        works.hold(&mut works.books.lock(), resumed.collect());
        Ok(works)
    }

    /// Claims all their objects in one step, then has each work's keeper act.
    fn hold(self: &Arc<Self>, books: &mut Books, orders: Vec<(Id, Held, Shelf)>) {
        let mut wishes = Vec::new();
        for (id, held, shelf) in orders {
            let wake = books.entries.get(&id).map(|entry| entry.wake.clone()).unwrap_or_else(|| {
                let wake = Arc::new(Notify::new());
                // It begins by taking the lock that we hold.
                tokio::spawn(keeper::keep(self.clone(), id.clone(), wake.clone(), shelf));
                wake
            });
            wishes.push((held.desired.clone(), waker(&wake)));
            wake.notify_one();
            books.entries.insert(id, Entry { held, wake });
        }
        self.applier.submit(wishes);
    }

    /// Takes all the orders or none. After an error, a new connection puts the hub right.
    pub fn accept(self: &Arc<Self>, orders: Vec<v1::Order>, repair_paused: bool) -> anyhow::Result<()> {
        let mut books = self.books.lock();
        let mut accepted = Vec::new();
        for order in orders {
            let id: Id = order.work.parse().map_err(anyhow::Error::msg)?;
            let revision = Revision::try_from(order.revision.context("an order has no revision")?)?;
            let earlier = books.entries.get(&id).map(|entry| entry.held.clone());
            let latest = earlier.as_ref().map(|held| held.revision).or_else(|| self.ledger.tombstone(&id));
            if let Some(latest) = latest.filter(|latest| latest.stamp >= revision.stamp) {
                if latest.stamp > revision.stamp {
                    tracing::warn!(work = %id, offered = %revision, held = %latest, "refused an older revision");
                } else if earlier.is_none() {
                    self.post(&mut books, &id, keeper::removed(revision));
                }
                continue;
            }
            let action = order.action.context("an order has no action")?;
            let (is_removal, mut desired) =
                (matches!(action, Action::Remove(_)), read_order(&id, action, earlier.as_ref())?);
            desired.retire(earlier.iter().flat_map(|held| held.desired.inventory()));
            tracing::info!(work = %id, %revision, is_removal, "ordered");
            accepted.push((id, Held { revision, is_removal, desired: Arc::new(desired) }, Shelf::default()));
        }
        self.hold(&mut books, accepted);
        self.applier.pause_by_hub(repair_paused);
        self.ledger.set_repair_paused(repair_paused);
        self.has_heard.cancel();
        Ok(())
    }

    fn post(&self, books: &mut Books, id: &Id, mut report: Report) {
        report.outcome.shrink_to_limit();
        if books.reports.get(id) != Some(&report) {
            books.reports.insert(id.clone(), report);
            books.unsent.insert(id.clone());
            self.news.notify_one();
        }
    }

    pub fn count(&self) -> usize {
        self.books.lock().entries.len()
    }

    /// What it holds and what it has removed. Every report counts as unsent again.
    pub fn introduce(&self) -> BTreeMap<Id, Holding> {
        let mut books = self.books.lock();
        books.unsent = books.reports.keys().cloned().collect();
        let removed = self
            .ledger
            .tombstones()
            .into_iter()
            .map(|(id, revision)| (id, Holding { revision, removed: true, objects: 0, receipt: None }));
        let held = books.entries.iter().map(|(id, Entry { held, .. })| {
            (
                id.clone(),
                Holding {
                    revision: held.revision,
                    removed: held.is_removal,
                    objects: held.desired.content.objects.len(),
                    receipt: held.desired.terms.receipt.clone(),
                },
            )
        });
        removed.chain(held).collect()
    }

    /// Up to `most` unsent reports.
    pub fn take_reports(&self, most: usize) -> Vec<(Id, Report)> {
        let books = &mut *self.books.lock();
        let ids: Vec<_> = books.unsent.extract_if(|_| true).take(most).collect();
        if !books.unsent.is_empty() {
            self.news.notify_one();
        }
        let reports = ids.into_iter().filter_map(|id| {
            // If the confirmation of a removal is lost, the hub orders it again.
            let report = if books.entries.contains_key(&id) {
                books.reports.get(&id).cloned()
            } else {
                books.reports.remove(&id)
            };
            Some((id, report?))
        });
        reports.collect()
    }
}

fn read_order(id: &Id, action: Action, earlier: Option<&Held>) -> anyhow::Result<Desired> {
    match action {
        Action::Remove(remove) => {
            let deletion_policy = match remove.orphan {
                Some(true) => DeletionPolicy::Orphan,
                Some(false) => DeletionPolicy::Delete,
                None => earlier.map(|held| held.desired.content.policy.deletion_policy).unwrap_or_default(),
            };
            let terms = Terms {
                spared: Default::default(),
                orphaned: serde_json::from_slice(&remove.orphaned_json)?,
                ..earlier.map(|held| held.desired.terms.clone()).unwrap_or_default()
            };
            let content = Content::new(Policy { deletion_policy, ..Policy::default() }, Vec::new());
            Ok(Desired { retired: serde_json::from_slice(&remove.inventory_json)?, ..wish(id, content, terms) })
        }
        Action::Put(put) => {
            let base = put.base.map(|base| {
                let held = earlier.filter(|held| !held.is_removal && held.revision.content.0[..] == base[..]);
                held.map(|held| held.desired.content.encode())
                    .with_context(|| format!("{id} came as a difference from content that is not here"))
            });
            let text = unpack(&put.packed, &base.transpose()?.unwrap_or_default())
                .with_context(|| format!("cannot unpack {id}"))?;
            Ok(wish(id, Content::decode(&text)?, serde_json::from_slice(&put.terms_json)?))
        }
    }
}
