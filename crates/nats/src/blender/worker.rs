//! The side of the pool that has Blender.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use bytes::Bytes;
use ngram_blender::{Error, Event, ExecutionHost, Job, LocalHost, Observer, WorkerLimits};
use ngram_protocol::blender::Status;
use ngram_workspace::FileLock;
use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::task::AbortOnDropHandle;

use super::{
    ANY_WORKER, Ask, Reply, Request, SCOPE, subject_of,
    tenure::{Estate, Owner, Tenure, deposed},
};
use crate::{Broker, Error as Fault, channel::Channel};

/// A member of the pool. Dropping it leaves the pool and kills its jobs.
///
/// Whoever may publish a job on the broker can run any code as this process's user.
pub struct Worker {
    _serving: AbortOnDropHandle<()>,
}

struct Desk {
    estate: Estate,
    workspace: PathBuf,
    _scratch: FileLock,
}

/// How a request ends, unless it is refused.
enum Answer {
    Result(Bytes),
    Elsewhere(String),
}

impl Worker {
    /// Joins the pool, and is taking calls by the time that this returns.
    ///
    /// It keeps its copies of projects in a folder `worker-<n>` of `folder`, which it empties
    /// first. Scripts know the absolute path `workspace` by that name.
    pub async fn join(
        broker: &Broker,
        folder: &Path,
        workspace: &Path,
        limits: WorkerLimits,
    ) -> Result<Self, Fault> {
        let (scratch, _scratch) = claim_scratch(folder)
            .map_err(|error| Fault::Storage(format!("cannot use {}: {error}", folder.display())))?;
        let host = LocalHost::new(scratch).with_workspace(workspace).with_limits(limits);
        let estate = Estate::open(broker, host).await?;

        let client = broker.client().await?;
        let own = client.subscribe(subject_of(&estate.worker)).await;
        let any = client.queue_subscribe(ANY_WORKER, "workers".into()).await;
        let [own, any] = [own, any].map(|it| it.map_err(|error| broker.failure(error)));
        let greetings = futures::stream::select(own?, any?);
        // The broker answers in order, so after this it knows of both.
        broker.is_heard(SCOPE, crate::broker::inbox(SCOPE)).await?;

        let desk = Arc::new(Desk { estate, workspace: workspace.into(), _scratch });
        let broker = broker.clone();
        let serving = tokio::spawn(async move {
            Channel::serve(&broker, SCOPE, greetings, |call| desk.clone().take(call)).await;
        });
        Ok(Self { _serving: AbortOnDropHandle::new(serving) })
    }
}

/// The first scratch folder that no running worker has.
fn claim_scratch(folder: &Path) -> io::Result<(PathBuf, FileLock)> {
    fs::create_dir_all(folder)?;
    for number in 1..=u8::MAX {
        let scratch = folder.join(format!("worker-{number}"));
        if let Some(lock) = FileLock::try_acquire(&scratch.with_extension("lock"))? {
            if scratch.exists() {
                fs::remove_dir_all(&scratch)?;
            }
            return Ok((scratch, lock));
        }
    }
    Err(io::Error::other("too many workers use it"))
}

impl Desk {
    async fn take(self: Arc<Self>, call: Channel) -> Result<(), Fault> {
        match self.answer(call.receive().await?, &call).await {
            Ok(Answer::Result(result)) => {
                call.send(&Reply::Done { worker: self.estate.worker.clone() }).await?;
                call.send_bytes(&result).await
            }
            Ok(Answer::Elsewhere(worker)) => call.send(&Reply::Elsewhere(worker)).await,
            Err(error) => call.send(&Reply::Refused(error)).await,
        }
    }

    async fn answer(&self, request: Request, call: &Channel) -> Result<Answer, Error> {
        let Self { estate, .. } = self;
        match request {
            Request::Capabilities(request) => json(estate.host.capabilities(request).await),
            Request::Projects => json(estate.projects().await),
            Request::Create { mut project, has_blend } => {
                if has_blend {
                    project.blend = Some(call.receive_bytes().await?.into());
                }
                json(estate.create(project).await)
            }
            Request::About(project, ask) => match estate.owner(&project).await? {
                Owner::This(tenure) => self.answer_as_owner(&tenure, ask, call).await,
                Owner::Other(worker) => Ok(Answer::Elsewhere(worker)),
            },
        }
    }

    async fn answer_as_owner(
        &self,
        tenure: &Tenure,
        ask: Ask,
        call: &Channel,
    ) -> Result<Answer, Error> {
        let (host, project) = (&self.estate.host, &tenure.project);
        let answer = match ask {
            Ask::Run(job) => return json(self.run(tenure, *job, call).await),
            Ask::Delete => return json(self.estate.delete(tenure).await),
            // Its caller has heard of the file, so the file is stored.
            Ask::Fetch(artifact) => return host.fetch(project, artifact).await.map(Answer::Result),
            Ask::Status => json(host.status(project).await),
            Ask::Outcome(job) => json(host.outcome(project, job.as_deref()).await),
            Ask::Stop(request) => json(host.stop(request).await),
            Ask::History { newest, count } => json(host.history(project, newest, count).await),
        };
        self.estate.commit(tenure).await.and(answer)
    }

    async fn run(&self, tenure: &Tenure, job: Job, call: &Channel) -> Result<Status, Error> {
        let (news, mut events) = tokio::sync::mpsc::channel(1);
        let relay = Relay { news, last: Mutex::default() };
        let work = async move {
            let outcome = tokio::select! {
                outcome = self.estate.host.run(job, &relay) => outcome,
                () = tenure.over.cancelled() => Err(deposed()),
                _ = call.ended() => Err(deposed()),
            };
            (outcome, relay.last.into_inner())
        };
        // Apart from the job, so that cancelling that never cuts a commit in half.
        let report = async {
            while let Some(event) = events.recv().await {
                if !matches!(event, Event::Installing(_)) {
                    self.estate.commit(tenure).await?;
                }
                _ = call.send(&Reply::Event(event)).await;
            }
            Ok::<_, Error>(())
        };
        let ((outcome, last), reported) = tokio::join!(work, report);
        reported.and(self.estate.commit(tenure).await)?;
        if let Some(event) = last {
            call.send(&Reply::Event(event)).await?;
        }
        outcome.map(|status| self.explain(status))
    }

    /// A script that misses a file of the workspace was probably written for the caller's.
    fn explain(&self, mut status: Status) -> Status {
        let workspace = self.workspace.to_string_lossy();
        if let Some(error) = status.error.as_mut().filter(|error| error.contains(&*workspace)) {
            error.push_str(
                "\nThis ran on a worker, whose `workspace` is its own: the caller's files are \
                 there only if both mount one folder. `blend_file` of `create` does travel.",
            );
        }
        status
    }
}

fn json(result: Result<impl Serialize, Error>) -> Result<Answer, Error> {
    Ok(Answer::Result(serde_json::to_vec(&result?)?.into()))
}

/// Holds back a job's last revision, which is stored in one step with the job's outcome.
struct Relay {
    news: tokio::sync::mpsc::Sender<Event>,
    last: Mutex<Option<Event>>,
}

#[async_trait]
impl Observer for Relay {
    async fn notify(&self, event: Event) {
        match event {
            Event::Published { is_last: true, .. } => *self.last.lock() = Some(event),
            event => _ = self.news.send(event).await,
        }
    }
}
