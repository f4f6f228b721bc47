//! Why a workload's pods do not start. Pods carry no label of ours, so a namespace's pods are
//! watched only while a workload in it is short of them.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    pin::pin,
    sync::Arc,
};

use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::Value;
use slicefed_crds::work::Health;

use super::{Applier, Owner, health::condition};
use crate::kubernetes::{Resource, Task, list, mirror, text};

/// One crash may be a peer that is not up yet.
const CRASHES_TOLERATED: u64 = 2;

/// Hashes of what a pod takes from its template. A pod of another revision lacks some of them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Traits(BTreeSet<u64>);

impl Traits {
    pub fn of(pod: &Value) -> Self {
        fn hash(parts: impl Hash) -> u64 {
            let mut hasher = DefaultHasher::new();
            parts.hash(&mut hasher);
            hasher.finish()
        }
        let maps = ["labels", "annotations"].into_iter().filter_map(|map| pod["metadata"][map].as_object());
        let containers = list(&pod["spec"]["containers"]).iter().chain(list(&pod["spec"]["initContainers"]));
        let settings = containers.flat_map(|container| {
            let process = hash(["name", "image", "command", "args"].map(|field| &container[field]));
            list(&container["env"]).iter().chain(list(&container["envFrom"])).map(hash).chain([process])
        });
        Self(maps.flatten().map(hash).chain(settings).collect())
    }
}

#[derive(Clone, PartialEq)]
struct Trouble {
    traits: Traits,
    health: Health,
    /// It names no pod, so that the hub can group like failures.
    message: String,
}

fn trouble(pod: &Value) -> Option<Trouble> {
    let status = &pod["status"];
    let mut containers = list(&status["initContainerStatuses"]).iter().chain(list(&status["containerStatuses"]));
    let stuck = containers.find_map(|container| {
        let (waiting, name) = (&container["state"]["waiting"], text(&container["name"]));
        match text(&waiting["reason"]) {
            "ImagePullBackOff" | "ErrImagePull" | "InvalidImageName" | "ErrImageNeverPull" => {
                Some(format!("cannot pull the image {}", text(&container["image"])))
            }
            "CreateContainerConfigError" => {
                Some(format!("container {name} cannot start: {:.300}", text(&waiting["message"])))
            }
            "CrashLoopBackOff" if container["restartCount"].as_u64() > Some(CRASHES_TOLERATED) => Some(format!(
                "container {name} keeps crashing, with exit code {}",
                container["lastState"]["terminated"]["exitCode"]
            )),
            _ => None,
        }
    });
    let scheduled = condition(pod, "PodScheduled");
    let (health, message) = match stuck {
        _ if pod["metadata"].get("deletionTimestamp").is_some() => return None,
        Some(message) => (Health::Failed, message),
        // A node may yet be added.
        None if scheduled["reason"] == "Unschedulable" => {
            (Health::Progressing, format!("no node fits: {:.300}", text(&scheduled["message"])))
        }
        None => return None,
    };
    Some(Trouble { traits: Traits::of(pod), health, message })
}

#[derive(Default)]
struct Findings {
    troubles: HashMap<String, Trouble>,
    askers: HashSet<Owner>,
}

pub(super) struct PodWatch {
    findings: Arc<Mutex<Findings>>,
    _task: Task,
}

impl PodWatch {
    /// The worst trouble among a template's pods. `asker` is woken when that may have changed.
    pub fn trouble(&self, template: &Traits, asker: &Owner) -> Option<(Health, String)> {
        let mut findings = self.findings.lock();
        findings.askers.insert(asker.clone());
        let own = findings.troubles.values().filter(|trouble| template.0.is_subset(&trouble.traits.0));
        own.map(|trouble| (trouble.health, trouble.message.clone())).max()
    }
}

impl Applier {
    pub(super) fn pods(&self, namespace: &str) -> Arc<PodWatch> {
        let mut watches = self.0.pods.lock();
        if let Some(watch) = watches.get(namespace).and_then(|watch| watch.upgrade()) {
            return watch;
        }
        let findings = Arc::new(Mutex::new(Findings::default()));
        let events = self.kubernetes().watch(&Resource::core("Pod", "pods", true), namespace, "", "");
        let (applier, shared) = (self.clone(), findings.clone());
        let task = tokio::spawn(async move {
            let (mut events, mut troubles) = (pin!(events), HashMap::new());
            while let Some(event) = events.next().await {
                if mirror(&mut troubles, event, trouble) && shared.lock().troubles != troubles {
                    let Findings { askers, .. } = std::mem::replace(
                        &mut *shared.lock(),
                        Findings { troubles: troubles.clone(), askers: HashSet::new() },
                    );
                    askers.iter().for_each(|asker| applier.0.state.lock().wake(asker));
                }
            }
        });
        let watch = Arc::new(PodWatch { findings, _task: Task::new(task) });
        watches.retain(|_, watch| watch.strong_count() > 0);
        watches.insert(namespace.to_owned(), Arc::downgrade(&watch));
        watch
    }
}
