use std::{fmt, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use super::{ObjectKey, ObjectRef};
use crate::{
    limits,
    problem::{Problem, Step, check_nesting, closest, require},
    values::{Name, with_schema},
};

/// Stands for a secret value wherever one would be shown.
pub const REDACTED: &str = "<redacted>";
pub(crate) const REDACTED_FIX: &str = "holds the placeholder that `get` shows for a secret; apply the original file";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// One Kubernetes object as compact JSON with sorted keys. Clones share it.
#[derive(Clone)]
pub struct Manifest(Arc<(ObjectRef, Box<RawValue>)>);

impl Manifest {
    /// Checks the object's identity, and drops what only a server may set.
    pub fn from_value(mut value: Value) -> Result<Self, Problem> {
        require(value.is_object(), "", "must be a Kubernetes object: a map with apiVersion, kind and metadata")?;
        // An override can deepen an object past what the parser reads back.
        check_nesting(&value)?;
        let mut key = identify(&value)?;
        match key.known_scope() {
            Some(true) if key.namespace.is_empty() => key.namespace = "default".into(),
            Some(false) => key.namespace.clear(),
            _ => {}
        }
        tidy(&mut value, &key);
        check_text_maps(&value, &key)?;
        if key.is_secret() {
            check_secret_fields(&value)?;
            encode_string_data(&mut value)?;
        }
        let manifest = Self::assemble(key, value);
        let limit = format!("is larger than the {} MiB that an API server accepts", limits::OBJECT_BYTES >> 20);
        require(manifest.json().len() <= limits::OBJECT_BYTES, "", &limit)?;
        Ok(manifest)
    }

    fn assemble(key: ObjectKey, mut value: Value) -> Self {
        value.sort_all_objects();
        let api_version = value["apiVersion"].as_str().unwrap_or_default().to_owned();
        let json = serde_json::value::to_raw_value(&value).expect("a value is valid JSON");
        Self(Arc::new((ObjectRef { api_version, key }, json)))
    }

    /// Reads what [`Self::json`] gave, unchanged: checks added later must not reject stored data.
    pub fn from_stored(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Head {
            api_version: String,
            kind: String,
            metadata: Names,
        }
        #[derive(Deserialize)]
        struct Names {
            name: String,
            #[serde(default)]
            namespace: String,
        }
        let Head { api_version, kind, metadata } = serde_json::from_str(json)?;
        let key = ObjectKey::new(&api_version, &kind, &metadata.namespace, &metadata.name);
        Ok(Self(Arc::new((ObjectRef { api_version, key }, RawValue::from_string(json.to_owned())?))))
    }

    pub fn reference(&self) -> &ObjectRef {
        &self.0.0
    }

    pub fn key(&self) -> &ObjectKey {
        &self.reference().key
    }

    pub fn json(&self) -> &str {
        self.0.1.get()
    }

    pub fn to_value(&self) -> Value {
        serde_json::from_str(self.json()).expect("checked when it was made")
    }

    /// The object without a Secret's values. Those that differ from `earlier` are marked as changed.
    pub fn redacted(&self, earlier: Option<&Self>) -> Self {
        if !self.key().is_secret() {
            return self.clone();
        }
        let (mut value, earlier) = (self.to_value(), earlier.map(Self::to_value));
        for (name, secret) in value.get_mut("data").and_then(Value::as_object_mut).into_iter().flatten() {
            let changed = earlier.as_ref().is_some_and(|earlier| earlier["data"][name] != *secret);
            *secret = if changed { format!("{REDACTED} (changed)").into() } else { REDACTED.into() };
        }
        Self::assemble(self.key().clone(), value)
    }
}

/// These parts go into request paths, so they may hold nothing that a path would read.
fn identify(value: &Value) -> Result<ObjectKey, Problem> {
    let text = |path: &str, allowed: &str| {
        let text = path.split('.').fold(value, |value, key| &value[key]).as_str().unwrap_or_default();
        require(!text.is_empty(), path, "is required, as text")?;
        let safe = text.chars().all(|c| c.is_ascii_alphanumeric() || allowed.contains(c));
        let rule = format!(
            "use up to 253 letters and digits{}",
            allowed.chars().map(|c| format!(", `{c}`")).collect::<String>()
        );
        require(safe && text.len() <= 253 && text != "." && !text.contains(".."), path, &rule).map(|()| text)
    };
    let (api_version, kind) = (text("apiVersion", "-./")?, text("kind", "")?);
    let parts: Vec<_> = api_version.split('/').collect();
    require(parts.len() <= 2 && parts.iter().all(|part| part.len() > 1), "apiVersion", "write it as v1 or apps/v1")?;
    require(!(kind.ends_with("List") && value["items"].is_array()), "kind", "list its items as manifests instead")?;
    let namespace = match &value["metadata"]["namespace"] {
        Value::Null => "",
        Value::String(namespace) if namespace.is_empty() || namespace.parse::<Name>().is_ok() => namespace,
        _ => {
            return Err(Problem::at(
                "metadata.namespace",
                "use 1 to 63 lowercase letters, digits and hyphens, as text",
            ));
        }
    };
    Ok(ObjectKey::new(api_version, kind, namespace, text("metadata.name", "-._:@")?))
}

fn tidy(value: &mut Value, key: &ObjectKey) {
    if let Some(fields) = value.as_object_mut() {
        fields.remove("status");
    }
    let Some(metadata) = value["metadata"].as_object_mut() else { return };
    for field in ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "namespace"]
    {
        metadata.remove(field);
    }
    if !key.namespace.is_empty() {
        metadata.insert("namespace".into(), json!(key.namespace));
    }
    // kubectl's copy of the whole object would show a Secret's values.
    if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
        annotations.remove(LAST_APPLIED);
    }
}

/// Catches the commonest slip, an unquoted number, before it reaches any cluster.
fn check_text_maps(value: &Value, key: &ObjectKey) -> Result<(), Problem> {
    let data: &[&str] = if key.is_secret() || key.is("", "ConfigMap") { &["data", "stringData"] } else { &[] };
    for path in ["metadata.labels", "metadata.annotations"].iter().chain(data) {
        let map = path.split('.').fold(value, |value, key| &value[key]);
        require(map.is_object() || map.is_null(), path, "must be a map of text")?;
        if let Some((name, _)) = map.as_object().into_iter().flatten().find(|(_, v)| !v.is_string() && !v.is_null()) {
            return Err(at_entry(path, name, "must be text; put the value in quotes"));
        }
    }
    Ok(())
}

/// A value under a misspelt field would not be known for a secret.
fn check_secret_fields(secret: &Value) -> Result<(), Problem> {
    const FIELDS: [&str; 7] = ["apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"];
    let Some(unknown) =
        secret.as_object().into_iter().flat_map(|fields| fields.keys()).find(|key| !FIELDS.contains(&key.as_str()))
    else {
        return Ok(());
    };
    let meant = closest(unknown, FIELDS).unwrap_or("stringData");
    Err(at_entry("", unknown, &format!("a Secret has no such field; did you mean `{meant}`?")))
}

/// The server never stores `stringData`, so drift in it could not be seen.
fn encode_string_data(secret: &mut Value) -> Result<(), Problem> {
    let plain = secret.as_object_mut().and_then(|fields| fields.remove("stringData")).unwrap_or_default();
    for (name, text) in plain.as_object().into_iter().flatten() {
        secret["data"][name] = BASE64_STANDARD.encode(text.as_str().unwrap_or_default()).into();
    }
    for (name, encoded) in secret.get_mut("data").and_then(Value::as_object_mut).into_iter().flatten() {
        let text = encoded.as_str().unwrap_or_default().replace(['\r', '\n'], "");
        if text.starts_with(REDACTED) {
            return Err(at_entry("data", name, REDACTED_FIX));
        }
        if BASE64_STANDARD.decode(&text).is_err() {
            return Err(at_entry("data", name, "is not base64; plain text goes under stringData"));
        }
        *encoded = text.into();
    }
    Ok(())
}

fn at_entry(map: &str, name: &str, message: &str) -> Problem {
    Problem { path: vec![Step::from(name)], message: message.into() }.under(map)
}

impl PartialEq for Manifest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.json() == other.json()
    }
}

impl Eq for Manifest {}

/// Shows the identity alone, so that a Secret cannot reach a log.
impl fmt::Debug for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Manifest({})", self.key())
    }
}

impl Serialize for Manifest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.1.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Manifest {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

with_schema!(Manifest, {"type": "object", "x-kubernetes-preserve-unknown-fields": true});
