//! A running program, and the work that it has in hand.

use std::{
    pin::Pin,
    process::Command,
    sync::{Arc, mpsc},
    task::{Context, Poll, ready},
    thread,
    time::Instant,
};

use futures::{FutureExt, channel::oneshot};
use ngram_protocol::program::{Cause, Fault, Output, Start, Step};

use crate::{
    Budgets,
    process::{Process, cannot_start},
    watch::Watch,
    wire::Opening,
};

/// The program, ready for its next step, and what it did; or why it has ended.
pub type Outcome = Result<(Instance, Output), Fault>;

type Reply = oneshot::Sender<Result<Output, Fault>>;

/// A program between steps, with its closures. Dropping it kills the program, without blocking.
#[derive(Debug)]
pub struct Instance {
    steps: mpsc::SyncSender<(Step, Reply)>,
    watch: Arc<Watch>,
}

impl Instance {
    pub(crate) fn launch(command: Command, budgets: Budgets, start: Start) -> Pending {
        let (steps, queue) = mpsc::sync_channel(1);
        let (reply, answer) = oneshot::channel();
        let origin = Instant::now();
        let watch = Arc::new(Watch::new(move || origin.elapsed()));
        let instance = Self { steps, watch: watch.clone() };

        let converse = move || {
            let mut process = match Process::spawn(command, watch, budgets) {
                Ok(process) => process,
                Err(fault) => return drop(reply.send(Err(fault))),
            };
            _ = reply.send(process.ask(&Opening { budgets, start }, budgets.start));
            for (step, reply) in queue {
                _ = reply.send(process.ask(&step, budgets.step));
            }
        };
        let thread = thread::Builder::new().name("script-pipe".into()).spawn(converse);
        Pending { instance: thread.map(|_| instance).map_err(cannot_start), answer }
    }

    /// Begins one step.
    pub fn step(self, step: Step) -> Pending {
        let (reply, answer) = oneshot::channel();
        // The queue is empty. If it is closed, `reply` is dropped and `answer` says so.
        _ = self.steps.try_send((step, reply));
        Pending { instance: Ok(self), answer }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.watch.close();
    }
}

/// A start or a step that is under way, whether or not anyone waits for it.
///
/// Collect its outcome with [`try_take`](Self::try_take), [`wait`](Self::wait) or `.await`.
#[derive(Debug)]
#[must_use = "dropping it kills the program"]
pub struct Pending {
    instance: Result<Instance, Fault>,
    answer: oneshot::Receiver<Result<Output, Fault>>,
}

impl Pending {
    /// The outcome, if it has come. Never blocks. It is given once; after that comes a fault.
    pub fn try_take(&mut self) -> Option<Outcome> {
        self.now_or_never()
    }

    /// Blocks until the outcome comes, which the [`Budgets`] make sure of.
    pub fn wait(self) -> Outcome {
        pollster::block_on(self)
    }
}

impl Future for Pending {
    type Output = Outcome;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Outcome> {
        let answer = ready!(self.answer.poll_unpin(context));
        let taken = Fault::new(Cause::Engine, "this outcome was already taken");
        let instance = std::mem::replace(&mut self.instance, Err(taken))?;
        let output = answer.map_err(|_| Fault::new(Cause::Engine, "the worker was lost"))??;
        Poll::Ready(Ok((instance, output)))
    }
}
