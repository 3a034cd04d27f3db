//! The surroundings of the world, and the panorama that they may show.

use std::sync::Arc;

use ngram_model::{Panorama, limits::PANORAMA_BYTES};
use ngram_protocol::{
    environment::{Command, Environment, Preset},
    value::AssetUrl,
    wire::{Failure, FailureCode, Open},
};
use ngram_scenery::environment::{self, Load};
use ngram_world::World;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{
    fetcher::Age,
    shared::{Shared, State},
    task::Task,
};

/// The panorama that the world's environment names.
#[derive(Default)]
pub(crate) struct Sky {
    url: Option<AssetUrl>,
    loaded: Option<Result<Arc<Panorama>, String>>,
    task: Option<Task>,
}

impl Sky {
    pub(crate) fn follow(&mut self, world: &World, shared: &Arc<Shared>) {
        let url = environment::panorama_url(&world.header().environment);
        if url != self.url.as_ref() {
            *self = Self { url: url.cloned(), ..Self::default() };
        }
        let Some(url) = url.filter(|_| self.loaded.is_none()).cloned() else { return };
        if !self.task.as_ref().is_some_and(Task::is_running) {
            let shared = shared.clone();
            self.task = Some(Task::spawn(async move {
                let loaded = Some(load(&shared, &url, Age::Any).await);
                shared.turn(|state| state.sky = Self { url: Some(url), loaded, task: None }).await;
            }));
        }
    }

    pub(crate) fn loading_since(&self) -> Option<Instant> {
        self.task.as_ref().map(|task| task.started)
    }

    pub(crate) fn panorama(&self) -> Option<Arc<Panorama>> {
        self.loaded.clone()?.ok()
    }
}

async fn load(shared: &Shared, url: &str, age: Age) -> Result<Arc<Panorama>, String> {
    let decode = |bytes: &[u8]| environment::decode_panorama(bytes).map_err(|it| it.message);
    shared.fetcher.load(url, PANORAMA_BYTES, age, decode).await
}

/// What is set and what is in force.
pub(crate) fn report(State { world, sky, .. }: &State) -> Value {
    let surroundings = &world.header().environment;
    let load = match (environment::panorama_url(surroundings), &sky.loaded) {
        (Some(_), None) => Load::Loading,
        (Some(_), Some(Err(error))) => Load::Failed(error.clone()),
        _ => Load::Ready,
    };
    json!(environment::report(surroundings, load))
}

pub(crate) async fn set_preset(
    shared: &Arc<Shared>,
    preset: Open<Preset>,
) -> Result<Value, Failure> {
    change(shared, None, move |old| environment::with_preset(old, &preset)).await
}

pub(crate) async fn command(shared: &Arc<Shared>, command: Command) -> Result<Value, Failure> {
    let blocks = match command {
        Command::Capabilities(_) => return Ok(environment::capabilities()),
        Command::Inspect(_) => return Ok(shared.turn(|state| report(state)).await),
        Command::Clear(_) => {
            return change(shared, None, |old| Ok(environment::cleared(old))).await;
        }
        Command::Configure(blocks) => blocks,
    };
    // A panorama loads first, so that one which cannot leaves everything as it was.
    let alone = environment::configured(&Environment::default(), &blocks)?;
    let mut sky = None;
    if let Some(url) = environment::panorama_url(&alone) {
        let panorama = load(shared, url, Age::Fresh).await.map_err(|reason| {
            let message = format!(
                "The panorama cannot be loaded: {}. Nothing changed.",
                reason.trim_end_matches('.')
            );
            Failure::new(FailureCode::Unavailable, message).at("payload.sky.url")
        })?;
        sky = Some(Sky { url: Some(url.clone()), loaded: Some(Ok(panorama)), task: None });
    }
    change(shared, sky, move |old| environment::configured(old, &blocks)).await
}

async fn change(
    shared: &Arc<Shared>,
    sky: Option<Sky>,
    next: impl FnOnce(&Environment) -> Result<Environment, Failure> + Send + 'static,
) -> Result<Value, Failure> {
    let edit = move |state: &mut State| {
        let next = next(&state.world.header().environment)?;
        state.store.commit(state.world.draft_environment(next))?;
        if let Some(sky) = sky {
            state.sky = sky;
        }
        Ok(report(state))
    };
    shared.turn(edit).await
}
