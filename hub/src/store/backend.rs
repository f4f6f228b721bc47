use slicefed_crds::work::Digest;

/// A chunk stays well under etcd's 1.5 MiB for a request.
pub const CHUNK_BYTES: usize = 512 << 10;

/// A blob's hash, and the position of this chunk in it.
pub type ChunkName = (Digest, u32);

/// Where the store keeps its bytes. Only the swap of the head needs to be atomic, so a backend with
/// small transactions, such as etcd, can write the chunks in as many as it needs.
pub trait Backend: Send {
    fn head(&self) -> anyhow::Result<Option<Vec<u8>>>;

    fn chunk(&self, name: ChunkName) -> anyhow::Result<Option<Vec<u8>>>;

    /// Writes the chunks, then replaces the head if it is still `expected`. Durable when it returns.
    fn commit(&mut self, chunks: &[(ChunkName, Vec<u8>)], expected: Option<&[u8]>, head: &[u8]) -> anyhow::Result<()>;

    /// Removes the chunks of every blob that `is_live` rejects.
    fn retain(&mut self, is_live: &dyn Fn(Digest) -> bool) -> anyhow::Result<()>;
}
