//! The hands of the person at one page. When the page goes, they let go.

use std::collections::HashMap;

use ngram_protocol::{
    value::Id,
    wire::{Failure, FailureCode},
};
use ngram_stage::{Grip, Stage};

use crate::wire::{Hand, Held, Pose};

pub(crate) struct Hands<'a> {
    stage: &'a Stage,
    /// Tells this person's hands from other people's.
    number: u32,
    grips: HashMap<Hand, Grip>,
}

impl<'a> Hands<'a> {
    pub(crate) fn new(stage: &'a Stage, number: u32) -> Self {
        Self { stage, number, grips: HashMap::new() }
    }

    pub(crate) async fn grab(
        &mut self,
        hand: Hand,
        touched: Option<Id>,
        pose: Pose,
    ) -> Result<Held, Failure> {
        let touched = match touched {
            Some(id) => id,
            None => self.grip_near(hand, pose).await?,
        };
        let held: Vec<_> =
            self.grips.iter().map(|(hand, grip)| (*hand, grip.entity().clone())).collect();
        let id = touched.clone();
        let holder =
            self.stage.read(move |world| held.into_iter().find(|(_, it)| world.is_within(&id, it)));
        let grip = match holder.await.and_then(|(other, _)| self.grips.get(&other)) {
            Some(first) => first.join(self.name(hand), pose.into()).await,
            None => self.stage.grab(self.name(hand), touched, pose.into()).await,
        }?;
        let id = grip.entity().clone();
        self.grips.insert(hand, grip);
        Ok(self.held(id).await)
    }

    async fn held(&self, id: Id) -> Held {
        let place = self.stage.read(|world| {
            let matrix = world.figures_under(&id).next().map(|it| it.world_from_entity.as_mat4());
            Held { id, matrix: matrix.unwrap_or_default().to_cols_array() }
        });
        place.await
    }

    pub(crate) async fn shift(&self, hand: Hand, pose: Pose) -> Result<Held, Failure> {
        let grip = self.grips.get(&hand).ok_or_else(empty)?;
        grip.move_to(pose.into()).await?;
        Ok(self.held(grip.entity().clone()).await)
    }

    pub(crate) async fn release(&mut self, hand: Hand, throw: [f32; 3]) -> Result<(), Failure> {
        self.grips.remove(&hand).ok_or_else(empty)?.release(throw.into()).await
    }

    pub(crate) async fn use_control(
        &self,
        hand: Hand,
        id: Id,
        value: Option<f64>,
    ) -> Result<(), Failure> {
        self.stage.use_control(self.name(hand), id, value).await
    }

    pub(crate) async fn activate(&self, hand: Hand, id: Id) -> Result<bool, Failure> {
        self.stage.activate(self.name(hand), id).await
    }

    async fn grip_near(&self, hand: Hand, pose: Pose) -> Result<Id, Failure> {
        let name = self.name(hand);
        let near =
            self.stage.read(move |world| world.grip_within_reach(&name, pose.position.into()));
        near.await.ok_or_else(|| Failure::new(FailureCode::NotFound, "Nothing is within reach."))
    }

    /// What events call the hand.
    fn name(&self, hand: Hand) -> Id {
        let kind = match hand {
            Hand::Pointer => "pointer",
            Hand::Touch => "touch",
            Hand::Left => "xr:left",
            Hand::Right => "xr:right",
        };
        format!("{kind}:{}", self.number).parse().expect("it is an id")
    }
}

fn empty() -> Failure {
    Failure::new(FailureCode::NotFound, "That hand holds nothing.")
}
