//! The gRPC contracts, and how to reach a hub.

pub mod contexts;
pub mod credentials;
pub mod packing;
pub mod token;

use std::{ops::RangeInclusive, time::Duration};

use slicefed_crds::work::{Digest, Revision, Stamp};

pub mod v1 {
    tonic::include_proto!("slicefed.v1");
}

/// For gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The versions of the agent protocol that this build speaks.
pub const PROTOCOLS: RangeInclusive<u32> = 1..=1;

/// An agent sends something at least this often.
pub const HEARTBEAT: Duration = Duration::from_secs(3);

/// The newest protocol that both sides speak.
pub fn agree(theirs: RangeInclusive<u32>) -> Option<u32> {
    PROTOCOLS.rev().find(|version| theirs.contains(version))
}

/// Encodes a `json` field.
pub fn to_json(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("API types have text keys")
}

/// Makes aws-lc the process's TLS provider. Call it before any TLS is used.
pub fn install_crypto() {
    // It fails only if a provider is installed already.
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
}

impl From<Revision> for v1::Revision {
    fn from(Revision { stamp, content }: Revision) -> Self {
        Self { epoch: stamp.epoch, sequence: stamp.sequence, content: content.0.to_vec() }
    }
}

impl TryFrom<v1::Revision> for Revision {
    type Error = std::array::TryFromSliceError;

    fn try_from(v1::Revision { epoch, sequence, content }: v1::Revision) -> Result<Self, Self::Error> {
        Ok(Self { stamp: Stamp { epoch, sequence }, content: Digest(content.as_slice().try_into()?) })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn peers_agree_on_the_newest_shared_protocol() {
        assert_eq!(super::agree(0..=99), Some(*super::PROTOCOLS.end()));
        assert_eq!(super::agree(98..=99), None);
    }
}
