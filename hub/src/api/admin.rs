//! The admin service: turns requests into the planner's commands.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use slicefed_crds::{
    hub::{Document, Id},
    limits,
    problem::Problem,
    values::Labels,
    view::{Change, Preview, Refusal, Written},
};
use slicefed_planner::{
    World,
    command::{Edit, Rejected, Steer},
    state::Token,
};
use slicefed_proto::{
    credentials,
    token::JoinToken,
    v1::{admin_server::Admin, steer_request::Action, *},
};
use tonic::{Request, Response, Status};

use super::{Author, Service, from_json, off_thread, parse, reads, refused, reply};

const TOKEN_LIFE_SECONDS: u32 = 15 * 60;
const LONGEST_TOKEN_LIFE_SECONDS: u32 = 24 * 60 * 60;

type Answer = Result<Response<Reply>, Status>;

fn open<T>(request: Request<T>) -> (String, T) {
    let Author(author) = request.extensions().get().cloned().expect("only administrators reach this service");
    (author, request.into_inner())
}

fn labels(labels: &HashMap<String, String>) -> Result<Labels, Status> {
    labels.iter().map(|(key, value)| Ok((parse(key)?, parse(value)?))).collect()
}

async fn read_documents(documents: Vec<Vec<u8>>) -> Result<Result<Vec<Document>, Vec<Refusal>>, Status> {
    if documents.len() > limits::APPLY_DOCUMENTS || documents.iter().map(Vec::len).sum::<usize>() > limits::APPLY_BYTES
    {
        let limit = format!(
            "one apply holds at most {} documents and {} MiB",
            limits::APPLY_DOCUMENTS,
            limits::APPLY_BYTES >> 20
        );
        return Err(Status::invalid_argument(limit));
    }
    off_thread(move || {
        let (mut good, mut refusals) = (Vec::new(), Vec::new());
        for (document, json) in documents.into_iter().enumerate() {
            let value =
                serde_json::from_slice(&json).map_err(|error| Problem::at("", format!("malformed JSON: {error}")));
            match value.and_then(Document::parse) {
                Ok(parsed) => good.push(parsed),
                Err(problem) => refusals.push(Refusal { document, problem }),
            }
        }
        if refusals.is_empty() { Ok(good) } else { Err(refusals) }
    })
    .await
}

impl Service {
    /// Runs `change` as one transaction, and adds what it left waiting for the user.
    async fn write(
        &self,
        change: impl FnOnce(&mut World, Timestamp) -> Result<Written, Rejected> + Send + 'static,
    ) -> Answer {
        let written = self.0.engine.command(|world, now| {
            let before = world.clone();
            let mut written = world.transact(now, |world| change(world, now))?;
            written.notices.extend(world.notices(&before));
            Ok(written)
        });
        Ok(Response::new(reply(&written.await?.map_err(refused)?)))
    }
}

#[tonic::async_trait]
impl Admin for Service {
    type ReadStream = reads::Answers;

    async fn apply(&self, request: Request<ApplyRequest>) -> Answer {
        let (author, request) = open(request);
        let documents = read_documents(request.documents).await?;
        let name = author.clone();
        let outcome = self.0.engine.command(move |world, now| {
            let before = world.clone();
            world.apply(documents?, &name, now).map(|applied| Written {
                applied,
                notices: world.notices(&before),
                ..Written::default()
            })
        });
        let written = outcome.await?.unwrap_or_else(|refusals| Written { refusals, ..Written::default() });
        for applied in written.applied.iter().filter(|applied| applied.change != Change::Unchanged) {
            tracing::info!(author, object = %applied.id, change = ?applied.change, "applied");
        }
        Ok(Response::new(reply(&written)))
    }

    async fn plan(&self, request: Request<PlanRequest>) -> Answer {
        let PlanRequest { documents, skip_checks } = request.into_inner();
        let (documents, world) = (read_documents(documents).await?, self.0.engine.world());
        let (mut preview, dry_runs) = match documents {
            Ok(documents) => off_thread(move || world.preview(documents, Timestamp::now())).await?,
            Err(refusals) => (Preview { refusals, ..Preview::default() }, Vec::new()),
        };
        if !skip_checks {
            self.0.check(&mut preview, dry_runs).await;
        }
        Ok(Response::new(reply(&preview)))
    }

    async fn edit(&self, request: Request<EditRequest>) -> Answer {
        let (author, request) = open(request);
        let id: Id = parse(&request.id)?;
        let edit = Edit {
            set_labels: labels(&request.set_labels)?,
            remove_labels: request.remove_labels.iter().map(|key| parse(key)).collect::<Result<_, _>>()?,
            overwrite: request.overwrite,
            cordoned: request.cordoned,
            drained: request.drained,
            repair_paused: request.repair_paused,
            add_taints: request.add_taints.iter().map(|taint| from_json(taint)).collect::<Result<_, _>>()?,
            remove_taints: request.remove_taints.iter().map(|key| parse(key)).collect::<Result<_, _>>()?,
        };
        tracing::info!(author, object = %id, ?edit, "edit");
        self.write(move |world, now| {
            Ok(Written { applied: vec![world.edit(&id, edit, &author, now)?], ..Written::default() })
        })
        .await
    }

    async fn delete(&self, request: Request<DeleteRequest>) -> Answer {
        let (author, request) = open(request);
        let ids: Vec<Id> = request.ids.iter().map(|id| parse(id)).collect::<Result<_, _>>()?;
        let removals = if request.dry_run {
            let mut copy = World::clone(&self.0.engine.world());
            off_thread(move || copy.delete(&ids, Timestamp::now())).await?
        } else {
            let deleted =
                self.0.engine.command(move |world, now| world.transact(now, |world| world.delete(&ids, now))).await?;
            deleted.inspect(|_| tracing::info!(author, objects = ?request.ids, "deleted"))
        };
        Ok(Response::new(reply(&removals.map_err(refused)?)))
    }

    async fn read(&self, request: Request<ReadRequest>) -> Result<Response<Self::ReadStream>, Status> {
        reads::answer(&self.0, request.into_inner()).map(Response::new)
    }

    async fn steer(&self, request: Request<SteerRequest>) -> Answer {
        let (author, request) = open(request);
        let id: Id = parse(&request.id)?;
        let action = match request.action() {
            Action::Pause => Steer::Pause,
            Action::Resume => Steer::Resume,
            Action::Approve => Steer::Approve,
            Action::Undo => Steer::Undo { to: request.to_generation },
            Action::Unspecified => return Err(Status::invalid_argument("give an action")),
        };
        tracing::info!(author, object = %id, ?action, "steer");
        self.write(move |world, now| {
            let done = world.steer(&id, action, &author, now)?;
            Ok(Written { notices: vec![format!("{}: {done}", id.argument())], ..Written::default() })
        })
        .await
    }

    async fn resolve(&self, request: Request<ResolveRequest>) -> Answer {
        let (author, ResolveRequest { conflict, json }) = open(request);
        let resolution = from_json(&json)?;
        tracing::info!(author, conflict, ?resolution, "resolve");
        self.write(move |world, now| {
            let settled = world.resolve(&conflict, resolution, now)?;
            Ok(Written {
                notices: vec![format!("settled on {}: {}", settled.cluster, settled.message)],
                ..Written::default()
            })
        })
        .await
    }

    async fn create_token(&self, request: Request<CreateTokenRequest>) -> Result<Response<CreateTokenReply>, Status> {
        let (author, request) = open(request);
        credentials::endpoint(&request.hub_address).map_err(|error| Status::invalid_argument(error.to_string()))?;
        let life = match request.ttl_seconds {
            0 => TOKEN_LIFE_SECONDS,
            seconds @ ..=LONGEST_TOKEN_LIFE_SECONDS => seconds,
            _ => return Err(Status::invalid_argument("a join token lives for at most 24 hours")),
        };
        let expires = Timestamp::now() + SignedDuration::from_secs(life.into());
        let token = Token { cluster: parse(&request.cluster)?, expires, replace: request.replace, used_by: None };
        let (secret, labels) = (crate::keys::random(), labels(&request.labels)?);
        tracing::info!(author, cluster = %token.cluster, %expires, "join token");
        self.write(move |world, now| {
            world.issue_token(&secret, token, labels, &author, now).map(|()| Written::default())
        })
        .await?;
        let token = JoinToken { hub_address: request.hub_address, ca_der: self.0.authority.der.to_vec(), secret };
        Ok(Response::new(CreateTokenReply { token: token.to_string(), expires: format!("{expires:.0}") }))
    }
}
