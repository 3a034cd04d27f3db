//! Rigid bodies, colliders and joints at a fixed step.
//!
//! Invariants:
//! - Synchronous. No clock and no I/O: the caller calls [`Physics::step`] [`HZ`] times a second,
//!   and may stop while [`Physics::is_asleep`].
//! - The same calls in the same order give the same bits. Hash maps are looked up, never walked.
//! - A change costs what it changes, and a call that fails changes nothing.
//! - What is drawn is what collides, unless a body lists colliders of its own. The slow part of
//!   that, [`Solid::of`], is a pure function that can run on any thread.
//! - A body that goes wrong is stopped and reported, and the rest run on.
//! - No type of the engine underneath enters the API.
//!
//! ```
//! use ngram_model::Shape;
//! use ngram_physics::{Form, Physics};
//! use ngram_protocol::world::{Body, DEFAULT_SIZE, Transform};
//!
//! let mut physics = Physics::default();
//! let high: Transform =
//!     serde_json::from_str(r#"{"position": [0,2,0], "rotation": [0,0,0], "scale": [1,1,1]}"#)?;
//! let ball = Form::Primitive(Shape::Sphere, DEFAULT_SIZE);
//! physics.set_body(&"ball".parse()?, &Body::default(), &high, &ball)?;
//! while !physics.is_asleep() {
//!     physics.step();
//! }
//! let height = physics.state("ball").map(|ball| ball.pose.position.y);
//! assert!(height.is_some_and(|height| (height - 0.1).abs() < 0.005));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod contact;
mod error;
mod fast;
mod joint;
pub mod limits;
mod motion;
mod outline;
mod physics;
mod pose;
mod shape;
mod step;

pub use body::BodyState;
pub use contact::{Contact, ContactKind, Impact, Side};
pub use error::Error;
pub use outline::Outline;
pub use physics::{Physics, Settings};
pub use pose::Pose;
pub use shape::{Form, Solid};
pub use step::{Fault, HZ, Step};
