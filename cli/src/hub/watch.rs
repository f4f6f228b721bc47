//! A read that follows changes, and outlives restarts of the hub.

use std::{io, time::Duration};

use anyhow::{Error, Result};
use futures::{StreamExt, stream::LocalBoxStream};
use serde::de::DeserializeOwned;
use slicefed_proto::{
    credentials::DialError,
    v1::{ReadRequest, Reply, read_request::Query},
};
use tonic::{Code, Status, Streaming};

use super::{Hub, causes, decode, failure};
use crate::output;

const FIRST_DELAY: Duration = Duration::from_millis(20);
const LONGEST_DELAY: Duration = Duration::from_secs(1);

pub enum Update<T> {
    Answer(T),
    /// Why the hub is out of reach. The watch keeps trying.
    Interrupted(String),
}

impl Hub {
    /// Never ends. An error is one that trying again would not cure.
    pub fn watch<T: DeserializeOwned + 'static>(&self, query: Query) -> LocalBoxStream<'_, Result<Update<T>>> {
        let watch = Watch { hub: self, query, replies: None, delay: Duration::ZERO };
        futures::stream::unfold(watch, async |mut watch| Some((watch.next().await, watch))).boxed_local()
    }
}

struct Watch<'a> {
    hub: &'a Hub,
    query: Query,
    replies: Option<Streaming<Reply>>,
    /// Before the next attempt to connect.
    delay: Duration,
}

enum Break {
    Dial(DialError),
    Call(Status),
}

impl Watch<'_> {
    async fn next<T: DeserializeOwned>(&mut self) -> Result<Update<T>> {
        let (passing, error) = match self.receive().await {
            Ok(reply) => {
                self.delay = Duration::ZERO;
                return decode(&reply).map(Update::Answer);
            }
            Err(Break::Dial(error)) => {
                (matches!(error, DialError::Connect { .. }) && !is_tls_refusal(&error), Error::from(error))
            }
            Err(Break::Call(status)) => (may_pass(&status), failure(&status, self.hub.server())),
        };
        self.replies = None;
        self.delay = (self.delay * 2).clamp(FIRST_DELAY, LONGEST_DELAY);
        if passing { Ok(Update::Interrupted(output::with_causes(&error))) } else { Err(error) }
    }

    async fn receive(&mut self) -> Result<Reply, Break> {
        let replies = match self.replies.take() {
            Some(replies) => replies,
            None => self.connect().await?,
        };
        let reply = self.replies.insert(replies).message().await.map_err(Break::Call)?;
        reply.ok_or_else(|| Break::Call(Status::unavailable("the hub ended the watch")))
    }

    async fn connect(&self) -> Result<Streaming<Reply>, Break> {
        // Even a sleep of zero lasts until the timer's next millisecond.
        if !self.delay.is_zero() {
            tokio::time::sleep(self.delay.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        }
        let mut admin = self.hub.credentials.admin().await.map_err(Break::Dial)?;
        let opened = admin.read(ReadRequest { watch: true, query: Some(self.query.clone()) }).await;
        Ok(opened.map_err(Break::Call)?.into_inner())
    }
}

/// tonic reports a broken connection under several codes.
fn may_pass(status: &Status) -> bool {
    let broken = [Code::Unavailable, Code::Unknown, Code::Cancelled, Code::Internal, Code::DeadlineExceeded];
    broken.contains(&status.code()) && !is_tls_refusal(status)
}

/// rustls reports a certificate that either side does not trust as invalid data.
fn is_tls_refusal(error: &(dyn std::error::Error + 'static)) -> bool {
    causes(error)
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|io| io.kind() == io::ErrorKind::InvalidData)
}
