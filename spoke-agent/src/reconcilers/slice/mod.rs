//! A `NetworkSlice` owns a UPF and an SMF of its own, which is what isolates it in Open5GS.

mod isolation;

use std::net::Ipv4Addr;

use serde_json::json;
use slicefed_crds::{
    API_VERSION,
    problem::{Problem, require},
    spoke::{NetworkSliceSpec, Plane, Role},
    work::{ObjectKey, Outcome},
};

use super::{Assessment, Built, Context, Deferred, Known, Reconciler, Subject, evidence, function::Functions};

pub(super) struct Slices;

fn check(spec: &NetworkSliceSpec) -> Result<(), Problem> {
    let is_dual_stack = spec.second_ue_pool.is_none_or(|second| second.is_ipv6() && !spec.ue_pool.is_ipv6());
    require(is_dual_stack, "secondUePool", "must be an IPv6 range, beside an IPv4 uePool")?;
    ["uePool", "secondUePool"].into_iter().zip(spec.session().pools()).try_for_each(|(field, pool)| {
        let room = format!("holds {} UEs, fewer than maxUEs", pool.ue_capacity());
        require(pool.ue_capacity() >= spec.max_ues.get() as u64, field, &room)
    })
}

impl Reconciler for Slices {
    type Spec = NetworkSliceSpec;
    const KIND: &str = "NetworkSlice";

    fn build(key: &ObjectKey, spec: &NetworkSliceSpec, known: &Known) -> Result<Built, Problem> {
        check(spec)?;
        known.world.admit(&key.namespace, |limits| limits.check_slice(spec))?;
        let child = |role: Role| {
            ObjectKey::new(API_VERSION, Functions::KIND, &key.namespace, &format!("{}-{}", key.name, role.lowercase()))
        };
        let upf = spec.upf_function();
        // An interface's address is in the spec before it is in the reading, and the SMF should restart only once.
        let address = |plane| {
            let read = (known.address)(&child(Role::Upf), plane)?;
            Some(upf.interface(plane).map_or(read, |interface| interface.address))
        };
        let addresses = address(Plane::N4).zip(address(Plane::N3));
        let (n4, n3) = addresses.unwrap_or((Ipv4Addr::UNSPECIFIED, Ipv4Addr::UNSPECIFIED));
        let functions = std::iter::once(upf).chain(spec.smf_function(n4, n3));
        let functions: Vec<_> = functions.map(|function| (child(function.role).name, function)).collect();

        let mut built = Built::default();
        if known.world.covering(&key.namespace).any(|(_, policy)| policy.isolation.network_policy) {
            built.children.push(isolation::network_policy(&key.name, &functions, known.world));
        }
        for (name, function) in functions {
            if function.role == Role::Smf && addresses.is_none() {
                built.deferred =
                    Some(Deferred { children: vec![child(Role::Smf)], reason: "the UPF has no address yet".into() });
                continue;
            }
            let metadata = json!({"name": name, "labels": {"slicefed.dev/slice": key.name}});
            built.children.push(
                json!({"apiVersion": API_VERSION, "kind": Functions::KIND, "metadata": metadata, "spec": function}),
            );
        }
        Ok(built)
    }

    async fn assess(_: &Context, subject: Subject<'_, NetworkSliceSpec>, outcome: Outcome) -> Assessment {
        let reading = |role| outcome.functions.iter().find(|reading| reading.role == role);
        let is_deployed = |role| reading(role).is_some_and(|reading| reading.deployed);
        let (deployed, pods, association) = if subject.spec.remote_smf {
            (is_deployed(Role::Upf), "the UPF's pod is available", evidence::unknown("the SMF runs elsewhere"))
        } else {
            let association = reading(Role::Smf).and_then(|smf| smf.association.clone());
            let association = association.unwrap_or_else(|| evidence::unknown(evidence::NO_POD));
            (
                is_deployed(Role::Upf) && is_deployed(Role::Smf),
                "the SMF's and the UPF's pods are available",
                association,
            )
        };
        Assessment::of_functions(outcome, deployed, pods, Some(&association))
    }
}

#[cfg(test)]
mod tests;
