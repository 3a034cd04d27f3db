//! Persistent projects on a headless Blender.

mod error;
mod host;
mod lock;
mod log;
mod process;
pub mod setup;

pub use error::Error;
pub use host::{Artifact, Capabilities, Event, ExecutionHost, Job, NewProject, Observer, Task};
