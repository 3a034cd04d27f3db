//! The page on which people watch a stage, talk to its agent and reach in, and its way to the stage.
//!
//! Invariants:
//! - The page draws what it is told and sends input. It knows no rule of the world, no preset and
//!   no primitive's shape, and asks no other host for anything unless content names one.
//! - A page is sent how things stand, never a backlog. A slow one holds up nobody.
//! - Nothing is lost with a page: the world is the stage's, and the conversation the [`Viewer`]'s.
//! - The routes are unguarded. Whoever reaches them can do all that the agent can.
//!
//! ```
//! use std::sync::Arc;
//!
//! use ngram_session::{Router, Switchboard};
//! use ngram_stage::{Sources, Stage};
//! use ngram_viewer::{Setting, Viewer};
//! use ngram_workspace::Workspace;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let viewer = Viewer::new(Setting {
//!     stage: Arc::new(Stage::open(&folder.path().join("world"), Arc::new(Sources::default()))?),
//!     workspace: Workspace::open(&folder.path().join("files"))?,
//!     switchboard: Switchboard::new(Router::default()),
//!     shell: Default::default(),
//!     journal: Default::default(),
//! });
//! let routes: axum::Router = viewer.unguarded_routes();
//! viewer.close().await;
//! # Ok(()) }
//! ```

mod blobs;
mod drops;
mod feed;
mod hands;
mod journal;
mod page;
mod socket;
mod talk;
pub mod wire;

use std::sync::Arc;

use axum::{
    extract::DefaultBodyLimit,
    routing::{get, post},
};
pub use journal::{Journal, Noted};
use ngram_model::limits::FILE_BYTES;
use ngram_protocol::wire::Shell;
use ngram_session::{Peer, Switchboard};
use ngram_stage::{Stage, blocking};
use ngram_workspace::Workspace;
use tokio::sync::Semaphore;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{feed::Bakery, talk::Talk, wire::Hello};

/// The most pages that can be connected at once.
pub const PAGES: usize = 256;

/// What a [`Viewer`] shows, and whom people talk to.
pub struct Setting {
    /// The world and the agent's presence.
    pub stage: Arc<Stage>,
    /// Where dropped files are kept. The stage must load from it.
    pub workspace: Workspace,
    /// The Entity that hears people.
    pub switchboard: Switchboard,
    /// Its name and body.
    pub shell: Shell,
    /// Its calls of tools.
    pub journal: Journal,
}

/// Serves the page to any number of people. Dropping it disconnects them, and ends their turn.
pub struct Viewer(Arc<Shared>);

struct Shared {
    stage: Arc<Stage>,
    workspace: Workspace,
    hello: Hello,
    talk: Talk,
    journal: Journal,
    bakery: Bakery,
    places: Arc<Semaphore>,
    sockets: TaskTracker,
    closing: CancellationToken,
}

impl Viewer {
    /// Opens the stage's conversation with the Entity. Needs a Tokio runtime.
    pub fn new(Setting { stage, workspace, switchboard, shell, journal }: Setting) -> Self {
        let peer = Peer::new(Stage::SHELL.into(), &shell.slug, &shell.name);
        let talk = Talk::begin(&switchboard, peer, stage.clone(), journal.clone());
        let hello = Hello {
            build: page::BUILD,
            shell,
            listening: talk.is_heard,
            drop_bytes: FILE_BYTES,
            journal_entries: journal::ENTRIES,
        };
        let (bakery, sockets, closing) = Default::default();
        let places = Arc::new(Semaphore::new(PAGES));
        Self(Arc::new(Shared {
            stage,
            workspace,
            hello,
            talk,
            journal,
            bakery,
            places,
            sockets,
            closing,
        }))
    }

    /// `/` and `/viewer/…`, to be put behind a token and checks of Host and Origin.
    pub fn unguarded_routes(&self) -> axum::Router {
        axum::Router::new()
            .route("/", get(page::front))
            .route("/viewer/page/{name}", get(page::file))
            .route(
                "/viewer/blobs/{hash}",
                get(blobs::serve).with_state(self.0.journal.blobs.clone()),
            )
            .route("/viewer/socket", get(socket::open))
            .route("/viewer/drop", post(drops::receive).layer(DefaultBodyLimit::max(FILE_BYTES)))
            .with_state(self.0.clone())
    }

    /// Disconnects every page, and waits for that.
    pub async fn close(&self) {
        self.0.closing.cancel();
        self.0.sockets.close();
        self.0.sockets.wait().await;
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.0.closing.cancel();
    }
}

fn json(message: &impl serde::Serialize) -> String {
    serde_json::to_string(message).expect("the page's messages have only strings for keys")
}
