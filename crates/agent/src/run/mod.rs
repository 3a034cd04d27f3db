//! One turn: ask the model, run its calls, and again, until it answers.

mod asking;
mod calling;

use std::pin::pin;

use ngram_protocol::{
    Action,
    wire::{AgentError, AgentState, ToolActivity},
};
use ngram_session::{Turn, TurnError};
use ngram_tools::Tool;
use tokio::sync::watch;

use crate::{Agent, Content, Exchange, Profile, Reply, Round, input, window};

/// Rounds in a row that may make the same calls.
const REPEATS: usize = 3;

pub(crate) struct Run<'a> {
    agent: &'a Agent,
    turn: &'a Turn,
    /// Never empty: the last is this turn's.
    exchanges: &'a mut Vec<Exchange>,
    profile: Profile,
    tools: Vec<&'static Tool>,
    instructions: String,
    /// What the person must know besides the answer, each said once.
    remarks: Vec<String>,
}

impl<'a> Run<'a> {
    /// Adds the turn's input to `exchanges`, unless no request could hold it.
    pub(crate) fn begin(
        agent: &'a Agent,
        turn: &'a Turn,
        exchanges: &'a mut Vec<Exchange>,
    ) -> Result<Self, TurnError> {
        let (profile, tools) = (agent.model.profile(), agent.toolbox.tools());
        let (instructions, fixed) = agent.brief(&tools, turn);
        let exchange = input::exchange(turn)?;
        let (asked, limit) = (window::exchange_tokens(&exchange), profile.input_tokens);
        if fixed + asked > limit {
            return Err(gave_up(format!(
                "The agent did not hear that: the message is about {asked} tokens and the tools \
                 and prompt {fixed}, but the model takes {limit}. Say less, offer fewer tools \
                 (--tools) or state a larger context (--context)."
            )));
        }
        agent.gauge.lock().fixed = fixed;
        // Pictures that a stopped or failed turn never showed get one more turn to be seen.
        if let Some((previous, earlier)) = exchanges.split_last_mut() {
            previous.close();
            earlier.iter_mut().flat_map(Exchange::contents_mut).for_each(Content::drop_images);
        }
        exchanges.push(exchange);
        Ok(Self { agent, turn, exchanges, profile, tools, instructions, remarks: Vec::new() })
    }

    pub(crate) async fn finish(mut self) -> Result<String, TurnError> {
        for _ in 0..self.agent.rounds {
            self.save().await;
            let reply = self.ask().await?;
            if reply.calls.is_empty() {
                return Ok(self.answer(reply).await);
            }
            if self.is_stuck(&reply) {
                return Err(gave_up(format!(
                    "The model kept repeating one call of {:.64}, so its turn was ended. \
                     What it did stays. Tell it what to try instead.",
                    reply.calls[0].name
                )));
            }
            self.carry_out(reply).await;
        }
        self.save().await;
        Err(gave_up(format!(
            "The model had not finished after {} rounds of tool calls, so its turn was ended. \
             What it did stays. Tell it to go on, if it should.",
            self.agent.rounds
        )))
    }

    async fn answer(mut self, reply: Reply) -> String {
        if reply.cut_short {
            self.remark("The reply reached the model's output limit, and was cut there.".into());
        }
        let text = reply.text.clone();
        self.rounds().push(Round { reply, receipts: Vec::new() });
        self.save().await;
        self.remarks.iter().fold(text, |text, remark| format!("{text}\n\n({remark})"))
    }

    fn is_stuck(&mut self, reply: &Reply) -> bool {
        fn gist(reply: &Reply) -> impl Iterator<Item = impl PartialEq> {
            reply.calls.iter().map(|call| (&call.name, &call.arguments))
        }
        let earlier = self.rounds().iter().rev();
        earlier.take_while(|round| gist(&round.reply).eq(gist(reply))).count() >= REPEATS
    }

    fn rounds(&mut self) -> &mut Vec<Round> {
        &mut self.exchanges.last_mut().expect("a run begins by adding its exchange").rounds
    }

    fn contents(&mut self) -> impl Iterator<Item = &mut Content> {
        self.exchanges.iter_mut().flat_map(Exchange::contents_mut)
    }

    /// A full disk need not end a turn, since the history is in memory too.
    async fn save(&mut self) {
        self.agent.gauge.lock().talk = window::tokens(self.exchanges);
        if let Err(error) = self.agent.history.save(self.exchanges).await {
            self.remark(format!("The conversation could not be saved: {}.", error.kind()));
        }
    }

    fn remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}

fn gave_up(why: String) -> TurnError {
    TurnError::new(AgentError::InternalError, why)
}

fn state(state: AgentState, message: Option<String>, tool: Option<ToolActivity>) -> Action {
    Action::SetAgentState { state: state.into(), message, tool }
}

/// Awaits `work`, and meanwhile passes the latest of its `news` to `tell`.
async fn narrated<T, F: Future<Output = ()>>(
    work: impl Future<Output = T>,
    mut news: watch::Receiver<String>,
    mut tell: impl FnMut(&str) -> F,
) -> T {
    let mut work = pin!(work);
    loop {
        tokio::select! {
            biased;
            Ok(()) = news.changed() => {}
            outcome = &mut work => return outcome,
        }
        let telling = tell(&news.borrow_and_update());
        telling.await;
    }
}
