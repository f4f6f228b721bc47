//! The one thread that changes the world. It takes whatever has queued up, plans, stores the result
//! in one commit, and only then lets anyone see it.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use dashmap::DashMap;
use jiff::Timestamp;
use slicefed_crds::values::Name;
use slicefed_planner::World;
use tokio::{
    runtime::Handle,
    sync::{Notify, mpsc, oneshot, watch},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::{metrics, store::Store};

/// How long after a start agents have to reconnect before they count as unreachable.
const RECONNECT_GRACE: Duration = Duration::from_secs(8);
/// Timers are by the wall clock, which may jump.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);
const QUEUE: usize = 1024;

type Reply = Box<dyn FnOnce() + Send>;
type Change<T> = Box<dyn FnOnce(&mut World, Timestamp) -> T + Send>;

enum Job {
    /// Needs no answer, so many are planned for together.
    Observe(Change<()>),
    /// Plans for itself, and is answered once that is durable.
    Command(Change<Reply>),
}

#[derive(Clone)]
pub struct Engine {
    jobs: mpsc::Sender<Job>,
    published: watch::Receiver<Arc<World>>,
    bells: Arc<DashMap<Name, Arc<Notify>>>,
}

impl Engine {
    /// The handle ends after `shutdown`, or cancels it if the store fails.
    pub fn start(
        mut store: Store,
        stored: World,
        shutdown: CancellationToken,
    ) -> anyhow::Result<(Self, JoinHandle<anyhow::Result<()>>)> {
        let mut world = stored.clone();
        world.start(Timestamp::now());
        store.commit(&stored, &world).context("cannot write to the store")?;
        let (jobs, queue) = mpsc::channel(QUEUE);
        let (publisher, published) = watch::channel(Arc::new(world.clone()));
        let engine = Self { jobs, published, bells: Arc::default() };

        let worker = Worker { store, world, queue, publisher, bells: engine.bells.clone() };
        let stopped = tokio::task::spawn_blocking(move || {
            let _stop_the_rest = shutdown.clone().drop_guard();
            // After a failed commit, only a new start can tell what the store holds.
            worker.run(&shutdown).context("cannot write to the store; nothing that was acknowledged is lost")
        });
        let timer = engine.clone();
        tokio::spawn(async move {
            tokio::time::sleep(RECONNECT_GRACE).await;
            timer.observe(World::stop_expecting).await;
        });
        Ok((engine, stopped))
    }

    pub fn world(&self) -> Arc<World> {
        self.published.borrow().clone()
    }

    pub fn subscribe(&self) -> watch::Receiver<Arc<World>> {
        self.published.clone()
    }

    /// Rings when a cluster's orders or membership may have changed.
    pub fn bell(&self, cluster: &Name) -> Arc<Notify> {
        self.bells.entry(cluster.clone()).or_default().clone()
    }

    pub async fn observe(&self, change: impl FnOnce(&mut World, Timestamp) + Send + 'static) {
        // It fails only while the hub shuts down, when observations no longer matter.
        self.jobs.send(Job::Observe(Box::new(change))).await.ok();
    }

    /// `command` must leave the world planned, as [`World::transact`] and [`World::apply`] do.
    pub async fn command<T: Send + 'static>(
        &self,
        command: impl FnOnce(&mut World, Timestamp) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let (sender, answer) = oneshot::channel();
        let job = Job::Command(Box::new(move |world, now| {
            let result = command(world, now);
            Box::new(move || drop(sender.send(result)))
        }));
        self.jobs.send(job).await.ok();
        answer.await.map_err(|_| Status::unavailable("the hub stopped before it could confirm the change"))
    }
}

struct Worker {
    store: Store,
    /// Planned and durable.
    world: World,
    queue: mpsc::Receiver<Job>,
    publisher: watch::Sender<Arc<World>>,
    bells: Arc<DashMap<Name, Arc<Notify>>>,
}

impl Worker {
    fn run(mut self, shutdown: &CancellationToken) -> anyhow::Result<()> {
        let runtime = Handle::current();
        while !shutdown.is_cancelled() {
            let until_due =
                self.world.next_timer().map(|due| Timestamp::now().duration_until(due).try_into().unwrap_or_default());
            let sleep = until_due.map_or(LONGEST_SLEEP, |sleep: Duration| sleep.min(LONGEST_SLEEP));
            let mut jobs = Vec::new();
            runtime.block_on(
                shutdown.run_until_cancelled(tokio::time::timeout(sleep, self.queue.recv_many(&mut jobs, QUEUE))),
            );
            self.step(jobs)?;
        }
        Ok(())
    }

    fn step(&mut self, jobs: Vec<Job>) -> anyhow::Result<()> {
        let (now, planning) = (Timestamp::now(), metrics::PLAN_SECONDS.start_timer());
        let (mut next, mut replies) = (self.world.clone(), Vec::new());
        // The world before the observations that have yet to be planned for.
        let mut planned = jobs.is_empty().then(|| next.clone());
        for job in jobs {
            match job {
                Job::Observe(change) => {
                    planned.get_or_insert_with(|| next.clone());
                    change(&mut next, now);
                }
                Job::Command(command) => {
                    planned.take().inspect(|planned| next.replan(planned, now));
                    replies.push(command(&mut next, now));
                }
            }
        }
        planned.inspect(|planned| next.replan(planned, now));
        planning.observe_duration();

        let to_tell = next.clusters_to_tell(&self.world);
        // News of health promises nothing and is reported again after a crash, so it need not wait for the disk.
        let is_only_news = replies.is_empty() && to_tell.is_empty() && next.objects.ptr_eq(&self.world.objects);
        if is_only_news {
            self.publisher.send_replace(Arc::new(next.clone()));
        }
        metrics::COMMIT_SECONDS.observe_closure_duration(|| self.store.commit(&self.world, &next))?;
        if !is_only_news {
            self.publisher.send_replace(Arc::new(next.clone()));
        }
        to_tell.iter().filter_map(|cluster| self.bells.get(cluster)).for_each(|bell| bell.notify_one());
        replies.into_iter().for_each(|reply| reply());
        log_rollbacks(&self.world, &next);
        self.world = next;
        self.store.tidy(&self.world)
    }
}

fn log_rollbacks(old: &World, new: &World) {
    for work in slicefed_planner::changed_keys(&old.works, &new.works) {
        if let [None, Some(cause)] = [old, new].map(|world| world.works.get(work)?.progress.rolled_back.as_ref()) {
            tracing::warn!(%work, cause, "rolled back");
        }
    }
}
