use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::placement::check_selector;
use crate::{
    is_default,
    problem::{Problem, require},
    selector::Selector,
    values::{LabelKey, Name, Period, Portion, TimeOfDay},
};

/// How a change reaches clusters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Rollout {
    /// Clusters that may be changing at once. `100%` sends to all with no health gate and no rollback.
    pub max_unavailable: Portion,
    /// A second budget, for each value of a label such as `region`.
    #[serde(skip_serializing_if = "is_default")]
    pub max_unavailable_per: Option<GroupBudget>,
    /// In order. Clusters in no stage go last.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 32))]
    pub stages: Vec<Stage>,
    /// How long a cluster may take to become healthy on a new revision.
    pub progress_deadline: Period,
    /// How long a reported failure may last before the change is rolled back.
    pub failure_grace: Period,
    /// When running work may change, in each cluster's time zone. Any time, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub windows: Vec<Window>,
}

impl Default for Rollout {
    fn default() -> Self {
        Self {
            max_unavailable: Portion::Percent(25),
            max_unavailable_per: None,
            stages: Vec::new(),
            progress_deadline: Period::seconds(600),
            failure_grace: Period::seconds(10),
            windows: Vec::new(),
        }
    }
}

impl Rollout {
    /// Whether health decides anything.
    pub fn is_gated(&self) -> bool {
        self.max_unavailable != Portion::Percent(100) || self.max_unavailable_per.is_some() || !self.stages.is_empty()
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        require(self.progress_deadline.get().is_positive(), "progressDeadline", "must be longer than zero")?;
        require(self.stages.len() <= 32, "stages", "use at most 32 stages")?;
        for (index, stage) in self.stages.iter().enumerate() {
            let path = format!("stages.{index}");
            let unique = self.stages[..index].iter().all(|earlier| earlier.name != stage.name);
            require(unique, &format!("{path}.name"), "an earlier stage has this name")?;
            check_selector(stage.cluster_selector.as_ref()).map_err(|problem| problem.under(&path))?;
        }
        self.windows.iter().enumerate().try_for_each(|(index, window)| {
            require(window.start != window.end, &format!("windows.{index}.end"), "must differ from start")
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupBudget {
    pub label: LabelKey,
    pub value: Portion,
}

/// Takes its clusters from those that no earlier stage took.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Stage {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster_selector: Option<Selector>,
    /// At most this many clusters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<Portion>,
    /// Replaces the rollout's budget. A percentage is of this stage's clusters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_unavailable: Option<Portion>,
    /// How long the stage must stay healthy before the next begins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub soak: Period,
    /// The stage begins only after `slicefed rollout approve`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub approval: bool,
}

/// Ends on the next day if `end` is before `start`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// The days on which it opens. Every day, if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub days: Vec<Day>,
    pub start: TimeOfDay,
    pub end: TimeOfDay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}
