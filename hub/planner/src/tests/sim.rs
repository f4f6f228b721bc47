//! A hub and its agents in memory.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use slicefed_crds::{
    hub::{Id, Kind},
    spoke::{NetworkSliceSpec, Role},
    values::Name,
    view::{Phase, SourceStatus},
    work::{Association, ClusterReport, Content, Health, Holding, Outcome, Reading, Report},
};

use super::documents::*;
use crate::{
    World,
    command::{AgentIdentity, Edit, Hello, Rejected, Steer},
    state::{HashKey, Hashed, Link, Token, Work},
    view::Order,
};

/// Follows its orders. An image tagged `broken` fails, one tagged `slow` never gets Ready, and the rest work.
#[derive(Clone)]
pub struct Agent {
    pub identity: AgentIdentity,
    /// A work that was removed has no content.
    pub held: BTreeMap<Id, (Holding, Option<Hashed<Content>>)>,
    /// Reported for every work, whatever its image.
    pub health: Option<Health>,
    /// What every SMF says of its UPFs.
    pub association: Option<Association>,
    last_epoch: u64,
}

impl Agent {
    pub fn tag(&self, work: &Id) -> Option<&str> {
        self.held.get(work)?.1.as_ref()?.objects.iter().find_map(|object| tag_in(object.json()))
    }

    /// A function without an interface is reached at 198.18.0.N, on the cluster `edge-N`.
    fn readings(&self, content: &Content, deployed: bool, message: &str) -> Vec<Reading> {
        let service = [198, 18, 0, self.identity.cluster.rsplit('-').next().unwrap().parse().unwrap_or(0)].into();
        let functions = content.objects.iter().flat_map(|object| {
            match object.key().kind.as_str() {
                "NetworkFunction" => vec![serde_json::from_value(object.to_value()["spec"].take()).ok()],
                "NetworkSlice" => {
                    let slice: NetworkSliceSpec = serde_json::from_value(object.to_value()["spec"].take()).unwrap();
                    vec![Some(slice.upf_function()), slice.smf_function(service, service)]
                }
                _ => Vec::new(),
            }
            .into_iter()
            .flatten()
            .map(|function| (object.key().name.clone(), function))
        });
        let readings = functions.map(|(name, function)| Reading {
            name,
            role: function.role,
            deployed,
            message: message.into(),
            addresses: function
                .role
                .planes()
                .iter()
                .map(|plane| (*plane, function.interface(*plane).map_or(service, |own| own.address)))
                .collect(),
            association: self.association.clone().filter(|_| function.role == Role::Smf),
        });
        readings.collect()
    }

    fn reports(&self) -> Vec<(Id, Report)> {
        let reports = self.held.iter().map(|(work, (holding, content))| {
            let (health, message) = match (self.health, self.tag(work)) {
                _ if holding.removed => (Health::Removed, ""),
                (Some(Health::Ready), _) => (Health::Ready, ""),
                (Some(health), _) => (health, "the site is unwell"),
                (None, Some("broken")) => (Health::Failed, "the image cannot be pulled"),
                (None, Some("slow")) => (Health::Progressing, "the pods are starting"),
                (None, _) => (Health::Ready, ""),
            };
            let functions =
                content.iter().flat_map(|content| self.readings(content, health == Health::Ready, message)).collect();
            let outcome = Outcome { health, message: message.into(), functions, ..Outcome::default() };
            (work.clone(), Report { revision: holding.revision, outcome })
        });
        reports.collect()
    }
}

/// Agents act only in [`Self::sync`], [`Self::round`], [`Self::settle`] and [`Self::pass`].
#[derive(Clone)]
pub struct Sim {
    pub world: World,
    pub now: Timestamp,
    pub agents: BTreeMap<Name, Agent>,
    /// Sees the world before and after every transaction.
    pub invariant: fn(&World, &World),
}

impl Sim {
    /// Connects `edge-1` to `edge-N`, with `region=north` for odd numbers and `south` for even.
    pub fn new(clusters: usize) -> Self {
        let now = "2026-03-02T12:00:00Z".parse().unwrap();
        let mut sim = Self { world: World::new(HashKey([7; 32])), now, agents: BTreeMap::new(), invariant: |_, _| {} };
        sim.world.start(now);
        sim.world.apply(catalog().iter().map(parse).collect(), "alice", now).unwrap();
        for number in 1..=clusters {
            sim.join(&format!("edge-{number}"), ["south", "north"][number % 2]);
        }
        sim
    }

    /// The work `a` runs everywhere with the tag `1`, and a change to `tag` has just been applied.
    pub fn changing(clusters: usize, kind: Kind, tag: &str, rollout: &Value) -> (Self, Id) {
        let mut sim = Self::new(clusters);
        sim.deploy(&source(kind, "a", "1"));
        let id = sim.apply(&staged(kind, tag, rollout));
        (sim, id)
    }

    /// Runs one transaction, and checks what must hold after any.
    pub fn change<T>(&mut self, run: impl FnOnce(&mut World, Timestamp) -> Result<T, Rejected>) -> Result<T, Rejected> {
        let (now, before) = (self.now, self.world.clone());
        let result = self.world.transact(now, |world| run(world, now));
        (self.invariant)(&before, &self.world);
        assert!(self.world.next_timer().is_none_or(|due| due > now), "a timer is in the past, so the hub would spin");
        result
    }

    pub fn observe(&mut self, run: impl FnOnce(&mut World, Timestamp)) {
        let infallible = |world: &mut World, now| {
            run(world, now);
            Ok(())
        };
        self.change(infallible).unwrap();
    }

    pub fn join(&mut self, cluster: &str, region: &str) {
        let secret = format!("{cluster} {:?}", self.world.lineage.latest);
        let key = self.world.key.digest("agent", secret.as_bytes());
        let joined = self.change(|world, now| {
            let expires = now + SignedDuration::from_mins(1);
            let token = Token { cluster: name(cluster), expires, replace: false, used_by: None };
            let labels = serde_json::from_value(json!({"region": region})).unwrap();
            world.issue_token(secret.as_bytes(), token, labels, "alice", now)?;
            world.join(secret.as_bytes(), key, cluster, now)
        });
        let agent =
            Agent { identity: joined.unwrap(), held: BTreeMap::new(), health: None, association: None, last_epoch: 0 };
        self.agents.insert(name(cluster), agent);
        self.connect(cluster);
    }

    pub fn forget(&mut self, cluster: &str) {
        self.change(|world, now| world.delete(&[Id::global(Kind::Cluster, &name(cluster))], now)).unwrap();
        self.agents.remove(&name(cluster));
    }

    pub fn agent(&mut self, cluster: &str) -> &mut Agent {
        self.agents.get_mut(&name(cluster)).unwrap()
    }

    pub fn connect(&mut self, cluster: &str) {
        let agent = self.agent(cluster).clone();
        let holdings = agent.held.iter().map(|(work, (holding, _))| (work.clone(), holding.clone())).collect();
        self.observe(|world, now| {
            world.connect(&agent.identity, &Hello { holdings, last_epoch: agent.last_epoch }, now).unwrap();
            let is_new = world.members[&agent.identity.cluster].facts.is_none();
            let about = is_new.then(|| ClusterReport { facts: Some(Default::default()), ..Default::default() });
            world.report(&agent.identity.cluster, about, agent.reports(), now);
        });
        self.agent(cluster).last_epoch = self.world.lineage.latest.epoch;
    }

    pub fn disconnect(&mut self, cluster: &str) {
        self.observe(|world, now| world.disconnect(&name(cluster), now, now));
    }

    pub fn connected(&self) -> Vec<Name> {
        self.agents.keys().filter(|cluster| *self.world.link(cluster) == Link::Connected).cloned().collect()
    }

    /// The world as the store holds it.
    pub fn stored(&self) -> World {
        let stored = |(id, work): (&Id, &Work)| {
            (id.clone(), Work { progress: work.progress.clone(), sites: work.sites.clone(), ..Work::default() })
        };
        World {
            works: self.world.works.iter().map(stored).collect(),
            observed: Default::default(),
            ..self.world.clone()
        }
    }

    /// Kills the hub and starts it `seconds` later. No agent has reconnected yet.
    pub fn crash(&mut self, seconds: i64) {
        self.now += SignedDuration::from_secs(seconds);
        self.world = self.stored();
        self.world.start(self.now);
    }

    /// A crash, after which the agents that were connected come back.
    pub fn restart(&mut self, seconds: i64) {
        let connected = self.connected();
        self.crash(seconds);
        connected.iter().for_each(|cluster| self.connect(cluster));
        self.observe(World::stop_expecting);
    }

    /// One agent takes its orders and reports.
    pub fn sync(&mut self, cluster: &str) {
        let cluster = name(cluster);
        let agent = self.agents.get_mut(&cluster).unwrap();
        for (work, order) in self.world.orders(&cluster) {
            let (receipt, content) = match &order {
                Order::Put { content, terms, .. } => (terms.receipt.clone(), Some((*content).clone())),
                Order::Remove { .. } => (None, None),
            };
            let holding = Holding {
                revision: order.revision(),
                removed: content.is_none(),
                objects: content.as_ref().map_or(0, |content| content.objects.len()),
                receipt,
            };
            agent.held.insert(work.clone(), (holding, content));
        }
        let reports = agent.reports();
        self.observe(|world, now| world.report(&cluster, None, reports, now));
    }

    pub fn round(&mut self) {
        self.connected().iter().for_each(|cluster| self.sync(cluster));
    }

    /// Runs agents until only time or a user could change anything.
    pub fn settle(&mut self) {
        for _ in 0..100 {
            let before = self.world.clone();
            self.round();
            if self.world == before {
                return;
            }
        }
        panic!("the fleet never comes to rest");
    }

    /// Moves the clock. As in the hub, the planner runs only for a timer or a report.
    pub fn pass(&mut self, seconds: i64) {
        let end = self.now + SignedDuration::from_secs(seconds);
        self.settle();
        while let Some(due) = self.world.next_timer().filter(|due| *due <= end) {
            self.now = due;
            self.observe(|_, _| {});
            self.settle();
        }
        self.now = end;
    }

    /// The error is the first refusal.
    pub fn try_apply(&mut self, document: &Value) -> Result<Id, String> {
        let applied = self.change(|world, now| {
            let applied = world.apply(vec![parse(document)], "alice", now);
            applied.map_err(|refusals| Rejected::Invalid(refusals[0].problem.to_string()))
        });
        applied.map(|_| id_of(document)).map_err(|refusal| refusal.to_string())
    }

    #[track_caller]
    pub fn apply(&mut self, document: &Value) -> Id {
        self.try_apply(document).unwrap()
    }

    /// Applies a document and lets the agents follow.
    #[track_caller]
    pub fn deploy(&mut self, document: &Value) -> Id {
        let id = self.apply(document);
        self.settle();
        id
    }

    #[track_caller]
    pub fn steer(&mut self, work: &Id, action: Steer) {
        self.change(|world, now| world.steer(work, action, "bob", now)).unwrap();
    }

    pub fn edit(&mut self, cluster: &str, edit: Edit) {
        self.change(|world, now| world.edit(&Id::global(Kind::Cluster, &name(cluster)), edit, "bob", now)).unwrap();
    }

    pub fn label(&mut self, cluster: &str, key: &str, value: &str) {
        let set_labels = serde_json::from_value(json!({key: value})).unwrap();
        self.edit(cluster, Edit { set_labels, overwrite: true, ..Edit::default() });
    }

    /// The clusters that have been ordered to run the image with this tag.
    pub fn on(&self, work: &Id, tag: &str) -> Vec<&str> {
        let sites = self.world.works[work].sites.iter().filter(|(_, site)| {
            let mut objects = site.current.content.objects.iter();
            site.removal.is_none() && objects.any(|object| tag_in(object.json()) == Some(tag))
        });
        sites.map(|(cluster, _)| &**cluster).collect()
    }

    pub fn status(&self, work: &Id) -> SourceStatus {
        self.world.source_status(work, true)
    }

    pub fn phase(&self, work: &Id) -> Phase {
        self.status(work).rollout.phase
    }

    /// What `explain` says of one cluster: its reason, then what it waits for.
    pub fn explain(&self, work: &Id, cluster: &str) -> String {
        let all = self.world.explain(work, self.now).unwrap();
        let one = all.into_iter().find(|one| *one.cluster == *cluster).unwrap();
        format!("{}: {}", one.reason, one.site.map_or(one.message, |site| site.message))
    }
}
