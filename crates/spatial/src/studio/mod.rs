//! `ar_blender`: runs commands on an execution host, and keeps a surface up to date with them.

mod audit;
mod courier;
#[cfg(any(feature = "gateway", feature = "stage"))]
mod files;
mod history;
mod jobs;
mod reply;

use std::{io, sync::Arc, time::Duration};

use ngram_adapter::Delivery;
use ngram_blender::{ExecutionHost, Job, NewProject, Task};
use ngram_protocol::blender::{Command, Create, Delete, Query, Show, State, Status, Stop};
use ngram_session::Router;
use ngram_tools::{Caller, Failure, FailureCode, ToolResult};
use ngram_workspace::Workspace;
use serde_json::Value;

use courier::Courier;
pub use courier::installing;
use jobs::Jobs;
use reply::Reply;

/// The largest `.blend` file that a project may start from.
const BLEND_BYTES: u64 = 512 << 20;

pub(crate) struct Studio {
    host: Arc<dyn ExecutionHost>,
    router: Router,
    workspace: Workspace,
    jobs: Jobs,
}

impl Studio {
    pub(crate) fn new(host: Arc<dyn ExecutionHost>, router: Router, workspace: Workspace) -> Self {
        Self { host, router, workspace, jobs: Jobs::default() }
    }

    pub(crate) async fn call(
        &self,
        caller: &Caller,
        command: Command,
    ) -> Result<ToolResult, Failure> {
        match self.carry_out(caller, command).await {
            Err(lost) if lost.code == FailureCode::LinkLost => Ok(ToolResult::unknown(lost)),
            outcome => outcome,
        }
    }

    async fn carry_out(&self, caller: &Caller, command: Command) -> Result<ToolResult, Failure> {
        let courier = Courier::new(self.router.clone(), caller.clone(), Delivery::of(&command));
        match command {
            Command::Capabilities(request) => {
                let capabilities = self.host.capabilities(request).await?;
                Ok(reply::capabilities(capabilities, &self.host.projects().await?))
            }
            Command::Create(create) => Ok(Reply::new(self.create(create).await?).completed()),
            Command::Execute(job) => self.run(job.into(), &courier).await,
            Command::Publish(job) => self.run(job.into(), &courier).await,
            Command::Render(job) => self.run(job.into(), &courier).await,
            Command::Revert(job) => self.run(job.into(), &courier).await,
            Command::Inspect(job) => self.run(job.into(), &courier).await,
            Command::Api(job) => self.run(job.into(), &courier).await,
            Command::History(asked) => history::answer(&*self.host, asked).await,
            Command::Delete(Delete { project_id }) => {
                self.host.delete(&project_id).await?;
                Ok(reply::deleted(&project_id, courier.withdraw(&project_id).await))
            }
            Command::Status(query) => self.status(query, &courier).await,
            Command::Stop(stop) => {
                Ok(courier.report(self.host.stop(stop).await?).await.completed())
            }
            Command::Show(show) => self.show(show, courier).await,
        }
    }

    /// Stops the jobs that calls are waiting for. Idle workers keep their unpublished edits.
    pub(crate) async fn stop_all(&self) {
        for (project_id, request_id) in self.jobs.running() {
            if let Err(error) = self.host.stop(Stop { project_id, request_id }).await {
                tracing::warn!(%error, "a Blender job could not be stopped");
            }
        }
    }

    /// Reports on projects; or, given `wait` or `request_id`, answers as the job's own call would.
    async fn status(&self, query: Query, courier: &Courier) -> Result<ToolResult, Failure> {
        let Query { project_id, wait, request_id } = query;
        let Some(project) = project_id else {
            return Ok(reply::projects(self.host.projects().await?));
        };
        if let Some(seconds) = wait {
            let patience = Duration::from_secs_f64(seconds.get());
            self.jobs.wait_for(&project, request_id.as_ref(), patience).await;
        }
        let reply = courier.report(self.host.status(&project).await?).await;
        if wait.is_none() && request_id.is_none() {
            return Ok(reply.completed());
        }
        let outcome = self.host.outcome(&project, request_id.as_deref()).await?;
        courier.audit(reply.about(outcome)).await.verdict(&*self.host).await
    }

    async fn create(&self, create: Create) -> Result<Status, Failure> {
        let Create { project_id, name, blend_file } = create;
        let workspace = self.workspace.clone();
        let read = move || {
            let file = blend_file.map(|name| workspace.find(&name)).transpose()?;
            let blend = file.as_ref().map(|file| file.read(BLEND_BYTES)).transpose()?;
            let blend_folder = file.and_then(|file| Some(file.path().parent()?.into()));
            Ok(NewProject { project_id, name, blend: blend.map(Into::into), blend_folder })
        };
        let project = tokio::task::spawn_blocking(read)
            .await
            .map_err(|error| Failure::new(FailureCode::Storage, io::Error::from(error)))?
            .map_err(|error| unreadable(&error).at("payload.blend_file"))?;
        Ok(self.host.create(project).await?)
    }

    async fn run(&self, mut job: Job, courier: &Courier) -> Result<ToolResult, Failure> {
        let _running = self.jobs.begin(&mut job.options);
        let escort = courier.escort(job.options.project_id.clone());
        let is_question = matches!(job.task, Task::Inspect { .. } | Task::Api { .. });
        let publishes = !matches!(job.task, Task::Script { publish: false, .. });
        let status = self.host.run(job, &escort).await?;
        escort.dismiss();
        if is_question && status.state == State::Ready {
            return Ok(reply::answer(status));
        }
        let reply = courier.report(status).await;
        if publishes { courier.audit(reply).await } else { reply }.verdict(&*self.host).await
    }

    /// Here the delivery is the whole job, so its fate is the call's.
    async fn show(&self, show: Show, mut courier: Courier) -> Result<ToolResult, Failure> {
        let Show { project_id: project, position } = show;
        let status = self.host.status(&project).await?;
        if status.snapshot.is_none() {
            let advice = match status.state {
                State::Working => "Wait for its job to end.",
                _ => "Make one with `execute` or `publish`.",
            };
            let message = format!("The project \"{project}\" has no revision to show. {advice}");
            return Err(Failure::new(FailureCode::NotFound, message).at("payload.project_id"));
        }
        let mut reply = courier.report(status).await;
        if reply.delivered.as_ref().is_some_and(|receipt| is_withheld(&receipt.result)) {
            courier = courier.delivering(Delivery::Restore(position));
            reply = courier.report(reply.status).await;
        }
        Ok(courier.audit(reply).await.into_delivery())
    }
}

/// Whether the surface has left the latest revision out, because it was deleted, undone or failed.
fn is_withheld(link: &Value) -> bool {
    link["detached"] == true || link["displayedRevision"] != link["revision"]
}

fn unreadable(error: &ngram_workspace::Error) -> Failure {
    use ngram_workspace::Error::*;
    let code = match error {
        Outside { .. } => FailureCode::InvalidArgument,
        Missing { .. } => FailureCode::NotFound,
        TooLarge { .. } => FailureCode::LimitExceeded,
        Io { .. } => FailureCode::Storage,
    };
    Failure::new(code, format!("No project was made: {error}."))
}
