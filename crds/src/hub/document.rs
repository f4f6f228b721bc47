//! A hub object of any kind, and the one way to read it from a user.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::*;
use crate::{
    API_VERSION, is_default,
    problem::{Problem, check_nesting, decode, require},
    values::{Labels, Name},
    work::Manifest,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "spec")]
pub enum Spec {
    Cluster(ClusterSpec),
    SliceTemplate(SliceTemplateSpec),
    AddressPool(AddressPoolSpec),
    TelecomPolicy(TelecomPolicySpec),
    MobileCore(MobileCoreSpec),
    NetworkIntent(NetworkIntentSpec),
    FleetBundle(FleetBundleSpec),
}

impl Spec {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Cluster(_) => Kind::Cluster,
            Self::SliceTemplate(_) => Kind::SliceTemplate,
            Self::AddressPool(_) => Kind::AddressPool,
            Self::TelecomPolicy(_) => Kind::TelecomPolicy,
            Self::MobileCore(_) => Kind::MobileCore,
            Self::NetworkIntent(_) => Kind::NetworkIntent,
            Self::FleetBundle(_) => Kind::FleetBundle,
        }
    }

    /// Where and how the work goes, for the kinds that compile to work.
    pub fn delivery(&self) -> Option<Delivery<'_>> {
        match self {
            Self::TelecomPolicy(spec) => Some(spec.delivery()),
            Self::MobileCore(spec) => Some(spec.delivery()),
            Self::NetworkIntent(spec) => Some(spec.delivery()),
            Self::FleetBundle(spec) => Some(spec.delivery()),
            Self::Cluster(_) | Self::SliceTemplate(_) | Self::AddressPool(_) => None,
        }
    }

    pub fn manifests_mut(&mut self) -> Option<&mut Vec<Manifest>> {
        if let Self::FleetBundle(bundle) = self { Some(&mut bundle.manifests) } else { None }
    }

    fn decode(kind: Kind, value: Value) -> Result<Self, Problem> {
        let spec = match kind {
            Kind::Cluster => Self::Cluster(decode(value)?),
            Kind::SliceTemplate => Self::SliceTemplate(decode(value)?),
            Kind::AddressPool => Self::AddressPool(decode(value)?),
            Kind::TelecomPolicy => Self::TelecomPolicy(decode(value)?),
            Kind::MobileCore => Self::MobileCore(decode(value)?),
            Kind::NetworkIntent => Self::NetworkIntent(decode(value)?),
            Kind::FleetBundle => Self::FleetBundle(FleetBundleSpec::decode(value)?),
        };
        match &spec {
            Self::Cluster(cluster) => cluster.check()?,
            Self::AddressPool(pool) => pool.check()?,
            Self::MobileCore(core) => core.check()?,
            Self::FleetBundle(bundle) => bundle.check()?,
            Self::SliceTemplate(template) => template.check()?,
            Self::TelecomPolicy(policy) => policy.check()?,
            Self::NetworkIntent(intent) => intent.check()?,
        }
        spec.delivery().map_or(Ok(()), |delivery| delivery.check())?;
        Ok(spec)
    }

    /// The spec as users may see it: without the values of Secrets.
    pub fn redacted(&self) -> Value {
        let mut shown = self.clone();
        if let Self::FleetBundle(bundle) = &mut shown {
            bundle.redact();
        }
        json!(shown)["spec"].take()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Metadata {
    pub name: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: Labels,
    #[serde(default, skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
    /// Set by the hub, like the two times; ignored in an apply.
    #[serde(default)]
    pub generation: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub creation_timestamp: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion_timestamp: Option<Timestamp>,
}

/// A valid hub object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub metadata: Metadata,
    pub spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Envelope {
    api_version: String,
    kind: String,
    metadata: Metadata,
    /// Taken out beforehand, and named here so that a slip for it gets a hint.
    #[serde(default, rename = "spec")]
    _spec: Value,
    /// Ignored, so that the output of `get` can be applied.
    #[serde(default, rename = "status")]
    _status: Value,
}

impl Document {
    /// Applies defaults, and every check that needs no other object.
    pub fn parse(mut value: Value) -> Result<Self, Problem> {
        require(value.is_object(), "", "a document is a map with apiVersion, kind, metadata and spec")?;
        check_nesting(&value)?;
        let named = value["kind"].as_str().map(str::parse::<Kind>);
        if matches!(named, Some(Err(_))) && value["apiVersion"] != API_VERSION {
            let fix = "is not a hub kind; to send Kubernetes objects to clusters, list them in a FleetBundle's spec.manifests";
            return Err(Problem::at("kind", format!("{} {fix}", value["kind"])));
        }
        let spec = value.get_mut("spec").map(Value::take).filter(|spec| !spec.is_null()).unwrap_or(json!({}));
        let Envelope { api_version, kind: spelled, mut metadata, .. } = decode(value)?;
        let kind: Kind = spelled.parse().map_err(|message: String| Problem::at("kind", message))?;
        require(format!("{kind:?}") == spelled, "kind", &format!("write it as {kind:?}"))?;
        require(api_version == API_VERSION, "apiVersion", &format!("use {API_VERSION}"))?;
        require(
            kind.is_namespaced() || metadata.namespace.is_none(),
            "metadata.namespace",
            &format!("a {kind:?} has no namespace; remove it"),
        )?;
        metadata.namespace = kind.is_namespaced().then(|| metadata.namespace.take().unwrap_or_default());
        check_derived_names(kind, &metadata)?;
        Ok(Self { metadata, spec: Spec::decode(kind, spec).map_err(|problem| problem.under("spec"))? })
    }

    /// What no two documents of one apply may share. Each version of a template is a document of its own.
    pub fn identity(&self) -> (Id, Option<crate::values::Count>) {
        (self.id(), if let Spec::SliceTemplate(template) = &self.spec { Some(template.version) } else { None })
    }

    pub fn id(&self) -> Id {
        Id::new(self.spec.kind(), self.metadata.namespace.clone().unwrap_or_default(), self.metadata.name.clone())
    }
}

/// Services and spoke namespaces are named after these, within Kubernetes' own rules.
fn check_derived_names(kind: Kind, metadata: &Metadata) -> Result<(), Problem> {
    let name = &metadata.name;
    require(
        !matches!(kind, Kind::NetworkIntent | Kind::MobileCore)
            || (name.len() <= 50 && name.starts_with(|c: char| c.is_ascii_lowercase())),
        "metadata.name",
        "Services are named after it: start with a letter, and use at most 50 characters",
    )?;
    let tenant_fits = metadata.namespace.as_ref().is_none_or(|tenant| tenant.len() <= 50);
    require(tenant_fits, "metadata.namespace", "use at most 50 characters")
}
