//! Whether an SMF is associated with its UPFs, by its own metrics.
//!
//! They are read within the reconcile, so no status is written before there is an answer.

mod pods;
mod scrape;

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use slicefed_crds::{
    condition::Truth,
    spoke::NetworkFunctionSpec,
    work::{Association, ObjectKey},
};
use tokio::time::Instant;

use self::pods::{Pod, Pods};
use super::function::{Evidence, core};
use crate::applier::Applier;

const SOON: Duration = Duration::from_secs(2);
const AT_REST: Duration = Duration::from_secs(30);
/// Failed reads in a row that change nothing: a pod may be ready before its metrics are, and packets get lost.
const FAILURES_TOLERATED: u32 = 3;

pub(super) const NO_POD: &str = "the SMF has no available pod";
const UNREAD: &str = "waiting for the first reading of the SMF's metrics";

pub(super) fn unknown(why: &str) -> Association {
    Association { status: Truth::Unknown, message: why.into(), has_sessions: false }
}

/// An SMF with no evidence to give is Ready on its pod alone. One whose evidence is still to come is not.
pub(super) fn holds_back(association: &Association) -> bool {
    association.status == Truth::False || association.message == UNREAD
}

pub(super) struct Witness {
    pods: Pods,
    /// For each SMF, the pod last read and how often in a row that has failed.
    attempts: Mutex<HashMap<ObjectKey, (String, u32)>>,
}

impl Witness {
    pub fn new(applier: &Applier) -> Self {
        Self { pods: Pods::watch(applier), attempts: Mutex::default() }
    }

    pub fn forget(&self, function: &ObjectKey) {
        self.attempts.lock().remove(function);
    }

    /// How a deployed SMF stands, and when to ask again. `earlier` is from its status, if it was deployed then.
    pub async fn ask(
        &self,
        function: &ObjectKey,
        spec: &NetworkFunctionSpec,
        earlier: Option<&Association>,
    ) -> (Association, Option<Instant>) {
        let evidence = match core(spec).evidence() {
            Ok(evidence) => evidence,
            Err(why) => return (unknown(why), None),
        };
        let after = |pause: Duration| Some(Instant::now() + pause.mul_f64(0.9 + fastrand::f64() / 5.0));
        let as_before = |earlier: Option<&Association>| earlier.cloned().unwrap_or_else(|| unknown(UNREAD));
        let (uid, address) = match self.pods.of(function).await {
            Ok(Some(Pod::Ready { uid, address })) => (uid, address),
            Ok(Some(Pod::Simulated)) => return (unknown("the SMF's pod is simulated"), None),
            Ok(Some(Pod::Unready)) => return (unknown(UNREAD), None),
            // Losing its pod, which its Deployment has yet to notice, must not make it Ready.
            Ok(None) => return (unknown(if earlier.is_some_and(holds_back) { UNREAD } else { NO_POD }), None),
            Err(error) => {
                tracing::warn!("cannot find the pod of {}", error.about(function));
                return (as_before(earlier), after(AT_REST));
            }
        };
        let upfs = spec.smf.as_ref().map_or(0, |smf| smf.upfs.len());
        let read = scrape::fetch((address, evidence.port).into()).await.and_then(|text| judge(&text, &evidence, upfs));

        let mut attempts = self.attempts.lock();
        let (last_uid, failures) = attempts.remove(function).unwrap_or_else(|| (uid.clone(), 0));
        let is_same_pod = last_uid == uid;
        let failures = if read.is_ok() { 0 } else { 1 + if is_same_pod { failures } else { 0 } };
        attempts.insert(function.clone(), (uid, failures));
        match read {
            Ok(association) if association.status == Truth::True => (association, after(AT_REST)),
            Ok(association) => (association, after(SOON)),
            Err(_) if failures <= FAILURES_TOLERATED => (as_before(earlier.filter(|_| is_same_pod)), after(SOON)),
            Err(cause) => {
                let pause = SOON.saturating_mul(failures - FAILURES_TOLERATED).min(AT_REST);
                (unknown(&format!("the SMF's metrics cannot be read: {cause}")), after(pause))
            }
        }
    }
}

fn judge(metrics: &str, evidence: &Evidence, upfs: usize) -> Result<Association, String> {
    let peers = scrape::total(metrics, evidence.peers).ok_or_else(|| format!("they lack {}", evidence.peers))?;
    let peers = (peers as usize).min(upfs);
    Ok(Association {
        status: (peers == upfs).into(),
        message: format!("the SMF is associated with {peers} of {upfs} UPFs, by its metric {}", evidence.peers),
        has_sessions: scrape::total(metrics, evidence.sessions).is_some_and(|sessions| sessions > 0.0),
    })
}
