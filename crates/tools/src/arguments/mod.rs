//! The arguments of each tool.
//!
//! The doc comments here are prompts. The first paragraph of a type's is its tool's description,
//! and that of a field's goes into the schema; later paragraphs appear only in the reference.
//! `x-terse` keeps a field's out of the schema, where it would only repeat the field's name.

mod body;
mod figments;
mod objects;
mod panels;
mod video;
mod world;

pub use body::*;
pub use figments::*;
pub use objects::*;
pub use panels::*;
pub use video::VideoId;
pub use world::*;
