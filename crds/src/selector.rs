//! Kubernetes label selectors, as fields and as `-l` text.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    problem::{Problem, require},
    values::{LabelKey, LabelValue, Labels},
};

/// Matches when every requirement holds. An empty selector matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Selector {
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    #[schemars(with = "std::collections::BTreeMap<String, LabelValue>")]
    pub match_labels: Labels,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub key: LabelKey,
    pub operator: Operator,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<LabelValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Selector {
    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.matches(labels))
    }

    pub fn check(&self) -> Result<(), Problem> {
        self.match_expressions.iter().enumerate().try_for_each(|(index, requirement)| {
            require(
                matches!(requirement.operator, Operator::In | Operator::NotIn) != requirement.values.is_empty(),
                &format!("matchExpressions.{index}.values"),
                "In and NotIn need values; Exists and DoesNotExist take none",
            )
        })
    }

    /// Every requirement, with `matchLabels` spelled as `In`.
    pub fn requirements(&self) -> impl Iterator<Item = Requirement> {
        let equal = |(key, value): (&LabelKey, &LabelValue)| Requirement {
            key: key.clone(),
            operator: Operator::In,
            values: vec![value.clone()],
        };
        self.match_labels.iter().map(equal).chain(self.match_expressions.iter().cloned())
    }
}

impl Requirement {
    pub fn matches(&self, labels: &Labels) -> bool {
        let value = labels.get(&self.key);
        match self.operator {
            Operator::In => value.is_some_and(|value| self.values.contains(value)),
            Operator::NotIn => value.is_none_or(|value| !self.values.contains(value)),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = &self.key;
        match (self.operator, self.values.as_slice()) {
            (Operator::In, [value]) => write!(f, "{key}={value}"),
            (Operator::NotIn, [value]) => write!(f, "{key}!={value}"),
            (Operator::In, values) => write!(f, "{key} in ({})", values.join(",")),
            (Operator::NotIn, values) => write!(f, "{key} notin ({})", values.join(",")),
            (Operator::Exists, _) => write!(f, "{key}"),
            (Operator::DoesNotExist, _) => write!(f, "!{key}"),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.requirements().map(|requirement| requirement.to_string()).collect::<Vec<_>>().join(","))
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, operator, values) = if let Some((head, list)) = text.split_once('(') {
            let malformed =
                || format!("{text:?} is not a requirement: write it as `key in (a,b)` or `key notin (a,b)`");
            let list = list.trim_end().strip_suffix(')').ok_or_else(malformed)?;
            match head.split_whitespace().collect::<Vec<_>>()[..] {
                [key, "in"] => (key, Operator::In, list.split(',').collect()),
                [key, "notin"] => (key, Operator::NotIn, list.split(',').collect()),
                _ => return Err(malformed()),
            }
        } else if let Some((key, value)) = text.split_once("!=") {
            (key, Operator::NotIn, vec![value])
        } else if let Some((key, value)) = text.split_once("==").or(text.split_once('=')) {
            (key, Operator::In, vec![value])
        } else if let Some(key) = text.trim().strip_prefix('!') {
            (key, Operator::DoesNotExist, vec![])
        } else {
            (text, Operator::Exists, vec![])
        };
        let values = values.into_iter().map(|value| value.trim().parse()).collect::<Result<_, _>>()?;
        Ok(Self { key: key.trim().parse()?, operator, values })
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_list = false;
        let requirements = text.split(|c| {
            in_list = c == '(' || (in_list && c != ')');
            c == ',' && !in_list
        });
        Ok(Self { match_expressions: requirements.map(str::parse).collect::<Result<_, _>>()?, ..Self::default() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn every_operator_follows_kubernetes() {
        let labels: Labels = serde_json::from_str(r#"{"tier": "edge", "region": "north"}"#).unwrap();
        let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&labels);
        for text in ["", "tier=edge", "tier == edge,region in (south, north)", "zone!=a", "zone notin (a)", "!zone"] {
            assert!(matches(text), "{text}");
        }
        for text in ["tier!=edge", "zone", "tier=edge,region=south", "!tier", "zone in (a,b)", "zone="] {
            assert!(!matches(text), "{text}");
        }
        for text in ["tier in edge", "tier in (a", "a=b,,c", "=b"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_parsed_selector_prints_as_itself(text in "(a|b|!|=|,| in | notin |\\(|\\)){0,10}") {
            if let Ok(selector) = text.parse::<Selector>() {
                prop_assert_eq!(selector.to_string().parse(), Ok(selector));
            }
        }
    }
}
