//! What the applier keeps of a live object, and the marks that it leaves on one.

use std::{net::Ipv4Addr, sync::Arc};

use serde_json::{Value, json};
use slicefed_crds::work::{Clash, Manifest, Readings};

use super::{
    fields::{self, Lost},
    health::{self, Judgement},
    readings,
};
use crate::kubernetes::{Resource, list, text};

/// Watches select by this label.
pub const MANAGED: &str = "slicefed.dev/managed";
/// Whether slicefed made the object, and so may delete it.
pub const ORIGIN: &str = "slicefed.dev/origin";
/// The hash of the manifest last applied, so that a restart need not apply it again.
pub const APPLIED: &str = "slicefed.dev/applied";

#[derive(Clone)]
pub(super) enum Live {
    /// It has to be read.
    Unknown,
    /// Nobody has looked. A create that refuses to overwrite will tell.
    Presumed,
    Absent,
    Present(Arc<Seen>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Created,
    Adopted,
    /// Created and no longer wanted, but kept for what is in it.
    Leftover,
}

impl Origin {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Adopted => "adopted",
            Self::Leftover => "leftover",
        }
    }

    pub fn of(object: &Value) -> Option<Self> {
        let mark = text(&object["metadata"]["annotations"][ORIGIN]);
        [Self::Created, Self::Adopted, Self::Leftover].into_iter().find(|origin| origin.as_str() == mark)
    }
}

pub(super) struct Seen {
    pub uid: String,
    pub version: u64,
    pub origin: Option<Origin>,
    pub is_labelled: bool,
    pub applied: String,
    /// Why it is still there, if it is being deleted.
    pub terminating: Option<String>,
    /// Fields of the manifest that are no longer ours.
    pub lost: Vec<Lost>,
    pub is_scaled: bool,
    pub last_manager: String,
    pub health: Judgement,
    pub address: Option<Ipv4Addr>,
    pub readings: Readings,
    /// Those of a locally reconciled resource's children.
    pub conflicts: Vec<Clash>,
}

impl Seen {
    pub fn new(resource: &Resource, object: &Value, manifest: &Manifest) -> Self {
        let (metadata, is_own_kind) = (&object["metadata"], manifest.key().group == "slicefed.dev");
        let managers = list(&metadata["managedFields"]);
        let conflicts = is_own_kind.then(|| serde_json::from_value(object["status"]["conflicts"].clone()).ok());
        let writers = managers.iter().filter(|entry| entry["subresource"] != "status");
        Self {
            uid: text(&metadata["uid"]).into(),
            version: super::slots::version_of(object),
            origin: Origin::of(object),
            is_labelled: metadata["labels"][MANAGED] == "true",
            applied: text(&metadata["annotations"][APPLIED]).into(),
            terminating: lingering(object),
            lost: fields::lost(&manifest.to_value(), object),
            is_scaled: managers.iter().any(|entry| entry["subresource"] == "scale"),
            last_manager: writers
                .max_by_key(|entry| text(&entry["time"]))
                .map_or(fields::UNKNOWN, |entry| text(&entry["manager"]))
                .into(),
            health: health::judge(manifest.key(), resource.reports_ready, object),
            address: readings::service_address(object),
            readings: if is_own_kind { readings::of(object) } else { Readings::new() },
            conflicts: conflicts.flatten().unwrap_or_default(),
        }
    }

    /// Someone else has a hand in it.
    pub fn is_shared(&self) -> bool {
        !self.lost.is_empty() || self.is_scaled || self.origin.is_none()
    }
}

/// What a deleted object waits for.
pub(super) fn lingering(object: &Value) -> Option<String> {
    object["metadata"].get("deletionTimestamp")?;
    let finalizers: Vec<_> = list(&object["metadata"]["finalizers"]).iter().map(text).collect();
    let is_telling = |condition: &&Value| {
        condition["reason"] == "Deleting" || (object["kind"] == "Namespace" && condition["status"] == "True")
    };
    Some(match list(&object["status"]["conditions"]).iter().find(is_telling) {
        Some(condition) => format!("is being deleted: {:.500}", text(&condition["message"])),
        None if finalizers.is_empty() => "is being deleted".into(),
        None => format!("is being deleted, and waits for the finalizer {}", finalizers.join(", ")),
    })
}

pub(super) fn mark(object: &mut Value, origin: Origin, hash: &str) {
    let metadata = &mut object["metadata"];
    metadata["labels"][MANAGED] = json!("true");
    metadata["annotations"][ORIGIN] = json!(origin.as_str());
    metadata["annotations"][APPLIED] = json!(hash);
}
