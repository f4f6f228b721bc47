//! The writes. Each names the object that it expects, so it cannot land on one that appeared meanwhile.

use serde_json::{Value, json};
use slicefed_crds::work::{Clash, OnImmutableChange, Ruling};

use super::Step;
use crate::{
    applier::{
        fields::{self, Lost},
        live::{self, Origin, Seen},
        memory::Applied,
        prune::holds_data,
    },
    kubernetes::{Resource, Result, text},
};

/// No object has this resourceVersion, so an apply that names it can only create.
const CREATE_ONLY: &str = "1";

impl Step<'_> {
    pub(super) async fn create(&mut self, resource: &Resource, events: u64, drift: Option<Clash>) -> Result<()> {
        let mut object = self.manifest.to_value();
        object["metadata"]["resourceVersion"] = json!(CREATE_ONLY);
        self.write(resource, object, Origin::Created, events, drift).await?;
        if self.manifest.key().is_namespace() || self.manifest.key().is_definition() {
            self.applier.retry_now();
        }
        Ok(())
    }

    pub(super) async fn update(
        &mut self,
        resource: &Resource,
        seen: &Seen,
        origin: Origin,
        yielded: &[&Lost],
        events: u64,
        drift: Option<Clash>,
    ) -> Result<()> {
        let mut object = self.manifest.to_value();
        fields::omit(&mut object, yielded.iter().map(|lost| lost.path.as_str()));
        object["metadata"]["uid"] = json!(seen.uid);
        match self.write(resource, object, origin, events, drift).await {
            Err(error) if error.immutable_field().is_some() && !error.is_stale() && self.may_recreate(origin) => {
                self.make_way(resource, &seen.uid).await
            }
            result => result,
        }
    }

    /// The policy covers only what slicefed made and what holds no data. A user's ruling covers the one object.
    fn may_recreate(&self, origin: Origin) -> bool {
        let key = self.manifest.key();
        let is_allowed =
            self.desired.content.policy.on_immutable_change == OnImmutableChange::Recreate && origin == Origin::Created;
        self.desired.rulings(key).any(|ruling| ruling == Ruling::Recreate) || (is_allowed && !holds_data(key))
    }

    /// Deletes the object, unless its successor would be refused too.
    async fn make_way(&mut self, resource: &Resource, uid: &str) -> Result<()> {
        let (kubernetes, key) = (self.applier.kubernetes(), self.manifest.key());
        kubernetes.check_creation(&resource.collection(&key.namespace), &self.manifest.to_value()).await?;
        kubernetes.event(self.manifest.reference(), uid, true, "Recreating", "an immutable field has changed");
        kubernetes.delete(&resource.path(key), Some(uid), false).await?;
        self.memory.applied = Applied::Nothing;
        self.applier.0.state.lock().forget_live(key);
        Ok(())
    }

    async fn write(
        &mut self,
        resource: &Resource,
        mut object: Value,
        origin: Origin,
        events: u64,
        drift: Option<Clash>,
    ) -> Result<()> {
        let (applier, key) = (self.applier, self.manifest.key());
        live::mark(&mut object, origin, &self.hash);
        let written = applier.kubernetes().apply(&resource.path(key), &object, false).await?;
        let uid = text(&written["metadata"]["uid"]);
        self.memory.dropped = fields::lost(&object, &written).into_iter().map(|lost| lost.path).collect();
        (self.memory.applied, self.memory.held) = (Applied::Hash(self.hash.clone()), Some((uid.to_owned(), origin)));
        applier.0.state.lock().learn(key, events, resource, Some(&written), &self.desired.owner);
        if let Some(drift) = drift {
            self.note_repair(&drift, uid);
        }
        Ok(())
    }
}
