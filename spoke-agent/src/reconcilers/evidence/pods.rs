//! Finds the pod of each SMF, with one watch for all of them.

use std::{
    collections::{BTreeSet, HashMap},
    net::IpAddr,
    pin::pin,
};

use futures::StreamExt;
use serde_json::Value;
use slicefed_crds::{API_VERSION, spoke::SIMULATED_CONDITION, work::ObjectKey};
use tokio::sync::watch;

use crate::{
    applier::{Applier, Owner, condition},
    kubernetes::{Resource, Result, mirror, text},
    reconcilers::{
        Reconciler,
        function::{FUNCTION_LABEL, Functions},
    },
};

/// Ordered from least to most telling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pod {
    Unready,
    /// Its address is made up, and may be a stranger's. It is left out so that nothing can dial it.
    Simulated,
    Ready {
        uid: String,
        address: IpAddr,
    },
}

impl Pod {
    fn of(pod: &Value) -> Self {
        let is_ready = condition(pod, "Ready")["status"] == "True" && pod["metadata"]["deletionTimestamp"].is_null();
        match text(&pod["status"]["podIP"]).parse() {
            _ if !condition(pod, SIMULATED_CONDITION).is_null() => Self::Simulated,
            Ok(address) if is_ready => Self::Ready { uid: text(&pod["metadata"]["uid"]).into(), address },
            _ => Self::Unready,
        }
    }
}

pub(super) struct Pods {
    applier: Applier,
    known: watch::Receiver<BTreeSet<(ObjectKey, Pod)>>,
}

fn resource() -> Resource {
    Resource::core("Pod", "pods", true)
}

impl Pods {
    /// A function is reconciled whenever one of its pods changes.
    pub fn watch(applier: &Applier) -> Self {
        let events =
            applier.kubernetes().watch(&resource(), "", &format!("{FUNCTION_LABEL},app.kubernetes.io/name=smf"), "");
        let (waker, (sender, known)) = (applier.clone(), watch::channel(BTreeSet::new()));
        let summarise = |pod: &Value| {
            let (namespace, name) = (&pod["metadata"]["namespace"], &pod["metadata"]["labels"][FUNCTION_LABEL]);
            Some((ObjectKey::new(API_VERSION, Functions::KIND, text(namespace), text(name)), Pod::of(pod)))
        };
        tokio::spawn(async move {
            let (mut events, mut pods) = (pin!(events), HashMap::new());
            while let Some(event) = events.next().await {
                if mirror(&mut pods, event, summarise) {
                    let now: BTreeSet<_> = pods.values().cloned().collect();
                    let before = sender.send_replace(now.clone());
                    before.symmetric_difference(&now).for_each(|(key, _)| waker.wake(&Owner::Parent(key.clone())));
                }
            }
        });
        Self { applier: applier.clone(), known }
    }

    pub async fn of(&self, function: &ObjectKey) -> Result<Option<Pod>> {
        let own = |(key, pod): &(ObjectKey, Pod)| (key == function).then(|| pod.clone());
        let mut best = self.known.borrow().iter().filter_map(own).max();
        if best.is_none() {
            // The watch may be behind that of the Deployment, and "no pod" would pass for Ready.
            let (pods, label) =
                (resource().collection(&function.namespace), format!("{FUNCTION_LABEL}={}", function.name));
            let visit = |pod| {
                best = best.take().max(Some(Pod::of(&pod)));
                None::<()>
            };
            self.applier.kubernetes().find(&pods, &label, true, visit).await?;
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_real_and_ready_pod_has_an_address() {
        let pod = |kinds: &[&str]| {
            let conditions: Value = kinds.iter().map(|kind| json!({"type": kind, "status": "True"})).collect();
            Pod::of(&json!({"metadata": {"uid": "1"}, "status": {"podIP": "127.0.0.2", "conditions": conditions}}))
        };
        assert_eq!(pod(&["Ready"]), Pod::Ready { uid: "1".into(), address: [127, 0, 0, 2].into() });
        assert_eq!([pod(&["Ready", SIMULATED_CONDITION]), pod(&[])], [Pod::Simulated, Pod::Unready]);
    }
}
