//! Calls to the hub of the chosen context.

mod config;
mod query;
mod watch;

use anyhow::{Context as _, Error, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use slicefed_crds::{hub::Id, values::Name, values::Period, view::Item};
use slicefed_proto::{
    credentials::Credentials,
    v1::{ReadRequest, Reply, admin_client::AdminClient, read_request},
};
use tokio::sync::OnceCell;
use tonic::{Response, Status, transport::Channel};

pub use config::{Config, Scope};
pub use query::Query;
pub use watch::Update;

type Admin = AdminClient<Channel>;

/// Connects on first use, so that bad input is reported whether or not the hub is up.
pub struct Hub {
    /// The tenant of objects that name none.
    pub namespace: Name,
    credentials: Credentials,
    deadline: Period,
    client: OnceCell<Admin>,
}

impl Hub {
    pub fn new(scope: &Scope) -> Result<Self> {
        let mut config = Config::load()?;
        let name = config.chosen(scope)?;
        let context = config.get(&name)?;
        Ok(Self {
            namespace: scope.namespace.as_ref().unwrap_or(&context.namespace).clone(),
            credentials: context.hub.clone(),
            deadline: scope.request_timeout,
            client: OnceCell::new(),
        })
    }

    pub fn server(&self) -> &str {
        &self.credentials.server
    }

    /// Makes one call, within the deadline.
    pub async fn call<T>(&self, call: impl AsyncFnOnce(&mut Admin) -> Result<Response<T>, Status>) -> Result<T> {
        let answer = async {
            let mut client = self.client.get_or_try_init(|| self.credentials.admin()).await?.clone();
            call(&mut client).await.map(Response::into_inner).map_err(|status| failure(&status, self.server()))
        };
        tokio::time::timeout(self.deadline.get().unsigned_abs(), answer).await.unwrap_or_else(|_| {
            bail!(
                "the hub at {} did not answer within {}; --request-timeout allows longer",
                self.server(),
                self.deadline
            )
        })
    }

    /// Makes one call whose reply holds JSON.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        call: impl AsyncFnOnce(&mut Admin) -> Result<Response<Reply>, Status>,
    ) -> Result<T> {
        decode(&self.call(call).await?)
    }

    pub async fn read<T: DeserializeOwned>(&self, query: read_request::Query) -> Result<T> {
        self.ask(async |admin| {
            let mut replies = admin.read(ReadRequest { watch: false, query: Some(query) }).await?.into_inner();
            replies.message().await?.map(Response::new).ok_or_else(|| Status::unavailable("the hub sent no answer"))
        })
        .await
    }

    /// A query for a name fails if there is no such object.
    pub async fn objects(&self, query: &Query) -> Result<Vec<Item>> {
        let items: Vec<Item> = self.read(query.into()).await?;
        query.check_found(&items)?;
        Ok(items)
    }
}

pub fn not_found(id: &Id) -> Error {
    let place = if id.kind.is_namespaced() { format!(" in namespace {}", id.namespace) } else { String::new() };
    anyhow!("{}/{} not found{place}", id.kind.lowercase(), id.name)
}

fn decode<T: DeserializeOwned>(reply: &Reply) -> Result<T> {
    serde_json::from_slice(&reply.json).context("cannot read the hub's answer; is the hub of another version?")
}

/// The hub's own words, or else what broke the connection.
fn failure(status: &Status, server: &str) -> Error {
    match causes(status).skip(1).last() {
        Some(cause) => anyhow!("the connection to the hub at {server} failed: {cause}"),
        None if status.message().is_empty() => anyhow!("the hub answered: {}", status.code()),
        None => anyhow!("{}", status.message()),
    }
}

fn causes<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> impl Iterator<Item = &'a (dyn std::error::Error + 'static)> {
    std::iter::successors(Some(error), |error| error.source())
}
