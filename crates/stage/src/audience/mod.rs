//! The people who watch a stage: where they stand, what they have yet to see, and what they let the
//! agent see.

mod deeds;
mod pictures;
mod sharing;
mod viewpoint;
mod watcher;

use std::{collections::BTreeMap, mem};

use indexmap::IndexSet;
use ngram_protocol::value::Id;
use ngram_render::Camera;
use ngram_world::{World, limits::ENTITIES};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

pub(crate) use self::{
    pictures::capture,
    sharing::{Consent, if_permitted},
};
pub use self::{
    pictures::{Picture, PictureRequest},
    sharing::Sharing,
    viewpoint::Viewpoint,
    watcher::{Sight, Watcher},
};

pub(crate) struct Audience {
    /// By their numbers, which count from 1 and are used again.
    seats: BTreeMap<u32, Seat>,
    /// Whoever last said where they stand, and that place. The agent attends to them.
    user: Option<(u32, Viewpoint)>,
    consent: Consent,
    /// Cancelled to end the captures that are running.
    captures: CancellationToken,
    /// Only a change to paused ends captures, and a world that opens paused is no such change.
    was_paused: bool,
}

struct Seat {
    /// The entities that have changed since they last looked. `None` is all.
    unseen: Option<IndexSet<Id>>,
    requests: mpsc::Sender<PictureRequest>,
}

impl Audience {
    pub(crate) fn new(consent: Consent) -> Self {
        let (seats, captures) = Default::default();
        Self { seats, user: None, consent, captures, was_paused: true }
    }

    /// Notes what each watcher has yet to see. However long one does not look, that is no more
    /// than the world holds.
    pub(crate) fn follow(&mut self, world: &mut World) {
        if !mem::replace(&mut self.was_paused, world.is_paused()) && world.is_paused() {
            self.cancel_captures();
        }
        if self.seats.is_empty() {
            return;
        }
        let stirred = world.take_stirred();
        for Seat { unseen, .. } in self.seats.values_mut() {
            match (&mut *unseen, &stirred) {
                (Some(ids), Some(more)) if ids.len() <= ENTITIES => {
                    ids.extend(more.iter().cloned());
                }
                _ => *unseen = None,
            }
        }
    }

    /// Where the user stands. With nobody there, a little back from the origin.
    pub(crate) fn viewpoint(&self) -> Viewpoint {
        self.user.map(|(_, viewpoint)| viewpoint).unwrap_or_default()
    }

    /// The user's eye, and the width of their view over its height.
    pub(crate) fn view(&self) -> (Camera, f32) {
        let viewpoint = self.viewpoint();
        (viewpoint.camera(), viewpoint.aspect())
    }

    pub(crate) fn is_present(&self) -> bool {
        !self.seats.is_empty()
    }

    pub(crate) fn cancel_captures(&mut self) {
        mem::take(&mut self.captures).cancel();
    }
}
