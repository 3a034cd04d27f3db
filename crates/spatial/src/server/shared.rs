//! One data folder for any number of processes.

use std::{io, time::Duration};

use async_trait::async_trait;
use ngram_protocol::{Action, wire::AgentError};
use ngram_session::TurnError;
use ngram_tools::{Caller, Failure, FailureCode, Tool, ToolResult, Toolbox};
use serde_json::Value;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep},
};

use super::{
    Instance, Listen, Server,
    asking::Question,
    guests::{self, Reception, Request},
};
use crate::{
    Builder, Error, Spatial,
    folder::{Folder, INSTANCE_FILE},
    toolbox,
};

/// How long an owner that is starting or leaving is waited for.
pub(super) const PATIENCE: Duration = Duration::from_secs(15);
const MUTE_OWNER: &str = "the process that has the world open does not answer.";
const RETRY: Duration = Duration::from_millis(10);

/// The tools of a data folder that another process may have open.
///
/// If the folder is free, this process takes it and serves it. If not, calls go through its
/// owner, until a call finds that the owner has left and takes its place and its settings.
pub struct Shared {
    builder: Builder,
    listen: Listen,
    standing: Mutex<Standing>,
}

#[derive(Default)]
struct Standing {
    server: Option<Server>,
    /// The last other owner. Its settings are taken over with the folder, or the world's files
    /// would move under it.
    predecessor: Option<Instance>,
}

/// What a process is to a data folder, and where the folder is served.
pub enum Role {
    /// It has the folder open.
    Owner(Spatial, Instance),
    /// It works through another process.
    Guest(Instance),
}

impl Shared {
    /// Touches nothing until [`open`](Self::open) or the first call.
    pub fn new(builder: Builder, listen: Listen) -> Self {
        Self { builder, listen, standing: Mutex::default() }
    }

    /// Takes the folder, or finds its owner. Every call does this too.
    pub async fn open(&self) -> Result<Role, Error> {
        let Standing { server, predecessor } = &mut *self.standing.lock().await;
        let folder = Folder::locate(self.builder.data_dir.as_deref())?;
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(Server { spatial, instance, .. }) = &*server {
                return Ok(Role::Owner(spatial.clone(), instance.clone()));
            }
            let mut builder = self.builder.clone();
            if let Some(Instance { workspace, allowed_hosts, shell, .. }) = predecessor.clone() {
                (builder.workspace, builder.allowed_hosts) = (Some(workspace), allowed_hosts);
                builder.shell = shell;
            }
            // Or else its jobs would run on this machine from now on.
            #[cfg(feature = "nats")]
            if let Some(it) = predecessor.as_ref().and_then(|owner| owner.nats.clone()) {
                let own = builder.nats.take().map(|(broker, _)| Ok(broker));
                let broker = own.unwrap_or_else(|| ngram_nats::Broker::from_env(&it.address))?;
                builder = builder.nats(broker, it.surfaces);
            }
            let built = tokio::task::spawn_blocking(|| builder.build()).await;
            match built.map_err(io::Error::from).map_err(Error::at(&folder))? {
                Ok(spatial) => *server = Some(spatial.serve(&self.listen)?),
                Err(Error::InUse(_)) if Instant::now() < deadline => {
                    match Instance::read(&folder.join(INSTANCE_FILE)) {
                        Some(owner) => match self.lacking(&owner) {
                            Some(setting) => return Err(Error::Mismatch { folder, setting }),
                            None => return Ok(Role::Guest(predecessor.insert(owner).clone())),
                        },
                        None => sleep(RETRY).await,
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Has the folder's agent take one turn, and returns its answer. `listener` gets what it does
    /// meanwhile. Dropping the future stops the turn.
    ///
    /// A model that was given to the builder takes the turn, whichever process owns the folder.
    pub async fn ask(
        &self,
        text: &str,
        listener: &(dyn Fn(Action) + Send + Sync),
    ) -> Result<String, TurnError> {
        let question = Question::new(text, &self.builder, &self.listen)?;
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            match self.open().await? {
                Role::Owner(spatial, _) => {
                    if let Some(Reception { entity, .. }) = self.reception().await {
                        return question.put(&spatial, &entity, listener).await;
                    }
                }
                Role::Guest(owner) => match guests::ask(&owner, &question, listener).await {
                    Some(outcome) => return outcome,
                    None => sleep(RETRY).await,
                },
            }
        }
        Err(TurnError::new(
            AgentError::AgentOffline,
            format!("Nothing was done, because {MUTE_OWNER}"),
        ))
    }

    async fn reception(&self) -> Option<Reception> {
        self.standing.lock().await.server.as_ref().map(|server| server.reception.clone())
    }

    /// Waits until no other process has a call running here. From then on their calls wait for
    /// [`close`](Self::close), and one of them becomes the owner.
    pub async fn finish_for_others(&self) {
        if let Some(reception) = self.reception().await {
            reception.close().await;
        }
    }

    /// Gives up the folder, if this process owns it, and cancels what others have running here.
    pub async fn close(&self) {
        if let Some(server) = self.standing.lock().await.server.take() {
            server.close().await;
        }
    }

    /// A setting that was asked for here, and that calls through `owner` would silently go without.
    fn lacking(&self, owner: &Instance) -> Option<String> {
        #[cfg(feature = "nats")]
        if let Some(asked) = &self.builder.nats
            && let Some(setting) = crate::far::Membership::lacking(owner.nats.as_ref(), asked)
        {
            return Some(setting);
        }
        let Builder { workspace, allowed_hosts, shell, .. } = &self.builder;
        let shell = shell
            .as_deref()
            .map(crate::shell::file_of)
            .filter(|it| it.canonicalize().ok() != owner.shell || owner.shell.is_none());
        let differs =
            |path: &&std::path::PathBuf| !path.canonicalize().is_ok_and(|it| it == owner.workspace);
        let host = allowed_hosts.iter().find(|host| !owner.allowed_hosts.contains(host));
        (workspace.as_ref().filter(differs).map(|path| format!("the workspace {}", path.display())))
            .or_else(|| host.map(|host| format!("the allowed host {host}")))
            .or_else(|| shell.map(|path| format!("the shell {}", path.display())))
    }
}

#[async_trait]
impl Toolbox for Shared {
    fn tools(&self) -> Vec<&'static Tool> {
        toolbox::built_in()
    }

    async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> ToolResult {
        let request = Request { name: name.into(), arguments, origin: caller.origin().cloned() };
        let deadline = Instant::now() + PATIENCE;
        let reason = loop {
            match self.open().await {
                Ok(Role::Owner(spatial, _)) => {
                    return spatial.call_as(caller, name, request.arguments).await;
                }
                Ok(Role::Guest(owner)) => match guests::call(&owner, caller, &request).await {
                    Some(outcome) => return outcome,
                    None if Instant::now() < deadline => sleep(RETRY).await,
                    None => break MUTE_OWNER.into(),
                },
                Err(error) => break error.to_string(),
            }
        };
        Failure::new(FailureCode::Unavailable, format!("Nothing was done, because {reason}")).into()
    }
}
