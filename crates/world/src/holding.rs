//! What people hold, and the controls that they use.

use indexmap::{IndexMap, IndexSet};
use ngram_model::glam::{DMat4, DQuat, DVec3, Vec3};
use ngram_physics::{Pose, limits::THROW_SPEED};
use ngram_protocol::{
    value::{Id, Number},
    wire::{Failure, FailureCode, Millis},
    world::{ControlType, Entity, Transform},
};

use crate::{
    Actor, Direction, Draft, EventKind, Row, StepKey, World,
    bodies::tidy,
    figments::{Seat, is_tracked},
    history::Entry,
    limits,
    live::rounded,
    refusal::{invalid, still_at},
};

/// What two hands can scale an entity to.
const SCALES: [f64; 2] = [0.01, 20.0];

#[derive(Debug, Default)]
pub(crate) struct Holds {
    by_entity: IndexMap<Id, Hold>,
    /// Blender previews whose newest revision waits for a release.
    pub(crate) postponed: IndexSet<Id>,
}

impl Holds {
    /// The entities that are held, as they were when they were taken.
    pub(crate) fn as_taken(&self) -> impl Iterator<Item = &Row<Entity>> {
        self.by_entity.values().map(|hold| &hold.taken)
    }
}

#[derive(Debug)]
struct Hold {
    taken: Row<Entity>,
    /// The step of history that the grab began.
    step: Option<StepKey>,
    /// One or two.
    hands: Vec<Hand>,
    is_figment: bool,
    /// The entity when a hand last came or went.
    world_from_entity: DMat4,
    scale: DVec3,
}

#[derive(Debug)]
struct Hand {
    id: Id,
    /// The grip that it took.
    seat: Option<Seat>,
    /// Where it was when a hand last came or went, or else where the grip was that snaps to it.
    start: Pose,
    now: Pose,
}

impl Hand {
    fn turn(&self) -> DQuat {
        (self.now.rotation * self.start.rotation.inverse()).as_dquat().normalize()
    }
}

impl Hold {
    /// Whether two hands change its size. A Figment keeps it, unless a grip in use says otherwise.
    fn resizes(&self) -> bool {
        let mut seats = self.hands.iter().filter_map(|hand| hand.seat.as_ref());
        self.hands.len() > 1 && (!self.is_figment || seats.any(Seat::resizes))
    }

    /// Where the hands have taken the entity: its position and rotation in the world, and its scale.
    fn target(&self) -> (DVec3, DQuat, DVec3) {
        let (from, to, turn, stretch) = match &self.hands[..] {
            [a, b] => {
                let was = (b.start.position - a.start.position).as_dvec3();
                let is = (b.now.position - a.now.position).as_dvec3();
                if a.seat.is_some() && !self.resizes() {
                    (a.start.position, a.now.position, arc(a.turn() * was, is) * a.turn(), 1.0)
                } else {
                    let stretch = Some(is.length() / was.length());
                    let stretch =
                        stretch.filter(|it| it.is_normal() && self.resizes()).unwrap_or(1.0);
                    let least = (SCALES[0] / self.scale.min_element()).min(1.0);
                    let most = (SCALES[1] / self.scale.max_element()).max(1.0);
                    let from = a.start.position.midpoint(b.start.position);
                    let to = a.now.position.midpoint(b.now.position);
                    (from, to, arc(was, is), stretch.clamp(least, most))
                }
            }
            [hand, ..] => (hand.start.position, hand.now.position, hand.turn(), 1.0),
            [] => (Vec3::ZERO, Vec3::ZERO, DQuat::IDENTITY, 1.0),
        };
        let (_, rotation, position) = self.world_from_entity.to_scale_rotation_translation();
        let position = to.as_dvec3() + turn * (position - from.as_dvec3()) * stretch;
        (position, turn * rotation, self.scale * stretch)
    }
}

impl World {
    /// The hand that holds an entity or one of its ancestors.
    pub fn held_by(&self, id: &Id) -> Option<&Id> {
        let (_, hold) = self.holds.by_entity.iter().find(|(held, _)| self.is_within(id, held))?;
        hold.hands.first().map(|hand| &hand.id)
    }

    /// Refuses if the entity, an ancestor or a descendant is held.
    pub(crate) fn check_free(&self, id: &Id) -> Result<(), Failure> {
        let mut held = self.holds.by_entity.keys();
        held.find(|held| self.is_within(id, held) || self.is_within(held, id))
            .map_or(Ok(()), is_held)
    }

    pub(crate) fn check_nothing_held(&self) -> Result<(), Failure> {
        self.holds.by_entity.keys().next().map_or(Ok(()), is_held).map_err(still_at(self.revision))
    }

    /// Has `hand`, at `pose`, take hold of `hit` or else of its nearest grabbable ancestor, which it
    /// returns. Undo comes back to this moment, which `store` is given to keep.
    ///
    /// A Figment is taken by the nearest grip that covers the hand and fits it. If the hand's id
    /// starts with `xr:`, that grip snaps to it.
    pub fn grab(
        &mut self,
        hand: &Id,
        hit: &Id,
        pose: Pose,
        now: Millis,
        store: impl FnOnce(&crate::Edit) -> Result<(), Failure>,
    ) -> Result<Id, Failure> {
        self.check_hand(hand, pose)?;
        self.entity(hit)?;
        let seat = self.seat(hand, hit, pose.position, |_| true);
        let Some(id) = seat.as_ref().map(|it| it.holds.clone()).or_else(|| self.handle_of(hit))
        else {
            return invalid("id", format!("\"{hit}\" is not grabbable."));
        };
        self.check_free(&id)?;
        if self.holds.by_entity.len() >= limits::HOLDS {
            let message = format!("{} things are held already. Let one go.", limits::HOLDS);
            return Err(Failure::new(FailureCode::LimitExceeded, message));
        }
        let actor = Actor::Hand(hand.clone());
        let mut draft = Draft::new(self, actor.clone());
        let taken = draft.graph().entity(&id)?.clone();
        (draft.entry, draft.taken) = (Entry::Open, Some(taken.clone()));
        draft.commit_with(now, store)?;

        let hold = Hold {
            taken,
            step: self.latest_step(),
            hands: vec![Hand { id: hand.clone(), seat: seat.clone(), start: pose, now: pose }],
            is_figment: self.is_of_figment(&id),
            world_from_entity: DMat4::IDENTITY,
            scale: DVec3::ONE,
        };
        self.holds.by_entity.insert(id.clone(), hold);
        self.regrip(&id);
        if self.bodies.physics.state(&id).is_some() {
            let outcome = self.bodies.physics.hold(&id);
            self.report(&id, outcome, now);
        }
        let live = self.graph.entities().get(&id).map(|row| self.live(&row.value));
        let event = EventKind::Grab(serde_json::json!(live));
        self.announce(now, actor, Some(id.clone()), event);
        self.take_seat(hand, seat, pose, now)?;
        Ok(id)
    }

    /// Adds `hand` to what `first` holds. Two hands turn and scale it about the point between them.
    /// A Figment's grips may instead have the second hand aim it.
    pub fn grab_too(
        &mut self,
        hand: &Id,
        first: &Id,
        pose: Pose,
        now: Millis,
    ) -> Result<Id, Failure> {
        self.check_hand(hand, pose)?;
        let (id, hold) = self.hold_of(first)?;
        let [Hand { seat: taken, .. }] = &hold.hands[..] else {
            return Err(Failure::new(FailureCode::Conflict, format!("Two hands hold \"{id}\".")));
        };
        let taken = taken.as_ref().map(|seat| seat.name.clone());
        let is_free = |seat: &Seat| seat.holds == id && Some(&seat.name) != taken.as_ref();
        let seat = self.seat(hand, &id, pose.position, is_free);
        let second = Hand { id: hand.clone(), seat: seat.clone(), start: pose, now: pose };
        self.hold_of(first)?.1.hands.push(second);
        self.regrip(&id);
        self.take_seat(hand, seat, pose, now)?;
        Ok(id)
    }

    /// Tells of the grip that a hand has taken, and has it snap.
    fn take_seat(
        &mut self,
        hand: &Id,
        seat: Option<Seat>,
        pose: Pose,
        now: Millis,
    ) -> Result<(), Failure> {
        let Some(seat) = seat else { return Ok(()) };
        self.announce(now, Actor::Hand(hand.clone()), Some(seat.root.clone()), seat.event());
        self.move_hand(hand, pose, now)
    }

    /// Moves a hand, and with it what it holds. That is no edit until it lets go.
    pub fn move_hand(&mut self, hand: &Id, pose: Pose, now: Millis) -> Result<(), Failure> {
        check_pose(pose)?;
        let (id, hold) = self.hold_of(hand)?;
        hold.hands.iter_mut().filter(|it| it.id == *hand).for_each(|it| it.now = pose);
        let (position, rotation, scale) = hold.target();

        let entity = self.entity(&id)?.clone();
        let parent = entity.parent.as_ref().and_then(|id| self.graph.entities().get(id));
        let world_from_parent =
            parent.map_or(DMat4::IDENTITY, |it| self.figure(&it.value).world_from_entity);
        let local = Pose {
            position: world_from_parent.inverse().transform_point3(position).as_vec3(),
            rotation: (world_from_parent.to_scale_rotation_translation().1.inverse() * rotation)
                .as_quat(),
        };
        let scaled = Transform { scale: scale.to_array().map(Number::clamped), ..entity.transform };
        let mut draft = Draft::passing(self, Actor::Hand(hand.clone()));
        draft.put_entity(&id, Some(Entity { transform: tidy(local.onto(&scaled)), ..entity }));
        draft.commit_later(1, now);
        Ok(())
    }

    /// Has a hand let go. If it was the last, the entity flies off at `throw`, in metres a second,
    /// and the draft makes an edit of the whole move.
    pub fn release(&mut self, hand: &Id, throw: Vec3, now: Millis) -> Result<Draft<'_>, Failure> {
        let actor = Actor::Hand(hand.clone());
        let (id, hold) = self.hold_of(hand)?;
        hold.hands.retain(|it| it.id != *hand);
        if !hold.hands.is_empty() {
            self.regrip(&id);
            return Ok(Draft::new(self, actor));
        }
        let (taken, step) = (hold.taken.clone(), hold.step);
        let buried = step.filter(|_| step != self.latest_step());
        self.holds.by_entity.shift_remove(&id);
        let throw = if throw.is_finite() { throw } else { Vec3::ZERO };
        let throw = throw.map(|speed| speed.clamp(-THROW_SPEED, THROW_SPEED));
        if self.bodies.physics.state(&id).is_some() {
            let outcome = self.bodies.physics.release(&id, throw);
            self.report(&id, outcome, now);
        }
        self.touch(&id, self.revision + 1);

        let transform = self.entity(&id)?.transform.clone();
        let swaps = self.postponed_swaps();
        let mut draft = Draft::new(self, actor);
        (draft.entry, draft.taken) = (buried.map_or(Entry::Continue, Entry::Reopen), Some(taken));
        let mut changed = crate::batch::run(&mut draft, &swaps)?;
        changed.insert(id.clone());
        let velocity = rounded(throw.as_dvec3(), 1e4);
        draft.sequel = Some((id, EventKind::Release { transform, velocity }));
        Ok(draft.revise_listing(changed))
    }

    /// Drafts a person's use of a control. A button reports its `max` and stores nothing, a toggle
    /// flips, and a slider goes to the step nearest `value`, which only it needs.
    pub fn draft_control(
        &mut self,
        actor: Actor,
        id: &Id,
        value: Option<f64>,
    ) -> Result<Draft<'_>, Failure> {
        let mut entity = self.entity(id)?.clone();
        let Some(control) = &mut entity.control else {
            return invalid("id", format!("\"{id}\" is not a control."));
        };
        let [min, max, step] = [control.min.get(), control.max.get(), control.step.get()];
        control.value = match (control.r#type, value.filter(|value| value.is_finite())) {
            (ControlType::Toggle, _) if control.value == control.max => control.min,
            (ControlType::Button | ControlType::Toggle, _) => control.max,
            (ControlType::Slider, Some(value)) => {
                let snapped = min + ((value - min) / step).round() * step;
                Number::clamped(((snapped * 1e9).round() / 1e9).clamp(min, max))
            }
            (ControlType::Slider, None) => return invalid("value", "A slider needs a number."),
        };
        let mut draft = Draft::new(self, actor);
        draft.sequel = Some((id.clone(), EventKind::Control { value: control.value }));
        if control.r#type == ControlType::Button {
            return Ok(draft);
        }
        draft.entry = Entry::Open;
        draft.put_entity(id, Some(entity));
        Ok(draft.revise())
    }

    /// Starts the hold afresh from where the hands and the entity are.
    fn regrip(&mut self, id: &Id) {
        let Some(row) = self.graph.entities().get(id) else { return };
        let world_from_entity = self.figure(&row.value).world_from_entity;
        let Some(hold) = self.holds.by_entity.get(id) else { return };
        let start = |hand: &Hand| {
            let seat = hand.seat.as_ref().filter(|_| is_tracked(&hand.id) && !hold.resizes());
            seat.and_then(|seat| self.seat_pose(seat)).unwrap_or(hand.now)
        };
        let starts: Vec<_> = hold.hands.iter().map(start).collect();
        let hold = &mut self.holds.by_entity[id];
        hold.hands.iter_mut().zip(starts).for_each(|(hand, start)| hand.start = start);
        hold.world_from_entity = world_from_entity;
        hold.scale = row.transform.scale.map(Number::get).into();
        self.touch(id, self.revision + 1);
    }

    fn latest_step(&self) -> Option<StepKey> {
        self.history.top(Direction::Undo).map(|(key, _)| key)
    }

    fn hold_of(&mut self, hand: &Id) -> Result<(Id, &mut Hold), Failure> {
        let mut holds = self.holds.by_entity.iter_mut();
        let found = holds.find(|(_, hold)| hold.hands.iter().any(|it| it.id == *hand));
        let empty = || Failure::new(FailureCode::NotFound, format!("\"{hand}\" holds nothing."));
        found.map(|(id, hold)| (id.clone(), hold)).ok_or_else(empty)
    }

    fn check_hand(&mut self, hand: &Id, pose: Pose) -> Result<(), Failure> {
        match self.hold_of(hand) {
            Ok((id, _)) => is_held(&id),
            Err(_) => check_pose(pose),
        }
    }
}

/// The shortest turn from one direction to another, if both are directions.
fn arc(from: DVec3, to: DVec3) -> DQuat {
    let directions = from.try_normalize().zip(to.try_normalize());
    directions.map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}

fn check_pose(Pose { position, rotation }: Pose) -> Result<(), Failure> {
    let near = position.abs().cmple(Vec3::splat(ngram_physics::limits::REACH)).all();
    if near && rotation.is_normalized() {
        return Ok(());
    }
    invalid("pose", "A hand needs a position within the world and a rotation of unit length.")
}

fn is_held(id: &Id) -> Result<(), Failure> {
    let message = format!("A person is holding \"{id}\". Try again after its release event.");
    Err(Failure::new(FailureCode::Conflict, message))
}
