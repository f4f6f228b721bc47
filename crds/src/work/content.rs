use std::{fmt, str::FromStr, sync::OnceLock};

use super::{Manifest, Policy};
use crate::values::{as_text, parse_quantity};

/// Names content. It is keyed with a secret of the hub, so it tells nothing about a Secret inside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    /// Cuts a 256-bit hash to size.
    pub fn of(hash: &[u8; 32]) -> Self {
        Self(std::array::from_fn(|index| hash[index]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl FromStr for Digest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        hex::FromHex::from_hex(text).map(Self).map_err(|error| format!("not a digest: {error}"))
    }
}

as_text!(Digest, {"type": "string"});

/// What a work holds, with its objects in key order.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub policy: Policy,
    pub objects: Vec<Manifest>,
    cpu_millis: OnceLock<i64>,
}

impl Content {
    pub fn new(policy: Policy, mut objects: Vec<Manifest>) -> Self {
        objects.sort_by(|a, b| a.key().cmp(b.key()));
        Self { policy, objects, cpu_millis: OnceLock::new() }
    }

    /// The CPU that its workloads request, counting a DaemonSet once.
    pub fn cpu_millis(&self) -> i64 {
        *self.cpu_millis.get_or_init(|| self.objects.iter().map(requested_cpu).fold(0, i64::saturating_add))
    }

    pub fn get(&self, key: &super::ObjectKey) -> Option<&Manifest> {
        self.objects.binary_search_by(|object| object.key().cmp(key)).ok().map(|index| &self.objects[index])
    }

    /// One line of JSON for the policy, then one for each object.
    pub fn encode(&self) -> String {
        let mut text = serde_json::to_string(&self.policy).expect("a policy is valid JSON");
        text.reserve(self.objects.iter().map(|object| object.json().len() + 1).sum());
        for object in &self.objects {
            text.push('\n');
            text.push_str(object.json());
        }
        text
    }

    pub fn decode(text: &str) -> serde_json::Result<Self> {
        let mut lines = text.split('\n');
        let policy = serde_json::from_str(lines.next().unwrap_or_default())?;
        Ok(Self::new(policy, lines.map(Manifest::from_stored).collect::<Result<_, _>>()?))
    }
}

fn requested_cpu(object: &Manifest) -> i64 {
    match (object.key().group.as_str(), object.key().kind.as_str()) {
        ("slicefed.dev", _) => {
            let spec = &object.to_value()["spec"];
            [spec, &spec["smf"], &spec["upf"]]
                .iter()
                .filter_map(|function| function["requests"]["cpuMillis"].as_i64())
                .fold(0, i64::saturating_add)
        }
        ("apps", _) => {
            let spec = &object.to_value()["spec"];
            let containers = spec["template"]["spec"]["containers"].as_array().into_iter().flatten();
            let requests = containers.map(|container| container["resources"]["requests"]["cpu"].to_string());
            let millis = requests.filter_map(|request| i64::try_from(parse_quantity(request.trim_matches('"'))?).ok());
            millis.fold(0, i64::saturating_add).saturating_mul(spec["replicas"].as_i64().unwrap_or(1).max(0))
        }
        _ => 0,
    }
}
