//! Pins what a provider renders. A difference restarts every function when agents are upgraded.

use std::{fs, net::Ipv4Addr, path::Path};

use slicefed_crds::spoke::NetworkFunctionSpec;

use super::{Function, objects};

pub fn assert_unchanged(
    provider: &str,
    service: Ipv4Addr,
    functions: impl IntoIterator<Item = (String, NetworkFunctionSpec)>,
) {
    let mut wanted = String::from("# Rendering v1. A change to these objects needs a new Rendering.\n");
    for (name, spec) in functions {
        let deployment = objects::deployment(&Function { name: &name, spec: &spec, service }).unwrap();
        for object in objects::service(&name, &spec).into_iter().chain(deployment) {
            wanted += &format!("---\n{}", serde_saphyr::to_string(&object).unwrap());
        }
    }
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/reconcilers/function/{provider}/v1.snapshot.yaml"));
    if std::env::var_os("SLICEFED_GENERATE").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    let held = fs::read_to_string(&path).unwrap();
    for (index, (held, wanted)) in held.lines().zip(wanted.lines()).enumerate() {
        assert_eq!(held, wanted, "line {} of the snapshot differs: this needs a new Rendering", index + 1);
    }
    assert_eq!(held.len(), wanted.len(), "the snapshot has other objects");
}
