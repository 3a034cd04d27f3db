//! What one page has been told of the stage, and what it must be told next.

mod look;
mod surroundings;
mod things;

use std::sync::Arc;

use ngram_model::Panorama;
use ngram_presence::{Body, Media, Panels, Status};
use ngram_protocol::environment::Environment;
use ngram_stage::{Playhead, Sharing, Sight};
use ngram_world::Direction;

pub(crate) use self::surroundings::Bakery;
use self::{
    surroundings::Baked,
    things::{Glimpse, Things},
};
use crate::{
    blobs::Blobs,
    wire::{Project, Said, Saying, Update, WorldState},
};

/// It holds only the latest of everything, so a page that falls behind skips what came between.
#[derive(Default)]
pub(crate) struct Feed {
    things: Things,
    world: Sent<WorldState>,
    playhead: Sent<Playhead>,
    environment: Sent<(Environment, Option<usize>)>,
    /// Keeps its blobs served.
    baked: Option<Arc<Baked>>,
    projects: Sent<Vec<Project>>,
    sharing: Sent<Sharing>,
    body: Sent<Body>,
    said: Sent<(Option<u64>, u64)>,
    saying: Sent<Saying>,
    status: Sent<Status>,
    /// Panels and media can be large, and change only with the serial number of the presence.
    serial: Sent<u64>,
    panels: Sent<Panels>,
    media: Sent<Media>,
}

/// What was copied from the stage while it stood still.
pub(crate) struct Notes {
    update: Update,
    glimpse: Glimpse,
    surroundings: Option<(Environment, Option<Arc<Panorama>>)>,
}

/// What to send.
pub(crate) struct News {
    pub(crate) update: Option<Update>,
    pub(crate) poses: Vec<u8>,
}

impl Feed {
    /// Costs what has changed, and reads no mesh.
    pub(crate) fn note(&mut self, sight: Sight<'_>) -> Notes {
        let Sight { world, stirred, presence, panorama, playhead, sharing, .. } = sight;
        let header = world.header();
        let state = WorldState {
            name: header.name.to_string(),
            revision: world.revision(),
            paused: header.paused,
            can_undo: world.can_travel(Direction::Undo),
            can_redo: world.can_travel(Direction::Redo),
        };
        let projects = world.links().filter(|link| !link.detached).map(|link| Project {
            project: link.project_id.to_string(),
            id: link.id.clone(),
            name: link.name.into(),
            base: link.base.into(),
            state: link.state,
            revision: link.revision,
        });
        let voice = &presence.voice;
        let utterance =
            self.said.changed(&(voice.utterance.as_ref().map(|cue| cue.serial), voice.stops));
        let has_acted = self.serial.changed(&presence.serial).is_some();
        let update = Update {
            world: self.world.changed(&state),
            playhead: self.playhead.changed(&playhead).map(|it| it.seconds()),
            projects: self.projects.changed(&projects.collect()),
            sharing: self.sharing.changed(&sharing),
            body: self.body.changed(&presence.body),
            said: utterance
                .map(|_| Said { utterance: voice.utterance.clone(), stops: voice.stops }),
            saying: self.saying.changed(&Saying { caption: voice.caption.clone() }),
            status: self.status.changed(&presence.status),
            panels: has_acted.then(|| self.panels.changed(&presence.panels)).flatten(),
            media: has_acted.then(|| self.media.changed(&presence.media)).flatten(),
            ..Update::default()
        };
        // The last panorama is kept by what was baked from it, so no other has its address.
        let address = panorama.as_ref().map(|it| Arc::as_ptr(it).addr());
        let surroundings = self.environment.changed(&(header.environment.clone(), address));
        Notes {
            update,
            glimpse: Glimpse::of(world, stirred),
            surroundings: surroundings.map(|(environment, _)| (environment, panorama)),
        }
    }

    /// Does the slow part, while the stage goes on. Blocks.
    pub(crate) fn write_up(&mut self, notes: Notes, blobs: &Blobs, bakery: &Bakery) -> News {
        let Notes { mut update, glimpse, surroundings } = notes;
        let poses = self.things.follow(glimpse, &mut update, blobs);
        if let Some((environment, panorama)) = surroundings {
            let baked = self.baked.insert(bakery.bake(environment, panorama, blobs));
            update.surroundings = Some(baked.surroundings.clone());
        }
        News { update: (!update.is_empty()).then_some(update), poses }
    }
}

impl Update {
    fn is_empty(&self) -> bool {
        matches!(self, Self {
            world: None, playhead: None, surroundings: None, projects: None, sharing: None,
            body: None, said: None, saying: None, status: None, panels: None, media: None,
            removed, things, looks: _,
        } if removed.is_empty() && things.is_empty())
    }
}

/// The last value that the page was sent.
struct Sent<T>(Option<T>);

impl<T> Default for Sent<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone + PartialEq> Sent<T> {
    fn changed(&mut self, now: &T) -> Option<T> {
        (self.0.as_ref() != Some(now)).then(|| self.0.insert(now.clone()).clone())
    }
}
