//! Holds rendered content to the policies of its tenant.

use serde_json::Value;
use slicefed_crds::{
    hub::{Id, Kind, Limits, Spec},
    problem::Problem,
    spoke::{NetworkFunctionSpec, NetworkSliceSpec},
    work::{Content, Manifest},
};

use crate::state::World;

impl World {
    /// Fails on the first covering policy that `check` finds broken.
    pub(crate) fn check_policies(
        &self,
        work: &Id,
        mut check: impl FnMut(&Limits) -> Result<(), String>,
    ) -> Result<(), Problem> {
        self.of_kind(Kind::TelecomPolicy).filter(|(_, object)| !object.is_deleting()).try_for_each(|(id, object)| {
            match &*object.spec {
                Spec::TelecomPolicy(policy) if policy.covers(&work.namespace) => {
                    check(&policy.limits).map_err(|fault| Problem::at("spec", format!("{id} forbids it: {fault}")))
                }
                _ => Ok(()),
            }
        })
    }
}

pub(crate) fn check_content(limits: &Limits, content: &Content) -> Result<(), String> {
    content.objects.iter().try_for_each(|object| check_object(limits, object))
}

pub(crate) fn check_object(limits: &Limits, object: &Manifest) -> Result<(), String> {
    let (key, spec) = (object.key(), || object.to_value()["spec"].take());
    // One that does not parse runs nothing.
    match (key.group.as_str(), key.kind.as_str()) {
        ("slicefed.dev", "NetworkSlice") => {
            serde_json::from_value::<NetworkSliceSpec>(spec()).map_or(Ok(()), |slice| limits.check_slice(&slice))
        }
        ("slicefed.dev", "NetworkFunction") => serde_json::from_value::<NetworkFunctionSpec>(spec())
            .map_or(Ok(()), |function| limits.check_image(&function.image())),
        _ if limits.registries.is_some() && object.json().contains("ontainers\":") => check_containers(limits, &spec()),
        _ => Ok(()),
    }
}

/// Finds pod templates wherever they are, so that custom workloads are covered too.
fn check_containers(limits: &Limits, value: &Value) -> Result<(), String> {
    let containers = ["containers", "initContainers"].into_iter().filter_map(|list| value[list].as_array()).flatten();
    containers.filter_map(|container| container["image"].as_str()).try_for_each(|image| limits.check_image(image))?;
    let mut inner =
        value.as_object().into_iter().flat_map(|fields| fields.values()).chain(value.as_array().into_iter().flatten());
    inner.try_for_each(|inner| check_containers(limits, inner))
}
