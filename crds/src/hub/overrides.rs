use json_patch::{PatchOperation, jsonptr::PointerBuf};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::placement::check_selector;
use crate::{
    is_default,
    problem::{Problem, require},
    selector::Selector,
    values::{accept, checked_text},
    work::{ObjectKey, REDACTED, REDACTED_FIX},
};

/// Changes objects for some clusters: `mergePatch`, then `jsonPatch`, then `substitute`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Override {
    /// Every cluster, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster_selector: Option<Selector>,
    pub target: Target,
    /// RFC 7396.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_map")]
    pub merge_patch: Option<Value>,
    /// RFC 6902.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "list_of_maps")]
    pub json_patch: Vec<PatchOperation>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub substitute: Vec<Substitution>,
}

impl Override {
    pub(super) fn check(&self) -> Result<(), Problem> {
        let acts = self.merge_patch.is_some() || !self.json_patch.is_empty() || !self.substitute.is_empty();
        require(acts, "", "give mergePatch, jsonPatch or substitute")?;
        require(self.merge_patch.as_ref().is_none_or(Value::is_object), "mergePatch", "must be a map of fields")?;
        require(self.target.kind != "Secret" || !json!(self).to_string().contains(REDACTED), "", REDACTED_FIX)?;
        for (index, substitution) in self.substitute.iter().enumerate() {
            let marked = substitution.format.as_ref().is_none_or(|format| format.contains("{}"));
            require(marked, &format!("substitute.{index}.format"), "put {} where the value goes")?;
        }
        check_selector(self.cluster_selector.as_ref())
    }

    /// Hides the values that would go into a Secret.
    pub(super) fn redact(&mut self) {
        if self.target.kind != "Secret" {
            return;
        }
        if let Some(patch) = &mut self.merge_patch {
            *patch = json!({"data": REDACTED});
        }
        for operation in &mut self.json_patch {
            match operation {
                PatchOperation::Add(add) => add.value = REDACTED.into(),
                PatchOperation::Replace(replace) => replace.value = REDACTED.into(),
                PatchOperation::Test(test) => test.value = REDACTED.into(),
                PatchOperation::Remove(_) | PatchOperation::Move(_) | PatchOperation::Copy(_) => {}
            }
        }
        for format in self.substitute.iter_mut().filter_map(|substitution| substitution.format.as_mut()) {
            *format = REDACTED.into();
        }
    }
}

/// Picks objects of a work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub kind: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
}

impl Target {
    pub fn matches(&self, key: &ObjectKey) -> bool {
        self.kind == key.kind
            && self.name.as_ref().is_none_or(|name| *name == key.name)
            && self.namespace.as_ref().is_none_or(|namespace| *namespace == key.namespace)
    }
}

/// Sets one field from the cluster. Nothing is ever read from inside a manifest's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Substitution {
    /// A JSON pointer.
    #[schemars(with = "String")]
    pub path: PointerBuf,
    pub from: ClusterField,
    /// Makes the value text, with `{}` standing for it. Without it the value keeps its type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
}

checked_text!(
    /// `name`, `labels.KEY`, `site.tacs`, `site.timeZone` or `site.values.KEY`.
    ClusterField,
    {"type": "string", "pattern": "^(name|labels\\..+|site\\.(tacs|timeZone|values\\..+))$"},
    |text| {
        let keyed = ["labels.", "site.values."].iter().any(|map| text.strip_prefix(map).is_some_and(|key| !key.is_empty()));
        let valid = keyed || ["name", "site.tacs", "site.timeZone"].contains(&text);
        accept(text, valid, "a cluster field: use name, labels.KEY, site.tacs, site.timeZone or site.values.KEY")
    }
);

pub(super) fn any_map(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

fn list_of_maps(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": any_map(generator)})
}
