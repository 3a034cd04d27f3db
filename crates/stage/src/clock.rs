//! Ticks the world while anything in it can move.

use std::{sync::Arc, time::Duration};

use ngram_world::HZ;
use tokio::time::{Instant, MissedTickBehavior, interval};

use crate::{
    runner::Steps,
    shared::{Shared, State, now},
    task::Task,
};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / HZ as u64);
/// How long a tick that is asked for waits for files, colliders and programs to be ready.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Clock {
    task: Option<Task>,
    ticks: u64,
    /// How long the last tick took.
    pub(crate) cost: Duration,
}

impl Clock {
    /// Starts or stops ticking, and says whether it has just stopped.
    pub(crate) fn follow(&mut self, is_active: bool, shared: &Arc<Shared>) -> bool {
        if !is_active || shared.options.manual_clock {
            return self.task.take().is_some();
        }
        if !self.task.as_ref().is_some_and(Task::is_running) {
            self.task = Some(Task::spawn(keep_time(shared.clone())));
        }
        false
    }
}

/// If ticks take longer than they last, the world slows down rather than falling behind. No tick
/// waits for a program: a step counts from the first tick after it ends.
async fn keep_time(shared: Arc<Shared>) {
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        ticks.tick().await;
        shared.turn(tick).await;
    }
}

/// Takes `ticks` ticks as fast as they go, each once everything that it needs is there.
pub(crate) async fn advance(shared: &Arc<Shared>, ticks: u32) {
    let is_busy = |state: &State| state.shaper.busy_since().is_some() || state.runner.is_starting();
    shared.await_fresh_loads(PATIENCE).await;
    for _ in 0..ticks {
        shared.wait_while(PATIENCE, is_busy).await;
        let steps = shared.turn(|state| {
            state.playhead.skip(if state.world.is_paused() { Duration::ZERO } else { TICK });
            tick(state)
        });
        steps.await.done().await;
    }
    shared.turn(|state| state.runner.collect(&mut state.world)).await;
}

/// What a program emits in one tick takes effect at the start of the next.
fn tick(state: &mut State) -> Steps {
    let start = Instant::now();
    let State { world, runner, presence, clock, .. } = state;
    runner.collect(world);
    world.tick(now());
    presence.tick(1.0 / f64::from(HZ));
    let steps = runner.launch(world);
    (clock.ticks, clock.cost) = (clock.ticks + 1, start.elapsed());
    if clock.ticks.is_multiple_of(HZ.into()) {
        state.checkpoint();
    }
    steps
}
