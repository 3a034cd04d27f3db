//! Decides which surface gets an action and waits for its receipt; decides when an agent takes a
//! turn and when that turn is dropped.
//!
//! Invariants:
//! - An action goes to one surface, once. Nothing is broadcast, queued for later or sent again.
//! - Once an action has left, only its receipt says how it went. Without one its fate is unknown.
//! - A [`Router`] serves one Entity, so surfaces of different Entities never meet.
//! - A [`Binding`] takes one turn at a time. Receipts and Stop never wait behind a turn.
//! - No sockets. A transport joins its peer to a [`Switchboard`] and moves the messages.
//!
//! ```
//! use std::{sync::Arc, time::Duration};
//!
//! use ngram_protocol::{Action, Receipt};
//! use ngram_session::{Description, Link, Router};
//!
//! # tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
//! let router = Router::default();
//! let (link, mut far_end) = Link::new(Description::new("demo"));
//! let _connected = router.connect("headset".into(), Arc::new(link));
//! tokio::spawn(async move {
//!     while let Some(action) = far_end.next_action().await {
//!         far_end.settle(Receipt { completed_action_id: action.action_id, ..Receipt::accepted() });
//!     }
//! });
//!
//! let session = router.choose(None)?;
//! session.send(Action::GoIdle, Duration::from_secs(8)).await?;
//! # Ok::<(), Box<dyn std::error::Error>>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binding;
mod conversation;
mod line;
mod link;
mod outbox;
mod receipts;
mod router;
mod seat;
mod session;
mod snapshot;
mod stop;
mod surface;
mod switchboard;
mod turn;
mod turns;

pub use binding::{Binding, TurnError};
pub use conversation::{Conversation, Heard, Peer};
pub use line::{Deliveries, Line};
pub use link::{FarEnd, Link};
pub use outbox::{Delivery, Outbox, Outgoing};
pub use router::{Connection, NoSurface, Router};
pub use seat::Seat;
pub use session::{Session, Unanswered, fresh_id};
pub use stop::is_stop_phrase;
pub use surface::{Description, LinkLost, Surface};
pub use switchboard::Switchboard;
pub use turn::{Input, Turn};
