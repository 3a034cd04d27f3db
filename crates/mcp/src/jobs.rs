//! Blender jobs that take longer than a client will wait.

use std::{sync::Arc, time::Duration};

use ngram_protocol::{
    blender::{Command, JobOptions, Query, State},
    value::Number,
};
use ngram_tools::{Call, Caller, Status, Tool, ToolResult, Toolbox, arguments::Blender};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

const TOOL: &str = "ar_blender";
/// The least patient clients give up on a call after 30 seconds.
const PATIENCE: Duration = Duration::from_secs(25);

/// What a model is told of `tools`, and of the jobs among them.
pub(crate) fn instructions(tools: &[&Tool]) -> String {
    let jobs = "\nA Blender job that takes over 25 seconds answers accepted and runs on. Collect \
                its result with ar_blender status and wait; do not send it again.";
    let has_jobs = tools.iter().any(|tool| tool.name == TOOL);
    ngram_tools::instructions(tools) + if has_jobs { jobs } else { "" }
}

/// Calls a tool. A job that outlasts [`PATIENCE`] is answered `accepted`, and runs on until it
/// ends or `shutdown` comes.
pub(crate) async fn call(
    toolbox: &Arc<dyn Toolbox>,
    caller: Caller,
    name: &str,
    arguments: Value,
    shutdown: &CancellationToken,
) -> ToolResult {
    let parsed = (name == TOOL).then(|| Call::parse(name, arguments.clone()));
    let Some(Ok(Call::Blender(Blender(mut command)))) = parsed else {
        return toolbox.call_as(&caller, name, arguments).await;
    };
    let job = prepare(&mut command).cloned();
    let toolbox = toolbox.clone();
    let mut work = Box::pin(async move { toolbox.call_as(&caller, TOOL, json!(command)).await });
    let Some(job) = job else { return work.await };
    tokio::time::timeout(PATIENCE, &mut work).await.unwrap_or_else(|_| {
        tokio::spawn(shutdown.clone().run_until_cancelled_owned(work));
        accepted(&job)
    })
}

/// Shortens a wait to what a client allows, and gives a job an id to answer with.
fn prepare(command: &mut Command) -> Option<&JobOptions> {
    if let Command::Status(Query { wait: Some(wait), .. }) = command {
        *wait = Number::clamped(wait.get().min(PATIENCE.as_secs_f64()));
    }
    let job = command.job_mut()?;
    let fresh = || Uuid::new_v4().simple().to_string().try_into().ok();
    job.request_id = job.request_id.take().or_else(fresh);
    Some(job)
}

fn accepted(JobOptions { project_id, request_id, .. }: &JobOptions) -> ToolResult {
    let wait =
        json!({"project_id": project_id, "request_id": request_id, "wait": PATIENCE.as_secs()});
    let result = json!({
        "ok": true,
        "project_id": project_id,
        "job_id": request_id,
        "state": State::Working,
        "note": "The job is still running. Do not send it again: call `next` until it has ended.",
        "next": {"name": TOOL, "arguments": {"command": "status", "payload": wait}},
    });
    ToolResult { status: Status::Accepted, ..ToolResult::completed(result) }
}
