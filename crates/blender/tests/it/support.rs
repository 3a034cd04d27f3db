use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use ngram_blender::{
    Artifact, Error, Event, ExecutionHost, Job, LocalHost, NewProject, Observer, Task, WorkerLimits,
};
use ngram_model::Model;
use ngram_protocol::{
    blender::{JobOptions, State, Status, Stop},
    value::ProjectId,
};
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    task::JoinHandle,
};

/// A host, and one project on it.
#[derive(Clone)]
pub(crate) struct Project {
    pub(crate) host: Arc<LocalHost>,
    pub(crate) id: ProjectId,
    folder: Arc<TempDir>,
}

impl Project {
    pub(crate) async fn new() -> Self {
        Self::on(|host| host).await
    }

    pub(crate) async fn on(configure: impl FnOnce(LocalHost) -> LocalHost) -> Self {
        // Characters that Blender's output paths, Python and shells would each interpret.
        let folder = Arc::new(TempDir::with_prefix("é {a} #'$ ").unwrap());
        let host = Arc::new(configure(host_in(folder.path())));
        let id = host.create(NewProject::default()).await.unwrap().project_id;
        Self { host, id, folder }
    }

    /// Another project on the same host.
    pub(crate) async fn sibling(&self, project: NewProject) -> Self {
        Self { id: self.host.create(project).await.unwrap().project_id, ..self.clone() }
    }

    /// The same project on a new host, as after a restart.
    pub(crate) fn reopened(&self) -> Self {
        Self { host: Arc::new(host_in(self.root())), ..self.clone() }
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn job(&self, task: Task) -> Job {
        Job { options: JobOptions::new(self.id.clone()), task }
    }

    pub(crate) fn named_job(&self, request_id: &str, source: &str) -> Job {
        let mut job = self.job(script(source));
        job.options.request_id = Some(request_id.to_owned().try_into().unwrap());
        job
    }

    pub(crate) async fn run(&self, job: Job) -> Result<Status, Error> {
        self.host.run(job, &()).await
    }

    pub(crate) fn spawn(&self, job: Job) -> JoinHandle<Status> {
        let project = self.clone();
        tokio::spawn(async move { project.run(job).await.unwrap() })
    }

    /// Does a task that must succeed.
    pub(crate) async fn perform(&self, task: Task) -> Status {
        let status = self.run(self.job(task)).await.unwrap();
        assert_eq!(status.state, State::Ready, "{:?}\n{}", status.error, status.output);
        status
    }

    pub(crate) async fn execute(&self, source: &str) -> Status {
        self.perform(script(source)).await
    }

    /// Runs a script that must fail, and returns its error.
    pub(crate) async fn fail(&self, source: &str) -> String {
        let status = self.run(self.job(script(source))).await.unwrap();
        assert_eq!(status.state, State::Failed, "{source}");
        status.error.unwrap()
    }

    pub(crate) async fn evaluate(&self, expression: &str) -> Value {
        self.perform(unpublished(&format!("result = {expression}"))).await.result
    }

    pub(crate) async fn objects(&self) -> Value {
        self.evaluate("sorted(bpy.data.objects.keys())").await
    }

    pub(crate) async fn status(&self) -> Status {
        self.host.status(&self.id).await.unwrap()
    }

    pub(crate) async fn stop(&self, request_id: Option<&str>) -> Status {
        let request_id = request_id.map(|id| id.to_owned().try_into().unwrap());
        self.host.stop(Stop { project_id: self.id.clone(), request_id }).await.unwrap()
    }

    pub(crate) async fn preview(&self, revision: u64) -> Model {
        let glb = self.host.fetch(&self.id, Artifact::Preview(revision)).await.unwrap();
        Model::from_glb(&glb).unwrap()
    }
}

/// Without a spare worker, which most tests would start and never use.
fn host_in(folder: &Path) -> LocalHost {
    LocalHost::new(folder).with_limits(WorkerLimits { spare: false, ..WorkerLimits::default() })
}

pub(crate) fn script(source: &str) -> Task {
    Task::Script { source: source.to_owned().try_into().unwrap(), publish: true }
}

pub(crate) fn unpublished(source: &str) -> Task {
    Task::Script { source: source.to_owned().try_into().unwrap(), publish: false }
}

/// A line of Python that adds a cube.
pub(crate) fn add(name: &str) -> String {
    format!("bpy.ops.mesh.primitive_cube_add(); bpy.context.object.name = {name:?}\n")
}

pub(crate) fn revision(status: &Status) -> u64 {
    status.snapshot.as_ref().map_or(0, |snapshot| snapshot.revision)
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// Passes events on to a channel.
pub(crate) struct Events(pub(crate) mpsc::UnboundedSender<Event>);

#[async_trait]
impl Observer for Events {
    async fn notify(&self, event: Event) {
        self.0.send(event).unwrap();
    }
}

/// A loopback socket by which a test knows, without timing, where a script is and if it lives.
pub(crate) struct Tether(TcpListener);

pub(crate) struct Line(TcpStream);

impl Tether {
    pub(crate) async fn new() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    /// A line of Python that connects, as the global `line`.
    pub(crate) fn connect(&self) -> String {
        let port = self.0.local_addr().unwrap().port();
        format!("import socket; line = socket.create_connection(('127.0.0.1', {port}))\n")
    }

    /// Python that connects and waits to be released.
    pub(crate) fn pause(&self) -> String {
        self.connect() + "line.recv(1)\n"
    }

    /// Waits for a script to connect.
    pub(crate) async fn reached(&self) -> Line {
        Line(patiently(self.0.accept()).await.unwrap().0)
    }
}

impl Line {
    pub(crate) async fn release(&mut self) {
        self.0.write_all(b"!").await.unwrap();
    }

    /// Waits until every process that holds the other end has died.
    pub(crate) async fn assert_dies(mut self) {
        assert!(!matches!(patiently(self.0.read(&mut [0])).await, Ok(1..)));
    }
}

/// Turns a hang into a failure.
pub(crate) async fn patiently<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(std::time::Duration::from_secs(600), future).await.unwrap()
}
