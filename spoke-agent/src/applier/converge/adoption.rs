//! Whose an existing object is.

use serde_json::Value;
use slicefed_crds::work::{Adopt, Clash, ConflictKind};

use super::Step;
use crate::{
    applier::{
        fields,
        live::{Origin, Seen},
        memory::Applied,
    },
    kubernetes::{Resource, Result},
};

impl Step<'_> {
    /// How the object came to be ours, or why it is not.
    pub(super) async fn origin(&mut self, resource: &Resource, seen: &Seen) -> Result<Result<Origin, Clash>> {
        if let Some(marked) = seen.origin {
            let origin = if marked == Origin::Leftover { Origin::Created } else { marked };
            self.memory.held = Some((seen.uid.clone(), origin));
            return Ok(Ok(origin));
        }
        match &self.memory.held {
            Some((uid, origin)) if *uid == seen.uid => return Ok(Ok(*origin)),
            // Someone put their own in place of ours. It is repaired, but it is not ours to delete.
            Some(_) => return Ok(Ok(Origin::Adopted)),
            None => self.memory.applied = Applied::Nothing,
        }
        // Every ruling says that the object is this work's to have.
        if self.desired.content.policy.adopt == Adopt::Always
            || self.desired.rulings(self.manifest.key()).next().is_some()
        {
            return Ok(Ok(Origin::Adopted));
        }
        Ok(match self.mismatch(resource, seen).await? {
            Some(field) => Err(self.clash(ConflictKind::Preexisting, field, &seen.last_manager)),
            None => Ok(Origin::Adopted),
        })
    }

    /// A field that applying the manifest would change. The server judges, so defaults and webhooks are allowed for.
    async fn mismatch(&mut self, resource: &Resource, seen: &Seen) -> Result<Option<String>> {
        if let Some((_, field)) = self.memory.mismatch.as_ref().filter(|(version, _)| *version == seen.version) {
            return Ok(field.clone());
        }
        let (kubernetes, path) = (self.applier.kubernetes(), resource.path(self.manifest.key()));
        let held = comparable(kubernetes.get(&path).await?.unwrap_or_default());
        let field = match kubernetes.apply(&path, &self.manifest.to_value(), true).await {
            Ok(result) => fields::first_difference(&held, &comparable(result)),
            Err(error) => Some(error.immutable_field().ok_or(error)?),
        };
        self.memory.mismatch = Some((seen.version, field.clone()));
        Ok(field)
    }
}

fn comparable(mut object: Value) -> Value {
    for field in ["managedFields", "generation", "resourceVersion"] {
        object["metadata"][field] = Value::Null;
    }
    object["status"] = Value::Null;
    object
}
