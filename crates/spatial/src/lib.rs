//! A persistent 3D world, a headless Blender and eyes for an AI agent, as one [`Toolbox`].
//!
//! ```
//! use ngram_spatial::{Spatial, Toolbox};
//! use serde_json::json;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let spatial = Spatial::builder().data_dir(&folder).build()?;
//! let offered_to_the_model = spatial.tools();
//!
//! let ball = json!({"id": "ball", "kind": "shape", "geometry": {"shape": "sphere"}});
//! let edit = json!({"requestId": "1", "operations": [{"op": "entity.create", "entity": ball}]});
//! spatial.call("ar_world", json!({"command": "apply", "payload": edit})).await.ok()?;
//!
//! let seen = spatial.call("ar_request_capture", json!({"options": {"target": "ball"}})).await;
//! assert_eq!(seen.images.len(), 1);
//! # Ok(()) }
//! ```
//!
//! Invariants:
//! - This crate only wires the others together. Their rules are not repeated here.
//! - A call never panics and never returns an `Err`: a failure is a result for the model to read.
//! - Dropping a call's future cancels it.
//! - One process at a time owns a data folder.
//!
//! # Programs
//!
//! A world's JavaScript runs in copies of your executable, so that it can always be stopped. To allow
//! that, make `ngram_spatial::init_programs();` the first line of `main`. All else works without it.
//!
//! # Features
//!
//! All but `nats` are on by default. With none, the tools act on surfaces that you connect to the
//! [`router`](Spatial::router).
//!
//! | Feature | Adds |
//! |---|---|
//! | `stage` | The built-in surface: a stored world with physics and programs, and a renderer |
//! | `web` | Models from http(s) addresses |
//! | `blender` | `ar_blender` |
//! | `agent` | A model that takes turns with these tools |
//! | `gateway` | Outside surfaces, the Entity bridge and generated motions |
//! | `mcp` | The tools as an MCP server |
//! | `server` | Both on one port, `shell.yaml`, and a data folder that processes share |
//! | `nats` | Blender and surfaces on other machines |
//! | `viewer` | The page that the server shows to people. Building it needs npm |

mod abridge;
mod builder;
mod call_file;
#[cfg(feature = "gateway")]
mod entity;
mod error;
mod faculties;
#[cfg(feature = "nats")]
mod far;
mod folder;
mod inspect;
#[cfg(feature = "server")]
mod persona;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "server")]
mod shell;
#[cfg(feature = "blender")]
mod studio;
mod toolbox;
#[cfg(feature = "viewer")]
mod viewing;

#[cfg(feature = "agent")]
pub use ngram_agent as agent;
#[cfg(feature = "blender")]
pub use ngram_blender as blender;
#[cfg(feature = "gateway")]
pub use ngram_gateway as gateway;
#[cfg(feature = "mcp")]
pub use ngram_mcp as mcp;
#[cfg(feature = "nats")]
pub use ngram_nats as nats;
pub use ngram_protocol as protocol;
pub use ngram_session as session;
#[cfg(feature = "stage")]
pub use ngram_stage::{
    self as stage,
    script::{self, init as init_programs},
};
pub use ngram_tools::{self as tools, Caller, ToolResult, Toolbox};
pub use ngram_workspace::Workspace;

pub use builder::Builder;
pub use call_file::{CallFileError, WrittenCall};
pub use error::Error;
#[cfg(feature = "nats")]
pub use far::Surfaces;
#[cfg(feature = "server")]
pub use persona::{Mind, Persona};
#[cfg(feature = "server")]
pub use server::{Instance, Listen, Role, Server, Shared};
#[cfg(feature = "server")]
pub use shell::ShellFile;
#[cfg(feature = "blender")]
pub use studio::installing;
pub use toolbox::Spatial;

/// The id of the built-in surface's session, and the slug of the shell that is served.
pub const STAGE: &str = "stage";
