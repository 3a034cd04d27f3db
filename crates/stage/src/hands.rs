//! How a person reaches into the world.

use std::sync::Arc;

use ngram_model::glam::Vec3;
use ngram_protocol::{value::Id, wire::Failure};
use ngram_world::{Actor, EventKind, Pose};
use tokio::runtime::Handle;

use crate::{
    Stage,
    shared::{Shared, State, now},
};

/// One hand's hold on an entity. Dropping it lets go, so a viewer that vanishes holds nothing.
#[must_use = "dropping a grip lets go"]
pub struct Grip {
    shared: Arc<Shared>,
    runtime: Handle,
    hand: Id,
    entity: Id,
    released: bool,
}

impl Stage {
    /// Has `hand`, such as `pointer:1` or `xr:left`, take hold of the entity `hit`, or else of its
    /// nearest grabbable ancestor. Until it lets go, nobody else can change that.
    ///
    /// `pose` is where the hand touches it. A Figment is taken by the nearest grip that covers that
    /// point, which snaps to a hand whose id starts with `xr:`.
    pub async fn grab(&self, hand: Id, hit: Id, pose: Pose) -> Result<Grip, Failure> {
        let shared = self.shared.clone();
        let grab = move |State { world, store, .. }: &mut State| {
            let entity = world.grab(&hand, &hit, pose, now(), |edit| store.write(edit))?;
            Ok(Grip::new(shared, hand, entity))
        };
        self.shared.turn(grab).await
    }

    /// Has `hand` press a button, flip a toggle, or move a slider to `value`.
    pub async fn use_control(
        &self,
        hand: Id,
        control: Id,
        value: Option<f64>,
    ) -> Result<(), Failure> {
        let edit = move |State { world, store, .. }: &mut State| {
            store.commit(world.draft_control(Actor::Hand(hand), &control, value)?).map(drop)
        };
        self.shared.turn(edit).await
    }

    /// Has `hand` fire the first action of the Figment that `hit` belongs to, and says whether there
    /// is one.
    pub async fn activate(&self, hand: Id, hit: Id) -> Result<bool, Failure> {
        let fire = move |State { world, .. }: &mut State| {
            world.entity(&hit)?;
            let action = world.primary_action(&hit);
            Ok(action.map(|it| world.trigger(Actor::Hand(hand), it, now())).transpose()?.is_some())
        };
        self.shared.turn(fire).await
    }

    /// Tells the agent and the programs that a person has picked an entity out.
    pub async fn select(&self, id: Id) -> Result<(), Failure> {
        let select = move |State { world, .. }: &mut State| {
            world.entity(&id)?;
            world.announce(now(), Actor::Human, Some(id), EventKind::Select);
            Ok(())
        };
        self.shared.turn(select).await
    }
}

impl Grip {
    /// Made within the turn that takes hold, so that it is dropped if nobody waits for it.
    fn new(shared: Arc<Shared>, hand: Id, entity: Id) -> Self {
        Self { shared, runtime: Handle::current(), hand, entity, released: false }
    }

    /// What it holds.
    pub fn entity(&self) -> &Id {
        &self.entity
    }

    /// Moves the hand, in the world's space. The entity keeps its place in the hand.
    pub async fn move_to(&self, pose: Pose) -> Result<(), Failure> {
        let hand = self.hand.clone();
        self.shared.turn(move |state| state.world.move_hand(&hand, pose, now())).await
    }

    /// Adds a second hand. Two hands turn and scale the entity about the point between them,
    /// or aim a Figment by its grips.
    pub async fn join(&self, hand: Id, pose: Pose) -> Result<Self, Failure> {
        let (shared, first) = (self.shared.clone(), self.hand.clone());
        let join = move |state: &mut State| {
            let entity = state.world.grab_too(&hand, &first, pose, now())?;
            Ok(Self::new(shared, hand, entity))
        };
        self.shared.turn(join).await
    }

    /// Lets go. If no other hand holds the entity, it flies off at `throw`, in metres a second, and
    /// the whole move becomes one edit.
    pub async fn release(mut self, throw: Vec3) -> Result<(), Failure> {
        let shared = self.shared.clone();
        let release = move |state: &mut State| {
            self.released = true;
            let_go(state, &self.hand, throw)
        };
        shared.turn(release).await
    }
}

fn let_go(State { world, store, .. }: &mut State, hand: &Id, throw: Vec3) -> Result<(), Failure> {
    store.commit(world.release(hand, throw, now())?).map(drop)
}

impl Drop for Grip {
    fn drop(&mut self) {
        if !self.released {
            let (shared, hand) = (self.shared.clone(), self.hand.clone());
            self.runtime.spawn(async move {
                shared.turn(move |state| let_go(state, &hand, Vec3::ZERO)).await
            });
        }
    }
}

impl std::fmt::Debug for Grip {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Grip").field(&self.hand).field(&self.entity).finish()
    }
}
