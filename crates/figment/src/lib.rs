//! Figments: the rules of a definition, the presets, and the package that one travels in.
//!
//! Invariants:
//! - No I/O, no clock and no world. What depends on other entities is the world's to check.
//! - A definition that [`merge`] returns has every default filled in, and obeys every rule.
//! - A [`Package`] is whole: its files match their hashes, and its id matches its content.
//! - Reading a package runs nothing. A `.blend` file is only checked for its first bytes.
//!
//! ```
//! use ngram_protocol::figment::{Preset, PropertyValue};
//!
//! let mut lantern = ngram_figment::preset(Preset::Lantern);
//! ngram_figment::set_property(&mut lantern, "on", PropertyValue::Boolean(false))?;
//!
//! let refusal = ngram_figment::set_property(&mut lantern, "tint", PropertyValue::Boolean(true));
//! assert!(refusal.is_err_and(|it| it.message.contains("colour")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod behavior;
mod capabilities;
mod definition;
pub mod limits;
mod package;
mod presets;
mod property;

pub use capabilities::capabilities;
pub use definition::{PROTOCOL, ROOT, merge, overlay};
pub use package::{
    Assembly, Edition, FileKind, Instance, LooseModel, Package, PackageError, addresses_of,
    file_stem,
};
pub use presets::preset;
pub use property::set_property;
