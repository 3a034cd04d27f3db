//! Admits a project's jobs: one at a time, and each request id once.

use std::sync::Arc;

use futures::future::{BoxFuture, FutureExt, Shared, WeakShared};
use ngram_protocol::blender::{State, Status};
use ngram_workspace::FileLock;
use parking_lot::Mutex;
use tokio::sync::broadcast;

use super::record::{Account, Receipt, Record};
use crate::{
    Error, Event, Task,
    store::{Project, digest, now},
};

const QUEUED_EVENTS: usize = 256;

/// A job in progress. It is driven by those who wait for it, and dies with the last of them.
pub(super) type Work = Shared<BoxFuture<'static, ()>>;

/// A job's hold on its project. However the job ends, this lets go and leaves `working`.
pub(super) struct Claim {
    pub(super) record: Arc<Record>,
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
        let mut account = self.record.account.lock();
        (account.state, account.updated) = (self.verdict, now());
    }
}

/// A caller's share in a job.
pub(super) enum Ticket {
    Live { record: Arc<Record>, work: Work, events: broadcast::Receiver<Event> },
    Ended(Account),
}

#[derive(Clone)]
struct Latest {
    record: Arc<Record>,
    work: Option<WeakShared<BoxFuture<'static, ()>>>,
    events: broadcast::WeakSender<Event>,
    /// When the worker was stopped, if it has been since this job began.
    stopped_at: Option<f64>,
}

pub(super) struct Ledger {
    pub(super) project: Arc<Project>,
    latest: Mutex<Option<Latest>>,
    stops: broadcast::Sender<Option<String>>,
}

impl Ledger {
    pub(super) fn new(project: Project) -> Self {
        Self {
            project: Arc::new(project),
            latest: Mutex::default(),
            stops: broadcast::Sender::new(QUEUED_EVENTS),
        }
    }

    pub(super) fn early_stops(&self) -> EarlyStops {
        EarlyStops(self.stops.subscribe())
    }

    /// Finds the job with this id, or else has `start` make it.
    pub(super) fn admit(
        &self,
        id: String,
        task: Task,
        start: impl FnOnce(Task, Claim) -> BoxFuture<'static, ()>,
    ) -> Result<Ticket, Error> {
        let fingerprint = digest(serde_json::json!(task).to_string());
        let same_task = |earlier: &str| {
            if earlier == fingerprint { Ok(()) } else { Err(Error::RequestIdReused(id.clone())) }
        };
        let mut latest = self.latest.lock();
        if let Some(job) = latest.as_ref().filter(|job| job.record.id == id) {
            return same_task(&job.record.fingerprint).map(|()| job.ticket());
        }
        let lock = self.lock(latest.as_ref());
        if let Some(Receipt { fingerprint, mut account }) = self.project.receipt(&id)? {
            same_task(&fingerprint)?;
            if account.state == State::Working {
                // Only the lock proves that no other process is still running it.
                lock?;
                account.state = State::Stopped;
            }
            return Ok(Ticket::Ended(account));
        }

        let lock = Some(lock?);
        let record = Arc::new(Record::new(id, fingerprint));
        let (sender, events) = broadcast::channel(QUEUED_EVENTS);
        let weak_sender = sender.downgrade();
        let claim = Claim { record: record.clone(), events: sender, lock, verdict: State::Stopped };
        let work = start(task, claim).shared();
        *latest = Some(Latest {
            record: record.clone(),
            work: work.downgrade(),
            events: weak_sender,
            stopped_at: None,
        });
        Ok(Ticket::Live { record, work, events })
    }

    /// Keeps any job from starting, unless one is running.
    pub(super) fn hold(&self) -> Result<FileLock, Error> {
        self.lock(self.latest.lock().as_ref())
    }

    fn lock(&self, latest: Option<&Latest>) -> Result<FileLock, Error> {
        let busy = |job| Error::Busy { id: self.project.id.clone(), job };
        if let Some(Latest { record, .. }) = latest
            && record.account.lock().state == State::Working
        {
            return Err(busy(format!("the job \"{}\"", record.id)));
        }
        self.project.try_lock()?.ok_or_else(|| busy("another process's job".into()))
    }

    /// Tells the latest job to stop, and calls `kill_idle` unless another job has begun meanwhile.
    /// With an id that is not the latest job's, does nothing.
    pub(super) async fn stop(&self, id: Option<&str>, kill_idle: impl FnOnce()) {
        // Usually no job is being prepared, and nobody listens.
        let _ = self.stops.send(id.map(Into::into));
        let job = self.latest.lock().clone();
        let Some(job) = job.filter(|job| id.is_none_or(|id| id == job.record.id)) else { return };
        job.record.stop.cancel();
        if let Ticket::Live { work, .. } = job.ticket() {
            work.await;
        }
        if let Some(latest) = &mut *self.latest.lock()
            && Arc::ptr_eq(&latest.record, &job.record)
        {
            latest.stopped_at = Some(now());
            kill_idle();
        }
    }

    /// The project as its latest job left it.
    pub(super) fn status(&self) -> Result<Status, Error> {
        let account = match &*self.latest.lock() {
            None => Account::new(State::Stopped, self.project.created_at),
            Some(Latest { record, stopped_at: None, .. }) => record.read(),
            Some(Latest { record, stopped_at: Some(updated), .. }) => {
                Account { state: State::Stopped, error: None, updated: *updated, ..record.read() }
            }
        };
        account.status(&self.project)
    }

    /// How the job `id`, or else the latest, stands. Stopping an idle worker does not change that.
    pub(super) fn outcome(&self, id: Option<&str>) -> Result<Status, Error> {
        // Held throughout, so that no job is refused because of the glance at the file lock.
        let latest = self.latest.lock();
        if let Some(job) = latest.as_ref().filter(|job| id.is_none_or(|id| id == job.record.id)) {
            return job.record.read().status(&self.project);
        }
        let receipt = match id {
            Some(id) => Some(self.project.receipt(id)?.ok_or(Error::UnknownJob(id.into()))?),
            None => self.project.newest_receipt()?,
        };
        let never = || Account::new(State::Stopped, self.project.created_at);
        let mut account = receipt.map_or_else(never, |Receipt { account, .. }| account);
        // It was cut off, unless another process is still running it.
        if account.state == State::Working && (latest.is_some() || self.lock(None).is_ok()) {
            account.state = State::Stopped;
        }
        account.status(&self.project)
    }
}

/// Hears the stops that come while a job is being prepared, before it can be admitted.
pub(super) struct EarlyStops(broadcast::Receiver<Option<String>>);

impl EarlyStops {
    pub(super) fn apply_to(mut self, job: &Record) {
        let mut heard = std::iter::from_fn(|| self.0.try_recv().ok());
        if heard.any(|id| id.is_none_or(|id| id == job.id)) {
            job.stop.cancel();
        }
    }
}

impl Latest {
    fn ticket(&self) -> Ticket {
        match self.work.as_ref().and_then(WeakShared::upgrade).zip(self.events.upgrade()) {
            Some((work, sender)) => {
                Ticket::Live { record: self.record.clone(), work, events: sender.subscribe() }
            }
            None => Ticket::Ended(self.record.read()),
        }
    }
}
