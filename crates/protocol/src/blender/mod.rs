//! What a caller asks of a Blender host, and what the host reports.

mod artifact;
mod command;
mod preview;
mod records;
mod render;

pub use artifact::Artifact;
pub use command::*;
pub use preview::{Loaded, Preview, Route, is_slug};
pub use records::*;
pub use render::{RenderOptions, RenderProjection, RenderQuality, RenderStyle};

/// Names this version of the Blender contract.
pub const PROTOCOL: &str = "ngram.blender/1";
