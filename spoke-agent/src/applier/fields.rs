//! Finds drift from the server's record of who owns each field.
//!
//! Whoever changes or removes a field takes it from us. Defaults, normalised values and a webhook's
//! edits leave it ours, so they are never mistaken for drift.

use serde_json::Value;

use crate::kubernetes::{MANAGER, list, text};

/// Nobody owns a field that was removed.
pub const UNKNOWN: &str = "an unknown client";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lost {
    /// A JSON pointer into the manifest.
    pub path: String,
    pub manager: Option<String>,
    /// It was set through the scale subresource.
    pub by_scale: bool,
    pub differs: bool,
}

/// Each entry of `managedFields` that reaches the current field, with its set of fields from there down.
type Holders<'a> = Vec<(&'a Value, &'a Value)>;

pub(super) fn lost(wanted: &Value, live: &Value) -> Vec<Lost> {
    let holders = list(&live["metadata"]["managedFields"]).iter().map(|entry| (entry, &entry["fieldsV1"])).collect();
    let mut search = Search { is_custom: text(&wanted["apiVersion"]).contains('.'), lost: Vec::new() };
    visit(wanted, live, &holders, &mut String::new(), &mut search);
    search.lost
}

struct Search {
    /// The kind may have free-form maps.
    is_custom: bool,
    lost: Vec<Lost>,
}

fn is_ours(entry: &Value) -> bool {
    entry["manager"] == MANAGER && entry["operation"] == "Apply"
}

fn is_leaf(set: &Value) -> bool {
    set.as_object().is_some_and(|members| members.is_empty())
}

fn below<'a>(holders: &Holders<'a>, member: &str) -> Holders<'a> {
    holders.iter().filter_map(|(entry, set)| Some((*entry, set.get(member)?))).collect()
}

pub(super) fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

fn visit(wanted: &Value, live: &Value, holders: &Holders, path: &mut String, search: &mut Search) {
    if wanted.is_null() || ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"].contains(&path.as_str()) {
        return;
    }
    let ours = holders.iter().find(|(entry, _)| is_ours(entry)).map(|(_, set)| *set);
    let is_divided = holders.iter().any(|(_, set)| !is_leaf(set));
    // Owned whole, whatever a webhook made of it. A free-form map also looks so once every field in it has been taken.
    let is_emptied = |fields: &serde_json::Map<String, Value>| {
        let is_bare = search.is_custom && fields.keys().all(|key| live[key].is_null());
        (is_divided || is_bare) && !contains(live, wanted)
    };
    if ours.is_some_and(is_leaf) && !wanted.as_object().is_some_and(is_emptied) {
        return;
    }
    let length = path.len();
    match wanted {
        Value::Object(fields) if is_divided || holders.is_empty() => {
            for (key, value) in fields {
                path.push_str(&step(key));
                visit(value, &live[key], &below(holders, &format!("f:{key}")), path, search);
                path.truncate(length);
            }
        }
        Value::Array(items) if is_divided => {
            for (index, item) in items.iter().enumerate() {
                path.push_str(&format!("/{index}"));
                match member_for(item, holders) {
                    Some((member, identity)) => {
                        let twin = list(live).iter().find(|twin| has_identity(twin, &identity)).unwrap_or(&Value::Null);
                        visit(item, twin, &below(holders, member), path, search);
                    }
                    None => {
                        let differs = !list(live).iter().any(|twin| contains(twin, item));
                        search.lost.push(Lost { path: path.clone(), manager: None, by_scale: false, differs });
                    }
                }
                path.truncate(length);
            }
        }
        _ => {
            let taker = holders.iter().map(|(entry, _)| *entry).find(|entry| !is_ours(entry));
            search.lost.push(Lost {
                path: path.clone(),
                manager: taker.map(|entry| text(&entry["manager"]).to_owned()),
                by_scale: taker.is_some_and(|entry| entry["subresource"] == "scale"),
                differs: !contains(live, wanted),
            });
        }
    }
}

/// The member of a list's field sets that stands for `item`: `k:{"name":"web"}` or `v:"text"`.
fn member_for<'a>(item: &Value, holders: &Holders<'a>) -> Option<(&'a str, Value)> {
    let members = holders.iter().flat_map(|(_, set)| set.as_object().into_iter().flat_map(|members| members.keys()));
    let identities = members.filter_map(|member| Some((member.as_str(), serde_json::from_str(member.get(2..)?).ok()?)));
    // A port without a protocol is the TCP one, which sorts before its UDP twin.
    identities.filter(|(_, identity)| has_identity(item, identity)).min_by_key(|(member, _)| *member)
}

/// A key that the item lacks was filled in by default.
fn has_identity(item: &Value, identity: &Value) -> bool {
    match identity.as_object() {
        Some(keys) => keys.iter().all(|(key, value)| item.get(key).is_none_or(|own| own == value)),
        None => item == identity,
    }
}

/// Whether `live` says all that `wanted` does. The server leaves out empty values.
fn contains(live: &Value, wanted: &Value) -> bool {
    match wanted {
        Value::Null => true,
        Value::Object(fields) => fields.iter().all(|(key, value)| contains(&live[key], value)),
        Value::Array(items) => {
            items.len() == list(live).len() && items.iter().zip(list(live)).all(|(item, twin)| contains(twin, item))
        }
        _ if live.is_null() => *wanted == false || *wanted == "" || *wanted == 0,
        _ => live == wanted,
    }
}

/// The first place at which two documents differ, as a JSON pointer.
pub(super) fn first_difference(a: &Value, b: &Value) -> Option<String> {
    match (a, b) {
        _ if a == b => None,
        (Value::Object(left), Value::Object(right)) => {
            left.keys().chain(right.keys()).find_map(|key| Some(step(key) + &first_difference(&a[key], &b[key])?))
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {
            (0..left.len()).find_map(|index| Some(format!("/{index}{}", first_difference(&a[index], &b[index])?)))
        }
        _ => Some(String::new()),
    }
}

/// Whether `path` is `root` or lies below it.
pub(super) fn is_within(path: &str, root: &str) -> bool {
    path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Leaves fields out of a manifest. `paths` are in document order, and are taken from the end so that indexes hold.
pub(super) fn omit<'a>(object: &mut Value, paths: impl DoubleEndedIterator<Item = &'a str>) {
    for (parent, last) in paths.rev().filter_map(|path| path.rsplit_once('/')) {
        match (object.pointer_mut(parent), last.parse::<usize>()) {
            (Some(Value::Object(fields)), _) => drop(fields.remove(&last.replace("~1", "/").replace("~0", "~"))),
            (Some(Value::Array(items)), Ok(index)) if index < items.len() => drop(items.remove(index)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_map_that_is_owned_whole_is_lost_only_if_it_may_be_a_free_form_one_that_was_emptied() {
        let count = |api_version: &str, map: Value| {
            let managers = json!([{"manager": MANAGER, "operation": "Apply", "fieldsV1": {"f:map": {}}}]);
            let live = json!({"metadata": {"managedFields": managers}, "map": map});
            lost(&json!({"apiVersion": api_version, "map": {"a": "1"}}), &live).len()
        };
        assert_eq!([count("apps/v1", json!({})), count("example.com/v1", json!({"a": "normalised"}))], [0, 0]);
        assert_eq!(count("example.com/v1", json!({})), 1);
    }

    #[test]
    fn only_fields_that_someone_took_are_lost() {
        let wanted = json!({"spec": {
            "replicas": 1,
            "containers": [{"name": "a", "image": "a:1", "cpu": "0.5"}, {"name": "gone"}],
            "ports": [{"port": 53}],
        }});
        let ours = json!({"f:spec": {
            "f:containers": {r#"k:{"name":"a"}"#: {".": {}, "f:name": {}, "f:cpu": {}}},
            "f:ports": {r#"k:{"port":53,"protocol":"TCP"}"#: {".": {}, "f:port": {}}},
        }});
        let live = json!({
            "metadata": {"managedFields": [
                {"manager": MANAGER, "operation": "Apply", "fieldsV1": ours},
                {"manager": "hpa", "subresource": "scale", "fieldsV1": {"f:spec": {"f:replicas": {}}}},
                {"manager": "edit", "fieldsV1": {"f:spec": {"f:containers": {r#"k:{"name":"a"}"#: {"f:image": {}}}}}},
            ]},
            "spec": {
                "replicas": 5,
                "containers": [{"name": "sidecar"}, {"name": "a", "image": "a:2", "cpu": "500m"}],
                "ports": [{"port": 53, "protocol": "TCP"}],
            },
        });
        let lost = lost(&wanted, &live);
        let found: Vec<_> =
            lost.iter().map(|lost| (lost.path.as_str(), lost.manager.as_deref(), lost.by_scale)).collect();
        assert_eq!(
            found,
            [
                ("/spec/containers/0/image", Some("edit"), false),
                ("/spec/containers/1", None, false),
                ("/spec/replicas", Some("hpa"), true)
            ]
        );

        let mut rest = wanted;
        omit(&mut rest, lost.iter().map(|lost| lost.path.as_str()));
        assert_eq!(rest, json!({"spec": {"containers": [{"name": "a", "cpu": "0.5"}], "ports": [{"port": 53}]}}));
    }
}
