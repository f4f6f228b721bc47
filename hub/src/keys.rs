//! The hub's secrets, which live apart from its store.

use std::{fs, io, path::Path};

use anyhow::{Context, bail};
use slicefed_proto::contexts::write_private;

use crate::pki::Authority;

pub struct Keys {
    /// The keys that seal the store, name content and sign receipts are derived from it.
    pub secret: [u8; 32],
    pub authority: Authority,
}

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system has randomness");
    bytes
}

impl Keys {
    /// Creates the keys only for a store that is empty: new ones could never open an old store.
    pub fn open(folder: &Path, store_is_empty: bool) -> anyhow::Result<Self> {
        let [secret, certificate, key] = ["store.key", "ca.crt", "ca.key"].map(|name| folder.join(name));
        if fs::metadata(&secret).is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            if !store_is_empty {
                bail!(
                    "the store has data, but its key {} is missing; restore it, or correct --key-dir",
                    secret.display()
                );
            }
            let write = |path: &Path, text: &str| {
                write_private(path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
            };
            // In this order, a start that is cut short is simply repeated.
            if !certificate.exists() {
                let (certificate_pem, key_pem) = Authority::generate()?;
                write(&key, &key_pem)?;
                write(&certificate, &certificate_pem)?;
            }
            write(&secret, &hex::encode(random::<32>()))?;
            tracing::info!(folder = %folder.display(), "created the hub's keys; back them up, apart from the store");
        }
        let read = |path: &Path| fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
        Ok(Self {
            secret: hex::FromHex::from_hex(read(&secret)?.trim())
                .ok()
                .with_context(|| format!("{} is not 64 hex digits", secret.display()))?,
            authority: Authority::new(read(&certificate)?, &read(&key)?)
                .with_context(|| format!("the CA in {} is damaged", folder.display()))?,
        })
    }
}
