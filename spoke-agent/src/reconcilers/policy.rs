//! A `TelecomPolicy` owns a ResourceQuota in each namespace that has a slice which it covers.
//! Slices and functions check its limits themselves.

use serde_json::json;
use slicefed_crds::{
    hub::TelecomPolicySpec,
    problem::Problem,
    work::{ObjectKey, Outcome},
};

use super::{Assessment, Built, Context, Known, Reconciler, Subject, world::tenant_of};
use crate::applier::POLICY_QUOTA_PREFIX;

pub(super) struct Policies;

impl Reconciler for Policies {
    type Spec = TelecomPolicySpec;
    const KIND: &str = "TelecomPolicy";

    fn build(key: &ObjectKey, spec: &TelecomPolicySpec, known: &Known) -> Result<Built, Problem> {
        let Some(quota) = spec.isolation.quota else { return Ok(Built::default()) };
        let hard = json!({
            "requests.cpu": format!("{}m", quota.cpu_millis),
            "requests.memory": format!("{}Mi", quota.memory_mib),
        });
        let namespaces = known.world.slice_namespaces.iter().filter(|namespace| spec.covers(tenant_of(namespace)));
        let quotas = namespaces.map(|namespace| {
            let metadata = json!({"name": format!("{POLICY_QUOTA_PREFIX}{}", key.name), "namespace": namespace});
            json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": hard}})
        });
        Ok(Built { children: quotas.collect(), deferred: None })
    }

    async fn assess(_: &Context, subject: Subject<'_, TelecomPolicySpec>, outcome: Outcome) -> Assessment {
        let mut basis = "the agent checks slices and functions against its limits".to_owned();
        if subject.spec.isolation.network_policy {
            basis += "; whether the cluster's network plugin enforces NetworkPolicies is not checked";
        }
        Assessment { outcome, basis, ..Assessment::default() }
    }
}
