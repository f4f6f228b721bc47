//! Removes retired objects, and only ever those that slicefed made.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use serde_json::{Value, json};
use slicefed_crds::work::{DeletionPolicy, ObjectKey, ObjectRef};
use tokio::time::Instant;

use super::{
    Applier, Desired, Owner,
    live::{APPLIED, MANAGED, ORIGIN, Origin, lingering},
    memory::Memory,
    pass::{Finding, together},
};
use crate::kubernetes::{Resource, Result, list, text};

/// Begins the name of a TelecomPolicy's ResourceQuota, which is no reason to keep its namespace.
pub const POLICY_QUOTA_PREFIX: &str = "slicefed-policy-";

fn is_policy_quota(key: &ObjectKey) -> bool {
    key.is("", "ResourceQuota") && key.name.starts_with(POLICY_QUOTA_PREFIX)
}

/// Deleting one of these can destroy what slicefed did not create.
pub(super) fn holds_data(key: &ObjectKey) -> bool {
    key.is_namespace() || key.is_definition() || key.is("", "PersistentVolumeClaim") || key.is("", "PersistentVolume")
}

impl Applier {
    /// Stops at the first wave or stage that is not gone yet.
    pub(super) async fn prune(&self, desired: &Arc<Desired>) -> Vec<Finding> {
        let mut findings = Vec::new();
        let due = desired.due_to_go();
        let mut groups = self.removal_order(&due).await.into_iter().peekable();
        while let Some(group) = groups.next() {
            let mut targets: Vec<_> = group.into_iter().map(|old| (old.clone(), true)).collect();
            if groups.peek().is_none() && matches!(desired.owner, Owner::Work(_)) {
                targets.extend(self.containers(desired).await.into_iter().map(|container| (container, false)));
            }
            for some in targets.chunks(256) {
                let steps = some.iter().map(|(old, is_listed)| Box::pin(self.retire(desired, old, *is_listed)));
                findings.extend(together(steps.collect()).await);
            }
            if findings.iter().any(|finding| finding.blocks) {
                break;
            }
        }
        findings
    }

    /// The namespaces and CRDs of retired objects. One that was kept for their sake can go with them.
    async fn containers(&self, desired: &Desired) -> BTreeSet<ObjectRef> {
        let (mut containers, mut kinds) = (BTreeSet::new(), BTreeSet::new());
        for old in &desired.retired {
            let namespace =
                ObjectRef { api_version: "v1".into(), key: ObjectKey::new("v1", "Namespace", "", &old.key.namespace) };
            containers.extend((!old.key.namespace.is_empty()).then_some(namespace));
            if kinds.insert((&old.api_version, &old.key.kind)) {
                containers.extend(self.kubernetes().locate(old).await.ok().and_then(|resource| resource.definition()));
            }
        }
        containers.retain(|container| desired.retired.binary_search_by(|old| old.key.cmp(&container.key)).is_err());
        containers
    }

    /// An object that `is_listed` is in the inventory; any other is a container that may be a leftover.
    async fn retire(&self, desired: &Arc<Desired>, old: &ObjectRef, is_listed: bool) -> Finding {
        let (key, owner) = (&old.key, &desired.owner);
        let memory = self.0.state.lock().await_removal(key, owner).memory.clone();
        let memory = &mut *memory.lock().await;
        let (circumstances, is_claimed, is_recorded) = {
            let state = self.0.state.lock();
            let Some(slot) = state.slot(key).filter(|_| state.is_current(desired)) else {
                return Finding::superseded();
            };
            (
                self.circumstances(desired, slot.events),
                !slot.claims.is_empty(),
                slot.claims.iter().any(|claim| claim.recorded()),
            )
        };
        let finding = if is_claimed && (is_recorded || !is_listed) {
            Finding::done()
        } else if is_claimed {
            Finding { retry_at: Some(Instant::now() + Duration::from_millis(200)), ..Finding::held(key) }
        } else if let Some(known) =
            memory.removal.as_ref().filter(|(when, _)| *when == circumstances).map(|(_, finding)| finding.clone())
        {
            known
        } else if let Some(finding) = memory.backing_off(circumstances) {
            finding
        } else {
            let result = self.remove(desired, old, is_listed, memory).await;
            memory.removal = result
                .as_ref()
                .ok()
                .filter(|finding| finding.retry_at.is_none())
                .map(|finding| (circumstances, finding.clone()));
            memory.conclude(result.map_err(|error| Finding::failed(&error, key)), circumstances)
        };
        if !is_listed && !finding.blocks {
            self.0.state.lock().stop_awaiting(key, owner);
        }
        finding
    }

    async fn remove(
        &self,
        desired: &Desired,
        old: &ObjectRef,
        is_listed: bool,
        memory: &mut Memory,
    ) -> Result<Finding> {
        let (kubernetes, key) = (self.kubernetes(), &old.key);
        let Some(resource) = kubernetes.locate_any_version(old).await? else { return Ok(Finding::done()) };
        let path = resource.path(key);
        let mut is_deleted = false;
        loop {
            let Some(object) = kubernetes.get(&path).await? else {
                // A version of a custom kind that is no longer served gives the same answer as an object that is gone.
                if resource.definition().is_some() && !is_deleted {
                    kubernetes.forget(old).await;
                    if kubernetes
                        .locate_any_version(old)
                        .await?
                        .is_some_and(|now| now.api_version != resource.api_version)
                    {
                        return Ok(Finding { retry_at: Some(Instant::now()), ..Finding::held(key) });
                    }
                }
                break;
            };
            let (metadata, uid) = (&object["metadata"], text(&object["metadata"]["uid"]));
            let remembered = memory.held.as_ref().filter(|(held, _)| held == uid).map(|(_, origin)| *origin);
            let Some(origin) =
                Origin::of(&object).or(remembered).filter(|origin| is_listed || *origin == Origin::Leftover)
            else {
                break;
            };
            if let Some(lingering) = lingering(&object) {
                // Its end is seen by a watch. A new one must be running before the object is read for the last time.
                let is_labelled = metadata["labels"][MANAGED] == "true";
                let slot = if is_labelled { &mut memory.kind_watch } else { &mut memory.own_watch };
                if slot.is_none() {
                    let watch = self.watch(&resource, (!is_labelled).then_some(key));
                    watch.established().await?;
                    *slot = Some(watch);
                    continue;
                }
                return Ok(Finding::lingering(key, &lingering));
            }
            if is_deleted {
                return Err(crate::kubernetes::ApiError::Unreachable("it came back after it was deleted".into()));
            }
            // `kubectl delete --cascade=orphan` on a parent takes the owner off its children.
            let is_disowned =
                matches!(desired.owner, Owner::Parent(_)) && list(&metadata["ownerReferences"]).is_empty();
            if origin == Origin::Adopted
                || is_disowned
                || desired.terms.orphaned.contains(key)
                || desired.content.policy.deletion_policy == DeletionPolicy::Orphan
            {
                let unmarked = json!({"metadata": {"uid": uid, "labels": {MANAGED: null}, "annotations": {ORIGIN: null, APPLIED: null}}});
                if is_listed {
                    kubernetes.merge(&path, &unmarked).await?;
                }
                break;
            }
            if let Some(content) = self.content_at_risk(key, &object).await? {
                if origin != Origin::Leftover {
                    kubernetes
                        .merge(
                            &path,
                            &json!({"metadata": {"uid": uid, "annotations": {ORIGIN: Origin::Leftover.as_str()}}}),
                        )
                        .await?;
                    kubernetes.event(
                        old,
                        uid,
                        false,
                        "Kept",
                        &format!("{} no longer wants it, but it holds {content}", desired.owner),
                    );
                }
                break;
            }
            // Someone may have come to want it while we looked.
            if self.0.state.lock().slot(key).is_some_and(|slot| !slot.claims.is_empty()) {
                return Ok(Finding { retry_at: Some(Instant::now()), ..Finding::held(key) });
            }
            is_deleted = true;
            if kubernetes.delete(&path, Some(uid), self.has_pods(key, &object).await?).await? {
                break;
            }
        }
        memory.forget_object();
        self.0.state.lock().forget_live(key);
        Ok(Finding::done())
    }

    /// A workload is not gone until its pods are. Without pods there is no need to wait on the garbage collector.
    async fn has_pods(&self, key: &ObjectKey, object: &Value) -> Result<bool> {
        let labels = object["spec"]["template"]["metadata"]["labels"].as_object();
        let Some(labels) = labels.filter(|_| ["apps", "batch"].contains(&key.group.as_str())) else { return Ok(false) };
        let selector: Vec<_> = labels.iter().map(|(key, value)| format!("{key}={}", text(value))).collect();
        let pods = Resource::core("Pod", "pods", true).collection(&key.namespace);
        Ok(self.kubernetes().find(&pods, &selector.join(","), false, |_| Some(())).await?.is_some())
    }

    /// Something that deleting the object would destroy.
    async fn content_at_risk(&self, key: &ObjectKey, object: &Value) -> Result<Option<String>> {
        let (kubernetes, spec) = (self.kubernetes(), &object["spec"]);
        if !holds_data(key) {
            return Ok(None);
        }
        let is_inside = |inner: &ObjectKey| match key.is_namespace() {
            true => inner.namespace == key.name && !is_policy_quota(inner),
            false => key.is_definition() && inner.is(text(&spec["group"]), text(&spec["names"]["kind"])),
        };
        if let Some(wanted) = self.0.state.lock().is_claimed(is_inside) {
            return Ok(Some(wanted.to_string()));
        }
        let (resources, namespace) = if key.is_namespace() {
            (kubernetes.namespaced_resources().await?, key.name.as_str())
        } else if key.is_definition() {
            let Some(version) = list(&spec["versions"]).iter().find(|version| version["served"] == true) else {
                return Ok(Some("objects that cannot be listed".into()));
            };
            let resource = Resource::core(text(&spec["names"]["kind"]), text(&spec["names"]["plural"]), false);
            (
                vec![Resource {
                    api_version: format!("{}/{}", text(&spec["group"]), text(&version["name"])),
                    ..resource
                }],
                "",
            )
        } else {
            return Ok(spec.get("volumeName").or(spec.get("claimRef")).map(|_| "a volume's data".into()));
        };
        for resource in resources.iter().filter(|resource| resource.kind != "Event") {
            let matters = |inner: Value| {
                let inner_key = resource.key_of(&inner);
                (key.is_definition() || !is_incidental(&inner_key, &inner)).then(|| inner_key.to_string())
            };
            match kubernetes.find(&resource.collection(namespace), "", false, matters).await {
                Ok(None) => {}
                Err(error) if error.code() == Some(404) => {}
                found => return found,
            }
        }
        Ok(None)
    }
}

/// What Kubernetes puts in every namespace, and what goes anyway or with another object in it.
fn is_incidental(key: &ObjectKey, object: &Value) -> bool {
    let metadata = &object["metadata"];
    // A pod belongs to its workload, which is judged itself. Anything else may belong to an object outside the namespace.
    let is_derived = ["Pod", "ReplicaSet", "ControllerRevision", "EndpointSlice"].contains(&key.kind.as_str())
        && !list(&metadata["ownerReferences"]).is_empty();
    let is_mirror = key.is("", "Endpoints") && metadata["labels"][MANAGED] == "true" && Origin::of(object).is_none();
    let is_automatic = (key.is("", "ServiceAccount") && key.name == "default")
        || (key.is("", "ConfigMap") && key.name == "kube-root-ca.crt");
    is_derived || is_mirror || is_automatic || is_policy_quota(key) || metadata.get("deletionTimestamp").is_some()
}
