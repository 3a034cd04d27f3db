//! Ready-made things: skies and lighting presets, quick objects, captions and example scenes.
//!
//! Invariants:
//! - Pure. No I/O, no clock, no runtime, and no world of its own: what changes a world comes out
//!   as ordinary operations, so it is checked, stored and undone like any other edit.
//! - Spawning and clearing never destroy an entity that was not spawned.
//! - [`environment::effective`] alone turns presets and blocks into light, so that whatever draws
//!   a world needs to know neither.
//!
//! ```
//! use ngram_protocol::environment::{Environment, Preset};
//! use ngram_scenery::environment;
//!
//! let night = environment::with_preset(&Environment::default(), &Preset::Night.into())?;
//! let foggy = environment::configured(&night, &serde_json::from_str(r#"{"fog": {}}"#)?)?;
//! assert!(environment::rig(&foggy, None).fog.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod captions;
pub mod environment;
mod fixtures;
pub mod objects;
pub mod scenes;

pub use captions::{letter, text_label};
pub use fixtures::{lamp, stand_in};
