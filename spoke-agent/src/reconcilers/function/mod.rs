//! A `NetworkFunction` owns a Deployment, a Service and a ConfigMap.

mod database;
mod free5gc;
mod objects;
mod open5gs;
mod provider;

use slicefed_crds::{
    problem::{Problem, require},
    provider::Provider,
    spoke::{NetworkFunctionSpec, Rendering, Role},
};

pub use self::provider::{Core, Evidence, Function};
use self::provider::Workload;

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
        require(is_first && spec.role.planes().contains(&interface.plane), &path, "is on a plane that this role does not use, or has already")?;
        require(interface.subnet.has_host(interface.address.into()), &path, "has an address outside its subnet")?;
    }
    if spec.role == Role::Database { Ok(database::workload()) } else { core(spec).workload(function) }
}
