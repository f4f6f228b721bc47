//! A `NetworkSlice` owns a UPF and an SMF of its own, which is what isolates it in Open5GS.

use serde_json::{Value, json};
use slicefed_crds::{
    API_VERSION,
    problem::{Problem, require},
    spoke::{NetworkFunctionSpec, NetworkSliceSpec, Role, Session, Smf},
    work::ObjectKey,
};

use super::{Addresses, Built, Reconciler, function::Functions};

pub(super) struct Slices;

impl Reconciler for Slices {
    type Spec = NetworkSliceSpec;
    const KIND: &str = "NetworkSlice";
    const EVIDENCE: &str = "the SMF and UPF pods are available; PFCP association and sessions are not checked";

    fn build(key: &ObjectKey, spec: NetworkSliceSpec, addresses: Addresses) -> Result<Built, Problem> {
        let room = format!("holds {} UEs, fewer than maxUEs", spec.ue_pool.ue_capacity());
        require(spec.ue_pool.ue_capacity() >= spec.max_ues.get() as u64, "uePool", &room)?;
        let child = |suffix: &str| {
            ObjectKey::new(API_VERSION, Functions::KIND, &key.namespace, &format!("{}-{suffix}", key.name))
        };
        let blank = |role| NetworkFunctionSpec {
            rendering: spec.rendering,
            max_ues: spec.max_ues,
            ..NetworkFunctionSpec::new(role, spec.provider, spec.image.clone())
        };
        let function = |suffix: &str, spec: NetworkFunctionSpec| -> Value {
            let metadata = json!({"name": child(suffix).name, "labels": {"slicefed.dev/slice": key.name}});
            json!({"apiVersion": API_VERSION, "kind": Functions::KIND, "metadata": metadata, "spec": spec})
        };
        let session = Session { dnn: spec.dnn.clone(), ue_pool: spec.ue_pool };
        let upf = function("upf", NetworkFunctionSpec { upf: Some(session.clone()), ..blank(Role::Upf) });

        // The SMF aborts on a UPF name that does not resolve, so it is given the address.
        let Some(upf_address) = addresses(&child("upf")) else {
            return Ok(Built {
                children: vec![upf],
                deferred: Some((child("smf"), "the UPF has no address yet".into())),
                front: None,
            });
        };
        let base = blank(Role::Smf);
        let NetworkSliceSpec { snssai, plmns, tacs, nrf_uri, dns, .. } = spec;
        let smf = function(
            "smf",
            NetworkFunctionSpec { smf: Some(Smf { session, snssai, plmns, tacs, nrf_uri, dns, upf_address }), ..base },
        );
        Ok(Built { children: vec![upf, smf], ..Built::default() })
    }
}

#[cfg(test)]
mod tests;
