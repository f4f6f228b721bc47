//! How a cluster stands.

use slicefed_crds::{
    condition::{READY, Truth},
    values::Name,
    view::ClusterStatus,
};

use super::{sites::describe_link, sources::condition};
use crate::state::{Link, Object, World};

impl World {
    pub(super) fn cluster_status(&self, object: &Object, with_detail: bool) -> ClusterStatus {
        let name: &Name = &object.metadata.name;
        let (member, observed, link) = (self.members.get(name), self.observed.get(name), self.link(name));
        let (ready, reason) = match link {
            _ if member.is_none() => (Truth::False, "NotJoined"),
            Link::Connected => (Truth::True, "Connected"),
            Link::ApiDown(_) => (Truth::False, "ApiServerDown"),
            Link::Expected => (Truth::Unknown, "HubRestarted"),
            Link::Lost { .. } => (Truth::Unknown, "AgentUnreachable"),
        };
        let message = match member {
            Some(_) => describe_link(link).into_owned(),
            None => format!("no agent has joined; make a token with `slicefed token create {name}`"),
        };
        let pause = match (self.repair_paused(name), observed.is_some_and(|observed| observed.paused_locally)) {
            (true, _) => Some(("PausedByHub", format!("until `slicefed repair resume cluster/{name}`"))),
            (false, true) => Some(("PausedLocally", "by an annotation on the agent's namespace".into())),
            (false, false) => None,
        };
        let (is_paused, (pause_reason, pause_message)) =
            (pause.is_some(), pause.unwrap_or(("Repairing", String::new())));
        let (since, is_linked) =
            (observed.map(|observed| observed.since), matches!(link, Link::Connected | Link::ApiDown(_)));
        let mut status = ClusterStatus {
            observed_generation: object.metadata.generation,
            conditions: vec![
                condition(object, READY, ready, reason, message.clone(), since),
                condition(object, "Connected", is_linked.into(), reason, message, since),
                condition(object, "RepairPaused", is_paused.into(), pause_reason, pause_message, None),
            ],
            last_report: if let Link::Lost { last_report } = link { *last_report } else { None },
            facts: member.and_then(|member| member.facts.clone()),
            ..ClusterStatus::default()
        };
        let unknown = self
            .strays
            .get(name)
            .into_iter()
            .flat_map(|strays| strays.keys())
            .filter(|id| !self.works.contains_key(*id));
        let mut is_conflicted = observed.is_some_and(|observed| observed.impostor.is_some());
        for (id, work) in self.works.iter().map(|(id, work)| (id, Some(work))).chain(unknown.map(|id| (id, None))) {
            if let Some(standing) = self.standing(id, work, name) {
                status.summary.count(standing.state);
                is_conflicted |= standing.is_conflicted;
                status.works.extend(with_detail.then(|| self.site_status(id, name, standing)));
            }
        }
        let (reason, message) =
            if is_conflicted { ("Conflicts", "see `slicefed get conflicts`") } else { ("NoConflicts", "") };
        status.conditions.push(condition(object, "Conflicted", is_conflicted.into(), reason, message.into(), None));
        status
    }
}
