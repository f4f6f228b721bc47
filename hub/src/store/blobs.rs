//! Blobs of any size, stored as sealed chunks.

use std::collections::HashSet;

use anyhow::{Context, anyhow};
use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use serde::Serialize;
use slicefed_crds::work::Digest;
use slicefed_planner::state::HashKey;

use super::backend::{Backend, CHUNK_BYTES, ChunkName};

pub struct Blobs {
    backend: Box<dyn Backend>,
    key: HashKey,
    seal: RandomizedNonceKey,
    stored: HashSet<Digest>,
}

/// Binds a chunk to its name, so that chunks cannot be swapped.
fn binding((blob, position): ChunkName) -> Aad<Vec<u8>> {
    Aad::from([&blob.0[..], &position.to_be_bytes()].concat())
}

impl Blobs {
    pub fn new(backend: Box<dyn Backend>, key: HashKey, sealing: &[u8; 32]) -> Self {
        let seal = RandomizedNonceKey::new(&AES_256_GCM, sealing).expect("the key has the right length");
        Self { backend, key, seal, stored: HashSet::new() }
    }

    /// A blob ends with its first chunk that is not full.
    pub fn read(&mut self, blob: Digest) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for position in 0.. {
            let mut chunk = self
                .backend
                .chunk((blob, position))?
                .with_context(|| format!("chunk {position} of {blob} is missing"))?;
            let opened = chunk.split_last_chunk_mut::<NONCE_LEN>().and_then(|(sealed, nonce)| {
                self.seal.open_in_place(Nonce::from(&*nonce), binding((blob, position)), sealed).ok()
            });
            let plain = opened.ok_or_else(|| {
                anyhow!("it does not decrypt: the key in --key-dir is another store's, or the store is damaged")
            })?;
            bytes.extend_from_slice(plain);
            if plain.len() < CHUNK_BYTES {
                break;
            }
        }
        self.stored.insert(blob);
        Ok(bytes)
    }

    pub fn commit(&mut self, written: Written, expected: Option<&[u8]>, head: &[u8]) -> anyhow::Result<()> {
        self.backend.commit(&written.chunks, expected, head)?;
        self.stored.extend(written.named);
        Ok(())
    }

    pub fn keep_only(&mut self, live: HashSet<Digest>) -> anyhow::Result<()> {
        self.stored = live;
        self.backend.retain(&|blob| self.stored.contains(&blob))
    }
}

/// The blobs of one commit.
#[derive(Default)]
pub struct Written {
    chunks: Vec<(ChunkName, Vec<u8>)>,
    pub named: HashSet<Digest>,
    pub bytes: usize,
}

pub struct Batch<'a> {
    blobs: &'a Blobs,
    /// Visit blobs that are stored already too, to learn which are live.
    is_census: bool,
    written: Written,
}

impl<'a> Batch<'a> {
    pub fn new(blobs: &'a Blobs, is_census: bool) -> Self {
        Self { blobs, is_census, written: Written::default() }
    }

    pub fn wants(&self, blob: Digest) -> bool {
        !self.written.named.contains(&blob) && (self.is_census || !self.blobs.stored.contains(&blob))
    }

    /// Stores `bytes` under the hash of what they stand for.
    pub fn put(&mut self, blob: Digest, bytes: &[u8]) {
        if !self.wants(blob) {
            return;
        }
        self.written.named.insert(blob);
        self.written.bytes += bytes.len();
        if self.blobs.stored.contains(&blob) {
            return;
        }
        let ending = bytes.len().is_multiple_of(CHUNK_BYTES).then_some(&[][..]);
        for (plain, position) in bytes.chunks(CHUNK_BYTES).chain(ending).zip(0..) {
            let mut chunk = Vec::with_capacity(plain.len() + AES_256_GCM.tag_len() + NONCE_LEN);
            chunk.extend_from_slice(plain);
            let nonce = self
                .blobs
                .seal
                .seal_in_place_append_tag(binding((blob, position)), &mut chunk)
                .expect("a chunk is small");
            chunk.extend_from_slice(nonce.as_ref());
            self.written.chunks.push(((blob, position), chunk));
        }
    }

    pub fn add(&mut self, purpose: &str, bytes: &[u8]) -> Digest {
        let blob = self.blobs.key.digest(purpose, bytes);
        self.put(blob, bytes);
        blob
    }

    pub fn add_json(&mut self, purpose: &str, value: &impl Serialize) -> Digest {
        self.add(purpose, &slicefed_proto::to_json(value))
    }

    pub fn finish(self) -> Written {
        self.written
    }
}
