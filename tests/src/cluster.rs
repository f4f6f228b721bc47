use std::sync::Arc;

use serde_json::Value;
use tokio::runtime::Runtime;

/// One real API server. Objects are named `PLURAL[.GROUP/VERSION] [NAMESPACE/]NAME`, as in
/// `configmaps default/a` or `deployments site/web`; `NAMESPACE/` alone, or no name, is a collection.
pub struct Cluster {
    client: kube::Client,
    runtime: Arc<Runtime>,
}

fn path(object: &str) -> String {
    let (resource, name) = object.split_once(' ').unwrap_or((object, ""));
    let (plural, api) = resource.split_once('.').unwrap_or(match resource {
        "deployments" | "statefulsets" | "daemonsets" | "replicasets" => (resource, "apps/v1"),
        "networkslices" | "networkfunctions" => (resource, slicefed_crds::API_VERSION),
        "customresourcedefinitions" => (resource, "apiextensions.k8s.io/v1"),
        _ => (resource, "v1"),
    });
    let root = if api == "v1" { "api" } else { "apis" };
    let path = match name.split_once('/') {
        Some((namespace, name)) => format!("/{root}/{api}/namespaces/{namespace}/{plural}/{name}"),
        None => format!("/{root}/{api}/{plural}/{name}"),
    };
    path.trim_end_matches('/').to_owned()
}

impl Cluster {
    pub(crate) fn new(client: kube::Client, runtime: Arc<Runtime>) -> Self {
        Self { client, runtime }
    }

    pub fn request(
        &self,
        method: &str,
        object: &str,
        query: &str,
        content_type: &str,
        body: &Value,
    ) -> kube::Result<Value> {
        let request = http::Request::builder().method(method).uri(format!("{}?{query}", path(object)));
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        self.runtime.block_on(self.client.request(request.header("content-type", content_type).body(body).unwrap()))
    }

    /// Null if it does not exist.
    #[track_caller]
    pub fn get(&self, object: &str) -> Value {
        match self.request("GET", object, "", "application/json", &Value::Null) {
            Err(kube::Error::Api(status)) if status.code == 404 => Value::Null,
            other => other.unwrap(),
        }
    }

    #[track_caller]
    pub fn has(&self, object: &str) -> bool {
        !self.get(object).is_null()
    }

    #[track_caller]
    pub fn list(&self, collection: &str) -> Vec<Value> {
        self.get(collection)["items"].as_array().cloned().unwrap_or_default()
    }

    /// Server-side apply, as `manager`.
    pub fn try_apply(&self, object: &str, manager: &str, body: &Value) -> kube::Result<Value> {
        self.request(
            "PATCH",
            object,
            &format!("fieldManager={manager}&force=true"),
            "application/apply-patch+yaml",
            body,
        )
    }

    #[track_caller]
    pub fn apply(&self, object: &str, manager: &str, body: &Value) -> Value {
        self.try_apply(object, manager, body).unwrap()
    }

    /// A merge patch, as `manager`. A subresource follows the name: `deployments site/web/scale`.
    #[track_caller]
    pub fn patch(&self, object: &str, manager: &str, patch: &Value) -> Value {
        self.request("PATCH", object, &format!("fieldManager={manager}"), "application/merge-patch+json", patch)
            .unwrap()
    }

    #[track_caller]
    pub fn delete(&self, object: &str) {
        self.request("DELETE", object, "", "application/json", &Value::Null).unwrap();
    }
}
