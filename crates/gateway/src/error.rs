//! What can go wrong while setting up.

use std::{io, net::SocketAddr, path::PathBuf};

/// Why a gateway cannot be put together or started. Once it runs, faults are a peer's alone.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A slug that cannot be part of an address.
    #[error("{0:?} is not a shell slug: use 1 to 64 lower-case letters, digits and -")]
    Slug(String),
    /// Two Entities of one gateway have the same slug.
    #[error("the gateway already has a shell {0:?}; give each Entity its own slug")]
    DuplicateSlug(String),
    /// A token that is easy to guess, or does not fit in a header.
    #[error("a token has 16 to 256 characters: letters, digits and - . _ ~ + / =")]
    Token,
    /// The socket cannot be opened.
    #[error("cannot listen on {address}: {error}")]
    Listen {
        /// Where.
        address: SocketAddr,
        /// The system's reason.
        error: io::Error,
    },
    /// The network interfaces cannot be listed.
    #[error("cannot list this machine's addresses: {0}")]
    Addresses(io::Error),
    /// The certificate cannot be read, made or stored.
    #[error("cannot use {}: {reason}. Fix it, or delete it to get a new one", path.display())]
    Certificate {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A [`Remote`](crate::Remote) was given something that it cannot dial with.
    #[error("cannot dial the Entity: {0}")]
    Remote(String),
    /// An [`HttpMotion`](crate::HttpMotion) was given something that it cannot ask with.
    #[error("cannot use the motion provider: {0}")]
    Motion(String),
}
