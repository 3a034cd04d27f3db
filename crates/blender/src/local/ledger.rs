//! A project's recent jobs: which one is running, and how the others ended.

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use futures::future::{BoxFuture, FutureExt, Shared, WeakShared};
use ngram_protocol::blender::{RenderRecord, State, Status};
use parking_lot::Mutex;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use crate::{
    Error, Event, Task,
    lock::FileLock,
    log::Log,
    store::{Project, now},
};

/// How many request ids of a project are remembered.
const REMEMBERED_JOBS: usize = 64;
const QUEUED_EVENTS: usize = 256;

/// A job in progress. It is driven by those who wait for it, and dies with the last of them.
pub(super) type Work = Shared<BoxFuture<'static, ()>>;

/// What is known of one job.
#[derive(Debug)]
pub(super) struct Record {
    pub(super) id: String,
    pub(super) log: Mutex<Log>,
    pub(super) progress: Mutex<Progress>,
    pub(super) stop: CancellationToken,
}

#[derive(Debug, Clone)]
pub(super) struct Progress {
    pub(super) state: State,
    pub(super) executable: Option<PathBuf>,
    pub(super) error: Option<String>,
    pub(super) result: Value,
    pub(super) renders: Vec<RenderRecord>,
    pub(super) updated: f64,
}

impl Progress {
    fn new(state: State, updated: f64) -> Self {
        Self { state, executable: None, error: None, result: Value::Null, renders: vec![], updated }
    }
}

/// A job's hold on its project. However the job ends, this lets go and leaves `working`.
pub(super) struct Claim {
    pub(super) record: Arc<Record>,
    /// Whether earlier jobs left edits that exist only in the project's worker.
    pub(super) follows_unpublished_edits: bool,
    events: broadcast::Sender<Event>,
    lock: Option<FileLock>,
    verdict: State,
}

impl Claim {
    pub(super) fn announce(&self, event: Event) {
        // It is no error that nobody is listening.
        let _ = self.events.send(event);
    }

    pub(super) fn end(mut self, verdict: State) {
        self.verdict = verdict;
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Whoever sees that the job has ended must find the lock free.
        self.lock = None;
        let mut progress = self.record.progress.lock();
        (progress.state, progress.updated) = (self.verdict, now());
    }
}

/// A caller's share in a job. `live` is `None` if the job has already ended.
pub(super) struct Ticket {
    pub(super) record: Arc<Record>,
    pub(super) live: Option<(Work, broadcast::Receiver<Event>)>,
}

struct Entry {
    record: Arc<Record>,
    task: [u8; 32],
    work: Option<WeakShared<BoxFuture<'static, ()>>>,
    events: broadcast::WeakSender<Event>,
}

#[derive(Default)]
struct Jobs {
    recent: VecDeque<Entry>,
    /// When the worker was stopped, if that came after the latest job.
    stopped_at: Option<f64>,
    /// Whether the latest edit was asked not to publish.
    unpublished: bool,
}

pub(super) struct Ledger {
    pub(super) project: Arc<Project>,
    jobs: Mutex<Jobs>,
}

impl Ledger {
    pub(super) fn new(project: Project) -> Self {
        Self { project: Arc::new(project), jobs: Mutex::default() }
    }

    /// Finds the job with this id, or else has `start` make it.
    pub(super) fn admit(
        &self,
        id: String,
        task: Task,
        start: impl FnOnce(Task, Claim) -> BoxFuture<'static, ()>,
    ) -> Result<Ticket, Error> {
        let fingerprint = Sha256::digest(serde_json::json!(task).to_string()).into();
        let mut jobs = self.jobs.lock();
        if let Some(entry) = jobs.recent.iter().find(|entry| entry.record.id == id) {
            return if entry.task == fingerprint {
                Ok(entry.ticket())
            } else {
                Err(Error::RequestIdReused(id))
            };
        }
        let busy = |job| Error::Busy { id: self.project.id.clone(), job };
        if let Some(Entry { record, .. }) = jobs.recent.back()
            && record.progress.lock().state == State::Working
        {
            return Err(busy(format!("the job \"{}\"", record.id)));
        }
        let lock = self.project.try_lock()?.ok_or_else(|| busy("another process's job".into()))?;

        let record = Arc::new(Record {
            id,
            log: Mutex::default(),
            progress: Mutex::new(Progress::new(State::Working, now())),
            stop: CancellationToken::new(),
        });
        let (events, heard) = broadcast::channel(QUEUED_EVENTS);
        let weak_events = events.downgrade();
        let claim = Claim {
            record: record.clone(),
            follows_unpublished_edits: jobs.unpublished,
            events,
            lock: Some(lock),
            verdict: State::Stopped,
        };
        match task {
            Task::Script { publish, .. } => jobs.unpublished = !publish,
            Task::Publish => jobs.unpublished = false,
            Task::Render(_) => {}
        }
        let work = start(task, claim).shared();

        if jobs.recent.len() == REMEMBERED_JOBS {
            jobs.recent.pop_front();
        }
        jobs.stopped_at = None;
        jobs.recent.push_back(Entry {
            record: record.clone(),
            task: fingerprint,
            work: work.downgrade(),
            events: weak_events,
        });
        Ok(Ticket { record, live: Some((work, heard)) })
    }

    /// Tells the latest job to stop, and calls `kill_idle` unless another job has begun meanwhile.
    /// With an id that is not the latest job's, does nothing.
    pub(super) async fn stop(&self, id: Option<&str>, kill_idle: impl FnOnce()) {
        let latest = self.jobs.lock().recent.back().map(Entry::ticket);
        let Some(Ticket { record, live }) = latest else { return };
        if id.is_some_and(|id| id != record.id) {
            return;
        }
        record.stop.cancel();
        if let Some((work, _)) = live {
            work.await;
        }
        let mut jobs = self.jobs.lock();
        if jobs.recent.back().is_some_and(|entry| Arc::ptr_eq(&entry.record, &record)) {
            jobs.stopped_at = Some(now());
            kill_idle();
        }
    }

    /// The project as its latest job left it.
    pub(super) fn status(&self) -> Result<Status, Error> {
        let jobs = self.jobs.lock();
        let mut status = self.status_of(jobs.recent.back().map(|entry| &*entry.record))?;
        if let Some(updated) = jobs.stopped_at {
            status = Status { state: State::Stopped, error: None, updated, ..status };
        }
        Ok(status)
    }

    /// The project's latest revision, with the outcome of one job.
    pub(super) fn status_of(&self, job: Option<&Record>) -> Result<Status, Error> {
        let project = &self.project;
        let Progress { state, executable, error, result, renders, updated } = job.map_or_else(
            || Progress::new(State::Stopped, project.created_at),
            |job| job.progress.lock().clone(),
        );
        let snapshot = project.snapshot()?;
        Ok(Status {
            project_id: project.id.clone(),
            name: project.name.clone(),
            executable,
            state,
            job_id: job.map(|job| job.id.clone()),
            error,
            output: job.map(|job| job.log.lock().text()).unwrap_or_default(),
            result,
            renders,
            updated: snapshot.as_ref().map_or(updated, |latest| latest.published_at.max(updated)),
            project_file: snapshot.as_ref().map(|latest| project.blend(latest.revision)),
            snapshot,
        })
    }
}

impl Entry {
    fn ticket(&self) -> Ticket {
        let work = self.work.as_ref().and_then(WeakShared::upgrade);
        let heard = self.events.upgrade().map(|events| events.subscribe());
        Ticket { record: self.record.clone(), live: work.zip(heard) }
    }
}
