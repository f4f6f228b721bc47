//! Finds where a kind is served.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;
use slicefed_crds::work::{ObjectKey, ObjectRef};
use tokio::sync::{Mutex, OnceCell};

use super::{ApiError, Kubernetes, Result, list, text};

type Cell = Arc<OnceCell<Arc<Resource>>>;
pub(super) type Cache = Mutex<HashMap<(String, String), Cell>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    /// Its definition shows a Ready condition, so an object without one yet is not ready.
    pub reports_ready: bool,
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

impl Resource {
    pub fn core(kind: &str, plural: &str, namespaced: bool) -> Self {
        Self { api_version: "v1".into(), kind: kind.into(), plural: plural.into(), namespaced, reports_ready: false }
    }

    fn listed(api_version: &str, entry: &Value) -> Self {
        Self {
            api_version: api_version.into(),
            ..Self::core(text(&entry["kind"]), text(&entry["name"]), entry["namespaced"] == true)
        }
    }

    /// In every namespace, if `namespace` is empty.
    pub fn collection(&self, namespace: &str) -> String {
        match namespace {
            "" => format!("{}/{}", root(&self.api_version), self.plural),
            _ => format!("{}/namespaces/{namespace}/{}", root(&self.api_version), self.plural),
        }
    }

    pub fn path(&self, key: &ObjectKey) -> String {
        format!("{}/{}", self.collection(&key.namespace), key.name)
    }

    pub fn key_of(&self, object: &Value) -> ObjectKey {
        let metadata = &object["metadata"];
        ObjectKey::new(&self.api_version, &self.kind, text(&metadata["namespace"]), text(&metadata["name"]))
    }

    /// The CustomResourceDefinition that would define it. Built-in groups mostly have no dot.
    pub fn definition(&self) -> Option<ObjectRef> {
        let (group, _) = self.api_version.split_once('/').filter(|(group, _)| group.contains('.'))?;
        let api_version = "apiextensions.k8s.io/v1";
        let key = ObjectKey::new(api_version, "CustomResourceDefinition", "", &format!("{}.{group}", self.plural));
        Some(ObjectRef { api_version: api_version.into(), key })
    }
}

impl Kubernetes {
    /// Where the object is served, checking that it has a namespace if and only if its kind does.
    pub async fn locate(&self, ObjectRef { api_version, key }: &ObjectRef) -> Result<Arc<Resource>> {
        let cell = self.0.discovered.lock().await.entry((api_version.clone(), key.kind.clone())).or_default().clone();
        let resource = cell.get_or_try_init(|| self.discover(api_version, &key.kind)).await?;
        match (resource.namespaced, key.namespace.is_empty()) {
            (true, true) => Err(ApiError::Unfit("this kind has namespaces; give metadata.namespace".into())),
            (false, false) => Err(ApiError::Unfit("this kind has no namespaces; remove metadata.namespace".into())),
            _ => Ok(resource.clone()),
        }
    }

    /// For when a kind may have been removed or defined anew.
    pub async fn forget(&self, ObjectRef { api_version, key }: &ObjectRef) {
        self.0.discovered.lock().await.remove(&(api_version.clone(), key.kind.clone()));
    }

    /// Like [`Self::locate`], in whichever version is served now. `None` if the object cannot exist.
    pub async fn locate_any_version(&self, reference: &ObjectRef) -> Result<Option<Arc<Resource>>> {
        let mut found = self.locate(reference).await;
        if matches!(found, Err(ApiError::UnknownKind(_))) && !reference.key.group.is_empty() {
            let group = self.get(&format!("/apis/{}", reference.key.group)).await?.unwrap_or_default();
            for version in list(&group["versions"]) {
                if matches!(found, Err(ApiError::UnknownKind(_))) {
                    found = self
                        .locate(&ObjectRef {
                            api_version: text(&version["groupVersion"]).into(),
                            key: reference.key.clone(),
                        })
                        .await;
                }
            }
        }
        match found {
            Err(ApiError::UnknownKind(_) | ApiError::Unfit(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    async fn discover(&self, api_version: &str, kind: &str) -> Result<Arc<Resource>> {
        let served = self.get(&root(api_version)).await?.unwrap_or_default();
        let entry = list(&served["resources"])
            .iter()
            .find(|entry| entry["kind"] == kind && !text(&entry["name"]).contains('/'));
        let mut resource = Resource::listed(
            api_version,
            entry.ok_or_else(|| ApiError::UnknownKind(format!("{kind} in {api_version}")))?,
        );
        if let Some(ObjectRef { api_version, key }) = resource.definition() {
            let definition = self
                .get(&format!("{}/customresourcedefinitions/{}", root(&api_version), key.name))
                .await?
                .unwrap_or_default();
            let mut columns = list(&definition["spec"]["versions"])
                .iter()
                .flat_map(|version| list(&version["additionalPrinterColumns"]));
            resource.reports_ready =
                columns.any(|column| text(&column["jsonPath"]).replace('\'', "\"").contains("\"Ready\""));
        }
        Ok(Arc::new(resource))
    }

    /// Every kind that deleting a namespace would delete. An error if any group cannot be asked.
    pub async fn namespaced_resources(&self) -> Result<Vec<Resource>> {
        let groups = self.get("/apis").await?.unwrap_or_default();
        let versions = list(&groups["groups"])
            .iter()
            .flat_map(|group| list(&group["versions"]))
            .map(|version| text(&version["groupVersion"]));
        let mut resources: Vec<Resource> = Vec::new();
        for api_version in versions.chain(["v1"]) {
            let served = self.get(&root(api_version)).await?.unwrap_or_default();
            let can = |entry: &Value, verb: &str| list(&entry["verbs"]).iter().any(|own| own == verb);
            for entry in list(&served["resources"])
                .iter()
                .filter(|entry| entry["namespaced"] == true && can(entry, "list") && can(entry, "delete"))
            {
                let resource = Resource::listed(api_version, entry);
                if resources.iter().all(|known| known.key_of(&Value::Null) != resource.key_of(&Value::Null)) {
                    resources.push(resource);
                }
            }
        }
        Ok(resources)
    }
}
