//! Carries out tool calls: on a surface, in Blender, or from what is already known.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use ngram_adapter::Plan;
use ngram_protocol::Action;
#[cfg(feature = "stage")]
use ngram_session::Connection;
use ngram_session::{Router, Session, fresh_id};
#[cfg(feature = "stage")]
use ngram_stage::Stage;
use ngram_tools::{Call, Caller, Failure, Group, TOOLS, Tool, ToolResult, Toolbox};
use ngram_workspace::Workspace;
use serde_json::Value;

#[cfg(feature = "blender")]
use crate::studio::Studio;
use crate::{Builder, abridge, folder::Folder, inspect};

/// The spatial tools, wired to a world and a Blender. Clones share both.
///
/// Dropping the last clone ends its Blender processes and frees its data folder.
#[derive(Clone)]
pub struct Spatial(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    pub(crate) router: Router,
    pub(crate) workspace: Workspace,
    #[cfg(feature = "blender")]
    pub(crate) studio: Studio,
    pub(crate) allowed_hosts: Vec<String>,
    #[cfg(feature = "stage")]
    pub(crate) stage: Option<(Arc<Stage>, Connection)>,
    #[cfg(feature = "viewer")]
    pub(crate) journal: ngram_viewer::Journal,
    #[cfg(any(feature = "agent", feature = "gateway"))]
    pub(crate) faculties: crate::faculties::Faculties,
    /// Last, so that the folder is held until everything in it is closed.
    pub(crate) folder: Folder,
}

impl Spatial {
    /// Starts from the defaults: the user's data folder, the built-in stage and a local Blender.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The connected surfaces. Connect your own here.
    pub fn router(&self) -> &Router {
        &self.0.router
    }

    /// The built-in surface, unless it was left out.
    #[cfg(feature = "stage")]
    pub fn stage(&self) -> Option<&Arc<Stage>> {
        self.0.stage.as_ref().map(|(stage, _)| stage)
    }

    /// Where the world and the Blender projects are kept.
    pub fn data_dir(&self) -> &Path {
        self.0.folder.path()
    }

    /// The folder of files that tools may name.
    pub fn workspace(&self) -> &Workspace {
        &self.0.workspace
    }

    /// The private hosts that the stage may load models from.
    pub fn allowed_hosts(&self) -> &[String] {
        &self.0.allowed_hosts
    }

    /// Cancels every call in flight, Blender jobs included. Finished work stays.
    pub async fn stop(&self) {
        self.0.router.cancel_pending();
        #[cfg(feature = "blender")]
        self.0.studio.stop_all().await;
    }

    async fn carry_out(&self, caller: &Caller, call: Call) -> Result<ToolResult, Failure> {
        #[cfg(feature = "nats")]
        self.reach_far_surfaces().await?;
        let router = self.router();
        match ngram_adapter::plan(call, fresh_id) {
            Plan::Send(action) => self.act(&router.choose(caller.origin())?, action).await,
            #[cfg(feature = "blender")]
            Plan::Blender(command) => self.0.studio.call(caller, command).await,
            #[cfg(not(feature = "blender"))]
            Plan::Blender(_) => Err(Failure::new(
                ngram_tools::FailureCode::Unsupported,
                "This program was built without the cargo feature \"blender\".",
            )),
            Plan::InspectSurface => {
                let session = router.choose(caller.origin()).ok();
                Ok(inspect::surface(session, &self.tools(), self.makes_motions()))
            }
        }
    }
}

#[async_trait]
impl Toolbox for Spatial {
    fn tools(&self) -> Vec<&'static Tool> {
        built_in()
    }

    async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> ToolResult {
        #[cfg(feature = "viewer")]
        let (noted, caller) = &crate::viewing::note(&self.0.journal, caller, name, &arguments);
        let outcome = async { self.carry_out(caller, Call::parse(name, arguments)?).await };
        let result =
            abridge::fit(outcome.await.unwrap_or_else(Into::into), &self.0.workspace).await;
        #[cfg(feature = "viewer")]
        noted.finish(&result);
        result
    }
}

/// The tools that this build can carry out.
pub(crate) fn built_in() -> Vec<&'static Tool> {
    TOOLS.iter().filter(|tool| cfg!(feature = "blender") || tool.group != Group::Blender).collect()
}

/// Sends `action` once, and turns its receipt, or the lack of one, into a result.
pub(crate) async fn send(session: &Session, action: Action) -> ToolResult {
    let deadline = ngram_adapter::deadline(&action);
    match session.send(action, deadline).await {
        Ok(receipt) => ngram_adapter::result(receipt),
        Err(reason) => ToolResult::unknown(reason.into()),
    }
    .on(session.id())
}
