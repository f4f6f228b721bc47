//! How one work stands in one cluster.

use std::borrow::Cow;

use jiff::Timestamp;
use slicefed_crds::{
    hub::Id,
    provider::GTP5G_LABEL,
    values::Name,
    view::{SiteState, SiteStatus},
    work::{Health, Outcome},
};

use crate::state::{Fate, Link, Stray, Wait, Work, World};

pub(super) struct Standing<'a> {
    pub state: SiteState,
    /// It names no cluster, so that like causes can be grouped.
    pub message: Cow<'a, str>,
    /// When it came to be so, as far as is known.
    pub since: Option<Timestamp>,
    pub is_conflicted: bool,
}

impl Work {
    /// The clusters that have the work or are due it.
    pub(super) fn clusters(&self) -> impl Iterator<Item = &Name> {
        self.sites.keys().chain(self.pending.keys().filter(|name| !self.sites.contains_key(*name)))
    }
}

impl World {
    /// `None` where the work neither is nor should be.
    pub(super) fn standing(&self, id: &Id, work: Option<&Work>, cluster: &Name) -> Option<Standing<'_>> {
        let (site, pending) =
            (work.and_then(|work| work.sites.get(cluster)), work.and_then(|work| work.pending.get(cluster)));
        let stray = self.blocking_stray(id, cluster);
        let order = match stray {
            Some(Stray { holding, fate: Fate::Adopted }) if holding.removed => return None,
            Some(Stray { fate: Fate::Removing(order), .. }) => Some(*order),
            Some(stray) => Some(stray.holding.revision.stamp),
            None if site.is_none() && pending.is_none() => return None,
            None => site.map(|site| site.order),
        };
        let is_leaving = stray
            .map_or(site.is_some_and(|site| site.removal.is_some()), |stray| matches!(stray.fate, Fate::Removing(_)));
        let seen = order.and_then(|order| self.last_seen(id, cluster, order));
        let wait = pending.map(|pending| &pending.wait).filter(|wait| **wait != Wait::Stray);
        let is_undecided = stray.is_some_and(|stray| stray.fate == Fate::Undecided);
        let link = self.link(cluster);

        let (state, message) = match (wait, seen.map(|seen| &seen.report.outcome)) {
            (Some(Wait::Problem(problem)), _) => (SiteState::Failed, problem.to_string().into()),
            _ if *link != Link::Connected && is_leaving => {
                (SiteState::Removing, "removal waits for the cluster to return".into())
            }
            (Some(Wait::Unreachable), _) if link.is_unreachable() => {
                (SiteState::Unknown, format!("{}; the change waits for its return", describe_link(link)).into())
            }
            _ if *link != Link::Connected => (SiteState::Unknown, describe_link(link)),
            // A change that waits must not hide trouble with what runs now.
            (Some(wait), Some(outcome))
                if !is_leaving
                    && (outcome.health == Health::Failed
                        || (outcome.health != Health::Ready && *wait == Wait::RolledBack)) =>
            {
                let (state, cause) = describe_outcome(outcome);
                (state, format!("{cause}; {}", describe_wait(id, wait)).into())
            }
            (Some(wait), _) => (SiteState::Waiting, describe_wait(id, wait).into()),
            _ if is_undecided => (
                SiteState::Waiting,
                "the cluster holds what this hub did not order; see `slicefed get conflicts`".into(),
            ),
            (_, outcome) if is_leaving => {
                (SiteState::Removing, outcome.map_or("removal is ordered", |outcome| &outcome.message).into())
            }
            (_, Some(outcome)) => describe_outcome(outcome),
            (_, None) => (SiteState::Progressing, "sent".into()),
        };
        let since = match link {
            Link::Connected => seen.map(|seen| seen.since).or(site.map(|site| site.ordered_at)),
            _ => self.observed.get(cluster).map(|observed| observed.since),
        };
        let is_conflicted =
            is_undecided || (!is_leaving && seen.is_some_and(|seen| !seen.report.outcome.conflicts.is_empty()));
        Some(Standing { state, message, since, is_conflicted })
    }

    pub(super) fn site_status(&self, id: &Id, cluster: &Name, standing: Standing) -> SiteStatus {
        let held = self.blocking_stray(id, cluster).map(|stray| &stray.holding);
        let site = self.site(id, cluster).filter(|_| held.is_none());
        SiteStatus {
            cluster: cluster.clone(),
            work: id.clone(),
            state: standing.state,
            message: standing.message.into_owned(),
            revision: held
                .map(|held| held.revision)
                .or(site.map(|site| site.revision()))
                .map(|revision| revision.to_string()),
            generation: site.map(|site| site.current.generation),
            ue_pool: site
                .and_then(|site| site.ue_pool())
                .or(held.and_then(|held| Some(held.receipt.as_ref()?.allocation.ue_pool))),
        }
    }
}

fn describe_outcome(outcome: &Outcome) -> (SiteState, Cow<'_, str>) {
    match (outcome.health, outcome.withheld()) {
        (Health::Failed, _) => (SiteState::Failed, outcome.message.as_str().into()),
        (_, Some(clash)) => (SiteState::Failed, clash.to_string().into()),
        (Health::Ready, None) => (SiteState::Ready, outcome.message.as_str().into()),
        (_, None) => (SiteState::Progressing, outcome.message.as_str().into()),
    }
}

pub(super) fn describe_link(link: &Link) -> Cow<'static, str> {
    match link {
        Link::Connected => "the agent is connected".into(),
        Link::Expected => "the hub has just started, and the agent has yet to reconnect".into(),
        Link::Lost { .. } => "the agent is not connected".into(),
        Link::ApiDown(error) => format!("the agent is connected, but its API server is not answering: {error}").into(),
    }
}

pub(super) fn describe_wait(id: &Id, wait: &Wait) -> String {
    match wait {
        Wait::Budget => "waiting for its turn within maxUnavailable".into(),
        Wait::Stage(Some(stage)) => format!("waiting for stage {stage}"),
        Wait::Stage(None) => "waiting for the named stages to finish".into(),
        Wait::Approval(stage) => format!("waiting for approval of stage {stage}"),
        Wait::Window(Some(opens)) => format!("waiting for the maintenance window at {opens}"),
        Wait::Window(None) => "waiting for a maintenance window".into(),
        Wait::Dependency(work, None) => format!("waiting for {work} to be Ready here"),
        Wait::Dependency(work, Some(cluster)) => format!("waiting for {work} to be Ready on {cluster}"),
        Wait::Unreachable => "passed over until it can be reached".into(),
        Wait::Paused => "the rollout is paused".into(),
        Wait::RolledBack => "the change was rolled back, and is not sent again".into(),
        Wait::RemovalHeld => "its removal is held for approval".into(),
        Wait::PruneHeld => "the change prunes most of its objects, and is held for approval".into(),
        Wait::Replacement => "stays until its replacement is Ready".into(),
        Wait::Stray => "the cluster holds what this hub did not order".into(),
        Wait::Unheard(cluster) => {
            format!("no addresses are handed out until {cluster} has said what it holds, or is forgotten")
        }
        Wait::Nrf(core) => format!("waiting for the NRF of {core} to have an address"),
        Wait::Facts => "waiting for its agent to report the cluster's own address ranges".into(),
        Wait::Gtp5g => format!("waiting for a node with gtp5g: the label {GTP5G_LABEL}, or spec.site.gtp5g"),
        Wait::Restart(opens) => {
            let window = opens.map_or(String::new(), |opens| format!("the maintenance window at {opens}, or "));
            format!(
                "restarting a serving AMF or SMF drops its users, so the change waits for {window}`slicefed rollout approve {}`",
                id.argument()
            )
        }
        Wait::Withdrawal(core, until) => {
            format!("waiting for {core} to stop serving the slice, until {until:.0} at the latest")
        }
        Wait::Heir(work) => format!("waiting for {work} to take over one of its objects"),
        Wait::Sessions(until) => format!("waiting for its sessions to end, until {until:.0} at the latest"),
        Wait::Problem(problem) => problem.to_string(),
    }
}
