//! What agents say, and the hub's own starts.

use std::{collections::BTreeMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use slicefed_crds::{
    hub::{Document, Id},
    limits,
    values::Name,
    work::{ClusterReport, Health, Holding, Report, Stamp},
};

use super::{AgentIdentity, Rejected};
use crate::state::{Fate, Link, Observed, Seen, Stray, Strays, World};

/// How far ahead of the hub's clock a spoke's revision may push the epoch.
const FARTHEST_EPOCH: SignedDuration = SignedDuration::from_hours(24 * 365 * 100);
/// A refused agent retries well within this.
const IMPOSTOR_MEMORY: SignedDuration = SignedDuration::from_secs(15);

/// What an agent says on connecting.
#[derive(Clone, Debug, Default)]
pub struct Hello {
    pub holdings: BTreeMap<Id, Holding>,
    pub last_epoch: u64,
}

impl World {
    /// Begins a run of the hub on what its store held. A new store gets the built-in templates, which
    /// from then on are objects like any other, so that a later release cannot change a running slice.
    pub fn start(&mut self, now: Timestamp) {
        let is_new = self.lineage.latest == Stamp::default();
        Arc::make_mut(&mut self.lineage).begin_epoch(now, 0);
        self.observed = self.members.keys().map(|name| (name.clone(), Observed::new(Link::Expected, now))).collect();
        self.replan(&Self::new(self.key), now);
        if is_new {
            let templates: Vec<serde_json::Value> =
                serde_saphyr::from_multiple(include_str!("../../templates.yaml")).expect("valid YAML");
            let templates = templates.into_iter().map(|template| Document::parse(template).expect("a valid template"));
            self.apply(templates.collect(), "slicefed", now).expect("nothing conflicts in an empty store");
        }
    }

    /// Agents that have not reconnected since the start are now taken as unreachable.
    pub fn stop_expecting(&mut self, now: Timestamp) {
        for (cluster, _) in self.observed.clone().iter().filter(|(_, observed)| observed.link == Link::Expected) {
            self.set_link(cluster, Link::Lost { last_report: None }, now);
        }
    }

    fn set_link(&mut self, cluster: &Name, link: Link, now: Timestamp) {
        if self.observed.get(cluster).is_some_and(|observed| observed.link != link) {
            let observed = &mut self.observed[cluster];
            if !(observed.link.is_unreachable() && link.is_unreachable()) {
                observed.since = now;
            }
            observed.link = link;
        }
    }

    pub fn connect(&mut self, agent: &AgentIdentity, hello: &Hello, now: Timestamp) -> Result<(), Rejected> {
        let cluster = &agent.cluster;
        let latest = hello.holdings.values().map(|holding| holding.revision.stamp).max().unwrap_or_default();
        if latest.epoch > (now + FARTHEST_EPOCH).as_millisecond().unsigned_abs()
            || hello.holdings.len() > limits::CLUSTER_WORKS
        {
            return Err(Rejected::Invalid(
                "the agent holds more works, or later revisions, than a hub can have sent".into(),
            ));
        }
        self.recognise(agent, now)?;
        // Orders must outrank what the cluster holds, even if this hub's clock is behind the one that sent it.
        if latest > self.lineage.latest {
            Arc::make_mut(&mut self.lineage).begin_epoch(now, latest.epoch);
        }

        let (known, mut strays) = (self.strays.get(cluster).cloned().unwrap_or_default(), Strays::new());
        let mut has_lost_history =
            hello.last_epoch != 0 && !self.lineage.knows(Stamp { epoch: hello.last_epoch, sequence: 0 });
        for (work, holding) in &hello.holdings {
            let stamp = holding.revision.stamp;
            let is_same = |stray: &&Stray| stray.holding.revision.stamp == stamp || stray.fate == Fate::Removing(stamp);
            if let Some(stray) = known.get(work).filter(is_same) {
                strays.insert(work.clone(), stray.clone());
            } else if self.is_stray(work, cluster, holding) {
                has_lost_history |= !self.lineage.knows(stamp);
                let receipt = holding
                    .receipt
                    .clone()
                    .filter(|receipt| receipt.signature == self.key.sign(work, cluster, &receipt.allocation));
                strays.insert(
                    work.clone(),
                    Stray { holding: Holding { receipt, ..holding.clone() }, fate: Fate::Undecided },
                );
            }
        }
        for (work, _) in strays.iter().filter(|(_, stray)| stray.holding.removed && stray.fate == Fate::Undecided) {
            // Its addresses may have gone to another slice since, so if it is sent again it must start afresh.
            if self.site(work, cluster).is_some_and(|site| site.removal.is_none()) {
                self.drop_site(work, cluster);
            }
        }
        if strays.is_empty() {
            self.strays.remove(cluster);
        } else {
            self.strays.insert(cluster.clone(), Arc::new(strays));
        }

        let impostor = self.observed.get(cluster).and_then(|observed| observed.impostor.clone());
        self.observed.insert(cluster.clone(), Observed { impostor, ..Observed::new(Link::Connected, now) });
        if has_lost_history || self.lineage.unheard.contains(cluster) {
            let silent = self
                .observed
                .iter()
                .filter(|(_, observed)| matches!(observed.link, Link::Expected | Link::Lost { last_report: None }));
            let unheard = &mut Arc::make_mut(&mut self.lineage).unheard;
            unheard.remove(cluster);
            if has_lost_history && unheard.is_empty() {
                unheard.extend(silent.map(|(name, _)| name.clone()));
            }
        }
        Ok(())
    }

    fn is_stray(&self, work: &Id, cluster: &Name, holding: &Holding) -> bool {
        let is_known = self.lineage.knows(holding.revision.stamp);
        match holding.removed {
            true => !is_known && self.objects.contains_key(work),
            false => !is_known || self.site(work, cluster).is_none(),
        }
    }

    /// Reports about work that the hub neither ordered nor was told of are dropped.
    pub fn report(
        &mut self,
        cluster: &Name,
        about_cluster: Option<ClusterReport>,
        works: Vec<(Id, Report)>,
        now: Timestamp,
    ) {
        if matches!(self.link(cluster), Link::Expected | Link::Lost { .. }) {
            return;
        }
        if let Some(ClusterReport { facts, api_error, paused_locally }) = about_cluster {
            self.set_link(cluster, api_error.map_or(Link::Connected, Link::ApiDown), now);
            self.observed[cluster].paused_locally = paused_locally;
            if facts.is_some() && self.members.get(cluster).is_some_and(|member| member.facts != facts) {
                Arc::make_mut(&mut self.members[cluster]).facts = facts;
            }
        }
        for (work, report) in works {
            if self.site(&work, cluster).is_some() || self.stray(&work, cluster).is_some() {
                let reports = &mut self.observed[cluster].reports;
                let state = |report: &Report| (report.revision, report.outcome.health);
                let since = reports
                    .get(&work)
                    .filter(|seen| state(&seen.report) == state(&report))
                    .map_or(now, |seen| seen.since);
                reports.insert(work, Arc::new(Seen { report, since }));
            }
        }
    }

    pub fn disconnect(&mut self, cluster: &Name, last_report: Timestamp, now: Timestamp) {
        self.set_link(cluster, Link::Lost { last_report: Some(last_report) }, now);
    }

    /// Notes that `other` was refused for presenting a cluster's identity.
    pub fn note_impostor(&mut self, cluster: &Name, other: String, now: Timestamp) {
        if let Some(observed) = self.observed.get_mut(cluster) {
            observed.impostor = Some((other, now + IMPOSTOR_MEMORY));
        }
    }

    /// Each cluster that has an impostor, and when that will count as gone unless it tries again.
    pub(crate) fn impostors(&self) -> impl Iterator<Item = (&Name, Timestamp)> {
        self.observed.iter().filter_map(|(cluster, observed)| Some((cluster, observed.impostor.as_ref()?.1)))
    }

    pub(crate) fn forget_impostors(&mut self, now: Timestamp) {
        let gone: Vec<_> = self.impostors().filter(|(_, until)| *until <= now).map(|(name, _)| name.clone()).collect();
        gone.iter().for_each(|cluster| self.observed[cluster].impostor = None);
    }

    /// A confirmed removal needs no further report.
    pub(crate) fn drop_removed_report(&mut self, work: &Id, cluster: &Name) {
        let report = self.observed.get(cluster).and_then(|observed| observed.reports.get(work));
        let is_settled = self.site(work, cluster).is_none() && self.stray(work, cluster).is_none();
        if is_settled && report.is_some_and(|seen| seen.report.outcome.health == Health::Removed) {
            self.observed[cluster].reports.remove(work);
        }
    }
}
