//! Sizes past which input is refused. `docs/limits.md` lists them for users.

const MIB: usize = 1 << 20;

/// All documents of one apply together.
pub const APPLY_BYTES: usize = 64 * MIB;
pub const APPLY_DOCUMENTS: usize = 10_000;
/// The objects of one work, as JSON.
pub const WORK_BYTES: usize = 32 * MIB;
pub const WORK_OBJECTS: usize = 20_000;
/// Works, with those lately removed, that one agent may report.
pub const CLUSTER_WORKS: usize = 50_000;
/// An API server refuses a larger request body.
pub const OBJECT_BYTES: usize = 3 * MIB;
/// Levels of maps and lists in a document.
pub const NESTING: usize = 100;
/// One gRPC message.
pub const MESSAGE_BYTES: usize = APPLY_BYTES + 8 * MIB;
/// An agent's report on one work.
pub const REPORT_BYTES: usize = 256 << 10;
pub const CEL_BYTES: usize = 1024;
/// Revisions kept per intent, bundle or core.
pub const HISTORY: usize = 10;
