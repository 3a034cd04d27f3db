//! How much a presence may hold.

/// Panels open at once.
pub const PANELS: usize = 32;
/// Bytes of JSON in one panel, or in one message to it.
pub const PANEL_BYTES: usize = 256 << 10;
/// Bytes of text that the terminal keeps. Older entries scroll away.
pub const TERMINAL_BYTES: usize = 64 << 10;
/// Entries that the terminal keeps.
pub const TERMINAL_ENTRIES: usize = 200;
/// Bytes of text in one utterance.
pub const SPEECH_BYTES: usize = 128 << 10;
/// Bytes of JSON in an action that speaks, its sound included.
pub const SOUND_BYTES: usize = 16 << 20;
/// Bytes of JSON in any other action.
pub const ACTION_BYTES: usize = 64 << 10;
/// Pages that the browser panel can go back through.
pub const BROWSER_PAGES: usize = 50;
/// Pieces of work whose progress is kept. The one reported longest ago goes first.
pub const WORK_REPORTS: usize = 16;
/// Ends of approaches that wait to be taken. The oldest goes first.
pub const EVENTS: usize = 256;
/// How far the body may go from the origin along an axis, in metres.
pub const REACH: f64 = 10_000.0;
