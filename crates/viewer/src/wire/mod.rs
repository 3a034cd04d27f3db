//! What passes between the page and the server. The page's TypeScript types are generated from
//! these, and both sides come from one build, so nothing here is versioned.

mod look;
mod request;
mod surroundings;
mod update;

pub use self::{look::*, request::*, surroundings::*, update::*};

/// Linear red, green and blue.
pub type Rgb = [f32; 3];
/// Sixteen numbers, column by column.
pub type Matrix = [f32; 16];
/// The hash of something that is served at `/viewer/blobs/<hash>`.
pub type Hash = String;
