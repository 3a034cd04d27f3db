//! How much a world holds and remembers.

pub use ngram_protocol::limits::*;

/// Ancestors of one entity.
pub const DEPTH: usize = 512;
/// Request ids whose receipts can be repeated.
pub const REQUESTS: usize = 1_024;
/// Edits that can be undone.
pub const UNDO_STEPS: usize = 64;
/// Bytes of JSON that history keeps of them. The latest edit is kept whatever its size.
pub const UNDO_BYTES: usize = 32 << 20;
/// Events kept of each type.
pub const EVENTS: usize = 2_048;
/// Collision events listed when no types are asked for.
pub const LISTED_COLLISIONS: usize = 16;
/// Events that wait for a program's next step.
pub const STEP_EVENTS: usize = 256;
/// Lines kept of a program's log.
pub const LOG_LINES: usize = 32;
/// Entities held at once.
pub const HOLDS: usize = 64;
/// Ids listed in one receipt.
pub const CHANGED_IDS: usize = 512;
/// Blender projects remembered, counting those whose entity was deleted.
pub const LINKS: usize = 4 * ASSETS;
