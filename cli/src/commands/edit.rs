//! Commands that change one part of an object.

use anyhow::{Result, bail, ensure};
use clap::ArgAction;
use slicefed_crds::{
    hub::{self as api, Id, TaintEffect},
    values::{LabelKey, LabelValue},
    view::{Change, Written},
};
use slicefed_proto::{to_json, v1::EditRequest};

use super::report_written;
use crate::{
    hub::Hub,
    output::words,
    targets::{self, Selection, value},
};

#[derive(clap::Args)]
pub struct Label {
    /// The objects, then KEY=VALUE to set a label or KEY- to remove one
    #[arg(value_name = "KIND/NAME KEY=VALUE", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// With =false, refuse to change a label that has another value
    #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value_t = true, default_missing_value = "true", value_name = "BOOL")]
    overwrite: bool,
}

#[derive(clap::Args)]
pub struct Taint {
    /// The clusters, then KEY[=VALUE]:NoSchedule|NoExecute to set a taint or KEY- to remove one
    #[arg(value_name = "CLUSTER KEY[=VALUE]:EFFECT", required = true)]
    words: Vec<String>,
}

#[derive(clap::Args)]
pub struct Clusters {
    /// The clusters, as cluster/NAME or NAME
    #[arg(value_name = "CLUSTER", required = true)]
    words: Vec<String>,
}

#[derive(clap::Subcommand)]
pub enum Repair {
    /// Report drift, but leave it as it is
    Pause(Clusters),
    /// Repair drift again
    Resume(Clusters),
}

impl Label {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let (objects, changes) = split_changes(&self.words, "KEY=VALUE or KEY-")?;
        let request = EditRequest { overwrite: self.overwrite, ..label_edit(changes)? };
        edit(hub, &self.selection.resolve(objects, hub).await?, request, "labeled").await
    }
}

impl Taint {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let (clusters, changes) = split_changes(&self.words, "KEY[=VALUE]:EFFECT or KEY-")?;
        let request = taint_edit(changes)?;
        let done = if request.add_taints.is_empty() { "untainted" } else { "tainted" };
        edit(hub, &targets::clusters(clusters)?, request, done).await
    }
}

impl Clusters {
    pub async fn cordon(self, hub: &Hub) -> Result<()> {
        self.edit(hub, EditRequest { cordoned: Some(true), ..Default::default() }, "cordoned").await
    }

    pub async fn uncordon(self, hub: &Hub) -> Result<()> {
        let request = EditRequest { cordoned: Some(false), drained: Some(false), ..Default::default() };
        self.edit(hub, request, "uncordoned").await
    }

    pub async fn drain(self, hub: &Hub) -> Result<()> {
        self.edit(hub, EditRequest { drained: Some(true), ..Default::default() }, "draining").await
    }

    async fn edit(self, hub: &Hub, request: EditRequest, done: &str) -> Result<()> {
        edit(hub, &targets::clusters(&self.words)?, request, done).await
    }
}

impl Repair {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let (clusters, paused, done) = match self {
            Self::Pause(clusters) => (clusters, true, "repair paused"),
            Self::Resume(clusters) => (clusters, false, "repair resumed"),
        };
        clusters.edit(hub, EditRequest { repair_paused: Some(paused), ..Default::default() }, done).await
    }
}

async fn edit(hub: &Hub, ids: &[Id], request: EditRequest, done: &str) -> Result<()> {
    for id in ids {
        let request = EditRequest { id: id.to_string(), ..request.clone() };
        let written: Written = hub.ask(async |admin| admin.edit(request).await).await?;
        let unchanged = written.applied.first().is_some_and(|applied| applied.change == Change::Unchanged);
        report_written(&written, &format!("{} {}", words::name(id), if unchanged { "unchanged" } else { done }))?;
    }
    Ok(())
}

/// No name holds `=` or `:`, or ends with `-`.
fn split_changes<'a>(words: &'a [String], form: &str) -> Result<(&'a [String], &'a [String])> {
    match words.iter().position(|word| word.contains(['=', ':']) || word.ends_with('-')) {
        Some(first) => Ok(words.split_at(first)),
        None => bail!("give at least one change, as {form}"),
    }
}

pub fn label(text: &str) -> Result<(String, String)> {
    let Some((key, text)) = text.split_once('=') else { bail!("{text:?} is not a label: write it as KEY=VALUE") };
    Ok((value::<LabelKey>(key)?.to_string(), value::<LabelValue>(text)?.to_string()))
}

fn label_edit(changes: &[String]) -> Result<EditRequest> {
    let mut request = EditRequest::default();
    for change in changes {
        match change.strip_suffix('-').filter(|key| !key.contains('=')) {
            Some(key) => request.remove_labels.push(value::<LabelKey>(key)?.to_string()),
            None => request.set_labels.extend([label(change)?]),
        }
    }
    let distinct = request.set_labels.len() + request.remove_labels.len() == changes.len()
        && request.remove_labels.iter().all(|key| !request.set_labels.contains_key(key));
    ensure!(distinct, "give each label once");
    Ok(request)
}

fn taint_edit(changes: &[String]) -> Result<EditRequest> {
    let mut request = EditRequest::default();
    for change in changes {
        if let Some(taint) = change.strip_suffix('-') {
            let key = taint.split(['=', ':']).next().unwrap_or_default();
            request.remove_taints.push(value::<LabelKey>(key)?.to_string());
            continue;
        }
        let (pair, effect) = match change.rsplit_once(':') {
            Some((pair, "NoSchedule")) => (pair, TaintEffect::NoSchedule),
            Some((pair, "NoExecute")) => (pair, TaintEffect::NoExecute),
            _ => bail!("{change:?} is not a taint: end it with :NoSchedule or :NoExecute"),
        };
        let (key, text) = pair.split_once('=').map_or((pair, None), |(key, text)| (key, Some(text)));
        let taint = api::Taint { key: value(key)?, value: text.map(value).transpose()?, effect };
        request.add_taints.push(to_json(&taint));
    }
    Ok(request)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::targets::tests::words;

    #[test]
    fn labels_are_set_and_removed_in_one_edit() {
        let line = words("cluster edge-1 example.com/tier=edge empty= old-");
        let (objects, changes) = split_changes(&line, "").unwrap();
        let request = label_edit(changes).unwrap();
        assert_eq!(objects, words("cluster edge-1"));
        assert_eq!((&*request.set_labels["example.com/tier"], &*request.set_labels["empty"]), ("edge", ""));
        assert_eq!(request.remove_labels, ["old"]);
        for line in ["a=1 a=2", "a=1 a-", "a=b-", "=b", "a=1 b"] {
            assert!(label_edit(&words(line)).is_err(), "{line}");
        }
    }

    #[test]
    fn taints_are_written_as_for_kubectl() {
        let request = taint_edit(&words("gpu=a100:NoExecute old- older:NoSchedule-")).unwrap();
        assert_eq!(request.add_taints, [br#"{"key":"gpu","value":"a100","effect":"NoExecute"}"#]);
        assert_eq!(request.remove_taints, ["old", "older"]);
        assert!(taint_edit(&words("gpu=a100")).is_err());
    }
}
