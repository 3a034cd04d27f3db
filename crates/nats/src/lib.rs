//! Blender hosts and surfaces across machines, over NATS.
//!
//! A [`Pool`] is an `ExecutionHost` whose work is done by [`Worker`]s. [`Sharing`] offers an
//! Entity's surfaces, and [`Driving`] connects them to a router on another node.
//!
//! Invariants:
//! - A revision is in the object store before anyone hears of it.
//! - One record names a project's owner and its latest files, and changes only by
//!   compare-and-swap. So a worker that has lost a project cannot publish, whatever its clock says.
//! - A request leaves only once its receiver has answered, and is never sent again. So a failure
//!   means either that nothing was sent, or that its fate is unknown, and says which.
//! - Nothing falls back to this machine.
//! - No error or log holds a credential.
//!
//! ```no_run
//! use ngram_blender::{ExecutionHost, NewProject};
//! use ngram_nats::{Broker, Pool};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let pool = Pool::new(Broker::from_env("tls://broker.example:4222")?);
//! let project = pool.create(NewProject::default()).await?;
//! # Ok(()) }
//! ```

mod blender;
mod broker;
mod channel;
mod error;
mod surfaces;

pub use blender::{Pool, Worker};
pub use broker::Broker;
pub use error::Error;
pub use surfaces::{Driving, EntityName, Sharing};
