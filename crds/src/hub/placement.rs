use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Id, Kind, Taint, TaintEffect};
use crate::{
    is_default, limits,
    problem::{Problem, require},
    selector::Selector,
    values::{Count, LabelKey, LabelValue, Name, Period},
};

/// Which clusters get the work. A cluster must pass every filter that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "has(self.clusterSelector) || has(self.clusterNames) || has(self.cel)", "message": "give clusterSelector, clusterNames or cel"},
    {"rule": "has(self.count) || !(has(self.spreadBy) || has(self.failoverAfter))", "message": "spreadBy and failoverAfter need count"}
]))]
pub struct Placement {
    /// `{}` selects every cluster.
    #[serde(skip_serializing_if = "is_default")]
    pub cluster_selector: Option<Selector>,
    #[serde(skip_serializing_if = "is_default")]
    pub cluster_names: Option<Vec<Name>>,
    /// A CEL expression over `name`, `labels`, `site` and `facts`.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 1024))]
    pub cel: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tolerations: Vec<Toleration>,
    /// Any this many of the matching clusters, by free capacity.
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<Count>,
    /// With `count`: spread evenly over the values of this label.
    #[serde(skip_serializing_if = "is_default")]
    pub spread_by: Option<LabelKey>,
    /// With `count`: replace a cluster that has been unreachable this long.
    #[serde(skip_serializing_if = "is_default")]
    pub failover_after: Option<Period>,
}

impl Placement {
    pub(super) fn check(&self) -> Result<(), Problem> {
        require(
            self.cluster_selector.is_some() || self.cluster_names.is_some() || self.cel.is_some(),
            "",
            "give clusterSelector, clusterNames or cel; `clusterSelector: {}` selects every cluster",
        )?;
        require(self.count.is_some() || self.spread_by.is_none(), "spreadBy", "needs `count`")?;
        require(self.count.is_some() || self.failover_after.is_none(), "failoverAfter", "needs `count`")?;
        let short = self.cel.as_ref().is_none_or(|cel| cel.len() <= limits::CEL_BYTES);
        require(short, "cel", &format!("use at most {} bytes", limits::CEL_BYTES))?;
        for (index, toleration) in self.tolerations.iter().enumerate() {
            let valid = match toleration.operator {
                TolerationOperator::Equal => toleration.key.is_some(),
                TolerationOperator::Exists => toleration.value.is_none(),
            };
            require(valid, &format!("tolerations.{index}"), "Equal needs a key; Exists takes no value")?;
        }
        check_selector(self.cluster_selector.as_ref())
    }
}

pub(super) fn check_selector(selector: Option<&Selector>) -> Result<(), Problem> {
    selector.map_or(Ok(()), Selector::check).map_err(|problem| problem.under("clusterSelector"))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Toleration {
    /// With `Exists`, no key tolerates every taint.
    #[serde(skip_serializing_if = "is_default")]
    pub key: Option<LabelKey>,
    pub operator: TolerationOperator,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<LabelValue>,
    /// Any effect, if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub effect: Option<TaintEffect>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum TolerationOperator {
    #[default]
    Equal,
    Exists,
}

impl Toleration {
    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.key.as_ref().is_none_or(|key| *key == taint.key)
            && self.effect.is_none_or(|effect| effect == taint.effect)
            && (self.operator == TolerationOperator::Exists
                || self.value.as_deref().unwrap_or_default() == taint.value.as_deref().unwrap_or_default())
    }
}

/// Another work that must be Ready before this one is sent to a cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dependency {
    #[serde(default)]
    pub kind: SourceKind,
    /// In the same tenant.
    pub name: Name,
    /// Where it must be Ready. The receiving cluster, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster: Option<Name>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SourceKind {
    #[default]
    FleetBundle,
    NetworkIntent,
    MobileCore,
}

impl Dependency {
    pub fn id(&self, tenant: &Name) -> Id {
        let kind = match self.kind {
            SourceKind::FleetBundle => Kind::FleetBundle,
            SourceKind::NetworkIntent => Kind::NetworkIntent,
            SourceKind::MobileCore => Kind::MobileCore,
        };
        Id::new(kind, tenant.clone(), self.name.clone())
    }
}
