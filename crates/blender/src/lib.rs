//! Persistent projects on a headless Blender.
//!
//! [`ExecutionHost`] is the seam, [`LocalHost`] implements it on this machine, and [`setup`] finds
//! or installs Blender.
//!
//! Invariants:
//! - A revision is on disk, synced, before anyone hears of it, and never changes afterwards.
//! - A preview is never stale, however a script made its edit, and what it lacks is in its warnings.
//! - A script that fails, times out or is cancelled leaves only the revisions that it published.
//! - A request id runs at most once in a project, across restarts too.
//! - No process outlives its job's cancellation, its host or this process, however that ends.
//! - Replies are pushed over a channel that scripts cannot print to. Nothing polls a worker.
//! - Limits, defaults, geometry and wording are in Rust. The Python does only what needs `bpy`.
//! - Nothing here knows of tools, surfaces or the world.
//!
//! Scripts are not sandboxed: they have the rights of the user, though not the user's environment
//! variables.
//!
//! ```
//! use ngram_blender::{Artifact, ExecutionHost, Job, LocalHost, NewProject, Task};
//! use ngram_protocol::blender::JobOptions;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let host = LocalHost::new(folder.path());
//! let id = host.create(NewProject::default()).await?.project_id;
//!
//! let source = String::from("bpy.ops.mesh.primitive_monkey_add()").try_into()?;
//! let task = Task::Script { source, publish: true };
//! let status = host.run(Job { options: JobOptions::new(id.clone()), task }, &()).await?;
//!
//! assert_eq!(status.error, None);
//! assert!(host.fetch(&id, Artifact::Preview(1)).await?.starts_with(b"glTF"));
//! # Ok(()) }
//! ```

mod blend;
mod draft;
mod error;
mod failure;
mod host;
mod local;
mod log;
mod preview;
mod process;
pub mod setup;
mod shot;
mod store;
mod worker;

pub use error::Error;
pub use host::{Capabilities, Event, ExecutionHost, Job, NewProject, Observer, Task};
pub use local::{LocalHost, WorkerLimits};
pub use ngram_protocol::blender::Artifact;
pub use store::Mark;
