//! The agent's own Secrets: the only place where it keeps anything.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{Kubernetes, Result, text};

const LABEL: &str = "slicefed.dev/record";

pub type Data = BTreeMap<String, Vec<u8>>;

#[derive(Clone)]
pub struct Secrets {
    kubernetes: Kubernetes,
    collection: String,
}

fn decode(secret: &Value) -> Data {
    let entries = secret["data"].as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.clone(), BASE64_STANDARD.decode(text(value)).ok()?))).collect()
}

impl Secrets {
    pub fn new(kubernetes: Kubernetes, namespace: &str) -> Self {
        Self { kubernetes, collection: format!("/api/v1/namespaces/{namespace}/secrets") }
    }

    pub async fn read(&self, name: &str) -> Result<Option<Data>> {
        Ok(self.kubernetes.get(&format!("{}/{name}", self.collection)).await?.as_ref().map(decode))
    }

    /// All of one class, by name.
    pub async fn read_all(&self, class: &str) -> Result<BTreeMap<String, Data>> {
        let mut all = BTreeMap::new();
        let keep =
            |secret: Value| all.insert(text(&secret["metadata"]["name"]).to_owned(), decode(&secret)).and(None::<()>);
        self.kubernetes.find(&self.collection, &format!("{LABEL}={class}"), true, keep).await?;
        Ok(all)
    }

    /// One request, if `likely_exists` is right.
    pub async fn write(&self, name: &str, class: &str, data: &[(&str, &[u8])], likely_exists: bool) -> Result<()> {
        let data: BTreeMap<_, _> = data.iter().map(|(key, bytes)| (*key, BASE64_STANDARD.encode(bytes))).collect();
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "labels": {LABEL: class}}, "data": data});
        let put = async |exists| match exists {
            true => self.kubernetes.replace(&format!("{}/{name}", self.collection), &secret).await,
            false => self.kubernetes.create(&self.collection, &secret).await,
        };
        match put(likely_exists).await {
            Err(error) if matches!(error.code(), Some(404 | 409)) => put(!likely_exists).await,
            other => other,
        }
        .map(drop)
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        self.kubernetes.delete(&format!("{}/{name}", self.collection), None, false).await.map(drop)
    }
}
