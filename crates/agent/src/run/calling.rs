//! Runs the calls of one reply.

use ngram_protocol::wire::{AgentState, ToolActivity};
use ngram_tools::{Caller, Failure, FailureCode, ToolResult};
use serde_json::Value;
use tokio::sync::watch;

use super::{Run, narrated, state};
use crate::{Receipt, Reply, Round, ToolCall};

/// Calls of one reply that are run.
const CALLS: usize = 64;
/// Once a round has this many pictures, no more of its calls run. With those of two earlier
/// results, a request then stays near the 20 that providers take at full size.
const PICTURES: usize = 12;

impl Run<'_> {
    /// Each receipt is true before its call begins and while it runs, whenever this is dropped.
    pub(super) async fn carry_out(&mut self, reply: Reply) {
        let (text, calls, cut_short) = (reply.text.clone(), reply.calls.clone(), reply.cut_short);
        let waiting = not_run(FailureCode::Cancelled, "The turn was stopped first.");
        self.rounds().push(Round { reply, receipts: vec![waiting.into(); calls.len()] });
        if !text.trim().is_empty() {
            self.turn.say(text.trim()).await;
        }

        let mut pictures = 0;
        for (index, call) in calls.into_iter().enumerate() {
            let result = if index >= CALLS || pictures >= PICTURES {
                let why =
                    "One reply may not ask for more. Read the results so far, then call again.";
                not_run(FailureCode::LimitExceeded, why)
            } else if let Value::String(text) = &call.arguments {
                not_run(FailureCode::InvalidArgument, &unreadable(text, cut_short))
            } else {
                self.record(index, interrupted());
                self.save().await;
                self.call(call).await
            };
            pictures += result.images.len();
            self.record(index, result);
        }
        self.turn.tell(state(AgentState::Thinking, None, None)).await;
    }

    async fn call(&self, ToolCall { name, arguments, .. }: ToolCall) -> ToolResult {
        let show = |message: Option<String>| {
            let tool = ToolActivity { name: format!("{name:.64}"), ..ToolActivity::default() };
            self.turn.tell(state(AgentState::ToolRunning, message, Some(tool)))
        };
        show(None).await;
        let (progress, news) = watch::channel(String::new());
        let caller = Caller::default()
            .in_session(self.turn.conversation.clone())
            .on_progress(move |report| drop(progress.send_replace(report.message)));
        let result = self.agent.toolbox.call_as(&caller, &name, arguments);
        narrated(result, news, |news| show(Some(format!("{news:.500}")))).await
    }

    fn record(&mut self, index: usize, result: ToolResult) {
        if let Some(round) = self.rounds().last_mut() {
            round.receipts[index] = Receipt::from(result);
        }
    }
}

fn not_run(code: FailureCode, why: &str) -> ToolResult {
    Failure::new(code, format!("This call was not run. {why}")).into()
}

fn interrupted() -> ToolResult {
    let why = "The turn was stopped during this call, which may or may not have happened. \
               Check before you repeat it.";
    ToolResult::unknown(Failure::new(FailureCode::Cancelled, why))
}

fn unreadable(arguments: &str, cut_short: bool) -> String {
    match serde_json::from_str::<Value>(arguments) {
        _ if cut_short => "Your output limit cut its arguments off. Send less in a call.".into(),
        Err(error) => format!("Its arguments are not JSON: {error}. Send them again, mended."),
        Ok(_) => "Its arguments must be one JSON object.".into(),
    }
}
