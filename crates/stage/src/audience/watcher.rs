//! One person's place in the audience.

use std::sync::Arc;

use indexmap::IndexSet;
use ngram_model::Panorama;
use ngram_protocol::value::Id;
use ngram_world::World;
use tokio::{
    runtime::Handle,
    sync::{mpsc, watch},
};

use super::{PictureRequest, Seat, Sharing, Viewpoint};
use crate::{
    Playhead, Stage,
    context::Summary,
    shared::{Shared, State},
};

/// Requests for pictures that may wait for one watcher.
const PICTURES: usize = 4;

/// Someone who sees and hears the stage, until this is dropped. They are given the latest state
/// whenever they look, and nothing queues up while they do not.
pub struct Watcher {
    shared: Arc<Shared>,
    runtime: Handle,
    number: u32,
    turns: tokio::sync::Mutex<watch::Receiver<Summary>>,
}

/// The stage as it is now.
#[non_exhaustive]
pub struct Sight<'a> {
    /// The world.
    pub world: &'a World,
    /// The entities that may have been made, changed, moved or deleted since the last look. `None`
    /// is all of them, as at the first.
    pub stirred: Option<IndexSet<Id>>,
    /// The agent's body, speech, panels and media.
    pub presence: &'a ngram_presence::State,
    /// The picture that the world's environment names, once it has loaded.
    pub panorama: Option<Arc<Panorama>>,
    /// The time of animations.
    pub playhead: Playhead,
    /// What the agent may see.
    pub sharing: Sharing,
}

impl Stage {
    /// Joins the audience. The receiver gets the agent's requests for this person's own view.
    pub async fn watch(&self) -> (Watcher, mpsc::Receiver<PictureRequest>) {
        let (shared, (requests, requested)) = (self.shared.clone(), mpsc::channel(PICTURES));
        // Made within the turn, so that it is dropped if nobody waits for it.
        let join = move |State { audience, presence, .. }: &mut State| {
            let number = (1..).find(|it| !audience.seats.contains_key(it)).unwrap_or_default();
            audience.seats.insert(number, Seat { unseen: None, requests });
            presence.set_watched(true);
            let turns = shared.turns().into();
            Watcher { shared, runtime: Handle::current(), number, turns }
        };
        (self.shared.turn(join).await, requested)
    }
}

impl Watcher {
    /// Differs from that of everyone else who watches now.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Waits until something may have changed since this last returned. Cancel safe.
    pub async fn stirred(&self) {
        _ = self.turns.lock().await.changed().await;
    }

    /// Looks at the stage between two ticks. It stands still meanwhile, so be quick.
    pub async fn look<T: Send + 'static>(
        &self,
        read: impl FnOnce(Sight<'_>) -> T + Send + 'static,
    ) -> T {
        let number = self.number;
        let look = move |State { world, presence, audience, sky, playhead, .. }: &mut State| {
            let seat = audience.seats.get_mut(&number);
            let mut stirred = seat.and_then(|seat| seat.unseen.replace(IndexSet::new()));
            stirred.iter_mut().for_each(|ids| ids.extend(world.drifting().cloned()));
            read(Sight {
                world,
                stirred,
                presence: presence.state(),
                panorama: sky.panorama(),
                playhead: *playhead,
                sharing: audience.sharing(),
            })
        };
        self.shared.peek(look).await
    }

    /// Says where this person stands, which makes them the one whom the agent attends to.
    pub async fn stand_at(&self, viewpoint: Viewpoint) {
        let number = self.number;
        let stand = move |State { audience, presence, .. }: &mut State| {
            audience.user = Some((number, viewpoint));
            presence.set_user(viewpoint.user());
        };
        self.shared.turn(stand).await;
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let (shared, number) = (self.shared.clone(), self.number);
        let leave = move |State { audience, presence, .. }: &mut State| {
            audience.seats.remove(&number);
            audience.user.take_if(|(user, _)| *user == number);
            audience.consent.requested &= audience.is_present();
            presence.set_watched(audience.is_present());
        };
        self.runtime.spawn(async move { shared.turn(leave).await });
    }
}

impl std::fmt::Debug for Watcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Watcher").field(&self.number).finish()
    }
}
