//! Per-cluster edits. They work on parsed documents, so a value can never become structure.

use json_patch::{AddOperation, PatchOperation, ReplaceOperation};
use serde::Serialize;
use serde_json::{Value, json};
use slicefed_crds::{
    hub::{Override, Substitution},
    problem::{Problem, require},
    work::Manifest,
};

use crate::state::ClusterRef;

/// An override that applies to a cluster, with the cluster's value for each substitution.
#[derive(Serialize)]
pub(super) struct Edit {
    index: usize,
    values: Vec<Value>,
}

pub(super) fn for_cluster(overrides: &[Override], cluster: ClusterRef) -> Result<Vec<Edit>, Problem> {
    let applies =
        |entry: &Override| entry.cluster_selector.as_ref().is_none_or(|selector| selector.matches(cluster.labels()));
    let edit = |(index, entry): (usize, &Override)| {
        let values = entry.substitute.iter().enumerate().map(|(position, substitution)| {
            look_up(substitution, cluster).ok_or_else(|| {
                let fix = "set it on the cluster, or give the override a clusterSelector";
                let path = format!("spec.overrides.{index}.substitute.{position}.from");
                Problem::at(&path, format!("the cluster has no {}; {fix}", substitution.from))
            })
        });
        Ok(Edit { index, values: values.collect::<Result<_, _>>()? })
    };
    overrides.iter().enumerate().filter(|(_, entry)| applies(entry)).map(edit).collect()
}

fn look_up(substitution: &Substitution, cluster: ClusterRef) -> Option<Value> {
    let site = &cluster.spec.site;
    let value = match &*substitution.from {
        "name" => json!(cluster.name()),
        "site.tacs" => json!(site.tacs),
        "site.timeZone" => json!(site.time_zone.as_ref()?),
        keyed => match keyed.strip_prefix("labels.") {
            Some(key) => json!(cluster.labels().get(key)?),
            None => site.values.get(keyed.strip_prefix("site.values.")?)?.clone(),
        },
    };
    Some(match &substitution.format {
        Some(format) => format.replace("{}", &value.as_str().map_or_else(|| value.to_string(), str::to_owned)).into(),
        None => value,
    })
}

pub(super) fn apply(
    overrides: &[Override],
    edits: &[Edit],
    mut objects: Vec<Manifest>,
) -> Result<Vec<Manifest>, Problem> {
    for edit in edits {
        let entry = &overrides[edit.index];
        for object in objects.iter_mut().filter(|object| entry.target.matches(object.key())) {
            *object = edited(object, entry, &edit.values)
                .map_err(|problem| problem.under(&format!("spec.overrides.{}", edit.index)))?;
        }
    }
    Ok(objects)
}

fn edited(object: &Manifest, entry: &Override, values: &[Value]) -> Result<Manifest, Problem> {
    let (key, mut document) = (object.key(), object.to_value());
    let failed = |path: String, error: json_patch::PatchError| {
        Problem::at(&path, format!("{} at {} in {key}", error.kind, error.path))
    };
    if let Some(patch) = &entry.merge_patch {
        json_patch::merge(&mut document, patch);
    }
    // A Secret is held with `data` alone, but its author may have written `stringData`.
    let plain_secret =
        |operation: &PatchOperation| key.is_secret() && operation.path().as_str().starts_with("/stringData/");
    if key.is_secret() && document["stringData"].is_null() {
        document["stringData"] = json!({});
    }
    // Each copy can double the document.
    let copies = entry.json_patch.iter().filter(|operation| matches!(operation, PatchOperation::Copy(_))).count();
    require(copies <= 8, "jsonPatch", "use at most 8 copy operations")?;
    for (index, operation) in entry.json_patch.iter().enumerate() {
        let operation = match operation.clone() {
            PatchOperation::Replace(ReplaceOperation { path, value }) if plain_secret(operation) => {
                PatchOperation::Add(AddOperation { path, value })
            }
            other => other,
        };
        json_patch::patch(&mut document, &[operation]).map_err(|error| failed(format!("jsonPatch.{index}"), error))?;
    }
    for (index, (substitution, value)) in entry.substitute.iter().zip(values).enumerate() {
        let (path, value) = (substitution.path.clone(), value.clone());
        let operation = match document.pointer(path.as_str()) {
            Some(_) => PatchOperation::Replace(ReplaceOperation { path, value }),
            None => PatchOperation::Add(AddOperation { path, value }),
        };
        json_patch::patch(&mut document, &[operation])
            .map_err(|error| failed(format!("substitute.{index}.path"), error))?;
    }
    let result = Manifest::from_value(document).map_err(|problem| Problem::at("", format!("in {key}, {problem}")))?;
    require(result.key() == key, "", &format!("cannot change the kind, name or namespace of {key}"))?;
    Ok(result)
}
