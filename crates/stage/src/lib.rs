//! The built-in surface: a living world on disk, the files that it shows, and pictures of it.
//!
//! Invariants:
//! - An edit is on disk before it is acknowledged. One that cannot be stored is taken back.
//!   Motion and the state of programs are stored once a second, and on closing.
//! - One [`Stage`] holds a folder, until it is dropped. A store that cannot be read is not written.
//! - Nothing runs while nothing moves. Opening starts no thread and needs no runtime.
//! - Async threads never wait for the disk, a decoder or the renderer, and edits never wait for a
//!   load, a collider, a program or a capture.
//! - The agent gets no picture that view sharing does not allow. A [`Watcher`] never holds it up.
//! - Every byte from outside comes through the [`AssetSource`] that the stage was given.
//!
//! ```
//! use std::sync::Arc;
//!
//! use ngram_protocol::wire::ReceiptStatus;
//! use ngram_session::Surface;
//! use ngram_stage::{Sources, Stage};
//! use ngram_workspace::Workspace;
//!
//! # tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
//! let folder = tempfile::tempdir()?;
//! let assets = Sources::default().workspace(Workspace::open(&folder.path().join("files"))?);
//! let stage = Stage::open(&folder.path().join("world"), Arc::new(assets))?;
//!
//! let observe = serde_json::from_str(r#"{"type": "action:world", "command": "observe"}"#)?;
//! assert_eq!(stage.perform(observe).await?.status, ReceiptStatus::Completed);
//! # Ok::<(), Box<dyn std::error::Error>>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audience;
mod capture;
mod clock;
mod commands;
mod context;
mod fetcher;
mod figments;
mod hands;
mod loader;
mod models;
mod options;
mod playhead;
mod runner;
mod shaper;
mod shared;
mod sky;
mod source;
mod stage;
mod store;
mod task;

pub use audience::{Picture, PictureRequest, Sharing, Sight, Viewpoint, Watcher};
pub use hands::Grip;
pub use ngram_presence as presence;
pub use ngram_script as script;
pub use ngram_world::Pose;
pub use options::Options;
pub use playhead::Playhead;
#[doc(hidden)]
pub use shared::blocking;
#[cfg(feature = "web")]
pub use source::Web;
pub use source::{AssetSource, FetchError, Sources};
pub use stage::Stage;
pub use store::OpenError;
