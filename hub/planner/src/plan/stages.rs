//! Sorts the clusters that a rollout concerns into its stages.

use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Rollout, Stage},
    values::{LabelValue, Name},
    work::Health,
};

use crate::state::{Link, Site, Version, Want, Work, World};

/// One cluster's part in a rollout.
pub(crate) struct Entry<'a> {
    pub name: &'a Name,
    /// Absent for a first placement.
    pub site: Option<&'a Site>,
    /// What it is due.
    pub draft: Option<&'a Version>,
    pub link: &'a Link,
    /// The health of its latest order, and since when. Only a connected cluster has one.
    pub health: Option<(Health, Timestamp)>,
    /// It is on trial, and has reported on that order.
    pub acknowledged: bool,
    /// An index into the stages; one past the last for clusters in none.
    pub stage: usize,
    /// Its value of the label in `maxUnavailablePer`.
    pub group: Option<&'a LabelValue>,
}

impl Entry<'_> {
    pub fn is_ready(&self) -> bool {
        matches!(self.health, Some((Health::Ready, _)))
    }

    /// Only work that has run can be made unavailable.
    pub fn has_run(&self) -> bool {
        self.site
            .is_some_and(|site| site.good.is_some() || site.trial.as_ref().is_some_and(|trial| trial.has_been_ready))
    }

    pub fn is_on_trial(&self) -> bool {
        self.site.is_some_and(|site| site.trial.is_some())
    }

    /// A superseded change has taken it down already, so the newer one can only help.
    pub fn needs_rescue(&self) -> bool {
        let trial = self.site.and_then(|site| site.trial.as_ref()).filter(|_| self.draft.is_some());
        let is_down = trial.is_some_and(|trial| !trial.has_been_ready || trial.unwell_since.is_some());
        is_down && self.has_run() && !self.link.is_unreachable()
    }

    /// The rollout has changed it, or will.
    pub fn is_affected(&self) -> bool {
        self.draft.is_some() || self.is_on_trial()
    }
}

/// Every cluster that has the work or is due it, in the order in which they should change.
pub(crate) fn entries<'a>(world: &'a World, id: &Id, work: &'a Work, rollout: &Rollout) -> Vec<Entry<'a>> {
    let labels = |name: &Name| world.cluster(name).map(|cluster| &cluster.object.metadata.labels);
    let running =
        work.sites.iter().filter(|(_, site)| site.removal.is_none()).map(|(name, site)| (name, Some(&**site)));
    let arriving = work.pending.keys().filter(|name| work.sites.get(*name).is_none_or(|site| site.removal.is_some()));
    let mut entries: Vec<_> = (running.chain(arriving.map(|name| (name, None))))
        .filter_map(|(name, site)| {
            let draft = match work.pending.get(name).map(|pending| &pending.want) {
                Some(Want::Put(draft)) => Some(&**draft),
                Some(Want::Remove { .. } | Want::Nothing) => return None,
                None => None,
            };
            let (link, seen) = (world.link(name), site.and_then(|site| world.last_seen(id, name, site.order)));
            let health = seen.filter(|_| *link == Link::Connected).map(|seen| (seen.report.outcome.health, seen.since));
            let group = rollout.max_unavailable_per.as_ref().and_then(|budget| labels(name)?.get(&budget.label));
            let trial = site.and_then(|site| site.trial.as_ref());
            Some(Entry {
                name,
                site,
                draft,
                link,
                health,
                acknowledged: trial.is_some_and(|trial| trial.has_been_ready || trial.unwell_since.is_some()),
                stage: rollout.stages.len(),
                group,
            })
        })
        .collect();
    // Clusters already changed keep their stage. A canary should be one whose health says something.
    entries.sort_by_key(|entry| {
        let started =
            entry.is_on_trial() && entry.draft.is_none() && (entry.acknowledged || !entry.link.is_unreachable());
        (
            !started,
            !entry.needs_rescue(),
            !entry.is_affected(),
            entry.link.is_unreachable(),
            !entry.is_ready(),
            entry.name,
        )
    });

    let total = entries.len();
    for (index, stage) in rollout.stages.iter().enumerate() {
        let room = stage.count.map_or(total, |count| count.of(total));
        let is_passed = work.progress.passed.contains(&stage.name);
        let belongs = |entry: &&mut Entry| match entry
            .site
            .and_then(|site| site.trial.as_ref())
            .filter(|_| entry.draft.is_none())
        {
            Some(trial) => trial.stage.as_ref() == Some(&stage.name),
            None => !is_passed && selects(stage, labels(entry.name)),
        };
        entries
            .iter_mut()
            .filter(|entry| entry.stage > index)
            .filter(belongs)
            .take(room)
            .for_each(|entry| entry.stage = index);
    }
    entries
}

fn selects(stage: &Stage, labels: Option<&slicefed_crds::values::Labels>) -> bool {
    stage.cluster_selector.as_ref().is_none_or(|selector| labels.is_some_and(|labels| selector.matches(labels)))
}

/// How many clusters may be changing at once during a stage.
pub(crate) fn budget(rollout: &Rollout, stage: usize, entries: &[Entry]) -> usize {
    match rollout.stages.get(stage).and_then(|stage| stage.max_unavailable) {
        Some(own) => own.of(entries.iter().filter(|entry| entry.stage == stage).count()),
        None => rollout.max_unavailable.of(entries.len()),
    }
}
