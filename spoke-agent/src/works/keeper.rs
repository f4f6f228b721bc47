//! One work's life: record, apply, report, and in the end leave a tombstone.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use slicefed_crds::{
    hub::Id,
    work::{Health, OnDrift, Outcome, Report, Revision},
};
use tokio::{sync::Notify, time::Instant};

use super::{
    Held, Works,
    record::{Record, Shelf},
};
use crate::{
    applier::{Desired, Pass, rest, waker},
    backoff::Backoff,
    kubernetes::Result,
};

/// A crash may have recorded one half of an object's move between works. The hub gets this long to bring the other.
const HUB_GRACE: Duration = Duration::from_secs(10);

pub(super) fn removed(revision: Revision) -> Report {
    Report { revision, outcome: Outcome { health: Health::Removed, ..Outcome::default() } }
}

enum Next {
    Wait(Option<Instant>),
    End,
}

pub(super) async fn keep(works: Arc<Works>, id: Id, wake: Arc<Notify>, mut shelf: Shelf) {
    let mut backoff = Backoff::RETRY;
    loop {
        let held = works.books.lock().entries[&id].held.clone();
        let retry_at = match Box::pin(works.tend(&id, &held, &mut shelf)).await {
            Ok(Next::End) => return,
            Ok(Next::Wait(retry_at)) => {
                backoff = Backoff::RETRY;
                retry_at
            }
            Err(error) => {
                let health = if error.is_transient() { Health::Progressing } else { Health::Failed };
                let message =
                    format!("cannot keep its record in the cluster: {}", error.about(&super::record::key(&id)));
                tracing::warn!(work = %id, "{message}");
                works.report(&id, &held, Outcome { health, message, ..Outcome::default() });
                Some(Instant::now() + backoff.delay())
            }
        };
        drop(held);
        rest(&wake, retry_at).await;
    }
}

impl Works {
    async fn tend(&self, id: &Id, held: &Held, shelf: &mut Shelf) -> Result<Next> {
        let desired = &held.desired;
        if !desired.recorded() {
            shelf.write(&self.secrets, &Record::of(id, held), &desired.content).await?;
            desired.is_recorded.store(true, Ordering::Relaxed);
        }
        if desired.is_resumed && !desired.retired.is_empty() {
            tokio::time::timeout(HUB_GRACE, self.has_heard.cancelled()).await.ok();
        }
        let Some(Pass { outcome, is_applied, is_pruned, retry_at, .. }) = self.applier.sync(desired).await else {
            return Ok(Next::Wait(None));
        };
        if held.is_removal && is_pruned {
            return self.bury(id, held, shelf).await;
        }
        // Only a work that merely reports drift has to know, after a restart, that it was all applied.
        let is_settled = is_applied && desired.content.policy.on_drift == OnDrift::Report;
        if (is_pruned && !desired.due_to_go().is_empty()) || (is_settled && !desired.is_settled) {
            let amended = Desired {
                retired: desired
                    .retired
                    .iter()
                    .filter(|old| !is_pruned || desired.terms.spared.contains(&old.key))
                    .cloned()
                    .collect(),
                is_resumed: desired.is_resumed,
                is_settled: is_settled || desired.is_settled,
                is_recorded: true.into(),
                ..super::wish(id, desired.content.clone(), desired.terms.clone())
            };
            let amended = Held { desired: Arc::new(amended), ..held.clone() };
            shelf.write(&self.secrets, &Record::of(id, &amended), &desired.content).await?;
            if let Some(entry) =
                self.books.lock().entries.get_mut(id).filter(|entry| entry.held.revision == held.revision)
            {
                self.applier.submit([(amended.desired.clone(), waker(&entry.wake))]);
                entry.held = amended;
            }
        }
        self.report(id, held, outcome);
        Ok(Next::Wait(retry_at))
    }

    fn report(&self, id: &Id, held: &Held, outcome: Outcome) {
        let health = if held.is_removal { Health::Removing } else { outcome.health };
        self.post(
            &mut self.books.lock(),
            id,
            Report { revision: held.revision, outcome: Outcome { health, ..outcome } },
        );
    }

    /// The tombstone comes first, so that the removal is never forgotten.
    async fn bury(&self, id: &Id, held: &Held, shelf: &mut Shelf) -> Result<Next> {
        self.ledger.add_tombstone(id, held.revision).await?;
        shelf.clear(&self.secrets, id).await?;
        let mut books = self.books.lock();
        if books.entries[id].held.revision != held.revision {
            return Ok(Next::Wait(None));
        }
        books.entries.remove(id);
        self.applier.withdraw(&held.desired.owner);
        self.post(&mut books, id, removed(held.revision));
        tracing::info!(work = %id, "removed");
        Ok(Next::End)
    }
}
