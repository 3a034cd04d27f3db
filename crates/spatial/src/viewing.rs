//! The page for people, and its view of the agent's calls.

use ngram_gateway::Entity;
use ngram_tools::Caller;
use ngram_viewer::{Journal, Noted, Setting, Viewer};
use serde_json::Value;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::Spatial;

impl Spatial {
    /// Shows the stage, if there is one, until `shutdown`. People there talk to `entity`.
    pub(crate) fn viewer_routes(
        &self,
        entity: &Entity,
        shutdown: &CancellationToken,
        tasks: &TaskTracker,
    ) -> axum::Router {
        let Some(stage) = self.stage() else { return axum::Router::new() };
        let viewer = Viewer::new(Setting {
            stage: stage.clone(),
            workspace: self.workspace().clone(),
            switchboard: entity.switchboard().clone(),
            shell: entity.shell().clone(),
            journal: self.0.journal.clone(),
        });
        let (routes, shutdown) = (viewer.unguarded_routes(), shutdown.clone());
        tasks.spawn(async move {
            shutdown.cancelled().await;
            viewer.close().await;
        });
        routes
    }
}

/// Puts a call in the journal, and gives a caller whose progress goes there too.
pub(crate) fn note(
    journal: &Journal,
    caller: &Caller,
    tool: &str,
    arguments: &Value,
) -> (Noted, Caller) {
    let noted = journal.begin(tool, arguments);
    let (report, original) = (noted.reporter(), caller.clone());
    let caller = caller.clone().on_progress(move |progress| {
        report(&progress.message);
        original.report(progress);
    });
    (noted, caller)
}
