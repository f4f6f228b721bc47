//! Watches of any kind, as plain JSON.

use std::borrow::Cow;

use futures::{Stream, StreamExt};
use kube::{
    Api,
    api::ObjectMeta,
    core::DynamicResourceScope,
    runtime::watcher::{self, Event},
};
use serde::Deserialize;
use serde_json::Value;

use super::{ApiError, Kubernetes, Resource, Result, text};
use crate::backoff::Backoff;

/// A background task that ends when this is dropped.
pub type Task = tokio_util::task::AbortOnDropHandle<()>;

/// Any object. It always deserialises, so one malformed resource cannot break a watch.
#[derive(Clone)]
pub struct Object {
    /// Only what kube-runtime reads.
    metadata: ObjectMeta,
    pub json: Value,
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let field = |name: &str| json["metadata"][name].as_str().map(str::to_owned);
        let (name, namespace, resource_version) = (field("name"), field("namespace"), field("resourceVersion"));
        Ok(Self { metadata: ObjectMeta { name, namespace, resource_version, ..ObjectMeta::default() }, json })
    }
}

/// Shows the name alone, so that a Secret cannot reach a log.
impl std::fmt::Debug for Object {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Object({:?})", self.metadata.name)
    }
}

impl kube::Resource for Object {
    type DynamicType = Resource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &Resource) -> Cow<'_, str> {
        resource.kind.as_str().into()
    }

    fn group(resource: &Resource) -> Cow<'_, str> {
        resource.api_version.split_once('/').map_or("", |(group, _)| group).into()
    }

    fn version(resource: &Resource) -> Cow<'_, str> {
        resource.api_version.rsplit('/').next().unwrap_or_default().into()
    }

    fn plural(resource: &Resource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

impl Kubernetes {
    /// Never ends. After an error it waits, then resumes or lists again. An empty `namespace` is all of them.
    pub fn watch(
        &self,
        resource: &Resource,
        namespace: &str,
        labels: &str,
        fields: &str,
    ) -> impl Stream<Item = Result<Event<Object>>> + use<> {
        let client = self.0.client.clone();
        let api = if namespace.is_empty() {
            Api::all_with(client, resource)
        } else {
            Api::namespaced_with(client, namespace, resource)
        };
        let events =
            watcher::watcher(api, watcher::Config::default().labels(labels).fields(fields).page_size(100)).boxed();
        futures::stream::unfold(
            (self.clone(), events, None::<Backoff>, false),
            async |(kubernetes, mut events, mut backoff, failed)| {
                if failed {
                    backoff.get_or_insert(Backoff::RECONNECT).wait().await;
                }
                let event = events.next().await?.map_err(|error| match error {
                    watcher::Error::InitialListFailed(error)
                    | watcher::Error::WatchStartFailed(error)
                    | watcher::Error::WatchFailed(error) => error.into(),
                    watcher::Error::WatchError(status) => ApiError::Refused(status),
                    other => ApiError::Unfit(other.to_string()),
                });
                match &event {
                    Err(error) if error.is_transient() => kubernetes.0.trouble.notify_one(),
                    // Every attempt to list begins with `Init`, so that is no sign of success.
                    Err(_) | Ok(Event::Init) => {}
                    Ok(_) => backoff = None,
                }
                let failed = event.is_err();
                Some((event, (kubernetes, events, backoff, failed)))
            },
        )
    }
}

/// Keeps a summary of each object. Returns whether `summaries` is whole, as it is not during a list.
pub fn mirror<T>(
    summaries: &mut std::collections::HashMap<String, T>,
    event: Result<Event<Object>>,
    summarise: impl Fn(&Value) -> Option<T>,
) -> bool {
    let is_whole = matches!(event, Ok(Event::Apply(_) | Event::Delete(_) | Event::InitDone));
    let id = |object: &Object| {
        format!("{}/{}", text(&object.json["metadata"]["namespace"]), text(&object.json["metadata"]["name"]))
    };
    match event {
        Ok(Event::Init) => summaries.clear(),
        Ok(Event::Apply(object) | Event::InitApply(object)) => {
            let name = id(&object);
            match summarise(&object.json) {
                Some(summary) => summaries.insert(name, summary),
                None => summaries.remove(&name),
            };
        }
        Ok(Event::Delete(object)) => drop(summaries.remove(&id(&object))),
        Ok(Event::InitDone) => {}
        Err(error) => tracing::debug!(%error, "a watch failed"),
    }
    is_whole
}
