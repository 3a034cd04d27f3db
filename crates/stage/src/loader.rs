//! Fetches and decodes the files that a world waits for.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
};

use ngram_model::{Model, limits::FILE_BYTES};
use ngram_protocol::world::AssetFormat;
use ngram_world::{File, World};
use tokio::{sync::Semaphore, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    AssetSource,
    shared::{Shared, now},
};

/// Files in memory at once, from this machine and from others. They are counted apart so that a
/// slow server cannot hold up a Blender preview.
const LOCAL_LOADS: usize = 2;
const REMOTE_LOADS: usize = 4;

pub(crate) struct Loader {
    shared: Weak<Shared>,
    source: Arc<dyn AssetSource>,
    local: Arc<Semaphore>,
    remote: Arc<Semaphore>,
    running: HashMap<File, Load>,
}

struct Load {
    started: Instant,
    task: AbortOnDropHandle<()>,
}

impl Loader {
    pub(crate) fn new(shared: Weak<Shared>, source: Arc<dyn AssetSource>) -> Self {
        let [local, remote] = [LOCAL_LOADS, REMOTE_LOADS].map(|count| Semaphore::new(count).into());
        Self { shared, source, local, remote, running: HashMap::new() }
    }

    /// Starts a load for each file that `world` waits for, and abandons the others.
    pub(crate) fn follow(&mut self, world: &World) {
        let awaited: HashSet<_> = world.awaited_files().map(|(_, file)| file).collect();
        // A task ends without reporting if its runtime does.
        self.running.retain(|file, load| awaited.contains(file) && !load.task.is_finished());
        for (_, file) in world.awaited_files() {
            if !self.running.contains_key(file) {
                self.running.insert(file.clone(), self.start(file.clone()));
            }
        }
    }

    /// Abandons a load, so that it starts afresh if the file is still awaited.
    pub(crate) fn abandon(&mut self, file: &File) {
        self.running.remove(file);
    }

    /// When the newest load began, if any is running.
    pub(crate) fn newest(&self) -> Option<Instant> {
        self.running.values().map(|load| load.started).max()
    }

    fn start(&self, file: File) -> Load {
        let (shared, source) = (self.shared.clone(), self.source.clone());
        let slots = if file.url.starts_with('/') { &self.local } else { &self.remote }.clone();
        let task = tokio::spawn(async move {
            let outcome = load(&*source, &file, slots).await.map_err(|error| error.to_string());
            if let Some(shared) = shared.upgrade() {
                shared.turn(move |state, _| state.world.finish_load(&file, outcome, now())).await;
            }
        });
        Load { started: Instant::now(), task: AbortOnDropHandle::new(task) }
    }
}

async fn load(
    source: &dyn AssetSource,
    file: &File,
    slots: Arc<Semaphore>,
) -> Result<Arc<Model>, Box<dyn std::error::Error + Send + Sync>> {
    let slot = slots.acquire_owned().await?;
    let bytes = source.fetch(&file.url, FILE_BYTES as u64).await?;
    let decode = match file.format {
        AssetFormat::Glb => Model::from_glb,
        AssetFormat::Image => Model::from_picture,
    };
    let model = tokio::task::spawn_blocking(move || {
        // A decoder cannot be stopped, so it keeps the slot even if the load is abandoned.
        let _slot = slot;
        decode(&bytes)
    });
    Ok(Arc::new(model.await??))
}
