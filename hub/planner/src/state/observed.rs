use std::sync::Arc;

use imbl::OrdMap;
use jiff::Timestamp;
use slicefed_crds::{
    hub::Id,
    values::Name,
    work::{Outcome, Report, Stamp},
};

use super::World;

/// What an agent has told this run of the hub.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub link: Link,
    /// When the cluster last became reachable or unreachable.
    pub since: Timestamp,
    pub paused_locally: bool,
    pub reports: OrdMap<Id, Arc<Seen>>,
    /// Another cluster that presents this one's identity, and until when to say so.
    pub impostor: Option<(String, Timestamp)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// The hub has just started. The agent is neither trusted to be well nor given up on.
    Expected,
    Connected,
    /// The agent is connected, but cannot use its API server.
    ApiDown(String),
    Lost {
        last_report: Option<Timestamp>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seen {
    pub report: Report,
    /// When this revision came to have this health.
    pub since: Timestamp,
}

impl Observed {
    pub(crate) fn new(link: Link, since: Timestamp) -> Self {
        Self { link, since, paused_locally: false, reports: OrdMap::new(), impostor: None }
    }
}

impl Link {
    pub fn is_unreachable(&self) -> bool {
        matches!(self, Self::ApiDown(_) | Self::Lost { .. })
    }
}

impl World {
    pub fn link(&self, cluster: &Name) -> &Link {
        self.observed.get(cluster).map_or(&Link::Lost { last_report: None }, |observed| &observed.link)
    }

    /// The last report about exactly this order, however stale.
    pub(crate) fn last_seen(&self, work: &Id, cluster: &Name, order: Stamp) -> Option<&Seen> {
        self.observed
            .get(cluster)?
            .reports
            .get(work)
            .map(Arc::as_ref)
            .filter(|seen| seen.report.revision.stamp == order)
    }

    /// How exactly this order stands now. Nothing is known of a cluster that is not connected.
    pub(crate) fn outcome(&self, work: &Id, cluster: &Name, order: Stamp) -> Option<&Outcome> {
        let seen = self.last_seen(work, cluster, order).filter(|_| *self.link(cluster) == Link::Connected);
        seen.map(|seen| &seen.report.outcome)
    }

    pub(crate) fn is_settling(&self) -> bool {
        self.observed.values().any(|observed| observed.link == Link::Expected)
    }
}
