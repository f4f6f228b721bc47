//! Whether an object works, by its own status.

use serde_json::Value;
use slicefed_crds::work::{Health, ObjectKey};

use super::pods::Traits;
use crate::kubernetes::{list, text};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Judgement {
    pub health: Health,
    pub message: String,
    /// For a workload that is short of pods: how to know them.
    pub pods: Option<Traits>,
}

/// The status condition of one type, or null.
pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    list(&object["status"]["conditions"]).iter().find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

type Verdict = Result<(), (Health, String)>;

fn awaiting(holds: bool, message: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err((Health::Progressing, message())) }
}

fn explanation(condition: &Value) -> String {
    format!(
        "{:.1000}",
        condition["message"].as_str().filter(|message| !message.is_empty()).unwrap_or(text(&condition["reason"]))
    )
}

fn failing_if(holds: bool, condition: &Value) -> Verdict {
    if holds { Err((Health::Failed, explanation(condition))) } else { Ok(()) }
}

pub(super) fn judge(key: &ObjectKey, reports_ready: bool, object: &Value) -> Judgement {
    let Err((health, message)) = check(key, reports_ready, object) else {
        return Judgement { health: Health::Ready, ..Judgement::default() };
    };
    let template = match (key.group.as_str(), key.kind.as_str()) {
        ("", "Pod") => Some(object),
        // Until a controller has acted there are no pods to ask.
        ("apps", _) | ("batch", "Job")
            if object["status"].get("observedGeneration").or(object["status"].get("active")).is_some() =>
        {
            object["spec"].get("template")
        }
        _ => None,
    };
    Judgement { health, message, pods: template.map(Traits::of) }
}

fn check(key: &ObjectKey, reports_ready: bool, object: &Value) -> Verdict {
    let (spec, status) = (&object["spec"], &object["status"]);
    let generation = object["metadata"]["generation"].as_u64().unwrap_or(0);
    let is_current = |observed: &Value| observed.as_u64().is_none_or(|observed| observed >= generation);
    let unseen = || "waiting for its controller".to_owned();
    awaiting(
        is_current(&status["observedGeneration"])
            && (key.group != "apps" || key.kind == "ControllerRevision" || status.get("observedGeneration").is_some()),
        unseen,
    )?;

    let count = |field: &str| status[field].as_u64().unwrap_or(0);
    let replicas = spec["replicas"].as_u64().unwrap_or(1);
    let enough = |field: &str, wanted: u64, what: &str| {
        awaiting(count(field) >= wanted, || format!("{} of {wanted} pods are {what}", count(field)))
    };
    let is_true = |kind: &str| condition(object, kind)["status"] == "True";
    let is_rolled = spec["updateStrategy"]["type"] != "OnDelete";
    match (key.group.as_str(), key.kind.as_str()) {
        ("apps", "Deployment") => {
            let rollout = (enough("updatedReplicas", replicas, "up to date"))
                .and(awaiting(count("replicas") <= count("updatedReplicas"), || "old pods are still running".into()))
                .and(enough("availableReplicas", replicas, "available"));
            let progressing = condition(object, "Progressing");
            failing_if(rollout.is_err() && is_true("ReplicaFailure"), condition(object, "ReplicaFailure"))?;
            failing_if(rollout.is_err() && progressing["reason"] == "ProgressDeadlineExceeded", progressing)
                .and(rollout)
        }
        ("apps", "StatefulSet") => {
            let held_back = spec["updateStrategy"]["rollingUpdate"]["partition"].as_u64().unwrap_or(0);
            enough("updatedReplicas", if is_rolled { replicas.saturating_sub(held_back) } else { 0 }, "up to date")?;
            enough("readyReplicas", replicas, "ready")
        }
        ("apps", "DaemonSet") => {
            let nodes = count("desiredNumberScheduled");
            enough("updatedNumberScheduled", if is_rolled { nodes } else { 0 }, "up to date").and(enough(
                "numberAvailable",
                nodes,
                "available",
            ))
        }
        ("apps", "ReplicaSet") | ("", "ReplicationController") => failing_if(
            is_true("ReplicaFailure"),
            condition(object, "ReplicaFailure"),
        )
        .and(enough("availableReplicas", replicas, "available")),
        ("batch", "Job") => {
            failing_if(is_true("Failed"), condition(object, "Failed"))?;
            awaiting(is_true("Complete") || is_true("Suspended"), || "has not completed".into())
        }
        ("", "Pod") => {
            failing_if(status["phase"] == "Failed", status)
                .map_err(|(health, cause)| (health, format!("has failed: {cause}")))?;
            awaiting(status["phase"] == "Succeeded" || is_true("Ready"), || "is not ready".into())
        }
        // An unbound claim may be waiting for its first pod, whose workload will tell.
        ("", "PersistentVolumeClaim") if status["phase"] == "Lost" => {
            Err((Health::Failed, "has lost its volume".into()))
        }
        ("", "Service") if spec["type"] == "LoadBalancer" => {
            awaiting(!list(&status["loadBalancer"]["ingress"]).is_empty(), || "has no external address yet".into())
        }
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            let names = condition(object, "NamesAccepted");
            failing_if(names["status"] == "False", names)
                .and(awaiting(is_true("Established"), || "is not established yet".into()))
        }
        ("apiregistration.k8s.io", "APIService") => {
            awaiting(is_true("Available"), || explanation(condition(object, "Available")))
        }
        _ => {
            let ready = condition(object, "Ready");
            awaiting(is_current(&ready["observedGeneration"]) && !(reports_ready && ready.is_null()), unseen)?;
            failing_if(is_true("Stalled"), condition(object, "Stalled"))?;
            awaiting(ready.is_null() || is_true("Ready"), || explanation(ready))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn workloads_and_ready_conditions_are_understood() {
        let conditions = |kind: &str, status: &str| json!({"conditions": [{"type": kind, "status": status}]});
        let counts = |old: u64, available: u64| json!({"observedGeneration": 2, "replicas": 1 + old, "updatedReplicas": 1, "availableReplicas": available});
        for (kind, status, expected) in [
            ("Deployment.apps", json!({}), Health::Progressing),
            ("Deployment.apps", counts(0, 1), Health::Ready),
            ("Deployment.apps", counts(1, 1), Health::Progressing),
            ("Deployment.apps", counts(0, 0), Health::Progressing),
            (
                "Deployment.apps",
                json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}),
                Health::Progressing,
            ),
            (
                "Deployment.apps",
                json!({"observedGeneration": 2, "conditions": [{"type": "Progressing", "reason": "ProgressDeadlineExceeded"}]}),
                Health::Failed,
            ),
            ("StatefulSet.apps", json!({"observedGeneration": 2, "readyReplicas": 1}), Health::Progressing),
            (
                "StatefulSet.apps",
                json!({"observedGeneration": 2, "readyReplicas": 1, "updatedReplicas": 1}),
                Health::Ready,
            ),
            (
                "DaemonSet.apps",
                json!({"observedGeneration": 2, "desiredNumberScheduled": 2, "updatedNumberScheduled": 2, "numberAvailable": 1}),
                Health::Progressing,
            ),
            ("Job.batch", conditions("Complete", "True"), Health::Ready),
            ("Job.batch", conditions("Failed", "True"), Health::Failed),
            ("Pod", conditions("Ready", "False"), Health::Progressing),
            ("ConfigMap", json!(null), Health::Ready),
            ("Widget.example.com", conditions("Ready", "False"), Health::Progressing),
            ("Widget.example.com", conditions("Ready", "True"), Health::Ready),
            ("Widget.example.com", conditions("Stalled", "True"), Health::Failed),
            (
                "Widget.example.com",
                json!({"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}]}),
                Health::Progressing,
            ),
        ] {
            let object = json!({"metadata": {"generation": 2}, "status": status});
            assert_eq!(
                judge(&format!("{kind}/a/b").parse().unwrap(), false, &object).health,
                expected,
                "{kind} {status}"
            );
        }
        let unreported =
            |reports_ready| judge(&"Widget.example.com/a/b".parse().unwrap(), reports_ready, &json!({})).health;
        assert_eq!((unreported(true), unreported(false)), (Health::Progressing, Health::Ready));
    }
}
