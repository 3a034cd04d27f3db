//! Opens an Entity to the network: a [`Gateway`] for surfaces, and both ends of the Entity
//! bridge, [`Remote`] which dials and [`Bridge`] which answers.
//!
//! Invariants:
//! - Every route is behind an [`Access`], checked before any upgrade. Nothing turns that off.
//! - Every frame, body and queue has a bound, and a slow or silent peer holds up only itself.
//! - This crate moves messages. What they mean, turns and Stop included, is `ngram_session`'s.
//!
//! ```
//! use ngram_gateway::{Access, Entity, Gateway, Server};
//! use ngram_session::Router;
//!
//! # tokio::runtime::Runtime::new()?.block_on(async {
//! let surfaces = Router::default();
//! let gateway = Gateway::new(Entity::new("ada", "Ada", surfaces.clone())?);
//! let server = Server::loopback(0, Access::random())?;
//! println!("Open {}", server.link());
//!
//! # let ctrl_c = async {};
//! gateway.serve(server, ctrl_c).await?;
//! # Ok::<(), ngram_gateway::Error>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod bridge;
mod client;
mod entity;
mod error;
mod files;
mod gateway;
mod message;
mod motion;
mod previews;
mod refusal;
mod server;
mod socket;
mod surface;

pub use access::Access;
pub use bridge::{Bridge, Remote};
pub use entity::Entity;
pub use error::Error;
pub use gateway::Gateway;
pub use motion::{Clip, HttpMotion, Motion, MotionProvider, resolve_motion};
pub use previews::Previews;
pub use server::Server;

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
