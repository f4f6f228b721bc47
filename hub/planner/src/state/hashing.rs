use std::{fmt, ops::Deref, sync::Arc};

use serde::Serialize;
use slicefed_crds::work::Digest;

/// The hub's secret for naming content and signing receipts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HashKey(pub [u8; 32]);

impl HashKey {
    /// `purpose` keeps digests made for different uses apart.
    pub fn digest(&self, purpose: &str, bytes: &[u8]) -> Digest {
        Digest::of(
            blake3::Hasher::new_keyed(&self.0)
                .update(purpose.as_bytes())
                .update(&[0])
                .update(bytes)
                .finalize()
                .as_bytes(),
        )
    }

    pub fn digest_json(&self, purpose: &str, value: &impl Serialize) -> Digest {
        self.digest(purpose, &serde_json::to_vec(value).expect("API types have text keys"))
    }
}

impl fmt::Debug for HashKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HashKey")
    }
}

/// A large, shared value that is compared and stored by its digest.
pub struct Hashed<T> {
    pub digest: Digest,
    pub value: Arc<T>,
}

impl<T> Clone for Hashed<T> {
    fn clone(&self) -> Self {
        Self { digest: self.digest, value: self.value.clone() }
    }
}

impl<T> Deref for Hashed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> PartialEq for Hashed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl<T> Eq for Hashed<T> {}

impl<T> fmt::Debug for Hashed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:.8}", self.digest)
    }
}

impl<T> Serialize for Hashed<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.digest.serialize(serializer)
    }
}
