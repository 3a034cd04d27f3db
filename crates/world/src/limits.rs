//! How much a world holds and remembers.

pub use ngram_protocol::limits::*;

/// Ancestors of one entity.
pub const DEPTH: usize = 512;
/// Request ids whose receipts can be repeated.
pub const REQUESTS: usize = 1_024;
/// Events kept.
pub const EVENTS: usize = 2_048;
/// Ids listed in one receipt.
pub const CHANGED_IDS: usize = 512;
/// Blender projects remembered, counting those whose entity was deleted.
pub const LINKS: usize = 4 * ASSETS;
