//! The world: its entities and joints, and the commands that read and change it.
//!
//! Metres, radians and seconds. Right-handed, Y up. Rotations are Euler angles, as Rx·Ry·Rz.

mod body;
mod command;
mod document;
mod entity;
mod instruments;
mod joint;
mod operation;
mod parts;
mod placement;

pub use body::*;
pub use command::*;
pub use document::*;
pub use entity::*;
pub use instruments::*;
pub use joint::*;
pub use operation::*;
pub use parts::*;
pub use placement::*;

/// Names this version of the world contract.
pub const PROTOCOL: &str = "ngram.world/1";
