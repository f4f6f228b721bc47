use http::Method;
use k8s_openapi::api::core::v1::ObjectReference;
use kube::runtime::events::{Event, EventType};
use slicefed_crds::work::ObjectRef;

use super::Kubernetes;

/// The API server refuses a longer note.
const NOTE_BYTES: usize = 1024;

impl Kubernetes {
    /// Logs, and records an Event in the background. Losing one costs nothing else.
    pub fn event(&self, about: &ObjectRef, uid: &str, is_warning: bool, reason: &str, note: &str) {
        let key = &about.key;
        tracing::info!(object = %key, reason, note);
        let reference = ObjectReference {
            api_version: Some(about.api_version.clone()),
            kind: Some(key.kind.clone()),
            namespace: Some(key.namespace.clone()).filter(|namespace| !namespace.is_empty()),
            name: Some(key.name.clone()),
            uid: Some(uid.to_owned()),
            ..ObjectReference::default()
        };
        let event = Event {
            type_: if is_warning { EventType::Warning } else { EventType::Normal },
            reason: reason.into(),
            note: Some(note[..note.floor_char_boundary(NOTE_BYTES)].into()),
            // The recorder folds Events that differ only in their note, which would hide who changed what.
            action: format!("{reason}-{:.6}", blake3::hash(note.as_bytes()).to_hex()),
            secondary: None,
        };
        let kubernetes = self.clone();
        tokio::spawn(async move {
            if let Err(error) =
                kubernetes.budgeted(&Method::POST, kubernetes.0.recorder.publish(&event, &reference)).await
            {
                tracing::debug!(%error, "cannot record an Event");
            }
        });
    }
}
