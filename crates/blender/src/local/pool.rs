//! Bounds the number of workers, and keeps idle ones for a while.

use std::{sync::Arc, time::Duration};

use ngram_protocol::value::ProjectId;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::task::AbortOnDropHandle;

use crate::worker::Worker;

/// How many Blender processes a [`LocalHost`](super::LocalHost) keeps, and for how long.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WorkerLimits {
    /// The most at once; at least one is allowed. The longest idle makes way for a new one, and
    /// when all are busy, a job waits for its turn. Each takes 250 MiB or more.
    pub count: u16,
    /// How long one lives without a job.
    pub idle: Duration,
}

impl Default for WorkerLimits {
    fn default() -> Self {
        Self { count: 4, idle: Duration::from_secs(15 * 60) }
    }
}

#[derive(Debug)]
pub(super) struct Pool {
    /// Held by running jobs. Idle workers may fill the seats that are left.
    seats: Semaphore,
    /// Longest idle first.
    idle: Arc<Mutex<Vec<Idle>>>,
    idle_for: Duration,
}

#[derive(Debug)]
struct Idle {
    project: ProjectId,
    worker: Worker,
    _expiry: AbortOnDropHandle<()>,
}

impl Pool {
    pub(super) fn new(WorkerLimits { count, idle }: WorkerLimits) -> Self {
        Self { seats: Semaphore::new(count.max(1).into()), idle: Arc::default(), idle_for: idle }
    }

    /// Waits for the right to run a job, and hands over the project's worker if it has one.
    pub(super) async fn seat(&self, project: &ProjectId) -> (SemaphorePermit<'_>, Option<Worker>) {
        let seat = self.seats.acquire().await.expect("the semaphore is never closed");
        let worker = self.take(project);
        let mut idle = self.idle.lock();
        let excess = idle.len().saturating_sub(self.seats.available_permits());
        idle.drain(..excess);
        (seat, worker)
    }

    pub(super) fn take(&self, project: &ProjectId) -> Option<Worker> {
        let mut idle = self.idle.lock();
        let index = idle.iter().position(|it| it.project == *project)?;
        Some(idle.remove(index).worker)
    }

    pub(super) fn park(&self, project: ProjectId, worker: Worker) {
        let (pool, expired, idle_for) =
            (Arc::downgrade(&self.idle), project.clone(), self.idle_for);
        let mut idle = self.idle.lock();
        let expiry = tokio::spawn(async move {
            tokio::time::sleep(idle_for).await;
            if let Some(idle) = pool.upgrade() {
                idle.lock().retain(|it| it.project != expired);
            }
        });
        idle.push(Idle { project, worker, _expiry: AbortOnDropHandle::new(expiry) });
    }
}
