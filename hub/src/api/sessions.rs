//! Which agent holds each cluster's one stream.

use std::{collections::HashMap, sync::Arc};

use dashmap::{DashMap, Entry};
use parking_lot::Mutex;
use slicefed_crds::values::Name;
use slicefed_proto::v1::{CheckResult, HubMessage};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tonic::Status;

pub type Outbox = mpsc::Sender<Result<HubMessage, Status>>;

pub struct Session {
    instance: u64,
    pub outbox: Outbox,
    /// Dry runs that await an answer.
    pub checks: Mutex<HashMap<u64, oneshot::Sender<CheckResult>>>,
    pub heard: Notify,
    /// The same agent has connected again.
    pub superseded: CancellationToken,
    pub ended: CancellationToken,
}

#[derive(Default)]
pub struct Sessions(DashMap<Name, Arc<Session>>);

/// A cluster's stream, held until this is dropped.
pub struct Claim<'a> {
    sessions: &'a Sessions,
    cluster: &'a Name,
    pub session: Arc<Session>,
}

impl Sessions {
    pub fn get(&self, cluster: &Name) -> Option<Arc<Session>> {
        self.0.get(cluster).map(|session| session.clone())
    }

    /// `None` if another agent holds the stream and shows that it is alive. One that has died
    /// without closing it falls silent, and is waited out.
    pub async fn claim<'a>(&'a self, cluster: &'a Name, instance: u64, outbox: &Outbox) -> Option<Claim<'a>> {
        loop {
            let holder = match self.0.entry(cluster.clone()) {
                Entry::Occupied(held) => held.get().clone(),
                Entry::Vacant(free) => {
                    let session = Arc::new(Session {
                        instance,
                        outbox: outbox.clone(),
                        checks: Mutex::default(),
                        heard: Notify::new(),
                        superseded: CancellationToken::new(),
                        ended: CancellationToken::new(),
                    });
                    free.insert(session.clone());
                    return Some(Claim { sessions: self, cluster, session });
                }
            };
            if holder.instance == instance {
                holder.superseded.cancel();
            }
            tokio::select! {
                () = holder.ended.cancelled() => {}
                () = holder.heard.notified(), if holder.instance != instance => return None,
            }
        }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.sessions.0.remove(self.cluster);
        self.session.ended.cancel();
    }
}
