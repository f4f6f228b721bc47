//! What the agent must remember apart from any one work.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Context;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use slicefed_crds::{hub::Id, work::Revision};
use slicefed_proto::packing::{pack, unpack};

use super::record::{FORMAT, check_format};
use crate::{
    backoff::until_done,
    kubernetes::{Result, Secrets},
};

const NAME: &str = "slicefed-ledger";
/// The latest removals are enough to tell a restored hub what must not come back.
const TOMBSTONES: usize = 2000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contents {
    #[serde(with = "hex")]
    salt: [u8; 32],
    repair_paused: bool,
    /// The order on which each work was removed.
    tombstones: BTreeMap<Id, Revision>,
}

#[derive(Clone)]
pub struct Ledger(Arc<Shared>);

struct Shared {
    secrets: Secrets,
    contents: Mutex<Contents>,
    /// As last written. Held during a write, so that changes made meanwhile share the next one.
    written: tokio::sync::Mutex<Option<Contents>>,
}

impl Ledger {
    pub async fn open(secrets: Secrets) -> anyhow::Result<Self> {
        let stored = until_done("read the ledger", || secrets.read(NAME)).await.map(|data| {
            check_format(NAME, &data)?;
            let read = || {
                anyhow::Ok(serde_json::from_str::<Contents>(&unpack(data.get("ledger").context("it is empty")?, "")?)?)
            };
            read().with_context(|| format!("the Secret {NAME} is damaged; delete it"))
        });
        let stored = stored.transpose()?;
        let contents = match &stored {
            Some(contents) => contents.clone(),
            // A fresh key is the random source that is already at hand.
            None => Contents {
                salt: blake3::hash(&rcgen::KeyPair::generate()?.serialize_der()).into(),
                ..Contents::default()
            },
        };
        let ledger = Self(Arc::new(Shared { secrets, contents: Mutex::new(contents), written: stored.into() }));
        until_done("write the ledger", || ledger.save()).await;
        Ok(ledger)
    }

    async fn save(&self) -> Result<()> {
        let mut written = self.0.written.lock().await;
        let contents = self.0.contents.lock().clone();
        if written.as_ref() != Some(&contents) {
            let packed = pack(&serde_json::json!(contents).to_string(), "");
            self.0.secrets.write(NAME, "ledger", &[("format", FORMAT), ("ledger", &packed)], written.is_some()).await?;
            *written = Some(contents);
        }
        Ok(())
    }

    pub fn salt(&self) -> [u8; 32] {
        self.0.contents.lock().salt
    }

    pub(super) fn repair_paused(&self) -> bool {
        self.0.contents.lock().repair_paused
    }

    pub(super) fn set_repair_paused(&self, paused: bool) {
        if std::mem::replace(&mut self.0.contents.lock().repair_paused, paused) != paused {
            let ledger = self.clone();
            tokio::spawn(async move { until_done("write the ledger", || ledger.save()).await });
        }
    }

    pub(super) fn tombstone(&self, work: &Id) -> Option<Revision> {
        self.0.contents.lock().tombstones.get(work).copied()
    }

    pub(super) fn tombstones(&self) -> BTreeMap<Id, Revision> {
        self.0.contents.lock().tombstones.clone()
    }

    pub(super) async fn add_tombstone(&self, work: &Id, revision: Revision) -> Result<()> {
        {
            let tombstones = &mut self.0.contents.lock().tombstones;
            if tombstones.len() >= TOMBSTONES {
                let oldest = tombstones.values().map(|revision| revision.stamp).min();
                tombstones.retain(|_, revision| Some(revision.stamp) != oldest);
            }
            tombstones.insert(work.clone(), revision);
        }
        self.save().await
    }
}
