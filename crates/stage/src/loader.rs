//! Loads the files that a world waits for.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use ngram_model::limits::FILE_BYTES;
use ngram_world::{File, World};
use tokio::time::Instant;

use crate::{
    fetcher::Age,
    models::Models,
    shared::{Shared, now},
    task::Task,
};

#[derive(Default)]
pub(crate) struct Loader {
    running: HashMap<File, Task>,
    /// Those that must not come from the stage's own copy, in the loads that start next.
    renewed: HashSet<File>,
    models: Arc<Models>,
}

impl Loader {
    /// Starts a load for each file that `world` waits for, and abandons the others.
    pub(crate) fn follow(&mut self, world: &World, shared: &Arc<Shared>) {
        let awaited: HashSet<_> = world.awaited_files().map(|(_, file)| file).collect();
        self.running.retain(|file, task| awaited.contains(file) && task.is_running());
        for (_, file) in world.awaited_files() {
            if !self.running.contains_key(file) {
                let age = if self.renewed.contains(file) { Age::Fresh } else { Age::Any };
                self.running.insert(
                    file.clone(),
                    Task::spawn(load(shared.clone(), self.models.clone(), file.clone(), age)),
                );
            }
        }
        self.renewed.clear();
    }

    /// Has a file that is awaited be fetched afresh.
    pub(crate) fn renew(&mut self, file: File) {
        self.running.remove(&file);
        self.renewed.insert(file);
    }

    /// When the newest load began, if any is running.
    pub(crate) fn newest(&self) -> Option<Instant> {
        self.running.values().map(|task| task.started).max()
    }
}

async fn load(shared: Arc<Shared>, models: Arc<Models>, file: File, age: Age) {
    let decode = move |bytes: &[u8]| models.decode(file.format, bytes);
    let outcome = shared.fetcher.load(&file.url, FILE_BYTES, age, decode).await;
    shared.turn(move |state| state.world.finish_load(&file, outcome, now())).await;
}
