//! The hub's durable state.
//!
//! A backend holds sealed chunks named by hash, and one small head. The head names the newest entry
//! of a log, and each entry holds changed records and names the entry before it. Manifests, specs
//! and contents are blobs of their own, stored once however many records name them. Nothing is
//! visible until the head is swapped, so a commit of any size is all or nothing.

mod backend;
mod blobs;
mod embedded;
mod records;

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use slicefed_crds::work::Digest;
use slicefed_planner::{World, state::HashKey};

pub use self::{backend::Backend, embedded::Embedded};
use self::{
    blobs::{Batch, Blobs},
    records::Record,
};

/// Raise it when an older hub would misread the store, and migrate in [`Store::open`].
const FORMAT: u32 = 1;
/// The log is rewritten once it has grown by this much, and by more than the state itself.
const LOG_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
struct Head {
    format: u32,
    log: Digest,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Absent if this entry holds the whole state.
    previous: Option<Digest>,
    records: Vec<Record>,
}

pub struct Store {
    blobs: Blobs,
    /// As stored, for the next compare-and-swap.
    head: Option<(Vec<u8>, Digest)>,
    /// The size of the state when the log was last rewritten, and what has been written since.
    live_bytes: usize,
    appended_bytes: usize,
}

impl Store {
    pub fn open(backend: Box<dyn Backend>, secret: &[u8; 32]) -> anyhow::Result<(Self, World)> {
        let key = HashKey(blake3::derive_key("slicefed 1 hashing", secret));
        let head = backend.head()?.map(|raw| read_head(&raw).map(|head| (raw, head.log))).transpose()?;
        let mut blobs = Blobs::new(backend, key, &blake3::derive_key("slicefed 1 sealing", secret));

        let (mut records, mut next, mut appended_bytes) = (BTreeMap::new(), head.as_ref().map(|(_, log)| *log), 0);
        while let Some(name) = next {
            let bytes = blobs.read(name)?;
            let entry: Entry = serde_json::from_slice(&bytes).context("an entry of the log is malformed")?;
            for (key, value) in entry.records {
                records.entry(key).or_insert(value);
            }
            next = entry.previous;
            appended_bytes += next.map_or(0, |_| bytes.len());
        }
        let world = records::read(key, records, &mut blobs)?;
        Ok((Self { blobs, head, live_bytes: 0, appended_bytes }, world))
    }

    /// Makes the difference between two worlds durable. `old` must be what the store holds.
    pub fn commit(&mut self, old: &World, new: &World) -> anyhow::Result<()> {
        let mut batch = Batch::new(&self.blobs, false);
        let records = records::between(old, new, &mut batch);
        if records.is_empty() {
            return Ok(());
        }
        let log = batch.add_json("entry", &Entry { previous: self.head.as_ref().map(|(_, log)| *log), records });
        let written = batch.finish();
        self.appended_bytes += written.bytes;
        self.swap_head(log, written)
    }

    /// Replaces a long log with one entry, and drops whatever nothing names any more.
    pub fn tidy(&mut self, world: &World) -> anyhow::Result<()> {
        if self.appended_bytes < LOG_BYTES.max(self.live_bytes) {
            return Ok(());
        }
        let mut batch = Batch::new(&self.blobs, true);
        let records = records::between(&World::new(world.key), world, &mut batch);
        let log = batch.add_json("entry", &Entry { previous: None, records });
        let written = batch.finish();
        let live = written.named.clone();
        (self.live_bytes, self.appended_bytes) = (written.bytes, 0);
        self.swap_head(log, written)?;
        self.blobs.keep_only(live)
    }

    fn swap_head(&mut self, log: Digest, written: blobs::Written) -> anyhow::Result<()> {
        let head = serde_json::to_vec(&Head { format: FORMAT, log })?;
        self.blobs.commit(written, self.head.as_ref().map(|(raw, _)| raw.as_slice()), &head)?;
        self.head = Some((head, log));
        Ok(())
    }
}

fn read_head(raw: &[u8]) -> anyhow::Result<Head> {
    let format = serde_json::from_slice::<serde_json::Value>(raw).context("its head is malformed")?["format"].take();
    ensure!(
        format == FORMAT,
        "it has format {format}, and this hub reads format {FORMAT}; use the newer hub that wrote it"
    );
    Ok(serde_json::from_slice(raw)?)
}

#[cfg(test)]
mod tests;
