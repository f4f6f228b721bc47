use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use slicefed_crds::{
    hub::Id,
    values::{Cidr, Name},
    view::HistoryResult,
    work::{Address, Allocation, Content, Digest, Revision, Stamp, Terms},
};

use super::{CoreSite, Hashed, Wiring};

/// The plan for one intent, bundle or core.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    pub progress: Arc<Progress>,
    /// What each cluster has been ordered to hold.
    pub sites: OrdMap<Name, Arc<Site>>,
    /// What has yet to be ordered. Like the fields below, it is derived and not stored.
    pub pending: OrdMap<Name, Pending>,
    pub standing: Standing,
    /// How many clusters an "any N" placement lacks.
    pub shortfall: usize,
    /// When time alone may change the placement.
    pub reconsider_at: Option<Timestamp>,
    /// When time alone may move the rollout.
    pub advance_at: Option<Timestamp>,
    /// When the first drain in progress runs out.
    pub drain_at: Option<Timestamp>,
    /// For a core.
    pub wiring: Arc<Wiring>,
}

/// How far a rollout has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The latest edit of anything that the recipe was made from.
    pub inputs: Stamp,
    /// Names all that decides content, clusters aside. A new recipe starts a new rollout.
    pub recipe: Digest,
    /// The edit that last changed the recipe.
    pub changed: Stamp,
    /// Some site is on trial, or the rollout has not finished for another reason.
    pub open: bool,
    /// Named stages that are done with. Changes that come later skip them.
    pub passed: BTreeSet<Name>,
    pub approved: BTreeSet<Name>,
    /// Since when the current stage has been healthy.
    pub healthy_since: Option<Timestamp>,
    pub paused: bool,
    /// Why the change was undone. It is not tried again until the user asks.
    pub rolled_back: Option<String>,
    /// By generation.
    pub results: BTreeMap<u64, HistoryResult>,
    pub guard: RemovalGuard,
    /// Clusters in which it spares objects for another work.
    pub sparing: BTreeSet<Name>,
    /// Content that may go to a cluster though it restarts a serving function.
    pub approved_restarts: BTreeSet<(Name, Digest)>,
    /// With failover: since when each cluster that has the work has been unreachable.
    #[serde(default)]
    pub outages: BTreeMap<Name, Timestamp>,
}

/// What keeps a mistake from taking a work off the fleet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemovalGuard {
    /// Removals that went ahead unasked, and when.
    pub recent: BTreeMap<Name, Timestamp>,
    pub held: BTreeSet<Name>,
    pub approved: BTreeSet<Name>,
    /// Content that may be sent though it prunes most of a work.
    pub approved_prunes: BTreeSet<Digest>,
    /// Removals that are decided, and since when they wait for a slice to drain or for an heir.
    pub draining: BTreeMap<Name, Timestamp>,
}

/// One work in one cluster. `C` is a digest while it is being loaded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site<C = Hashed<Content>> {
    pub order: Stamp,
    pub ordered_at: Timestamp,
    /// When it was first ordered.
    pub placed_at: Timestamp,
    pub current: Version<C>,
    /// The last version that proved itself here. Absent until the work has run.
    pub good: Option<Version<C>>,
    pub terms: Terms,
    pub trial: Option<Trial>,
    /// Present once it has been ordered away.
    pub removal: Option<RemovalOrder>,
    /// The most objects it has had lately, and when.
    pub peak: Option<(usize, Timestamp)>,
    /// Where its functions were last reported to be reached.
    pub endpoints: Vec<Address>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version<C = Hashed<Content>> {
    pub content: C,
    pub generation: u64,
    /// With `cluster` and `wiring`, what it was rendered from. It is not rendered again until one of them
    /// changes, so a hub that renders differently leaves running work alone.
    pub recipe: Digest,
    pub cluster: Stamp,
    pub wiring: Digest,
    /// For a slice.
    pub allocation: Option<Allocation>,
    pub core: Option<CoreSite>,
}

impl Version {
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.allocation.iter().flat_map(|held| &held.addresses).chain(self.core.iter().flat_map(|core| &core.addresses))
    }
}

/// Marks a site that the rollout in progress has touched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    /// Absent for the last, unnamed stage.
    pub stage: Option<Name>,
    /// It was failing before, so its failure says nothing about the change.
    pub was_failing: bool,
    pub has_been_ready: bool,
    /// Since when its reports have been other than Ready. Stored, so that the deadline outlasts the hub.
    pub unwell_since: Option<Timestamp>,
    pub failed_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemovalOrder {
    pub orphan: bool,
}

impl Site {
    pub fn revision(&self) -> Revision {
        Revision { stamp: self.order, content: self.current.content.digest }
    }
}

impl<C> Site<C> {
    pub fn versions(&self) -> impl Iterator<Item = &Version<C>> {
        std::iter::once(&self.current).chain(&self.good)
    }

    pub fn ue_pool(&self) -> Option<Cidr> {
        self.current.allocation.as_ref().map(|allocation| allocation.ue_pool)
    }

    pub fn try_map<T, E>(self, mut convert: impl FnMut(C) -> Result<T, E>) -> Result<Site<T>, E> {
        let Self { order, ordered_at, placed_at, current, good, terms, trial, removal, peak, endpoints } = self;
        let mut version = |Version { content, generation, recipe, cluster, wiring, allocation, core }| {
            Ok(Version { content: convert(content)?, generation, recipe, cluster, wiring, allocation, core })
        };
        let (current, good) = (version(current)?, good.map(version).transpose()?);
        Ok(Site { order, ordered_at, placed_at, current, good, terms, trial, removal, peak, endpoints })
    }
}

/// A change that a cluster is due, and why it has not been ordered yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Pending {
    pub want: Want,
    pub wait: Wait,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    Put(Arc<Version>),
    /// `relocated` work is being replaced elsewhere, because of a drain or a failover.
    Remove {
        relocated: bool,
    },
    /// It cannot be rendered. What the cluster has stays.
    Nothing,
}

impl Pending {
    pub fn draft(&self) -> Option<&Version> {
        if let Want::Put(draft) = &self.want { Some(draft) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    Budget,
    Stage(Option<Name>),
    Approval(Name),
    Window(Option<Timestamp>),
    /// In the named cluster, or else in the receiving one.
    Dependency(Id, Option<Name>),
    Unreachable,
    Paused,
    RolledBack,
    RemovalHeld,
    PruneHeld,
    Replacement,
    Stray,
    /// No address is handed out until this cluster has said what it holds.
    Unheard(Name),
    /// This core's NRF has no address yet.
    Nrf(Id),
    Gtp5g,
    /// A pool must keep clear of the ranges among them.
    Facts,
    /// It restarts a serving function, so it needs an approval or the window that opens then.
    Restart(Option<Timestamp>),
    /// Until then at the latest, for this core to stop naming the slice.
    Withdrawal(Id, Timestamp),
    /// Until then at the latest, for sessions to end.
    Sessions(Timestamp),
    /// For this work to take over an object.
    Heir(Id),
    Problem(Arc<slicefed_crds::problem::Problem>),
}

/// What the current stage waits for.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Standing {
    #[default]
    Idle,
    Rolling(Option<Name>),
    Soaking(Name, Timestamp),
    AwaitingApproval(Name),
}
