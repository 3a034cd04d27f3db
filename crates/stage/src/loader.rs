//! Loads the files that a world waits for.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    iter,
    sync::Arc,
};

use ngram_model::{Digest, Gltf, LoadError, Model, limits::FILE_BYTES};
use ngram_protocol::world::AssetFormat;
use ngram_world::{File, World};
use tokio::time::Instant;

use crate::{
    fetcher::{Age, Fetcher},
    models::{DecodeError, Models},
    shared::{Shared, now},
    source::beside,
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
    let outcome = match file.format {
        AssetFormat::Glb => gltf(&shared.fetcher, models, &file.url, age).await,
        AssetFormat::Image => {
            let decode = move |bytes: &[u8]| models.picture(bytes);
            shared.fetcher.load(&file.url, FILE_BYTES, age, decode).await
        }
    };
    shared.turn(move |state| state.world.finish_load(&file, outcome, now())).await;
}

/// A GLB, or a glTF document and the files beside it.
async fn gltf(
    fetcher: &Fetcher,
    models: Arc<Models>,
    address: &str,
    age: Age,
) -> Result<Arc<Model>, String> {
    let in_parts = fetcher.source.in_parts(address);
    let cache = in_parts.is_some().then(|| models.cache.clone());
    let address = in_parts.as_deref().unwrap_or(address);
    let mut errand = fetcher.errand(address, FILE_BYTES, age).await?;
    let bytes = errand.fetch(address).await?;
    let parse = move || {
        let (digest, mut document) = (Digest::of(&bytes), Gltf::parse(bytes)?);
        cache.iter().for_each(|cache| document.reuse(cache));
        Ok::<_, LoadError>((digest, document.wanted(), document))
    };
    let (digest, wanted, document) = errand.decode(parse).await?;

    // The model may do without a file, so a failure counts only once that is known.
    let mut files = BTreeMap::new();
    for name in wanted {
        let file = match beside(address, &name) {
            Some(address) => errand.fetch(&address).await,
            None => Err("a model may name only files beside it, by a relative path".into()),
        };
        files.insert(name, file);
    }
    let build = move || {
        let file = |name: &str| files.get(name)?.as_deref().ok();
        let beside = files.keys().map(|name| file(name).map(Digest::of));
        let content = iter::once(Some(digest)).chain(beside).collect();
        models.share(AssetFormat::Glb, content, || document.load(file)).map_err(|error| {
            if let DecodeError::Invalid(LoadError::MissingFile(name)) = &error
                && let Some(Err(reason)) = files.get(name)
            {
                return format!("its file {name:?} cannot be had: {reason}");
            }
            error.to_string()
        })
    };
    errand.finish(build).await
}
