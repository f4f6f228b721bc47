//! Join tokens, and who belongs to the fleet.

use std::sync::Arc;

use jiff::Timestamp;
use slicefed_crds::{
    hub::{ClusterSpec, Id, Kind, Metadata, Spec},
    values::{Labels, Name},
    work::Digest,
};

use super::{Edit, Rejected, apply::Authorship};
use crate::state::{LastApplied, Link, Member, Observed, Token, World};

/// What an agent's certificate says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentIdentity {
    pub cluster: Name,
    /// The Kubernetes cluster that it was issued to.
    pub uid: String,
    pub key: Digest,
}

impl World {
    /// Creates the token's cluster if need be, and adds `labels` to it.
    pub fn issue_token(
        &mut self,
        secret: &[u8],
        token: Token,
        labels: Labels,
        author: &str,
        now: Timestamp,
    ) -> Result<(), Rejected> {
        let id = self.ensure_cluster(&token.cluster, ClusterSpec::default(), now);
        self.edit(&id, Edit { set_labels: labels, overwrite: true, ..Edit::default() }, author, now)?;
        self.drop_tokens(|token| token.expires <= now);
        self.tokens.insert(self.key.digest("token", secret), Arc::new(token));
        Ok(())
    }

    fn ensure_cluster(&mut self, name: &Name, spec: ClusterSpec, now: Timestamp) -> Id {
        let id = Id::global(Kind::Cluster, name);
        if !self.objects.contains_key(&id) {
            let metadata = Metadata { name: name.clone(), ..Metadata::default() };
            self.write(
                &id,
                metadata,
                Spec::Cluster(spec),
                LastApplied::default(),
                Authorship { author: "", cause: "join", now },
            );
        }
        id
    }

    pub(super) fn drop_tokens(&mut self, is_void: impl Fn(&Token) -> bool) {
        for (hash, _) in self.tokens.clone().iter().filter(|(_, token)| is_void(token)) {
            self.tokens.remove(hash);
        }
    }

    /// The token with this secret, if the holder of `key` may use it. A lost reply can be asked for again.
    pub fn token(&self, secret: &[u8], key: Digest, now: Timestamp) -> Result<&Token, Rejected> {
        let denied = |cause: &str| {
            Err(Rejected::Denied(format!("the join token {cause}; make one with `slicefed token create`")))
        };
        match self.tokens.get(&self.key.digest("token", secret)) {
            Some(token) if token.expires <= now => denied("has expired"),
            Some(token) if token.used_by.is_some_and(|user| user != key) || self.revoked.contains_key(&key) => {
                denied("has been used")
            }
            Some(token) => Ok(token),
            None => denied("is unknown or has expired"),
        }
    }

    pub fn join(&mut self, secret: &[u8], key: Digest, uid: &str, now: Timestamp) -> Result<AgentIdentity, Rejected> {
        let token = self.token(secret, key, now)?.clone();
        let cluster = token.cluster.clone();
        if let Some((other, _)) = self.members.iter().find(|(name, member)| member.uid == uid && **name != cluster) {
            return Err(Rejected::Denied(format!(
                "this Kubernetes cluster has joined as {other}; forget that one to rename it"
            )));
        }
        let member = self.members.get(&cluster).cloned();
        if member.as_ref().is_some_and(|member| member.uid != uid) && !token.replace {
            return Err(Rejected::Denied(format!(
                "another Kubernetes cluster has joined as {cluster}; make a token with --replace"
            )));
        }
        if member.as_ref().is_none_or(|member| !member.keys.contains(&key) || member.uid != uid) {
            self.expel(&cluster, now);
            self.revoked.remove(&key);
            let facts = member.and_then(|member| member.facts.clone());
            self.members.insert(cluster.clone(), Arc::new(Member { uid: uid.to_owned(), keys: [key].into(), facts }));
            self.observed.insert(cluster.clone(), Observed::new(Link::Lost { last_report: None }, now));
        }
        self.tokens.insert(self.key.digest("token", secret), Arc::new(Token { used_by: Some(key), ..token }));
        Ok(AgentIdentity { cluster, uid: uid.to_owned(), key })
    }

    pub(super) fn expel(&mut self, cluster: &Name, now: Timestamp) {
        if let Some(member) = self.members.remove(cluster) {
            self.revoked.extend(member.keys.iter().map(|key| (*key, now)));
        }
    }

    pub fn is_member(&self, agent: &AgentIdentity) -> bool {
        self.members
            .get(&agent.cluster)
            .is_some_and(|member| member.uid == agent.uid && member.keys.contains(&agent.key))
    }

    pub fn check_trust(&self, agent: &AgentIdentity) -> Result<(), Rejected> {
        let member = self.members.get(&agent.cluster);
        if self.revoked.contains_key(&agent.key) || member.is_some_and(|member| member.uid != agent.uid) {
            return Err(Rejected::Denied(format!(
                "this identity of {} is no longer trusted; join again with a new token",
                agent.cluster
            )));
        }
        Ok(())
    }

    /// Lets in the holder of a certificate from this hub's CA, which a hub that lost its store may not know.
    pub(super) fn recognise(&mut self, agent: &AgentIdentity, now: Timestamp) -> Result<(), Rejected> {
        self.check_trust(agent)?;
        if !self.is_member(agent) {
            // It may have been forgotten in the history that was lost, so it gets no work until someone says so.
            self.ensure_cluster(&agent.cluster, ClusterSpec { cordoned: true, ..ClusterSpec::default() }, now);
            let new = || Arc::new(Member { uid: agent.uid.clone(), keys: [].into(), facts: None });
            Arc::make_mut(self.members.entry(agent.cluster.clone()).or_insert_with(new)).keys.insert(agent.key);
        }
        Ok(())
    }
}
