//! The one way to the API server. Every call has a deadline and counts against one budget.

mod discovery;
mod error;
mod events;
mod secrets;
mod watch;

use std::{sync::Arc, time::Duration};

use http::{Method, Request, header};
use kube::{Client, Config};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::{Notify, Semaphore};

pub use self::{
    discovery::Resource,
    error::{ApiError, Result},
    secrets::{Data, Secrets},
    watch::{Object, Task, mirror},
};
use crate::metrics;

/// The field manager of everything that the applier writes.
pub const MANAGER: &str = "slicefed";
const DEADLINE: Duration = Duration::from_secs(35);
/// Requests in flight at once. The agent can never take more of a small API server than this.
pub const BUDGET: usize = 12;
const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

#[derive(Clone)]
pub struct Kubernetes(Arc<Shared>);

struct Shared {
    client: Client,
    budget: Semaphore,
    discovered: discovery::Cache,
    recorder: kube::runtime::events::Recorder,
    /// Rung when a call suggests that the API server may be down.
    trouble: Notify,
}

/// A field of an object as text, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A field of an object as a list, which may be missing.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Escapes a value for a query string.
fn escaped(value: &str) -> String {
    form_urlencoded::byte_serialize(value.as_bytes()).collect()
}

impl Kubernetes {
    pub fn new(mut config: Config) -> kube::Result<Self> {
        // The client's own retries can take a quarter of an hour. Callers retry, and say why they wait.
        config.default_retry = false;
        let client = Client::try_from(config)?;
        let recorder = kube::runtime::events::Recorder::new(client.clone(), "slicefed-agent".into());
        Ok(Self(Arc::new(Shared {
            client,
            budget: Semaphore::new(BUDGET),
            discovered: Default::default(),
            recorder,
            trouble: Notify::new(),
        })))
    }

    pub async fn suspected_down(&self) {
        self.0.trouble.notified().await;
    }

    async fn budgeted<T>(&self, method: &Method, call: impl Future<Output = kube::Result<T>>) -> Result<T> {
        let _permit = self.0.budget.acquire().await;
        metrics::REQUESTS.with_label_values(&[method.as_str()]).inc();
        within(DEADLINE, call).await.inspect_err(|error| {
            if error.is_transient() {
                self.0.trouble.notify_one();
            }
        })
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        header: (header::HeaderName, &str),
        body: Option<&Value>,
    ) -> Result<T> {
        let request = Request::builder().method(&method).uri(path).header(header.0, header.1);
        let call = async {
            let body = body.map(slicefed_proto::to_json).unwrap_or_default();
            self.0.client.request(request.body(body).map_err(kube::Error::HttpError)?).await
        };
        self.budgeted(&method, call).await
    }

    async fn send(&self, method: Method, path: &str, content_type: &str, body: &Value) -> Result<Value> {
        self.call(method, path, (header::CONTENT_TYPE, content_type), Some(body)).await
    }

    /// `None` if it does not exist.
    pub async fn get(&self, path: &str) -> Result<Option<Value>> {
        error::unless_missing(self.call(Method::GET, path, (header::ACCEPT, "application/json"), None).await)
    }

    /// Outside the budget, so that a busy agent does not take its API server for dead.
    pub async fn probe(&self, deadline: Duration) -> Result<()> {
        let request = Request::get("/readyz").body(Vec::new()).expect("a valid request");
        within(deadline, self.0.client.request_text(request)).await.map(drop)
    }

    /// Pages through a collection until `visit` finds something.
    pub async fn find<T>(
        &self,
        collection: &str,
        labels: &str,
        whole: bool,
        mut visit: impl FnMut(Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let (accept, limit) = if whole { ("application/json", 50) } else { (METADATA_ONLY, 500) };
        let mut resume = String::new();
        loop {
            let path =
                format!("{collection}?limit={limit}&labelSelector={}&continue={}", escaped(labels), escaped(&resume));
            let mut page: Value = self.call(Method::GET, &path, (header::ACCEPT, accept), None).await?;
            let items = page["items"].as_array_mut().map(std::mem::take).unwrap_or_default();
            let found = items.into_iter().find_map(&mut visit);
            resume = text(&page["metadata"]["continue"]).to_owned();
            if found.is_some() || resume.is_empty() {
                return Ok(found);
            }
        }
    }

    /// Server-side apply, taking over any field that the object names.
    pub async fn apply(&self, path: &str, object: &Value, dry_run: bool) -> Result<Value> {
        let path = format!("{path}?fieldManager={MANAGER}&force=true{}", if dry_run { "&dryRun=All" } else { "" });
        self.send(Method::PATCH, &path, "application/apply-patch+yaml", object).await
    }

    pub async fn merge(&self, path: &str, patch: &Value) -> Result<Value> {
        self.send(Method::PATCH, &format!("{path}?fieldManager={MANAGER}"), "application/merge-patch+json", patch).await
    }

    pub async fn create(&self, collection: &str, object: &Value) -> Result<Value> {
        self.send(Method::POST, &format!("{collection}?fieldManager={MANAGER}"), "application/json", object).await
    }

    /// Whether the object could be created if its namesake were gone. The server looks at the name last.
    pub async fn check_creation(&self, collection: &str, object: &Value) -> Result<()> {
        match self.send(Method::POST, &format!("{collection}?dryRun=All"), "application/json", object).await {
            // The namesake counts against a quota too.
            Err(error) if error.code() == Some(409) || error.is_over_quota() => Ok(()),
            other => other.map(drop),
        }
    }

    pub async fn replace(&self, path: &str, object: &Value) -> Result<Value> {
        self.send(Method::PUT, &format!("{path}?fieldManager={MANAGER}"), "application/json", object).await
    }

    /// Deletes only the object with this `uid`, if one is given. In the `foreground`, it lasts until its dependents are gone.
    /// Returns whether it is known to be gone already.
    pub async fn delete(&self, path: &str, uid: Option<&str>, foreground: bool) -> Result<bool> {
        let options = json!({"propagationPolicy": if foreground { "Foreground" } else { "Background" }, "preconditions": {"uid": uid}});
        let reply = error::unless_missing(self.send(Method::DELETE, path, "application/json", &options).await)?;
        Ok(reply.is_none_or(|reply| reply["kind"] == "Status"))
    }
}

async fn within<T>(deadline: Duration, call: impl Future<Output = kube::Result<T>>) -> Result<T> {
    let late = || ApiError::Unreachable(format!("no answer in {} s", deadline.as_secs()));
    Ok(tokio::time::timeout(deadline, call).await.map_err(|_| late())??)
}
