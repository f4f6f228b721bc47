//! The applier's watches. Each runs for as long as some object needs it.

use std::{
    collections::{HashMap, HashSet},
    pin::pin,
    sync::{Arc, Weak},
    time::Duration,
};

use futures::StreamExt;
use kube::runtime::watcher::Event;
use slicefed_crds::work::ObjectKey;
use tokio::sync::watch;

use super::{Applier, live::MANAGED, slots::Mention};
use crate::kubernetes::{ApiError, Resource, Result, Task};

const FIRST_LIST_LIMIT: Duration = Duration::from_secs(60);

/// A kind's labelled objects, or one object that has no label of ours.
type Subject = (Arc<Resource>, Option<ObjectKey>);
pub(super) type Registry = HashMap<Subject, Weak<Watch>>;

pub(super) struct Watch {
    pub resource: Arc<Resource>,
    /// How the first list went.
    listed: watch::Receiver<Option<Result<()>>>,
    _task: Task,
}

impl Watch {
    /// Until then, a change could go unseen.
    pub async fn established(&self) -> Result<()> {
        let mut listed = self.listed.clone();
        let outcome =
            tokio::time::timeout(FIRST_LIST_LIMIT, async { listed.wait_for(Option::is_some).await.ok()?.clone() })
                .await;
        outcome
            .ok()
            .flatten()
            .unwrap_or_else(|| Err(ApiError::Unreachable("its kind could not be listed in time".into())))
    }
}

impl Applier {
    pub(super) fn watch(&self, resource: &Arc<Resource>, only: Option<&ObjectKey>) -> Arc<Watch> {
        let (mut watches, subject) = (self.0.watches.lock(), (resource.clone(), only.cloned()));
        if let Some(watch) = watches.get(&subject).and_then(Weak::upgrade) {
            return watch;
        }
        let (announce, listed) = watch::channel(None);
        let task = Task::new(tokio::spawn(self.clone().follow(subject.clone(), announce)));
        let watch = Arc::new(Watch { resource: resource.clone(), listed, _task: task });
        watches.retain(|_, watch| watch.strong_count() > 0);
        watches.insert(subject, Arc::downgrade(&watch));
        watch
    }

    async fn follow(self, (resource, only): Subject, announce: watch::Sender<Option<Result<()>>>) {
        let mut events = pin!(match &only {
            Some(key) => self.kubernetes().watch(&resource, &key.namespace, "", &format!("metadata.name={}", key.name)),
            None => self.kubernetes().watch(&resource, "", &format!("{MANAGED}=true"), ""),
        });
        let (kind, mut listed) = (resource.key_of(&serde_json::Value::Null), HashSet::new());
        let is_covered = |key: &ObjectKey| only.as_ref().map_or(key.is(&kind.group, &kind.kind), |only| only == key);
        while let Some(event) = events.next().await {
            let has_listed = matches!(*announce.borrow(), Some(Ok(())));
            let mut state = self.0.state.lock();
            match event {
                Ok(Event::Init) => listed.clear(),
                Ok(Event::InitApply(object)) => {
                    listed.insert(resource.key_of(&object.json));
                    state.observe(&resource, &object.json, Mention::Listed);
                }
                Ok(Event::InitDone) => {
                    let listed = std::mem::take(&mut listed);
                    state.doubt(|key| is_covered(key) && !listed.contains(key));
                    announce.send_replace(Some(Ok(())));
                }
                Ok(Event::Apply(object)) => state.observe(&resource, &object.json, Mention::Changed),
                Ok(Event::Delete(object)) => state.observe(&resource, &object.json, Mention::Vanished),
                Err(error) if !has_listed => drop(announce.send_replace(Some(Err(error)))),
                // The kind, or this version of it, has gone. Reading its objects again says so to their owners.
                Err(error) if error.code() == Some(404) => state.doubt(is_covered),
                Err(error) => tracing::debug!(kind = resource.kind, %error, "a watch failed"),
            }
        }
    }
}
