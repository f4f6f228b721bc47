//! The status that a kubelet would report for a pod, if every image that pulls also ran well.

use k8s_openapi::api::core::v1::{
    Container, ContainerState, ContainerStateRunning, ContainerStateTerminated, ContainerStateWaiting, ContainerStatus,
    Pod, PodCondition, PodIP, PodSpec, PodStatus,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use slicefed_crds::spoke::SIMULATED_CONDITION;

/// Images that cannot be pulled, one a line, besides those whose tag is `broken`.
pub struct FailingImages(pub String);

impl FailingImages {
    fn contains(&self, image: &str) -> bool {
        let without_digest = image.split('@').next().unwrap_or(image);
        without_digest.ends_with(":broken") || self.0.lines().any(|line| line.trim() == image)
    }
}

/// Whether the pod has ended, or runs the images that it asks for. Listing an image later does not stop it.
pub fn is_settled(pod: &Pod) -> bool {
    let (Some(spec), Some(status)) = (&pod.spec, &pod.status) else { return false };
    matches!(status.phase.as_deref(), Some("Succeeded" | "Failed"))
        || spec.containers.iter().all(|container| already_started(container, &status.container_statuses).is_some())
}

pub fn unschedulable(pod: &Pod, now: &Time) -> PodStatus {
    let mut status = pod.status.clone().unwrap_or_default();
    set_condition(&mut status, "PodScheduled", Some("Unschedulable"), now);
    status
}

pub fn started(pod: &Pod, spec: &PodSpec, failing: &FailingImages, address: String, now: &Time) -> PodStatus {
    let mut status = pod.status.clone().unwrap_or_default();
    let is_job = pod.owner_references().iter().any(|owner| owner.kind == "Job");
    let start = |container: &Container, earlier: &Option<Vec<ContainerStatus>>, blocked: bool, exits: bool| {
        let image = container.image.as_deref().unwrap_or_default();
        match already_started(container, earlier) {
            Some(started) => started.clone(),
            None if blocked => container_status(container, waiting("PodInitializing", None)),
            None if failing.contains(image) => {
                let message = format!("Back-off pulling image \"{image}\"");
                container_status(container, waiting("ImagePullBackOff", Some(message)))
            }
            None => container_status(container, if exits { completed(now) } else { running(now) }),
        }
    };

    let mut init = Vec::new();
    for container in spec.init_containers.iter().flatten() {
        let is_sidecar = container.restart_policy.as_deref() == Some("Always");
        let blocked = init.iter().any(is_waiting);
        init.push(start(container, &status.init_container_statuses, blocked, is_job || !is_sidecar));
    }
    let blocked = init.iter().any(is_waiting);
    let main: Vec<_> = spec.containers.iter().map(|c| start(c, &status.container_statuses, blocked, is_job)).collect();

    let (phase, not_ready) = match (main.iter().any(is_waiting), is_job) {
        (true, _) if status.phase.as_deref() == Some("Running") => ("Running", Some("ContainersNotReady")),
        (true, _) => ("Pending", Some("ContainersNotReady")),
        (false, true) => ("Succeeded", Some("PodCompleted")),
        (false, false) => ("Running", None),
    };
    set_condition(&mut status, "PodScheduled", None, now);
    set_condition(&mut status, "Initialized", blocked.then_some("ContainersNotInitialized"), now);
    set_condition(&mut status, "ContainersReady", not_ready, now);
    set_condition(&mut status, "Ready", not_ready, now);
    // In the same write as the address, so that no agent can see that alone and dial it.
    set_condition(&mut status, SIMULATED_CONDITION, None, now);
    PodStatus {
        phase: Some(phase.into()),
        start_time: status.start_time.or_else(|| Some(now.clone())),
        pod_ips: Some(vec![PodIP { ip: address.clone() }]),
        pod_ip: Some(address),
        init_container_statuses: (!init.is_empty()).then_some(init),
        container_statuses: Some(main),
        ..status
    }
}

fn already_started<'a>(container: &Container, known: &'a Option<Vec<ContainerStatus>>) -> Option<&'a ContainerStatus> {
    let status = known.iter().flatten().find(|status| status.name == container.name)?;
    (Some(&status.image) == container.image.as_ref() && !is_waiting(status)).then_some(status)
}

fn is_waiting(status: &ContainerStatus) -> bool {
    status.state.as_ref().is_none_or(|state| state.waiting.is_some())
}

fn container_status(container: &Container, state: ContainerState) -> ContainerStatus {
    ContainerStatus {
        name: container.name.clone(),
        image: container.image.clone().unwrap_or_default(),
        ready: state.running.is_some(),
        started: Some(state.running.is_some()),
        state: Some(state),
        last_state: Some(ContainerState::default()),
        ..Default::default()
    }
}

fn waiting(reason: &str, message: Option<String>) -> ContainerState {
    ContainerState {
        waiting: Some(ContainerStateWaiting { reason: Some(reason.into()), message }),
        ..Default::default()
    }
}

fn running(now: &Time) -> ContainerState {
    ContainerState { running: Some(ContainerStateRunning { started_at: Some(now.clone()) }), ..Default::default() }
}

fn completed(now: &Time) -> ContainerState {
    let terminated = ContainerStateTerminated {
        reason: Some("Completed".into()),
        started_at: Some(now.clone()),
        finished_at: Some(now.clone()),
        ..Default::default()
    };
    ContainerState { terminated: Some(terminated), ..Default::default() }
}

/// The condition is true unless there is a reason why not.
fn set_condition(status: &mut PodStatus, kind: &str, why_not: Option<&str>, now: &Time) {
    let wanted = PodCondition {
        type_: kind.into(),
        status: if why_not.is_some() { "False" } else { "True" }.into(),
        reason: why_not.map(str::to_owned),
        last_transition_time: Some(now.clone()),
        ..Default::default()
    };
    let conditions = status.conditions.get_or_insert_default();
    match conditions.iter_mut().find(|condition| condition.type_ == kind) {
        Some(current) if current.status == wanted.status => current.reason = wanted.reason,
        Some(current) => *current = wanted,
        None => conditions.push(wanted),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn pod(image: &str) -> Value {
        json!({"metadata": {}, "spec": {"containers": [{"name": "main", "image": image}]}})
    }

    fn step(mut pod: Value, listed: &str, second: i64) -> Value {
        let typed: Pod = serde_json::from_value(pod.clone()).unwrap();
        let now = Time(jiff::Timestamp::from_second(second).unwrap());
        let failing = FailingImages(listed.into());
        pod["status"] = json!(started(&typed, typed.spec.as_ref().unwrap(), &failing, "10.244.0.1".into(), &now));
        pod
    }

    fn summary(pod: &Value) -> (&str, Option<&str>, bool) {
        let status = &pod["status"];
        let ready =
            status["conditions"].as_array().unwrap().iter().any(|c| c["type"] == "Ready" && c["status"] == "True");
        (
            status["phase"].as_str().unwrap(),
            status["containerStatuses"][0]["state"]["waiting"]["reason"].as_str(),
            ready,
        )
    }

    #[test]
    fn only_the_exact_tag_or_a_listed_image_fails() {
        let failing = FailingImages(" upf:2 \r\nsmf:1\n".into());
        let images = ["upf:2", "a:broken", "a:broken@sha256:00", "upf:20", "broken:1", "a:unbroken"];
        assert_eq!(images.map(|image| failing.contains(image)), [true, true, true, false, false, false]);
    }

    #[test]
    fn a_listed_image_waits_unchanged_and_recovers_when_unlisted() {
        let stuck = step(pod("upf:2"), "upf:2", 1);
        assert_eq!(summary(&stuck), ("Pending", Some("ImagePullBackOff"), false));
        assert_eq!(step(stuck.clone(), "upf:2", 2), stuck);
        assert_eq!(summary(&step(stuck, "", 3)), ("Running", None, true));
    }

    #[test]
    fn a_running_pod_outlives_the_listing_of_its_image() {
        let running = step(pod("upf:2"), "", 1);
        assert!(is_settled(&serde_json::from_value(running.clone()).unwrap()));
        assert_eq!(step(running.clone(), "upf:2", 2), running);
    }

    #[test]
    fn a_failing_init_container_holds_back_the_others() {
        let mut pod = pod("upf:2");
        pod["spec"]["initContainers"] = json!([{"name": "setup", "image": "setup:broken"}]);
        assert_eq!(summary(&step(pod, "", 1)), ("Pending", Some("PodInitializing"), false));
    }

    #[test]
    fn a_pod_is_marked_as_simulated_as_soon_as_it_has_an_address() {
        for image in ["upf:2", "upf:broken"] {
            let status = step(pod(image), "", 1)["status"].take();
            assert!(status["podIP"].is_string());
            assert!(status["conditions"].as_array().unwrap().iter().any(|c| c["type"] == SIMULATED_CONDITION));
        }
    }

    #[test]
    fn a_jobs_pod_succeeds() {
        let mut pod = pod("migrate:1");
        pod["metadata"]["ownerReferences"] =
            json!([{"apiVersion": "batch/v1", "kind": "Job", "name": "j", "uid": "1"}]);
        assert_eq!(summary(&step(pod, "", 1)), ("Succeeded", None, false));
    }
}
