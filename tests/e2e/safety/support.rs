//! What these tests ask of a fleet, beyond the harness.

use std::{fs, path::Path};

use serde_json::{Value, json};
use slicefed_tests::{Cluster, Fleet, eventually, eventually_equal, manifests::*};

/// The cluster that every sandbox has, and its agent.
pub const CENTRAL: &str = "central-1";
pub const AGENT: &str = "agent-central-1";

pub fn audited(clusters: usize) -> Fleet {
    Fleet::with(clusters, |options| (options.bare, options.audit) = (true, true))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(mut list: Value) -> Vec<Value> {
    serde_json::from_value(list["items"].take()).unwrap()
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// For a Kubernetes object, or for a hub object's tenant.
pub fn within(namespace: &str, mut object: Value) -> Value {
    object["metadata"]["namespace"] = json!(namespace);
    object
}

pub fn placed(document: Value, labels: Value) -> Value {
    with(document, json!({"placement": {"clusterSelector": {"matchLabels": labels}}}))
}

/// An intent on every cluster.
pub fn slice(name: &str, sd: &str) -> Value {
    placed(intent(name, sd), json!({}))
}

/// A request that an API server logged.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub verb: String,
    pub resource: String,
    pub namespace: String,
    pub name: String,
}

pub trait FleetExt {
    fn conflicts(&self) -> Vec<Value>;
    /// Waits for a conflict of this type whose message mentions `about`.
    fn conflict(&self, kind: &str, about: &str) -> Value;
    fn wait_no_conflicts(&self);
    fn resolve(&self, conflict: &Value, decision: &str);
    fn condition(&self, object: &str, kind: &str) -> Value;
    /// Waits until `describe` shows `words`.
    fn wait_described(&self, object: &str, words: &str);
    fn restart(&self, process: &str);
    /// The agent's writes, Leases aside.
    fn writes(&self, cluster: &str) -> Vec<Write>;
    /// Returns once every agent has had the hub's orders so far, and has acted on a later one.
    fn round_trip(&self);
    fn back_up_hub(&self);
    /// Puts back the last backup, or an empty store if there is none. The keys stay.
    fn restore_hub(&self);
}

fn copy_folder(from: &Path, to: &Path) {
    fs::remove_dir_all(to).ok();
    fs::create_dir(to).unwrap();
    for file in fs::read_dir(from).into_iter().flatten().map(Result::unwrap) {
        fs::copy(file.path(), to.join(file.file_name())).unwrap();
    }
}

impl FleetExt for Fleet {
    fn conflicts(&self) -> Vec<Value> {
        items(self.json("get conflicts"))
    }

    #[track_caller]
    fn conflict(&self, kind: &str, about: &str) -> Value {
        let mut found = None;
        eventually(&format!("there is a conflict {kind} about {about}"), || {
            found =
                self.conflicts().into_iter().find(|one| one["type"] == kind && text(&one["message"]).contains(about));
            found.is_some()
        });
        found.unwrap()
    }

    #[track_caller]
    fn wait_no_conflicts(&self) {
        eventually_equal(|| self.conflicts(), Vec::<Value>::new());
    }

    #[track_caller]
    fn resolve(&self, conflict: &Value, decision: &str) {
        assert!(text(&conflict["remedy"]).contains(decision), "{conflict:#}");
        self.run(&format!("resolve {} {decision}", text(&conflict["name"])));
    }

    fn condition(&self, object: &str, kind: &str) -> Value {
        let status = self.json(&format!("get {object}"))["status"].take();
        status["conditions"].as_array().unwrap().iter().find(|condition| condition["type"] == kind).unwrap().clone()
    }

    #[track_caller]
    fn wait_described(&self, object: &str, words: &str) {
        eventually(&format!("{object} says {words:?}"), || self.run(&format!("describe {object}")).contains(words));
    }

    fn restart(&self, process: &str) {
        self.kill(process);
        self.start(process);
    }

    fn writes(&self, cluster: &str) -> Vec<Write> {
        let log = fs::read_to_string(self.sandbox.audit_log(cluster)).unwrap();
        let whole = log.split_inclusive('\n').filter(|line| line.ends_with('\n') && line.contains("slicefed-agent"));
        let entries = whole.map(|line| serde_json::from_str::<Value>(line).unwrap());
        let writes = entries.filter(|entry| entry["user"]["username"] == "slicefed-agent").map(|entry| {
            let [resource, namespace, name] =
                ["resource", "namespace", "name"].map(|field| text(&entry["objectRef"][field]).to_owned());
            Write { verb: text(&entry["verb"]).into(), resource, namespace, name }
        });
        writes.filter(|write| write.resource != "leases").collect()
    }

    #[track_caller]
    fn round_trip(&self) {
        self.apply_until_ready(&bundle("marker", [config_map("marker", &fastrand::u64(..).to_string())]));
    }

    fn back_up_hub(&self) {
        self.kill("hub-1");
        copy_folder(&self.sandbox.dir().join("hub-1"), &self.folder.path().join("backup"));
        self.start("hub-1");
    }

    fn restore_hub(&self) {
        self.kill("hub-1");
        copy_folder(&self.folder.path().join("backup"), &self.sandbox.dir().join("hub-1"));
        self.start("hub-1");
    }
}

/// ConfigMaps are those of [`config_map`], by name.
pub trait ClusterExt {
    fn uid(&self, object: &str) -> String;
    fn value(&self, name: &str) -> Value;
    fn wait_value(&self, name: &str, value: &str);
    fn set_value(&self, name: &str, manager: &str, value: &str);
    /// Deletes the object and waits for its successor.
    fn delete_until_back(&self, object: &str);
    fn wait_event(&self, reason: &str, words: &str);
    /// Waits for the slice.
    fn ue_pool(&self, slice: &str) -> ipnet::Ipv4Net;
    /// The name of the Secret that holds a work's record.
    fn record(&self, work: &str) -> String;
}

impl ClusterExt for Cluster {
    #[track_caller]
    fn uid(&self, object: &str) -> String {
        self.get(object)["metadata"]["uid"].as_str().unwrap_or_else(|| panic!("{object} is missing")).to_owned()
    }

    fn value(&self, name: &str) -> Value {
        self.get(&format!("configmaps default/{name}"))["data"]["key"].clone()
    }

    #[track_caller]
    fn wait_value(&self, name: &str, value: &str) {
        eventually_equal(|| self.value(name), value);
    }

    fn set_value(&self, name: &str, manager: &str, value: &str) {
        self.patch(&format!("configmaps default/{name}"), manager, &json!({"data": {"key": value}}));
    }

    #[track_caller]
    fn delete_until_back(&self, object: &str) {
        let old = self.uid(object);
        self.delete(object);
        eventually(&format!("{object} is back"), || {
            self.get(object)["metadata"]["uid"].as_str().is_some_and(|uid| uid != old)
        });
    }

    #[track_caller]
    fn wait_event(&self, reason: &str, words: &str) {
        eventually(&format!("an Event {reason} says {words:?}"), || {
            self.list("events").iter().any(|event| event["reason"] == reason && text(&event["message"]).contains(words))
        });
    }

    #[track_caller]
    fn ue_pool(&self, slice: &str) -> ipnet::Ipv4Net {
        let object = format!("networkslices slices-default/{slice}");
        eventually(&format!("{object} exists"), || self.has(&object));
        text(&self.get(&object)["spec"]["uePool"]).parse().unwrap()
    }

    fn record(&self, work: &str) -> String {
        let secrets = self.list("secrets slicefed-system/");
        let mut names = secrets.iter().map(|secret| text(&secret["metadata"]["name"]));
        format!("secrets slicefed-system/{}", names.find(|name| name.starts_with(&format!("work-{work}-"))).unwrap())
    }
}

pub fn overlap(a: ipnet::Ipv4Net, b: ipnet::Ipv4Net) -> bool {
    a.contains(&b) || b.contains(&a)
}
