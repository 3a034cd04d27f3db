use std::{path::Path, time::Duration};

use async_trait::async_trait;
use ngram_blender::{Event, ExecutionHost, Job, NewProject, Observer, Task, WorkerLimits};
use ngram_nats::{Broker, Pool, Worker};
use ngram_protocol::{
    blender::{JobOptions, State, Status},
    value::ProjectId,
};
use tempfile::TempDir;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::mpsc,
};

use crate::server::Server;

pub(crate) const LIMITS: WorkerLimits =
    WorkerLimits { count: 2, idle: Duration::from_secs(600), spare: false };

/// A broker, and a folder for it and its workers.
pub(crate) struct Site {
    pub(crate) server: Option<Server>,
    pub(crate) url: String,
    pub(crate) folder: TempDir,
}

impl Site {
    pub(crate) fn new() -> Self {
        Self::in_folder(TempDir::new().unwrap())
    }

    pub(crate) fn in_folder(folder: TempDir) -> Self {
        let server = Server::start(folder.path(), None).unwrap();
        Self { url: server.url.clone(), server: Some(server), folder }
    }

    pub(crate) fn restart(&mut self) {
        self.server = None;
        self.server = Some(Server::start(self.folder.path(), Some(&self.url)).unwrap());
    }

    /// A connection of its own, as another machine would have.
    pub(crate) fn node(&self) -> Broker {
        Broker::new(&self.url, |_| None).unwrap()
    }

    pub(crate) fn pool(&self) -> Pool {
        Pool::new(self.node())
    }

    pub(crate) async fn worker(&self) -> Worker {
        join(&self.node(), self.folder.path()).await.unwrap()
    }
}

pub(crate) async fn join(broker: &Broker, folder: &Path) -> Result<Worker, ngram_nats::Error> {
    Worker::join(broker, folder, &folder.join("workspace"), LIMITS).await
}

pub(crate) fn id() -> ProjectId {
    "chair".parse().unwrap()
}

pub(crate) fn chair() -> NewProject {
    NewProject { project_id: Some(id()), ..NewProject::default() }
}

pub(crate) fn job(request_id: &str, source: &str) -> Job {
    let request_id = Some(request_id.to_owned().try_into().unwrap());
    let task = Task::Script { source: source.to_owned().try_into().unwrap(), publish: true };
    Job { options: JobOptions { request_id, ..JobOptions::new(id()) }, task }
}

/// Python that adds a cube, and returns the names of all objects.
pub(crate) fn add(name: &str) -> String {
    let add = format!("bpy.ops.mesh.primitive_cube_add(); bpy.context.object.name = {name:?}");
    format!("{add}\nresult = sorted(bpy.data.objects.keys())\n")
}

pub(crate) async fn execute(host: &dyn ExecutionHost, request_id: &str, source: &str) -> Status {
    let status = host.run(job(request_id, source), &()).await.unwrap();
    assert_eq!(status.state, State::Ready, "{:?}", status.error);
    status
}

pub(crate) fn revision(status: &Status) -> u64 {
    status.snapshot.as_ref().map_or(0, |snapshot| snapshot.revision)
}

/// Passes on the number of each revision.
pub(crate) struct Revisions(mpsc::UnboundedSender<u64>);

pub(crate) fn revisions() -> (Revisions, mpsc::UnboundedReceiver<u64>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (Revisions(sender), receiver)
}

#[async_trait]
impl Observer for Revisions {
    async fn notify(&self, event: Event) {
        if let Event::Published { revision, .. } = event {
            self.0.send(revision).unwrap();
        }
    }
}

/// Python that waits until its socket is written to or closed, and a future of that socket.
pub(crate) async fn pause() -> (String, impl Future<Output = TcpStream>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let source =
        format!("import socket; socket.create_connection(('127.0.0.1', {port})).recv(1)\n");
    (source, async move { patiently(listener.accept()).await.unwrap().0 })
}

/// Turns a hang into a failure.
pub(crate) async fn patiently<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future).await.unwrap()
}

pub(crate) async fn eventually<T>(mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    patiently(async {
        loop {
            match attempt().await {
                Some(outcome) => return outcome,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    })
    .await
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:.2000}");
}
