//! The course of one job: get a Blender, get a worker, do the task, say how it went.

use std::{path::PathBuf, sync::Arc, time::Duration};

use ngram_protocol::blender::{RenderRecord, State};
use serde_json::Value;

use super::{dialogue::Dialogue, ledger::Claim, pool::Pool};
use crate::{
    Event, Task,
    failure::Failure,
    setup::{Blender, Source},
    store::{BLEND, Project},
    worker::{Worker, message::Request},
};

const RESULT_BYTES: usize = 32_000;
/// Leaves room for the messages that carry a result, under the limit of JSON parsers.
const RESULT_DEPTH: usize = 64;

pub(super) struct Run {
    pub(super) pool: Arc<Pool>,
    pub(super) project: Arc<Project>,
    pub(super) workspace: PathBuf,
    pub(super) claim: Claim,
    pub(super) task: Task,
    pub(super) timeout: Duration,
}

impl Run {
    pub(super) async fn finish(self, source: Source) {
        let record = &self.claim.record;
        self.claim.announce(Event::Started { job_id: record.id.clone() });
        let verdict = match record.stop.run_until_cancelled(self.attempt(source)).await {
            None => State::Stopped,
            Some(Ok((result, renders))) => {
                let mut account = record.account.lock();
                (account.result, account.renders) = (result, renders);
                State::Ready
            }
            Some(Err(failure)) => {
                let error = failure.explain(&self.project, self.is_harmless(&failure));
                tracing::debug!(project = %self.project.id, %error, "a Blender job failed");
                record.account.lock().error = Some(error);
                State::Failed
            }
        };
        if let Err(error) = record.keep(&self.project, verdict).await {
            tracing::warn!(project = %self.project.id, %error, "a job's outcome was not stored");
        }
        self.claim.end(verdict);
    }

    /// The time that an installation takes does not count against the job.
    async fn attempt(&self, source: Source) -> Result<(Value, Vec<RenderRecord>), Failure> {
        self.claim.record.keep(&self.project, State::Working).await?;
        let blender = source.obtain(&|step| self.claim.announce(Event::Installing(step))).await?;
        self.claim.record.account.lock().executable = Some(blender.path.clone());
        let work = tokio::time::timeout(self.timeout, self.work(blender));
        work.await.unwrap_or(Err(Failure::TimedOut(self.timeout)))
    }

    /// The worker lives in this future, so every way out but one kills it.
    async fn work(&self, blender: Blender) -> Result<(Value, Vec<RenderRecord>), Failure> {
        let (_seat, idle) = self.pool.seat(&self.project.id).await;
        let current = idle.and_then(|mut worker| {
            let fits = worker.blender == blender && worker.checkpoint == self.project.checkpoint();
            (fits && worker.is_alive()).then_some(worker)
        });
        let mut dialogue = match current {
            Some(worker) => Dialogue::new(&self.project, &self.claim, worker),
            None => self.open(blender).await?,
        };
        let outcome = self.perform(&mut dialogue).await;
        if outcome.as_ref().err().is_none_or(|failure| self.is_harmless(failure)) {
            dialogue.worker.checkpoint = self.project.checkpoint();
            self.pool.park(self.project.id.clone(), dialogue.worker);
        }
        Ok((outcome?, dialogue.renders))
    }

    async fn open(&self, blender: Blender) -> Result<Dialogue<'_>, Failure> {
        let Self { project, claim, .. } = self;
        let scratch = project.fresh_scratch().await?;
        let worker = Worker::start(blender, &project.folder, &scratch, &claim.record.log).await?;

        let mut dialogue = Dialogue::new(project, claim, worker);
        let blend = project.checkpoint().map(|checkpoint| checkpoint.file);
        let working_copy = project.working_copy();
        let file = blend.clone().unwrap_or_else(|| working_copy.clone());
        let (origin, workspace) = (project.origin_of(&file), &*self.workspace);
        match dialogue.request(Request::Open { blend, origin, working_copy, workspace }).await {
            Ok(_) => Ok(dialogue),
            Err(Failure::Raised { exception, version }) => {
                Err(Failure::Unopenable { file, reason: exception.summary, version })
            }
            Err(failure) => Err(failure),
        }
    }

    async fn perform(&self, dialogue: &mut Dialogue<'_>) -> Result<Value, Failure> {
        let (result, publish) = match &self.task {
            Task::Script { source, publish } => {
                (parse_result(&dialogue.request(Request::Run { source }).await?)?, *publish)
            }
            Task::Publish => (Value::Null, true),
            Task::Render(options) => {
                let record = dialogue.request(Request::RenderView(options)).await?;
                return serde_json::from_str(&record).map_err(Failure::Garbled);
            }
        };
        if publish {
            dialogue.request(Request::Publish {}).await?;
        } else {
            let draft = self.project.draft().await?;
            dialogue.request(Request::Save { blend: draft.file(BLEND) }).await?;
            self.project.keep_unpublished(draft).await?;
        }
        Ok(result)
    }

    /// A render undoes its own changes, so its worker, and the variables there, can stay.
    fn is_harmless(&self, failure: &Failure) -> bool {
        matches!((&self.task, failure), (Task::Render(_), Failure::Raised { .. }))
    }
}

fn parse_result(json: &str) -> Result<Value, Failure> {
    if json.len() > RESULT_BYTES {
        let excess = format!("it takes {} bytes, and the limit is {RESULT_BYTES}", json.len());
        return Err(Failure::Result(excess));
    }
    let result = serde_json::from_str(json).map_err(|error| Failure::Result(error.to_string()))?;
    if depth(&result) > RESULT_DEPTH {
        return Err(Failure::Result(format!("it is nested over {RESULT_DEPTH} levels deep")));
    }
    Ok(result)
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
