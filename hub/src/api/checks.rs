//! Has agents check a preview by server-side dry run.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use futures::StreamExt;
use slicefed_crds::view::{Check, Preview, Verdict};
use slicefed_planner::{state::Link, view::DryRun};
use slicefed_proto::v1::{self, CheckResult, hub_message::Body};
use tokio::{sync::oneshot, time::Instant};

use super::{Hub, session::send};

/// For all the dry runs of one preview together.
const LIMIT: Duration = Duration::from_secs(45);
const AT_ONCE: usize = 256;

impl Hub {
    pub(super) async fn check(&self, preview: &mut Preview, dry_runs: Vec<DryRun>) {
        let deadline = Instant::now() + LIMIT;
        let checks = futures::stream::iter(dry_runs).map(async |dry_run| {
            let (verdict, messages) = match self.ask(&dry_run, deadline).await {
                Ok(result) if !result.refusals.is_empty() => (Verdict::Refused, result.refusals),
                Ok(result) if !result.unchecked.is_empty() => (Verdict::Unchecked, result.unchecked),
                Ok(_) => (Verdict::Passed, Vec::new()),
                Err(cause) => (Verdict::Unchecked, vec![cause.to_owned()]),
            };
            (dry_run.work, Check { cluster: dry_run.cluster, verdict, messages })
        });
        let checks: Vec<_> = checks.buffer_unordered(AT_ONCE).collect().await;
        let mut works: HashMap<_, _> = preview.works.iter_mut().map(|work| (&work.work, &mut work.checks)).collect();
        for (work, check) in checks {
            works.get_mut(&work).expect("a dry run is for a previewed work").push(check);
        }
        works.into_values().for_each(|checks| checks.sort_by(|a, b| a.cluster.cmp(&b.cluster)));
    }

    async fn ask(&self, dry_run: &DryRun, deadline: Instant) -> Result<CheckResult, &'static str> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        const UNREACHABLE: &str = "the cluster cannot be reached";
        let is_up = *self.engine.world().link(&dry_run.cluster) == Link::Connected;
        let session = self.sessions.get(&dry_run.cluster).filter(|_| is_up).ok_or(UNREACHABLE)?;
        let (id, (sender, answer)) = (NEXT.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        session.checks.lock().insert(id, sender);
        let exchange = async {
            let packed = self.packer.pack(&dry_run.content, None).await.ok()?.to_vec();
            send(&session.outbox, Body::Check(v1::Check { id, work: dry_run.work.to_string(), packed })).await.ok()?;
            answer.await.ok()
        };
        let result = tokio::time::timeout_at(deadline, session.ended.run_until_cancelled(exchange)).await;
        session.checks.lock().remove(&id);
        result.map_err(|_| "the agent did not answer in time")?.flatten().ok_or(UNREACHABLE)
    }
}
