//! Runs the programs of a world, each in a process of its own.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use ngram_protocol::{
    program::{Cause, Data, DataSource, Fault, Output, Start},
    value::Number,
};
use ngram_script::{Instance, Outcome};
use ngram_world::{RunId, World};
use tokio::{
    sync::{mpsc, oneshot},
    time::{sleep, timeout},
};

use crate::{
    shared::{Shared, State, now},
    task::Task,
};

/// How long an answer waits for programs to start, so that it can say whether they did.
const START_PATIENCE: Duration = Duration::from_secs(5);
const FEED_BYTES: u64 = 64 << 10;
const FEED_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Runner(HashMap<RunId, Slot>);

/// Dropping it kills the program.
#[derive(Default)]
struct Slot {
    /// Between steps.
    instance: Option<Instance>,
    start: Option<Task>,
    step: Option<Stepping>,
    feed: Option<Task>,
}

struct Stepping {
    outcome: oneshot::Receiver<Outcome>,
    _task: Task,
}

/// The steps that one tick began.
pub(crate) struct Steps(mpsc::Receiver<()>);

impl Steps {
    pub(crate) async fn done(mut self) {
        self.0.recv().await;
    }
}

impl Runner {
    /// Starts the programs and feeds that `world` waits for, and kills those that it has ended.
    pub(crate) fn follow(&mut self, world: &mut World, shared: &Arc<Shared>) {
        let running: Vec<_> = world.running_programs().collect();
        let alive: HashSet<_> = running.iter().collect();
        self.0.retain(|run, _| alive.contains(run));
        for run in running {
            let slot = self.0.entry(run.clone()).or_default();
            if !slot.start.as_ref().is_some_and(Task::is_running) {
                let begin = |source| Task::spawn(start(shared.clone(), run.clone(), source));
                slot.start = world.awaited_start(&run, now()).map(begin);
            }
            let running = slot.feed.take().filter(Task::is_running);
            let read = |feed: &DataSource| {
                Task::spawn(read_feed(shared.clone(), run.clone(), feed.clone()))
            };
            slot.feed = world.feed(&run).map(|feed| running.unwrap_or_else(|| read(feed)));
        }
    }

    /// Takes over a program that has been started.
    pub(crate) fn adopt(&mut self, run: RunId, instance: Option<Instance>) {
        let slot = self.0.entry(run).or_default();
        (slot.instance, slot.start) = (instance, None);
    }

    pub(crate) fn is_starting(&self) -> bool {
        self.0.values().any(|slot| slot.start.is_some())
    }

    /// Begins the steps that are due.
    pub(crate) fn launch(&mut self, world: &mut World) -> Steps {
        let (awaited, done) = mpsc::channel(1);
        for (run, step) in world.due_steps(now()) {
            let Some(slot) = self.0.get_mut(&run) else { continue };
            let Some(instance) = slot.instance.take() else { continue };
            let (pending, (reply, outcome)) = (instance.step(step), oneshot::channel());
            let awaited = awaited.clone();
            let task = Task::spawn(async move {
                _ = reply.send(pending.await);
                drop(awaited);
            });
            slot.step = Some(Stepping { outcome, _task: task });
        }
        Steps(done)
    }

    /// Commits the steps that have ended, in the world's order.
    pub(crate) fn collect(&mut self, world: &mut World) {
        for run in world.running_programs().collect::<Vec<_>>() {
            let Some(slot) = self.0.get_mut(&run) else { continue };
            let Some(step) = &mut slot.step else { continue };
            let (instance, output) = split(match step.outcome.try_recv() {
                Ok(outcome) => outcome,
                Err(oneshot::error::TryRecvError::Empty) => continue,
                Err(_) => Err(Fault::new(Cause::Engine, "the runtime ended in mid-step")),
            });
            (slot.step, slot.instance) = (None, instance);
            world.finish_step(&run, output, now());
        }
    }
}

pub(crate) async fn await_starts(shared: &Arc<Shared>) {
    shared.wait_while(START_PATIENCE, |state| state.runner.is_starting()).await;
}

pub(crate) fn split(outcome: Outcome) -> (Option<Instance>, Result<Output, Fault>) {
    match outcome {
        Ok((instance, output)) => (Some(instance), Ok(output)),
        Err(fault) => (None, Err(fault)),
    }
}

async fn start(shared: Arc<Shared>, run: RunId, start: Start) {
    let (instance, output) = split(match shared.options.host() {
        Ok(host) => host.start(start).await,
        Err(failure) => Err(Fault::new(Cause::Engine, failure.message)),
    });
    let finish = move |State { world, runner, .. }: &mut State| {
        world.finish_start(&run, output, now());
        runner.adopt(run, instance);
    };
    shared.turn(finish).await;
}

async fn read_feed(
    shared: Arc<Shared>,
    run: RunId,
    DataSource { url, interval_seconds }: DataSource,
) {
    let read = async || -> Result<Data, String> {
        let fetched = timeout(FEED_PATIENCE, shared.fetcher.source.fetch(&url, FEED_BYTES)).await;
        let bytes = fetched.map_err(|_| "it took too long")?.map_err(|error| error.to_string())?;
        serde_json::from_slice(&bytes).map_err(|error| format!("it is not a JSON object: {error}"))
    };
    loop {
        let (run, outcome) = (run.clone(), read().await);
        shared.turn(move |state| state.world.finish_feed(&run, outcome, now())).await;
        sleep(Duration::from_secs_f64(interval_seconds.map_or(5.0, Number::get))).await;
    }
}
