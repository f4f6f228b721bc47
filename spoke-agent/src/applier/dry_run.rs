//! Asks the API server what it would say to a work, and changes nothing.

use futures::{StreamExt, stream};
use slicefed_crds::work::{Content, Manifest, ObjectKey, OnImmutableChange};

use super::Applier;
use crate::kubernetes::{ApiError, BUDGET, text};

const MESSAGES: usize = 20;

#[derive(Default)]
pub struct Verdict {
    pub refusals: Vec<String>,
    pub unchecked: Vec<String>,
}

impl Applier {
    /// Tries `objects`, which are those of `content` and the children that they would get.
    pub async fn dry_run(&self, content: &Content, objects: &[Manifest]) -> Verdict {
        let defined: Vec<_> = (content.objects.iter().filter(|object| object.key().is_definition()))
            .map(|definition| definition.to_value()["spec"].take())
            .map(|spec| (text(&spec["group"]).to_owned(), text(&spec["names"]["kind"]).to_owned()))
            .collect();
        let changed = objects
            .iter()
            .filter(|object| self.0.state.lock().slot(object.key()).and_then(|slot| slot.manifest()) != Some(*object));
        let attempts: Vec<_> = changed
            .map(|object| Box::pin(async move { Some((object.key(), self.try_object(object).await.err()?)) }))
            .collect();
        let failures: Vec<_> = stream::iter(attempts).buffered(BUDGET / 2).collect().await;

        let mut verdict = Verdict::default();
        for (key, error) in failures.into_iter().flatten() {
            let brings_namespace = content.get(&ObjectKey::new("v1", "Namespace", "", &key.namespace)).is_some();
            let is_defined_here = defined.iter().any(|(group, kind)| key.is(group, kind));
            match &error {
                ApiError::UnknownKind(_) if is_defined_here => {
                    verdict.unchecked.push(format!("the kind {} does not exist yet", key.kind))
                }
                _ if error.code() == Some(404) && brings_namespace => {
                    verdict.unchecked.push(format!("the namespace {} does not exist yet", key.namespace));
                }
                _ if error.immutable_field().is_some()
                    && content.policy.on_immutable_change == OnImmutableChange::Recreate =>
                {
                    verdict.unchecked.push(format!("{key} would be deleted and created"));
                }
                _ if error.is_transient() => verdict.unchecked.push(error.about(key)),
                _ => verdict.refusals.push(error.about(key)),
            }
        }
        for messages in [&mut verdict.refusals, &mut verdict.unchecked] {
            messages.sort();
            messages.dedup();
            messages.truncate(MESSAGES);
        }
        verdict
    }

    async fn try_object(&self, object: &Manifest) -> Result<(), ApiError> {
        let resource = self.kubernetes().locate(object.reference()).await?;
        self.kubernetes().apply(&resource.path(object.key()), &object.to_value(), true).await.map(drop)
    }
}
