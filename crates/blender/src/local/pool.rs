//! Bounds the number of workers, keeps idle ones for a while, and keeps one more ready.

use std::{path::PathBuf, sync::Arc, time::Duration};

use ngram_protocol::value::ProjectId;
use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, SemaphorePermit, oneshot},
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;

use crate::{failure::Failure, log::Log, setup::Blender, worker::Worker};

/// How many Blender processes a [`LocalHost`](super::LocalHost) keeps, and for how long.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WorkerLimits {
    /// The most at once; at least one is allowed. The longest idle makes way for a new one, and
    /// when all are busy, a job waits for its turn. Each takes 250 MiB or more.
    pub count: u16,
    /// How long one lives without a job.
    pub idle: Duration,
    /// Whether one is started ahead of need while there is room for it, so that the job after a
    /// failure does not wait for Blender to start.
    pub spare: bool,
}

impl Default for WorkerLimits {
    fn default() -> Self {
        Self { count: 4, idle: Duration::from_secs(15 * 60), spare: true }
    }
}

#[derive(Debug)]
pub(super) struct Pool {
    /// Held by running jobs. Idle workers, and then the spare, may fill the seats that are left.
    seats: Semaphore,
    waiting: Arc<Mutex<Waiting>>,
    limits: WorkerLimits,
    /// Where a worker is until it has a project.
    lobby: PathBuf,
}

#[derive(Debug, Default)]
struct Waiting {
    /// Longest idle first.
    idle: Vec<Idle>,
    spare: Option<Spare>,
}

#[derive(Debug)]
struct Idle {
    project: ProjectId,
    worker: Worker,
    _expiry: AbortOnDropHandle<()>,
}

#[derive(Debug)]
struct Spare {
    blender: Blender,
    worker: oneshot::Receiver<Worker>,
    /// Starts it, and later ends it.
    _keeper: AbortOnDropHandle<()>,
}

/// The right to run a job, and the worker that is to do it, if one is up.
pub(super) struct Seat<'a> {
    pool: &'a Pool,
    _permit: SemaphorePermit<'a>,
    pub(super) own: Option<Worker>,
    spare: Option<Spare>,
}

impl Pool {
    pub(super) fn new(limits: WorkerLimits, lobby: PathBuf) -> Self {
        let seats = Semaphore::new(limits.count.max(1).into());
        Self { seats, waiting: Arc::default(), limits, lobby }
    }

    /// Waits for the right to run a job on `project`.
    pub(super) async fn seat(&self, project: &ProjectId) -> Seat<'_> {
        let permit = self.seats.acquire().await.expect("the semaphore is never closed");
        let own = self.take(project);
        let Waiting { idle, spare } = &mut *self.waiting.lock();
        let taken = spare.take_if(|_| own.is_none());
        let room = self.seats.available_permits();
        spare.take_if(|_| idle.len() >= room);
        idle.drain(..idle.len().saturating_sub(room));
        Seat { pool: self, _permit: permit, own, spare: taken }
    }

    pub(super) fn take(&self, project: &ProjectId) -> Option<Worker> {
        let idle = &mut self.waiting.lock().idle;
        let index = idle.iter().position(|it| it.project == *project)?;
        Some(idle.remove(index).worker)
    }

    pub(super) fn park(&self, project: ProjectId, worker: Worker) {
        let expired = project.clone();
        let mut waiting = self.waiting.lock();
        let expiry = self.when_idle(move |it| it.idle.retain(|it| it.project != expired));
        let expiry = AbortOnDropHandle::new(tokio::spawn(expiry));
        waiting.idle.push(Idle { project, worker, _expiry: expiry });
    }

    /// Starts a spare, unless there is one or there is no room.
    pub(super) fn replenish(&self, blender: &Blender) {
        let Waiting { idle, spare } = &mut *self.waiting.lock();
        if !self.limits.spare || spare.is_some() || idle.len() >= self.seats.available_permits() {
            return;
        }
        let (sender, worker) = oneshot::channel();
        let (started, lobby) = (blender.clone(), self.lobby.clone());
        let expiry = self.when_idle(|it| it.spare = None);
        let keeper = tokio::spawn(async move {
            // If it fails, the job that starts its own finds out why.
            match Worker::start(started, &lobby, &Mutex::default()).await {
                Ok(worker) => drop(sender.send(worker)),
                Err(_) => drop(sender),
            }
            expiry.await;
        });
        *spare = Some(Spare {
            blender: blender.clone(),
            worker,
            _keeper: AbortOnDropHandle::new(keeper),
        });
    }

    fn when_idle<F: FnOnce(&mut Waiting)>(&self, expire: F) -> impl Future<Output = ()> + use<F> {
        let (waiting, idle) = (Arc::downgrade(&self.waiting), self.limits.idle);
        async move {
            sleep(idle).await;
            waiting
                .upgrade()
                .into_iter()
                .zip([expire])
                .for_each(|(it, expire)| expire(&mut it.lock()));
        }
    }
}

impl Seat<'_> {
    /// A worker that has opened no project.
    pub(super) async fn new_worker(
        &mut self,
        blender: Blender,
        log: &Mutex<Log>,
    ) -> Result<Worker, Failure> {
        if let Some(mut spare) = self.spare.take().filter(|spare| spare.blender == blender)
            && let Ok(mut worker) = (&mut spare.worker).await
            && worker.is_alive()
        {
            return Ok(worker);
        }
        Worker::start(blender, &self.pool.lobby, log).await
    }
}
