//! Gets the model's next reply, through whatever can be cured on the way.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use ngram_protocol::{
    Action,
    wire::{AgentError, AgentState, ContextStatus},
};
use ngram_session::TurnError;
use tokio::sync::watch;

use super::{Run, narrated, state};
use crate::{Content, Exchange, Fault, ModelError, Reply, Request, window};

// These three are what OpenAI's and Anthropic's own clients do.
const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

impl Run<'_> {
    /// The history is shortened only by a request that works, so a failure costs none of it.
    pub(super) async fn ask(&mut self) -> Result<Reply, TurnError> {
        if !self.profile.sees {
            self.refuse_pictures();
        }
        window::retire_pictures(self.exchanges);
        let gauge = *self.agent.gauge.lock();
        let (mut limit, mut retries) = (gauge.limit, 0);
        let mut refused_size = usize::MAX;
        let mut refusal = None;
        loop {
            let room = limit.unwrap_or(self.profile.input_tokens).saturating_sub(gauge.fixed);
            // Well below the limit, so that the next requests begin alike and a cache serves them.
            let shorter = (window::tokens(self.exchanges) > room)
                .then(|| window::shortened(self.exchanges, room - room / 4));
            let shown = shorter.as_deref().unwrap_or(self.exchanges);
            let size = window::tokens(shown);
            if let Some(error) = refusal.take().filter(|_| size >= refused_size) {
                return Err(failed(error));
            }

            let (outcome, spoke) = self.attempt(shown).await;
            let error = match outcome {
                Ok(reply) => {
                    self.agent.gauge.lock().limit = limit;
                    self.accept(shorter).await;
                    return Ok(reply);
                }
                Err(error) => error,
            };
            match error.fault {
                Fault::Pictures => self.refuse_pictures(),
                Fault::TooLong => limit = Some(gauge.fixed + size - size / 3),
                // Words that the person has heard are not said twice.
                Fault::Passing(asked) if !spoke && retries < RETRIES => {
                    let pause = asked.unwrap_or_else(|| backoff(retries));
                    if pause > LONGEST_PAUSE {
                        return Err(failed(error));
                    }
                    retries += 1;
                    let news = format!("Trying again in {:.1} s. {error}", pause.as_secs_f64());
                    self.turn.tell(state(AgentState::Thinking, Some(news), None)).await;
                    tokio::time::sleep(pause).await;
                    continue;
                }
                Fault::Passing(_) | Fault::Lasting => return Err(failed(error)),
            }
            (refused_size, refusal) = (size, Some(error));
        }
    }

    /// One request, with its words passed on as they come. Also says whether there were any.
    async fn attempt(&self, exchanges: &[Exchange]) -> (Result<Reply, ModelError>, bool) {
        let (words, news) = watch::channel(String::new());
        let on_words = &|more: &str| words.send_modify(|words| words.push_str(more));
        let (instructions, tools) = (&self.instructions, &self.tools);
        let reply = self.agent.model.reply(Request { instructions, tools, exchanges, on_words });
        let mut told = 0;
        let outcome = narrated(reply, news, |words| {
            // Some models begin every reply with blank lines, even one that is only calls.
            let words = words.trim_start();
            let fresh = words[std::mem::replace(&mut told, words.len())..].to_owned();
            self.turn.stream(fresh)
        });
        (outcome.await, told > 0)
    }

    async fn accept(&mut self, shorter: Option<Vec<Exchange>>) {
        let report = shorter.map(|shorter| self.agent.shorten(self.exchanges, shorter));
        self.contents().for_each(Content::mark_seen);
        if let Some(report) = report {
            let report = ContextStatus { automatic: Some(true), ..report };
            self.turn.tell(Action::ContextStatus(report)).await;
        }
    }

    fn refuse_pictures(&mut self) {
        if self.contents().map(Content::refuse_images).sum::<usize>() > 0 {
            let name = &self.profile.name;
            self.remark(format!(
                "The model {name} did not take the pictures, so it has not seen them."
            ));
        }
    }
}

/// Doubles each time, less up to a quarter by chance, so that clients do not return together.
fn backoff(retries: u32) -> Duration {
    let chance = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
    (FIRST_PAUSE * 2u32.pow(retries)).mul_f64(1.0 - chance / 4.0)
}

fn failed(error: ModelError) -> TurnError {
    TurnError::new(AgentError::ApiError, error)
}
