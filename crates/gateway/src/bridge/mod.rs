//! The Entity bridge. The gateway dials, once for each conversation, and the Entity answers.

mod entity;
mod motions;
mod relay;
mod remote;

pub use entity::Bridge;
pub use remote::Remote;

/// The largest frame, either way.
pub(crate) const FRAME_BYTES: usize = 24 << 20;
