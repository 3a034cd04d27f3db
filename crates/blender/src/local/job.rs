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
    worker::message::Request,
};

const RESULT_BYTES: usize = 32_000;
/// Leaves room for the messages that carry a result, under the limit of JSON parsers.
const RESULT_DEPTH: usize = 64;
/// Objects, or entries of the reference, in one answer.
const PAGE: u32 = 40;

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
        if let Err(error) = record.keep(&self.project, verdict) {
            tracing::warn!(project = %self.project.id, %error, "a job's outcome was not stored");
        }
        self.claim.end(verdict);
    }

    /// The time that an installation takes does not count against the job.
    async fn attempt(&self, source: Source) -> Result<(Value, Vec<RenderRecord>), Failure> {
        self.claim.record.keep(&self.project, State::Working)?;
        let blender = source.obtain(&|step| self.claim.announce(Event::Installing(step))).await?;
        self.claim.record.account.lock().executable = Some(blender.path.clone());
        let outcome = tokio::time::timeout(self.timeout, self.work(blender.clone())).await;
        self.pool.replenish(&blender);
        outcome.unwrap_or(Err(Failure::TimedOut(self.timeout)))
    }

    /// The worker lives in this future, so every way out but one kills it.
    async fn work(&self, blender: Blender) -> Result<(Value, Vec<RenderRecord>), Failure> {
        let Self { project, claim, .. } = self;
        let mut seat = self.pool.seat(&project.id).await;
        let current = seat.own.take().and_then(|mut worker| {
            let fits = worker.blender == blender && worker.checkpoint == project.checkpoint();
            (fits && worker.is_alive()).then_some(worker)
        });
        let mut dialogue;
        if let Some(worker) = current {
            dialogue = Dialogue::new(project, claim, worker);
        } else {
            project.clear_scratch().await?;
            dialogue =
                Dialogue::new(project, claim, seat.new_worker(blender, &claim.record.log).await?);
            self.open(&mut dialogue, project.checkpoint().map(|checkpoint| checkpoint.file))
                .await?;
        }
        let outcome = self.perform(&mut dialogue).await;
        if outcome.as_ref().err().is_none_or(|failure| self.is_harmless(failure)) {
            dialogue.worker.checkpoint = project.checkpoint();
            self.pool.park(project.id.clone(), dialogue.worker);
        }
        Ok((outcome?, dialogue.renders))
    }

    async fn open(
        &self,
        dialogue: &mut Dialogue<'_>,
        blend: Option<PathBuf>,
    ) -> Result<(), Failure> {
        let Self { project, workspace, .. } = self;
        let file = blend.clone().unwrap_or_else(|| project.working_copy());
        let open = Request::Open {
            blend,
            origin: project.origin_of(&file),
            folder: &project.folder,
            scratch: project.scratch(),
            working_copy: project.working_copy(),
            workspace,
        };
        match dialogue.request(open).await {
            Ok(_) => dialogue.compare(project.working_copy()).await.map(drop),
            Err(Failure::Raised { exception, version }) => {
                Err(Failure::Unopenable { file, reason: exception.summary, version })
            }
            Err(failure) => Err(failure),
        }
    }

    async fn perform<'a>(&'a self, dialogue: &mut Dialogue<'a>) -> Result<Value, Failure> {
        let question = match &self.task {
            Task::Script { source, publish } => {
                dialogue.origin.script = Some(source);
                let result = parse_result(&dialogue.request(Request::Run { source }).await?)?;
                if *publish {
                    return finish(dialogue, result).await;
                }
                let draft = self.project.draft()?;
                dialogue.request(Request::Save { blend: draft.file(BLEND) }).await?;
                self.project.keep_unpublished(draft, &self.claim.record.id, source).await?;
                return Ok(result);
            }
            Task::Publish => return finish(dialogue, Value::Null).await,
            Task::Revert(revision) => {
                // Edits that were never published would be lost, so they get a revision first.
                if self.project.unpublished().exists() {
                    dialogue.request(Request::Finish {}).await?;
                }
                self.open(dialogue, Some(self.project.blend(*revision))).await?;
                dialogue.origin.reverts_to = Some(*revision);
                return finish(dialogue, Value::Null).await;
            }
            Task::Render(options) => Request::RenderView(options),
            &Task::Inspect { ref object, offset } => {
                Request::Inspect { name: object.as_deref(), offset, limit: PAGE }
            }
            &Task::Api { ref name, offset } => Request::Api { name, offset, limit: PAGE },
        };
        serde_json::from_str(&dialogue.request(question).await?).map_err(Failure::Garbled)
    }

    /// These undo their own changes, so the worker, and the variables there, can stay.
    fn is_harmless(&self, failure: &Failure) -> bool {
        matches!(self.task, Task::Render(_) | Task::Inspect { .. } | Task::Api { .. })
            && matches!(failure, Failure::Raised { .. })
    }
}

async fn finish(dialogue: &mut Dialogue<'_>, result: Value) -> Result<Value, Failure> {
    dialogue.is_ending = true;
    dialogue.request(Request::Finish {}).await.map(|_| result)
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
