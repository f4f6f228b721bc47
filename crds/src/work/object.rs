use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::values::as_text;

/// A Kubernetes object's identity in a cluster: `Deployment.apps/site/web`, `Namespace/site`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    pub group: String,
    pub kind: String,
    /// Empty if the kind has no namespaces.
    pub namespace: String,
    pub name: String,
}

impl ObjectKey {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        Self { group: group.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    pub fn is_secret(&self) -> bool {
        self.is("", "Secret")
    }

    pub fn is_namespace(&self) -> bool {
        self.is("", "Namespace")
    }

    pub fn is_definition(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    /// Whether a kind that Kubernetes or slicefed defines has namespaces. Only a cluster knows for other kinds.
    pub(super) fn known_scope(&self) -> Option<bool> {
        const CLUSTER_WIDE: &str = "Namespace Node PersistentVolume ClusterRole ClusterRoleBinding IngressClass \
            IPAddress ServiceCIDR StorageClass CSIDriver CSINode VolumeAttachment VolumeAttributesClass TelecomPolicy";
        match self.group.as_str() {
            "apiextensions.k8s.io"
            | "apiregistration.k8s.io"
            | "admissionregistration.k8s.io"
            | "node.k8s.io"
            | "flowcontrol.apiserver.k8s.io" => Some(false),
            "scheduling.k8s.io" if self.kind == "PriorityClass" => Some(false),
            ""
            | "apps"
            | "batch"
            | "autoscaling"
            | "policy"
            | "networking.k8s.io"
            | "rbac.authorization.k8s.io"
            | "coordination.k8s.io"
            | "discovery.k8s.io"
            | "storage.k8s.io"
            | "slicefed.dev" => Some(CLUSTER_WIDE.split_whitespace().all(|kind| kind != self.kind)),
            _ => None,
        }
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        if !self.group.is_empty() {
            write!(f, ".{}", self.group)?;
        }
        if !self.namespace.is_empty() {
            write!(f, "/{}", self.namespace)?;
        }
        write!(f, "/{}", self.name)
    }
}

impl std::str::FromStr for ObjectKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => (kind, "", name),
            [kind, namespace, name] => (kind, namespace, name),
            _ => return Err(format!("{text:?} is not an object: write it as Kind.group/NAMESPACE/NAME")),
        };
        let (kind, group) = kind.split_once('.').unwrap_or((kind, ""));
        Ok(Self { group: group.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() })
    }
}

as_text!(ObjectKey, {"type": "string"});

/// An entry in an inventory: enough to find the object again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    pub api_version: String,
    pub key: ObjectKey,
}
