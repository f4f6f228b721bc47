//! How an intent, bundle or core stands across the fleet.

use std::{borrow::Cow, collections::BTreeMap};

use jiff::Timestamp;
use slicefed_crds::{
    condition::{Condition, READY, Truth},
    hub::{Id, Kind},
    values::Name,
    view::{Cause, Explanation, HistoryEntry, HistoryResult, Phase, RolloutStatus, SiteState, SourceStatus},
};

use super::clusters_in_words;
use crate::{
    changed_keys,
    command::Rejected,
    plan::placement::choose,
    state::{Object, Standing, Wait, Work, World},
};

/// Status stays small at any fleet size.
const CAUSES_SHOWN: usize = 10;
const CLUSTERS_NAMED: usize = 3;

pub(super) fn condition(
    object: &Object,
    kind: &str,
    status: Truth,
    reason: &str,
    message: String,
    since: Option<Timestamp>,
) -> Condition {
    let edited = object.history.last().map(|past| past.time).or(object.metadata.creation_timestamp);
    Condition {
        kind: kind.into(),
        status,
        reason: reason.into(),
        message,
        observed_generation: object.metadata.generation,
        last_transition_time: since.max(edited).unwrap_or_default(),
    }
}

impl World {
    pub fn source_status(&self, id: &Id, with_detail: bool) -> SourceStatus {
        let (object, work) = (&*self.objects[id], &self.works[id]);
        let mut status = SourceStatus { observed_generation: object.metadata.generation, ..SourceStatus::default() };
        let (mut causes, mut since, mut conflicted) = (BTreeMap::<(SiteState, Cow<str>), Vec<&Name>>::new(), None, 0);
        for cluster in work.clusters() {
            let Some(standing) = self.standing(id, Some(work), cluster) else { continue };
            status.summary.count(standing.state);
            since = since.max(standing.since);
            conflicted += usize::from(standing.is_conflicted);
            if standing.state != SiteState::Ready {
                causes.entry((standing.state, standing.message.clone())).or_default().push(cluster);
            }
            if with_detail {
                status.clusters.push(self.site_status(id, cluster, standing));
            }
        }
        let causes = causes.into_iter().take(CAUSES_SHOWN).map(|((state, message), clusters)| Cause {
            state,
            message: message.into_owned(),
            count: clusters.len(),
            clusters: clusters.into_iter().take(CLUSTERS_NAMED).cloned().collect(),
        });
        status.causes = causes.collect();
        status.rollout = rollout_status(id, object, work, &status);

        let (ready, reason, message) = readiness(id, object, work, &status);
        let RolloutStatus { phase, message: progress, .. } = &status.rollout;
        let is_moving = matches!(phase, Phase::Progressing | Phase::Soaking | Phase::Deleting);
        let (conflict_reason, conflicts) = match conflicted {
            0 => ("NoConflicts", String::new()),
            count => ("Conflicts", format!("on {}; see `slicefed get conflicts`", clusters_in_words(count))),
        };
        status.conditions = vec![
            condition(object, READY, ready, &reason, message, since),
            condition(object, "Progressing", is_moving.into(), &format!("{phase:?}"), progress.clone(), since),
            condition(object, "Conflicted", (conflicted > 0).into(), conflict_reason, conflicts, since),
        ];
        self.add_slice_status(id, &mut status, since);
        status
    }

    pub fn explain(&self, id: &Id, now: Timestamp) -> Result<Vec<Explanation>, Rejected> {
        self.find_source(id)?;
        let explanations = choose(self, id, &None, now).reasons.into_iter().map(|(cluster, reason)| Explanation {
            site: self
                .standing(id, self.works.get(id), &cluster)
                .map(|standing| self.site_status(id, &cluster, standing)),
            cluster,
            chosen: reason.is_chosen(),
            reason: reason.word(),
            message: reason.to_string(),
        });
        Ok(explanations.collect())
    }

    pub fn history(&self, id: &Id) -> Result<Vec<HistoryEntry>, Rejected> {
        let (object, work) = (self.find_source(id)?, &self.works[id]);
        let entries = object.history.iter().map(|past| HistoryEntry {
            generation: past.generation,
            author: past.author.clone(),
            time: past.time,
            cause: past.cause.clone(),
            result: work.progress.results.get(&past.generation).copied().unwrap_or(HistoryResult::Superseded),
            clusters: work.sites.values().filter(|site| site.current.generation == past.generation).count(),
        });
        Ok(entries.collect())
    }

    /// What the author of a change should hear at once: the works that it left waiting for them.
    pub fn notices(&self, before: &World) -> Vec<String> {
        let changed = changed_keys(&before.works, &self.works).filter_map(|id| self.works.get_key_value(id));
        let notices = changed.filter_map(|(id, work)| {
            let is_edited = before.objects.get(id) != self.objects.get(id) && !self.objects[id].is_deleting();
            let is_placed = self.objects[id].delivery().placement.is_some();
            let notice = match held_removals(id, work) {
                Some(held)
                    if is_edited
                        || before.works.get(id).and_then(|work| held_removals(id, work)).as_ref() != Some(&held) =>
                {
                    held
                }
                _ if is_edited && is_placed && work.clusters().next().is_none() => no_clusters(id),
                _ if is_edited && work.progress.paused => paused(id),
                _ if is_edited && work.progress.rolled_back.is_some() => {
                    format!(
                        "this content was rolled back; try it again with `slicefed rollout resume {}`",
                        id.argument()
                    )
                }
                _ => return None,
            };
            Some(format!("{}: {notice}", id.argument()))
        });
        notices.collect()
    }
}

fn no_clusters(id: &Id) -> String {
    format!("no cluster is chosen; `slicefed explain {}` says why", id.argument())
}

fn paused(id: &Id) -> String {
    format!("paused until `slicefed rollout resume {}`", id.argument())
}

fn held_removals(id: &Id, work: &Work) -> Option<String> {
    let count = |wait: Wait| work.pending.values().filter(|pending| pending.wait == wait).count();
    let what = match (count(Wait::RemovalHeld), count(Wait::PruneHeld)) {
        (0, 0) => return None,
        (clusters, 0) => format!("removal from {}", clusters_in_words(clusters)),
        (0, pruned) => format!("pruning most of its objects on {}", clusters_in_words(pruned)),
        (clusters, pruned) => {
            format!("removal from {}, and pruning most of its objects on {pruned},", clusters_in_words(clusters))
        }
    };
    Some(format!("{what} is held until `slicefed rollout approve {}`", id.argument()))
}

fn rollout_status(id: &Id, object: &Object, work: &Work, status: &SourceStatus) -> RolloutStatus {
    let tally = &status.summary;
    let cause = status.causes.first().map_or(String::new(), |cause| format!("; {cause}"));
    let so_far = format!("{} of {} clusters Ready{cause}", tally.ready, tally.total);
    let is_settled =
        tally.ready + tally.unknown == tally.total && (tally.ready > 0 || tally.total == 0) && work.shortfall == 0;
    let (phase, message) = match (&work.standing, &work.progress.rolled_back, held_removals(id, work)) {
        _ if object.is_deleting() => {
            (Phase::Deleting, format!("waiting for {} to confirm{cause}", clusters_in_words(tally.total)))
        }
        (_, Some(failure), _) => (
            Phase::RolledBack,
            format!(
                "the change failed on {failure}. Edit it, or try again with `slicefed rollout resume {}`",
                id.argument()
            ),
        ),
        (.., Some(held)) => (Phase::RemovalHeld, held),
        _ if work.progress.paused => (Phase::Paused, paused(id)),
        _ if let Some(restart) = work.pending.values().find(|pending| matches!(pending.wait, Wait::Restart(_))) => {
            (Phase::AwaitingApproval, super::sites::describe_wait(id, &restart.wait))
        }
        (Standing::AwaitingApproval(stage), ..) => {
            (Phase::AwaitingApproval, format!("stage {stage} waits for `slicefed rollout approve {}`", id.argument()))
        }
        (Standing::Soaking(stage, until), ..) => (Phase::Soaking, format!("stage {stage} soaks until {until:.0}")),
        (Standing::Idle, ..) if is_settled => (Phase::Complete, so_far),
        _ if is_settled && tally.unknown == 0 => (Phase::Complete, so_far),
        _ => (Phase::Progressing, so_far),
    };
    let stage = match &work.standing {
        Standing::Rolling(Some(stage)) | Standing::Soaking(stage, _) | Standing::AwaitingApproval(stage) => {
            Some(stage.to_string())
        }
        Standing::Rolling(None) | Standing::Idle => None,
    };
    RolloutStatus { phase, message, stage }
}

fn readiness(id: &Id, object: &Object, work: &Work, status: &SourceStatus) -> (Truth, String, String) {
    let (tally, RolloutStatus { phase, message, .. }) = (&status.summary, &status.rollout);
    let (truth, reason, message) = match (phase, status.causes.first()) {
        (Phase::Deleting | Phase::RolledBack | Phase::RemovalHeld, _) => {
            (Truth::False, format!("{phase:?}"), message.clone())
        }
        (_, Some(cause)) if cause.state == SiteState::Failed => (Truth::False, "Failed".into(), cause.to_string()),
        (_, Some(cause)) if tally.ready + tally.unknown == tally.total => {
            (Truth::Unknown, "Unreachable".into(), cause.to_string())
        }
        (_, Some(_)) => (Truth::False, format!("{phase:?}"), message.clone()),
        _ if object.delivery().placement.is_none() => {
            (Truth::True, "External".into(), "its functions run outside slicefed, which has not checked them".into())
        }
        _ if tally.total == 0 => (Truth::False, "NoClusters".into(), no_clusters(id)),
        _ if work.shortfall > 0 => {
            (Truth::False, "TooFewClusters".into(), format!("placement.count wants {} more", work.shortfall))
        }
        _ => {
            let evidence = match id.kind {
                Kind::MobileCore => {
                    "the shared functions' pods are available; whether other clusters reach them is not checked"
                }
                Kind::TelecomPolicy => "the agent enforces it",
                _ => "every object is applied, and healthy by its own status",
            };
            (Truth::True, "Ready".into(), format!("on {}, {evidence}", clusters_in_words(tally.total)))
        }
    };
    (truth, reason, message)
}
