//! A model's turn: it talks, calls tools and looks at their pictures. An [`Agent`] is a
//! [`Binding`](ngram_session::Binding), so it can be the mind of any Entity.
//!
//! Invariants:
//! - Every call in the [`History`] has a receipt at every moment, so a turn may be dropped anywhere.
//! - A picture returns to the round that asked for it, and stays until the model has seen it.
//!   What the model reads beside it says whether the pixels are there. None is stored.
//! - A key goes to its provider and nowhere else. No message, file or `Debug` output has it.
//! - The loop knows only the [`Model`] trait. [`Provider`] is that trait for three HTTP APIs.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use ngram_agent::{Agent, Api, History, Provider, Settings};
//! use ngram_session::{Router, Switchboard};
//!
//! # fn wire(tools: Arc<dyn ngram_tools::Toolbox>) -> Result<(), ngram_agent::SettingsError> {
//! let settings = Settings::new(Api::Anthropic, "claude-sonnet-4-5").with_env();
//! let agent = Agent::new(Arc::new(Provider::new(settings)?), tools)
//!     .prompt("You are Ada, a patient carpenter.")
//!     .history(History::at("history.json"));
//! let entity = Switchboard::new(Router::default()).binding(Arc::new(agent));
//! # Ok(()) }
//! ```

mod agent;
mod exchange;
mod history;
mod input;
mod model;
mod provider;
mod run;
mod window;

pub use agent::Agent;
pub use exchange::{Content, Exchange, Receipt, Reply, Round, ToolCall};
pub use history::{History, HistoryError};
pub use model::{Fault, Model, ModelError, Profile, Request};
pub use provider::{Api, Key, Provider, Settings, SettingsError};
