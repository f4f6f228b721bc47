//! Deadlines, retries and logging for the simulator's controllers.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::Resource;
use kube::runtime::controller::{self, Action, Controller};
use kube::runtime::utils::Backoff;
use serde::de::DeserializeOwned;

const DEADLINE: Duration = Duration::from_secs(60);
const CONCURRENCY: u16 = 8;

/// Never grows: a refused connection on loopback costs nothing, and a restarted cluster should work again at once.
pub struct ShortPause;

impl ShortPause {
    pub fn duration() -> Duration {
        Duration::from_millis(fastrand::u64(100..400))
    }
}

impl Iterator for ShortPause {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        Some(Self::duration())
    }
}

impl Backoff for ShortPause {
    fn reset(&mut self) {}
}

/// Writes a cluster's errors to the log, leaving out repeats.
pub struct ErrorLog<'a> {
    cluster: &'a str,
    last: String,
}

impl<'a> ErrorLog<'a> {
    pub fn new(cluster: &'a str) -> Self {
        Self { cluster, last: String::new() }
    }

    pub fn report(&mut self, error: impl ToString) {
        let message = error.to_string();
        if message != self.last {
            eprintln!("{:.3} {}: {message}", jiff::Timestamp::now(), self.cluster);
            self.last = message;
        }
    }
}

pub async fn with_deadline<T>(work: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
    tokio::time::timeout(DEADLINE, work).await.map_err(|elapsed| kube::Error::Service(elapsed.into()))?
}

pub async fn drive<K, C, F>(cluster: &str, controller: Controller<K>, context: C, reconcile: fn(Arc<K>, Arc<C>) -> F)
where
    K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
    F: Future<Output = kube::Result<Action>> + Send + 'static,
{
    let outcomes =
        controller.trigger_backoff(ShortPause).with_config(controller::Config::default().concurrency(CONCURRENCY)).run(
            move |object, context| with_deadline(reconcile(object, context)),
            |_, _, _| Action::requeue(ShortPause::duration()),
            Arc::new(context),
        );
    let mut outcomes = std::pin::pin!(outcomes);
    let mut log = ErrorLog::new(cluster);
    while let Some(outcome) = outcomes.next().await {
        match outcome {
            Ok(_) | Err(controller::Error::ObjectNotFound(_)) => {}
            // The object changed or went away under the reconciler.
            Err(controller::Error::ReconcilerFailed(kube::Error::Api(status), _))
                if status.is_conflict() || status.is_not_found() => {}
            Err(error) => log.report(error),
        }
    }
}
