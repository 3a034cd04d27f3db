//! Makes the colliders that a world waits for, one at a time and off its turns.

use std::sync::Arc;

use ngram_world::World;
use tokio::time::Instant;

use crate::{
    shared::{Shared, blocking, now},
    task::Task,
};

#[derive(Default)]
pub(crate) struct Shaper {
    task: Option<Task>,
    /// When it last had nothing to do, unless that is now.
    busy_since: Option<Instant>,
}

impl Shaper {
    pub(crate) fn follow(&mut self, world: &World, shared: &Arc<Shared>) {
        if self.task.as_ref().is_some_and(Task::is_running) {
            return;
        }
        let shared = shared.clone();
        self.task = world.awaited_solid().map(|order| {
            Task::spawn(async move {
                let made = blocking(|| order.make()).await;
                let finish = shared.turn(|state| {
                    state.world.finish_solid(made, now());
                    state.shaper.task = None;
                });
                finish.await;
            })
        });
        self.busy_since = self.task.as_ref().map(|task| self.busy_since.unwrap_or(task.started));
    }

    pub(crate) fn busy_since(&self) -> Option<Instant> {
        self.busy_since
    }
}
