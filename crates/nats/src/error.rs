//! Why another machine cannot be used.

/// A failure to reach the broker, or a peer behind it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An address, a name or a credential is malformed.
    #[error("{0}")]
    Setting(String),
    /// The broker is down, or turns this node away.
    #[error("the NATS broker at {address} cannot be reached: {reason}")]
    Broker {
        /// Its address, without credentials.
        address: String,
        /// What went wrong.
        reason: String,
    },
    /// The broker is up, and nobody listens behind it.
    #[error("nobody is connected to the NATS broker to answer")]
    Nobody,
    /// The broker is up, and whoever listens behind it is silent.
    #[error("the other node does not answer, or the broker does not permit the request")]
    Silent,
    /// The peer left in the middle of a call.
    #[error("the other node has gone")]
    Gone,
    /// A message is too large, or cannot be read.
    #[error("a message between nodes cannot be used: {0}")]
    Message(String),
    /// JetStream, or a worker's own folder, cannot be read or written.
    #[error("{0}")]
    Storage(String),
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Message(format!("{error}. Do all nodes run the same version?"))
    }
}
