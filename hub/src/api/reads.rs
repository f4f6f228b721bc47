//! Answers queries from the published world, once or whenever the answer changes.

use std::{str::FromStr, sync::Arc, time::Instant};

use jiff::Timestamp;
use slicefed_crds::hub::Id;
use slicefed_planner::{
    World,
    view::{Query, SiteFilter},
};
use slicefed_proto::v1::{ReadRequest, Reply, SiteQuery, read_request};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::{Hub, off_thread, parse, refused, reply};

pub type Answers = ReceiverStream<Result<Reply, Status>>;
type Question = Arc<dyn Fn(&World) -> Result<Reply, Status> + Send + Sync>;

fn optional<T: FromStr<Err = String>>(text: &str) -> Result<Option<T>, Status> {
    (!text.is_empty()).then(|| parse(text)).transpose()
}

fn site_filter(sites: &SiteQuery) -> Result<SiteFilter, Status> {
    let tac = sites.tac.map(TryInto::try_into).transpose().map_err(Status::invalid_argument)?;
    Ok(SiteFilter { cluster: optional(&sites.cluster)?, tac, dnn: optional(&sites.dnn)? })
}

fn question(query: read_request::Query) -> Result<Question, Status> {
    use read_request::Query::{Conflicts, Diagnose, Explain, HandOver, History, Objects, Overview};
    Ok(match query {
        Objects(objects) => {
            let query = Query {
                kind: parse(&objects.kind)?,
                namespace: optional(&objects.namespace)?,
                name: optional(&objects.name)?,
                selector: parse(&objects.selector)?,
                with_spec: objects.with_spec,
                with_detail: objects.with_detail,
            };
            Arc::new(move |world| Ok(reply(&world.items(&query))))
        }
        Overview(_) => Arc::new(|world| Ok(reply(&world.overview(Timestamp::now())))),
        Conflicts(_) => Arc::new(|world| Ok(reply(&world.conflicts(Timestamp::now())))),
        Explain(id) => {
            let id: Id = parse(&id)?;
            Arc::new(move |world| Ok(reply(&world.explain(&id, Timestamp::now()).map_err(refused)?)))
        }
        Diagnose(sites) => {
            let (id, filter): (Id, _) = (parse(&sites.id)?, site_filter(&sites)?);
            Arc::new(move |world| Ok(reply(&world.diagnose(&id, &filter, Timestamp::now()).map_err(refused)?)))
        }
        HandOver(sites) => {
            let (id, filter) = (optional(&sites.id)?, site_filter(&sites)?);
            Arc::new(move |world| Ok(reply(&world.hand_over(id.as_ref(), &filter).map_err(refused)?)))
        }
        History(id) => {
            let id: Id = parse(&id)?;
            Arc::new(move |world| Ok(reply(&world.history(&id).map_err(refused)?)))
        }
    })
}

pub(super) fn answer(hub: &Hub, request: ReadRequest) -> Result<Answers, Status> {
    let question = question(request.query.ok_or_else(|| Status::invalid_argument("give a query"))?)?;
    let (mut worlds, (sender, answers)) = (hub.engine.subscribe(), mpsc::channel(1));
    tokio::spawn(hub.shutdown.clone().run_until_cancelled_owned(async move {
        let mut last = None;
        loop {
            let (started, world, question) = (Instant::now(), worlds.borrow_and_update().clone(), question.clone());
            let answer = off_thread(move || question(&world)).await.flatten();
            let (cost, hash) = (started.elapsed(), answer.as_ref().ok().map(|reply| blake3::hash(&reply.json)));
            if hash.is_none() || hash != last {
                sender.send(answer).await.ok()?;
            }
            last = Some(hash.filter(|_| request.watch)?);
            // A watcher of something large gets at most a fifth of a core.
            if cost.as_millis() > 1 {
                tokio::time::sleep(4 * cost).await;
            }
            tokio::select! {
                changed = worlds.changed() => changed.ok()?,
                () = sender.closed() => return None::<()>,
            }
        }
    }));
    Ok(answers.into())
}
