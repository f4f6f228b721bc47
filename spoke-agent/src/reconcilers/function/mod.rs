//! A `NetworkFunction` owns a Deployment, a Service and a ConfigMap.

mod database;
#[cfg(test)]
mod fixtures;
mod free5gc;
mod objects;
mod open5gs;
mod provider;
#[cfg(test)]
mod snapshot;

use slicefed_crds::{
    problem::{Problem, require},
    provider::Provider,
    spoke::{NetworkFunctionSpec, Plane, Rendering, Role},
    work::{Health, ObjectKey, Outcome, Reading},
};

use self::provider::Workload;
pub use self::{
    objects::{FUNCTION_LABEL, ports},
    provider::{Core, Evidence, Function},
};
use super::{Assessment, Built, Context, Deferred, Known, PLACEHOLDER, Reconciler, Subject, evidence, status};
use crate::kubernetes::text;

pub(super) struct Functions;

fn service_of(function: &ObjectKey) -> ObjectKey {
    ObjectKey::new("v1", "Service", &function.namespace, &function.name)
}

impl Reconciler for Functions {
    type Spec = NetworkFunctionSpec;
    const KIND: &str = "NetworkFunction";

    fn build(key: &ObjectKey, spec: &NetworkFunctionSpec, known: &Known) -> Result<Built, Problem> {
        known.world.admit(&key.namespace, |limits| limits.check_image(&spec.image()))?;
        let service = objects::service(&key.name, spec);
        let address = if service.is_some() { (known.address)(&service_of(key), Plane::Sbi) } else { Some(PLACEHOLDER) };
        // Built even without the address, so that a spec that cannot work is refused at once.
        let rest = objects::deployment(&Function { name: &key.name, spec, service: address.unwrap_or(PLACEHOLDER) })?;
        let children = service.into_iter();
        if address.is_some() {
            return Ok(Built { children: children.chain(rest).collect(), deferred: None });
        }
        let waiting = rest
            .iter()
            .map(|child| ObjectKey::new(text(&child["apiVersion"]), text(&child["kind"]), &key.namespace, &key.name));
        let reason = format!("{}: has no IPv4 address yet", service_of(key));
        Ok(Built { children: children.collect(), deferred: Some(Deferred { children: waiting.collect(), reason }) })
    }

    async fn assess(context: &Context, subject: Subject<'_, NetworkFunctionSpec>, mut outcome: Outcome) -> Assessment {
        let Subject { key, spec, earlier } = subject;
        let deployed = outcome.health == Health::Ready && outcome.withheld().is_none();
        let message = if deployed { String::new() } else { format!("{:.500}", status::cause(&outcome)) };
        let addresses = spec.role.planes().iter().filter_map(|&plane| match spec.interface(plane) {
            Some(interface) => Some((plane, interface.address)),
            None if plane == Plane::N6 => None,
            None => Some((plane, context.applier.address(&service_of(key), plane)?)),
        });
        let addresses = addresses.collect();

        let (association, again_at) = match spec.role {
            Role::Smf if deployed => {
                let earlier = earlier.functions.first().filter(|reading| reading.deployed);
                let earlier = earlier.and_then(|reading| reading.association.as_ref());
                let (association, again_at) = context.witness.ask(key, &spec, earlier).await;
                if evidence::holds_back(&association) && spec.smf.as_ref().is_some_and(|smf| !smf.central) {
                    outcome.health = Health::Progressing;
                    outcome.message = format!("{key} is deployed, but not Ready: {}", association.message);
                }
                (Some(association), again_at)
            }
            Role::Smf => (Some(evidence::unknown(evidence::NO_POD)), None),
            _ => (None, None),
        };
        let name = key.name.clone();
        outcome.functions =
            vec![Reading { name, role: spec.role, deployed, message, addresses, association: association.clone() }];
        let pod = format!("the {}'s pod is available", spec.role);
        Assessment { again_at, ..Assessment::of_functions(outcome, deployed, &pod, association.as_ref()) }
    }
}

pub fn core(spec: &NetworkFunctionSpec) -> &'static dyn Core {
    match (spec.provider, spec.rendering) {
        (Provider::Open5gs, Rendering::V1) => &open5gs::Open5gs,
        (Provider::Free5gc, Rendering::V1) => &free5gc::Free5gc,
    }
}

fn workload(function: &Function) -> Result<Workload, Problem> {
    let spec = function.spec;
    for (index, interface) in spec.interfaces.iter().enumerate() {
        let is_first = spec.interfaces[..index].iter().all(|earlier| earlier.plane != interface.plane);
        let path = format!("interfaces.{index}");
        require(
            is_first && spec.role.planes().contains(&interface.plane),
            &path,
            "is on a plane that this role does not use, or has already",
        )?;
        require(interface.subnet.has_host(interface.address.into()), &path, "has an address outside its subnet")?;
    }
    if spec.role == Role::Database { Ok(database::workload()) } else { core(spec).workload(function) }
}
