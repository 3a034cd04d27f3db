//! `ar_blender`: runs commands on an execution host, and keeps a surface up to date with them.

mod courier;
#[cfg(any(feature = "gateway", feature = "stage"))]
mod files;
mod jobs;
mod reply;

use std::{io, sync::Arc, time::Duration};

use ngram_adapter::Delivery;
use ngram_blender::{ExecutionHost, Job, NewProject};
use ngram_protocol::blender::{Command, Create, Query, Show, State, Status, Stop};
use ngram_session::Router;
use ngram_tools::{Caller, Failure, FailureCode, ToolResult};
use ngram_workspace::Workspace;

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
            Command::Status(Query { project_id: None, wait: None }) => {
                Ok(reply::projects(self.host.projects().await?))
            }
            Command::Status(Query { project_id: None, wait: Some(_) }) => {
                let message = "`wait` waits for one project's job, so it needs `project_id`.";
                Err(Failure::new(FailureCode::InvalidArgument, message).at("payload.project_id"))
            }
            Command::Status(Query { project_id: Some(project), wait: None }) => {
                Ok(courier.report(self.host.status(&project).await?).await.completed())
            }
            Command::Status(Query { project_id: Some(project), wait: Some(seconds) }) => {
                self.jobs.wait_for(&project, Duration::from_secs_f64(seconds.get())).await;
                courier.report(self.host.status(&project).await?).await.verdict(&*self.host).await
            }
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

    async fn create(&self, create: Create) -> Result<Status, Failure> {
        let Create { project_id, name, blend_file } = create;
        let workspace = self.workspace.clone();
        let read = move || blend_file.map(|name| workspace.find(&name)?.read(BLEND_BYTES));
        let blend = tokio::task::spawn_blocking(read)
            .await
            .map_err(|error| Failure::new(FailureCode::Storage, io::Error::from(error)))?
            .transpose()
            .map_err(|error| unreadable(&error).at("payload.blend_file"))?;
        Ok(self.host.create(NewProject { project_id, name, blend: blend.map(Into::into) }).await?)
    }

    async fn run(&self, mut job: Job, courier: &Courier) -> Result<ToolResult, Failure> {
        let _running = self.jobs.begin(&mut job.options);
        let escort = courier.escort(job.options.project_id.clone());
        let status = self.host.run(job, &escort).await?;
        escort.dismiss();
        courier.report(status).await.verdict(&*self.host).await
    }

    /// Here the delivery is the whole job, so its fate is the call's.
    async fn show(&self, show: Show, courier: Courier) -> Result<ToolResult, Failure> {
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
        if reply.delivered.as_ref().is_some_and(|receipt| receipt.result["detached"] == true) {
            reply = courier.delivering(Delivery::Restore(position)).report(reply.status).await;
        }
        Ok(reply.into_delivery())
    }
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
