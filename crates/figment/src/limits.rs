//! How much one Figment may hold.

/// Named parts.
pub const PARTS: usize = 64;
/// Named joints.
pub const JOINTS: usize = 64;
/// Anchors.
pub const ANCHORS: usize = 32;
/// Grips.
pub const GRIPS: usize = 8;
/// Properties.
pub const PROPERTIES: usize = 32;
/// Actions.
pub const ACTIONS: usize = 16;
/// Signals in one step of a behaviour.
pub const STEP_SIGNALS: usize = 16;
/// Characters of JSON in the data of an action or a signal.
pub const DATA_CHARS: usize = 2_048;
/// Entities and joints in a package, which is placed in one edit.
pub const RECORDS: usize = ngram_protocol::limits::OPERATIONS;
/// Bytes of JSON that those take.
pub const WORLD_BYTES: usize = 64 << 20;
/// Files in a package: one for each asset that a world holds, and a source.
pub const FILES: usize = ngram_protocol::limits::ASSETS + 1;
/// Bytes of those files together.
pub const FILE_BYTES: usize = 320 << 20;
/// Bytes in a package, which holds its files as base64.
pub const PACKAGE_BYTES: usize = 512 << 20;
