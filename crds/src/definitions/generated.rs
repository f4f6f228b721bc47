//! Keeps the generated files current. `make generate` rewrites them.

use std::{fmt::Write, fs, path::Path};

use serde_json::{Value, json};

fn keep_current(path: &str, wanted: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if std::env::var_os("SLICEFED_GENERATE").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, wanted).unwrap();
    }
    assert!(fs::read_to_string(&file).is_ok_and(|held| held == wanted), "{path} is stale: run `make generate`");
}

fn describe_fields(schema: &Value, prefix: &str, table: &mut String) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let (inner, list) = field.get("items").map_or((field, ""), |items| (items, "[]"));
        let kind = match inner["enum"].as_array() {
            Some(values) => values.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
            None => inner["type"].as_str().unwrap_or("count or percentage").to_owned(),
        };
        let required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let default = match field.get("default").filter(|default| !default.is_object()) {
            _ if required => "required".to_owned(),
            Some(default) => format!("`{default}`"),
            None => String::new(),
        };
        let meaning = field["description"].as_str().unwrap_or_default().replace('\n', " ");
        writeln!(table, "| `{prefix}{name}{list}` | {kind} | {default} | {meaning} |").unwrap();
        if inner["properties"].get("matchLabels").is_none() {
            describe_fields(inner, &format!("{prefix}{name}{list}."), table);
        }
    }
}

#[test]
fn generated_definitions_are_current() {
    for (folder, definitions) in [("hub", super::hub()), ("spoke", super::spoke())] {
        for definition in definitions {
            let yaml = serde_saphyr::to_string(&definition).unwrap();
            let path = format!("deploy/crds/{folder}/{}.yaml", definition.spec.names.plural);
            keep_current(&path, &format!("# Generated from crds/ by `make generate`.\n{yaml}"));
        }
    }
}

#[test]
fn generated_reference_is_current() {
    const HEAD: &str = "| Field | Type | Default | Meaning |\n|---|---|---|---|";
    let specs: Vec<_> = (super::hub().into_iter().chain(super::spoke()))
        .map(|crd| (crd.spec.names.kind.clone(), json!(crd.spec.versions[0].schema)["openAPIV3Schema"].take()))
        .collect();
    let mut shared = specs.iter().find(|(kind, _)| kind == "FleetBundle").unwrap().1["properties"]["spec"].clone();
    shared["properties"].as_object_mut().unwrap().remove("manifests");

    let mut page =
        "# API reference\n\nThe `spec` of each kind in `slicefed.dev/v1alpha1`. `make generate` writes this \
        page from `crds/`.\nEach `clusterSelector` is a Kubernetes label selector.\n"
            .to_owned();
    for (kind, mut root) in specs {
        let about = root["description"].take();
        let spec = &mut root["properties"]["spec"];
        let is_source = spec["properties"].get("rollout").is_some();
        spec["properties"].as_object_mut().unwrap().retain(|name, _| shared["properties"].get(name).is_none());
        let also = if is_source { " It also has the [delivery fields](#delivery-fields)." } else { "" };
        writeln!(page, "\n## {kind}\n\n{}{also}\n\n{HEAD}", about.as_str().unwrap()).unwrap();
        describe_fields(spec, "", &mut page);
    }
    let note = "A `MobileCore` may leave out `placement`, if the network has an NRF already.";
    writeln!(page, "\n## Delivery fields\n\n{note}\n\n{HEAD}").unwrap();
    describe_fields(&shared, "", &mut page);
    keep_current("docs/api.md", &page);
}
