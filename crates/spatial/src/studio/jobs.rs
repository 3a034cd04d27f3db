//! The jobs that calls are waiting for.

use std::time::Duration;

use ngram_protocol::{
    blender::{JobOptions, RequestId},
    value::ProjectId,
};
use ngram_session::fresh_id;
use tokio::sync::watch;

type Entry = (ProjectId, Option<RequestId>);

#[derive(Default)]
pub(super) struct Jobs(watch::Sender<Vec<Entry>>);

/// Lists a job until it is dropped.
pub(super) struct Running<'a> {
    jobs: &'a Jobs,
    entry: Entry,
}

impl Jobs {
    /// Lists a job, giving it a request id if it has none, so that it alone can be stopped.
    pub(super) fn begin(&self, job: &mut JobOptions) -> Running<'_> {
        job.request_id = job.request_id.take().or_else(|| fresh_id().try_into().ok());
        let entry = (job.project_id.clone(), job.request_id.clone());
        self.0.send_modify(|running| running.push(entry.clone()));
        Running { jobs: self, entry }
    }

    pub(super) fn running(&self) -> Vec<Entry> {
        self.0.borrow().clone()
    }

    /// Returns once `project` is not running `job`, or any job, or `patience` has run out.
    pub(super) async fn wait_for(
        &self,
        project: &ProjectId,
        job: Option<&RequestId>,
        patience: Duration,
    ) {
        let awaited = |(busy, id): &Entry| busy == project && (job.is_none() || id.as_ref() == job);
        let mut jobs = self.0.subscribe();
        let idle = jobs.wait_for(|running| !running.iter().any(awaited));
        // Either way, the project's status says how things stand.
        let _ = tokio::time::timeout(patience, idle).await;
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.jobs.0.send_modify(|running| {
            // A retry that joined the job has an equal entry of its own.
            if let Some(index) = running.iter().position(|entry| *entry == self.entry) {
                running.swap_remove(index);
            }
        });
    }
}
