//! Turns what samples see into colour.

mod brdf;
mod display;
mod environment;
mod glass;
mod ground;
mod lighting;
mod resolve;
mod room;
mod shadow;
mod sky;
mod surface;
mod table;

pub use self::environment::Environment;
pub(crate) use self::lighting::Lighting;
pub(crate) use self::resolve::Painter;
pub use self::sky::Sky;
