//! From a tree to JSON, reading each scalar by the rules of the place where it is used.

use serde_json::Value;

use super::{
    scalars,
    tree::{Node, Shape},
};

/// How far a path has come towards Kubernetes' own fields.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    Spec,
    Override,
    JsonPatch,
    Kubernetes,
    Elsewhere,
}

impl Place {
    fn under(self, key: &str) -> Self {
        match (self, key) {
            (Self::Root, "spec") => Self::Spec,
            (Self::Spec, "overrides") => Self::Override,
            (Self::Override, "jsonPatch") => Self::JsonPatch,
            (Self::Spec, "manifests") | (Self::Override, "mergePatch") | (Self::JsonPatch, "value") => Self::Kubernetes,
            (Self::Kubernetes, _) => Self::Kubernetes,
            _ => Self::Elsewhere,
        }
    }
}

pub fn document(node: &Node) -> Value {
    resolve(node, Place::Root, "")
}

fn resolve(node: &Node, place: Place, key: &str) -> Value {
    match &node.shape {
        Shape::Plain(text) if place == Place::Kubernetes => scalars::kubernetes(key, text),
        Shape::Plain(text) => scalars::strict(text),
        Shape::Text(text) => Value::from(&**text),
        Shape::Tagged(value) => value.clone(),
        Shape::List(items) => items.iter().map(|item| resolve(item, place, key)).collect(),
        Shape::Map(fields) => {
            // A patch's value is read as it would be in the field that it sets.
            let patched = (place == Place::JsonPatch).then(|| node.field("path")?.text()?.rsplit('/').next()).flatten();
            let field = |(key, value): &(std::borrow::Cow<str>, Node)| {
                (key.to_string(), resolve(value, place.under(key), patched.unwrap_or(key)))
            };
            Value::Object(fields.iter().map(field).collect())
        }
    }
}
