//! Figments: entities with named parts, grips, properties and behaviour, that travel as one file.

mod command;
mod definition;

pub use command::*;
pub use definition::*;
