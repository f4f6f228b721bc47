//! Follows objects until they reach a goal.

mod goal;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, anyhow};
use futures::{StreamExt, stream};
use slicefed_crds::{
    hub::{Id, Kind},
    values::Period,
    view::Item,
};

use goal::Milestone;
pub use goal::{Goal, Standing};

use crate::{
    hub::{Hub, Query, Update},
    output::{Progress, words},
};

/// How many of the objects that are still pending a timeout describes.
const PENDING_SHOWN: usize = 10;

/// With no timeout it waits for ever; with one of zero it looks once.
pub async fn until(hub: &Hub, ids: &[Id], goal: &Goal, timeout: Option<Period>) -> Result<()> {
    let pending = ids.iter().map(|id| (id.clone(), Seen::default())).collect();
    let mut wait = Wait { goal, total: ids.len(), pending, outage: None, progress: Progress::new() };
    let Some(timeout) = timeout else { return wait.follow(hub, queries(ids)).await };
    if timeout.get().is_zero() {
        for query in queries(ids) {
            wait.observe(query.kind, &hub.read::<Vec<Item>>((&query).into()).await?)?;
        }
    } else if let Ok(result) = tokio::time::timeout(timeout.get().unsigned_abs(), wait.follow(hub, queries(ids))).await
    {
        return result;
    }
    if wait.pending.is_empty() { Ok(()) } else { Err(anyhow!(wait.timeout_message(timeout))) }
}

/// One query per kind, as narrow as covers its objects: thousands of objects need no more streams than six.
fn queries(ids: &[Id]) -> Vec<Query> {
    let covering = |kind| {
        let of_kind: Vec<_> = ids.iter().filter(|id| id.kind == kind).collect();
        let (first, others) = of_kind.split_first()?;
        let shared = others.iter().all(|id| id.namespace == first.namespace).then_some(&first.namespace);
        Some(if others.is_empty() { Query::one(first) } else { Query::all(kind, shared) })
    };
    Kind::ALL.into_iter().filter_map(covering).collect()
}

#[derive(Default)]
struct Seen {
    state: String,
    milestone: Option<Milestone>,
}

struct Wait<'a> {
    goal: &'a Goal,
    total: usize,
    pending: BTreeMap<Id, Seen>,
    /// Why the hub is out of reach.
    outage: Option<String>,
    progress: Progress,
}

impl Wait<'_> {
    async fn follow(&mut self, hub: &Hub, queries: Vec<Query>) -> Result<()> {
        let watch = |query: Query| hub.watch::<Vec<Item>>((&query).into()).map(move |update| (query.kind, update));
        let mut updates = stream::select_all(queries.into_iter().map(watch));
        while !self.pending.is_empty()
            && let Some((kind, update)) = updates.next().await
        {
            match update? {
                Update::Answer(items) => self.observe(kind, &items)?,
                Update::Interrupted(cause) => {
                    if self.outage.is_none() {
                        self.progress.changed(&format!("{cause}; trying again"))?;
                    }
                    self.outage = Some(cause);
                }
            }
        }
        Ok(())
    }

    fn observe(&mut self, kind: Kind, items: &[Item]) -> Result<()> {
        let reconnected = self.outage.take().is_some();
        let items: HashMap<_, _> = items.iter().map(|item| (item.id(), item)).collect();
        let mut reached = Vec::new();
        for (id, last) in self.pending.iter_mut().filter(|(id, _)| id.kind == kind) {
            match self.goal.judge(id, items.get(id).copied())? {
                Standing::Reached => reached.push(id.clone()),
                Standing::Pending { state, milestone } => {
                    let (line, is_new) = (format!("{}: {state}", words::name(id)), state != last.state);
                    if reconnected || is_new && last.milestone.as_ref() != Some(&milestone) {
                        self.progress.changed(&line)?;
                    } else if is_new {
                        self.progress.passing(&line);
                    }
                    if self.total == 1 {
                        self.progress.measure(milestone.ready, milestone.total);
                    }
                    *last = Seen { state, milestone: Some(milestone) };
                }
            }
        }
        for id in reached {
            self.pending.remove(&id);
            self.progress.announce(&format!("{} {}", words::name(&id), self.goal.reached()))?;
            self.progress.measure(self.total - self.pending.len(), self.total);
        }
        Ok(())
    }

    fn timeout_message(&self, timeout: Period) -> String {
        let mut lines = vec![format!("timed out after {timeout} waiting for {}", self.goal)];
        lines.extend(self.outage.clone());
        for (id, Seen { state, .. }) in self.pending.iter().take(PENDING_SHOWN) {
            lines.push(words::clauses([&id.argument(), state]));
        }
        if self.pending.len() > PENDING_SHOWN {
            lines.push(format!("and {} more", self.pending.len() - PENDING_SHOWN));
        }
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_gets_the_narrowest_query_that_covers_it() {
        let ids = ["cluster/a", "intent/x/a", "intent/x/b", "bundle/x/a", "bundle/y/a"].map(|id| id.parse().unwrap());
        let intents = Query::all(Kind::NetworkIntent, Some(&"x".parse().unwrap()));
        assert_eq!(queries(&ids), [Query::one(&ids[0]), intents, Query::all(Kind::FleetBundle, None)]);
    }
}
