//! How the file of each asset stands. The world says what it waits for; its owner does the loading.

use std::{collections::BTreeMap, sync::Arc};

use ngram_model::Model;
use ngram_protocol::{
    value::{AssetUrl, Id},
    wire::{Failure, FailureCode, Millis},
    world::{AssetFormat, Entity},
};
use serde::Serialize;

use crate::{Actor, Delta, EventKind, World, refusal::still_at};

/// Characters kept of the reason why a load failed.
const ERROR_CHARS: usize = 600;

/// Something to load. Assets that wait for the same file share one model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct File {
    /// Where it is.
    pub url: AssetUrl,
    /// What it holds.
    pub format: AssetFormat,
}

/// How the load of an asset's file stands. An entity without a file is always ready.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LoadStatus {
    /// It is on its way.
    Loading,
    /// It is what the asset shows.
    Ready,
    /// It could not be fetched or read.
    Failed,
    /// It was given up.
    Cancelled,
}

#[derive(Debug, Clone)]
pub(crate) struct Load {
    file: File,
    pub(crate) status: LoadStatus,
    pub(crate) error: Option<String>,
    /// The last model that loaded, and its address. It stays until another does.
    pub(crate) shown: Option<(AssetUrl, Arc<Model>)>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Loads(BTreeMap<Id, Load>);

impl Loads {
    pub(crate) fn get(&self, id: &str) -> Option<&Load> {
        self.0.get(id)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &Id> {
        self.0.keys()
    }

    /// Keeps up with a committed change to an entity.
    pub(crate) fn follow(&mut self, id: &Id, delta: &Delta<Entity>) {
        let old = self.0.remove(id).filter(|_| delta.lives_on());
        let Some(asset) = delta.after.as_ref().and_then(|entity| entity.asset.as_ref()) else {
            return;
        };
        let file = File { url: asset.url.clone(), format: asset.format };
        let load = match old {
            Some(old) if old.file == file => old,
            old => {
                let shown = old.and_then(|old| old.shown);
                Load { file, status: LoadStatus::Loading, error: None, shown }
            }
        };
        self.0.insert(id.clone(), load);
    }
}

impl World {
    /// The assets that wait for a file, each with that file.
    pub fn awaited_files(&self) -> impl Iterator<Item = (&Id, &File)> {
        let waiting = self.loads.0.iter().filter(|(_, load)| load.status == LoadStatus::Loading);
        waiting.map(|(id, load)| (id, &load.file))
    }

    /// Gives every asset that waits for `file` its model, or the reason why there is none.
    pub fn finish_load(&mut self, file: &File, outcome: Result<Arc<Model>, String>, now: Millis) {
        let waiting = self.awaited_files().filter(|(_, awaited)| *awaited == file);
        for id in waiting.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            let Some(load) = self.loads.0.get_mut(&id) else { continue };
            let event = match &outcome {
                Ok(model) => {
                    load.status = LoadStatus::Ready;
                    load.shown = Some((file.url.clone(), model.clone()));
                    EventKind::AssetReady { bounds: self.bounds(&id).map(Into::into) }
                }
                Err(error) => {
                    let error: String = error.chars().take(ERROR_CHARS).collect();
                    (load.status, load.error) = (LoadStatus::Failed, Some(error.clone()));
                    EventKind::AssetFailed { error }
                }
            };
            self.end_load(&id, Actor::Renderer, event, now);
        }
    }

    /// Has an asset wait for its file again, and returns that file.
    pub fn retry_load(&mut self, id: &Id) -> Result<File, Failure> {
        let load = self.load_mut(id)?;
        (load.status, load.error) = (LoadStatus::Loading, None);
        Ok(load.file.clone())
    }

    /// Has an asset stop waiting for its file, if it does, and returns how it then stands.
    pub fn cancel_load(&mut self, id: &Id, now: Millis) -> Result<LoadStatus, Failure> {
        let load = self.load_mut(id)?;
        if load.status != LoadStatus::Loading {
            return Ok(load.status);
        }
        load.status = LoadStatus::Cancelled;
        self.end_load(id, Actor::Agent, EventKind::AssetCancelled, now);
        Ok(LoadStatus::Cancelled)
    }

    fn end_load(&mut self, id: &Id, actor: Actor, event: EventKind, now: Millis) {
        self.touch(id, self.revision + 1);
        self.announce(now, actor, Some(id.clone()), event);
        self.root_of(id).iter().for_each(|root| self.reshape_body(root, now));
    }

    fn load_mut(&mut self, id: &Id) -> Result<&mut Load, Failure> {
        let not_an_asset = self.not_an_asset(id);
        self.loads.0.get_mut(id).ok_or(not_an_asset)
    }

    pub(crate) fn not_an_asset(&self, id: &Id) -> Failure {
        let failure = match self.graph.entities().get(id) {
            Some(_) => Failure::new(
                FailureCode::InvalidArgument,
                format!("\"{id}\" is not an asset, so it has no file."),
            ),
            None => crate::refusal::missing("asset", id, self.loads.ids().map(Id::as_str)),
        };
        still_at(self.revision)(failure.at("payload.id"))
    }
}
