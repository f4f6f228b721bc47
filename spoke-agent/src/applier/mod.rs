//! Makes the cluster hold the objects that their owners want, and keeps it so.
//!
//! An owner [submits](Applier::submit) what it wants, and calls [`Applier::sync`] then and whenever
//! it is woken. A sync that finds nothing to do makes no request: watches keep a summary of each
//! object, and wake the owners of one that changes.

mod claims;
mod converge;
mod dry_run;
mod fields;
mod health;
mod live;
mod memory;
mod pass;
mod pods;
mod prune;
mod readings;
mod slots;
mod stages;
mod watches;

use std::{
    collections::HashMap,
    net::Ipv4Addr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;
use slicefed_crds::{spoke::Plane, work::ObjectKey};
use tokio::{sync::Notify, time::Instant};

pub use self::{
    claims::{Desired, Owner},
    health::condition,
    pass::Pass,
    prune::POLICY_QUOTA_PREFIX,
    slots::version_of,
};
use self::{live::Live, slots::State};
use crate::kubernetes::Kubernetes;

pub type Waker = Arc<dyn Fn() + Send + Sync>;

pub fn waker(wake: &Arc<Notify>) -> Waker {
    let wake = wake.clone();
    Arc::new(move || wake.notify_one())
}

/// Waits until the next sync is called for.
pub async fn rest(wake: &Notify, retry_at: Option<Instant>) {
    match retry_at {
        Some(time) => drop(tokio::time::timeout_at(time, wake.notified()).await),
        None => wake.notified().await,
    }
}

#[derive(Clone)]
pub struct Applier(Arc<Shared>);

struct Shared {
    kubernetes: Kubernetes,
    /// Keeps the hash on a Secret from giving away its values.
    salt: [u8; 32],
    state: Mutex<State>,
    watches: Mutex<watches::Registry>,
    pods: Mutex<HashMap<String, std::sync::Weak<pods::PodWatch>>>,
    paused_by_hub: AtomicBool,
    paused_locally: AtomicBool,
    /// Counts the events after which a failed write deserves another try at once.
    openings: AtomicU64,
}

impl Applier {
    pub fn new(kubernetes: Kubernetes, salt: [u8; 32]) -> Self {
        Self(Arc::new(Shared {
            kubernetes,
            salt,
            state: Mutex::default(),
            watches: Mutex::default(),
            pods: Mutex::default(),
            paused_by_hub: false.into(),
            paused_locally: false.into(),
            openings: 0.into(),
        }))
    }

    pub fn kubernetes(&self) -> &Kubernetes {
        &self.0.kubernetes
    }

    /// Replaces what several owners want, in one step, so that an object can move between them untouched.
    pub fn submit(&self, wishes: impl IntoIterator<Item = (Arc<Desired>, Waker)>) {
        let mut state = self.0.state.lock();
        wishes.into_iter().for_each(|(desired, waker)| state.submit(desired, waker));
    }

    /// Drops an owner's claims and touches no object.
    pub fn withdraw(&self, owner: &Owner) {
        self.0.state.lock().withdraw(owner);
    }

    pub fn desired(&self, owner: &Owner) -> Option<Arc<Desired>> {
        self.0.state.lock().desired(owner).cloned()
    }

    /// The wish that decides an object.
    pub fn holder(&self, key: &ObjectKey) -> Option<Arc<Desired>> {
        self.0.state.lock().slot(key)?.winner().cloned()
    }

    /// The address that a Service has now, or a function on one plane.
    pub fn address(&self, key: &ObjectKey, plane: Plane) -> Option<Ipv4Addr> {
        let Live::Present(seen) = self.0.state.lock().slot(key)?.live.clone() else { return None };
        seen.address.or_else(|| seen.readings.first()?.addresses.get(&plane).copied())
    }

    pub fn wake(&self, owner: &Owner) {
        self.0.state.lock().wake(owner);
    }

    pub fn pause_by_hub(&self, paused: bool) {
        self.set_pause(&self.0.paused_by_hub, paused);
    }

    pub fn pause_locally(&self, paused: bool) {
        self.set_pause(&self.0.paused_locally, paused);
    }

    fn set_pause(&self, flag: &AtomicBool, paused: bool) {
        if flag.swap(paused, Ordering::Relaxed) != paused {
            tracing::info!(paused = self.is_paused(), "repair");
            self.0.state.lock().wake_all();
        }
    }

    fn is_paused(&self) -> bool {
        self.0.paused_by_hub.load(Ordering::Relaxed) || self.0.paused_locally.load(Ordering::Relaxed)
    }

    /// Cuts every backoff short, as when the API server is back.
    pub fn retry_now(&self) {
        self.0.openings.fetch_add(1, Ordering::Relaxed);
        self.0.state.lock().wake_all();
    }
}
