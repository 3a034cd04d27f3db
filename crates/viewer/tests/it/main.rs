//! The page's server, through real sockets. The page itself is tested in `page/tests`.
#![allow(clippy::unwrap_used)]

mod feed;
mod files;
mod hands;
mod page;
mod pictures;

use std::{net::SocketAddr, sync::Arc};

use ngram_session::{Router, Switchboard, fresh_id};
use ngram_stage::{Options, Sources, Stage};
use ngram_viewer::{Journal, Setting, Viewer};
use ngram_workspace::Workspace;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;

/// A stage on a manual clock, and its viewer on a port of its own.
struct Served {
    address: SocketAddr,
    stage: Arc<Stage>,
    journal: Journal,
    workspace: Workspace,
    _viewer: Viewer,
    _folder: TempDir,
}

impl Served {
    async fn start() -> Self {
        #[allow(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(&folder.path().join("files")).unwrap();
        let sources = Arc::new(Sources::default().workspace(workspace.clone()));
        let stage = Arc::new(
            Options::default().manual_clock().open(&folder.path().join("world"), sources).unwrap(),
        );
        let journal = Journal::default();
        let viewer = Viewer::new(Setting {
            stage: stage.clone(),
            workspace: workspace.clone(),
            switchboard: Switchboard::new(Router::default()),
            shell: Default::default(),
            journal: journal.clone(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, viewer.unguarded_routes()).into_future());
        Self { address, stage, journal, workspace, _viewer: viewer, _folder: folder }
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// The result of a world command, or null if it was refused.
    async fn world(&self, command: &str, payload: Value) -> Value {
        let action = json!({"type": "action:world", "command": command, "payload": payload});
        self.stage.obey(serde_json::from_value(action).unwrap()).await.unwrap_or_default()
    }

    async fn apply(&self, operation: Value) -> Value {
        self.world("apply", json!({"requestId": fresh_id(), "operations": [operation]})).await
    }

    async fn create(&self, entity: Value) {
        assert!(self.apply(json!({"op": "entity.create", "entity": entity})).await.is_object());
    }
}
