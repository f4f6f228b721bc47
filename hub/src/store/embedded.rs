//! The embedded backend: one redb file.

use std::{fs, os::unix::fs::DirBuilderExt, path::Path};

use anyhow::ensure;
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, TableError};
use slicefed_crds::work::Digest;

use super::backend::{Backend, ChunkName};

const HEAD: TableDefinition<(), &[u8]> = TableDefinition::new("head");
const CHUNKS: TableDefinition<([u8; 16], u32), &[u8]> = TableDefinition::new("chunks");
/// The hub reads the store only when it starts.
const CACHE_BYTES: usize = 2 << 20;

pub struct Embedded(Database);

impl Embedded {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let database = Database::builder().set_cache_size(CACHE_BYTES).create(folder.join("store.redb"))?;
        fs::File::open(folder)?.sync_all()?;
        Ok(Self(database))
    }
}

impl Backend for Embedded {
    fn head(&self) -> anyhow::Result<Option<Vec<u8>>> {
        match self.0.begin_read()?.open_table(HEAD) {
            Err(TableError::TableDoesNotExist(_)) => Ok(None),
            table => Ok(table?.get(())?.map(|head| head.value().to_vec())),
        }
    }

    fn chunk(&self, (blob, position): ChunkName) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(self.0.begin_read()?.open_table(CHUNKS)?.get((blob.0, position))?.map(|chunk| chunk.value().to_vec()))
    }

    fn commit(&mut self, chunks: &[(ChunkName, Vec<u8>)], expected: Option<&[u8]>, head: &[u8]) -> anyhow::Result<()> {
        let transaction = self.0.begin_write()?;
        {
            let mut table = transaction.open_table(CHUNKS)?;
            for ((blob, position), bytes) in chunks {
                table.insert((blob.0, *position), bytes.as_slice())?;
            }
            let mut table = transaction.open_table(HEAD)?;
            let replaced = table.insert((), head)?;
            ensure!(replaced.as_ref().map(|held| held.value()) == expected, "another hub has written to this store");
        }
        Ok(transaction.commit()?)
    }

    fn retain(&mut self, is_live: &dyn Fn(Digest) -> bool) -> anyhow::Result<()> {
        let transaction = self.0.begin_write()?;
        transaction.open_table(CHUNKS)?.retain(|(blob, _), _| is_live(Digest(blob)))?;
        Ok(transaction.commit()?)
    }
}
