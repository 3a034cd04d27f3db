//! JavaScript that can always be stopped.
//!
//! Many of the engine's built-ins never check for an interrupt, and a thread cannot be killed. So
//! each program runs in a worker process of its own: the embedder's executable, run again.
//!
//! Invariants:
//! - Only [`Pending::wait`] blocks. No async runtime is needed.
//! - The same [`Start`] and [`Step`]s give the same [`Output`]s. A program has no files, network,
//!   environment or real clock.
//! - An [`Instance`] is alive and idle: a step takes it, and only a good step gives it back.
//! - A worker ends when its [`Instance`] or [`Pending`] is dropped, or its parent dies.
//! - Nothing here knows a world. The caller decides when to step and which operations to allow.
//!
//! ```standalone_crate
//! use ngram_protocol::program::{Start, Step};
//! use ngram_script::Host;
//!
//! ngram_script::init(); // The first line of `main`.
//!
//! let source = "return { tick() { api.state.twice = 2 * api.time; } };".into();
//! let (instance, _) = Host::new()?.start(Start { source, ..Start::default() }).wait()?;
//! let (_, output) = instance.step(Step { time: 21.0, ..Step::default() }).wait()?;
//! assert_eq!(output.state["twice"], 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Start`]: ngram_protocol::program::Start
//! [`Step`]: ngram_protocol::program::Step
//! [`Output`]: ngram_protocol::program::Output

mod budgets;
mod host;
mod instance;
mod process;
mod testing;
mod watch;
mod wire;
mod worker;

pub use budgets::Budgets;
pub use host::{Host, HostError, init};
pub use instance::{Instance, Outcome, Pending};
