//! Takes the body from place to place.

use std::f64::consts::PI;

use glam::DVec3;
use ngram_protocol::{
    Action, Receipt,
    value::Id,
    wire::{Destination, Direction, Failure, Speed, Vector},
    world::Performance,
};
use serde::Serialize;
use serde_json::json;
use serde_with::skip_serializing_none;

use crate::{
    Bearings, Look, Presence, Walk,
    body::point,
    check::{invalid, known, within},
    limits,
    outcome::{DONE, Handled, Outcome},
};

/// Metres a second.
const WALKING: f64 = 2.0;
const RUNNING: f64 = 3.5;
/// Metres.
const STEP: f64 = 1.5;
const RETREAT: f64 = 2.0;
const SHORT_OF_USER: f64 = 1.2;
const SHORT_OF_ENTITY: f64 = 0.7;
/// `forward` stops here rather than walk through the user.
const CLOSEST_TO_USER: f64 = 0.6;
const FOLLOWING: f64 = 1.5;
/// A follower stays put until the user is this much too far, so that it does not shuffle.
const SLACK: f64 = 0.25;

/// The end of an approach. It serialises as the data of its event.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Performed {
    /// As in the approach's receipt.
    pub task_id: String,
    /// The entity that was approached.
    #[serde(skip)]
    pub target: Id,
    /// Where the body arrived, for `perform.completed`. Absent for `perform.cancelled`.
    pub position: Option<[f64; 3]>,
}

/// An approach that is under way.
#[derive(Debug, Clone)]
pub(crate) struct Approach {
    task_id: String,
    target: Id,
    center: DVec3,
}

impl Presence {
    /// Looks at the entity `target`, whose middle is at `center`, or sets out for it.
    pub fn perform(&mut self, performance: Performance, target: &Id, center: DVec3) -> Receipt {
        let DVec3 { x, y, z } = center;
        if let Err(failure) = point("payload.target", &Vector { x, y, z }) {
            return failure.into();
        }
        self.state.body.look = Some(Look { at: Some(center.into()), weight: 1.0 });
        let outcome = match performance {
            Performance::Look => {
                if self.state.body.walk.is_none() {
                    self.state.body.face(center);
                }
                Outcome::Done(Some(
                    json!({"status": "completed", "target": target, "action": performance}),
                ))
            }
            Performance::Approach => {
                let to = short_of(center, self.position(), SHORT_OF_ENTITY);
                self.halt();
                self.set_out(to, WALKING);
                let task_id = format!("approach-{}", self.next_serial());
                let result = json!({
                    "status": "accepted", "taskId": task_id, "target": target, "destination": rounded(to),
                });
                self.approach = Some(Approach { task_id, target: target.clone(), center });
                Outcome::Begun(result)
            }
        };
        outcome.receipt(self.watched)
    }

    /// Stops an approach where it has got to. Any other walk goes on.
    pub fn cancel_approach(&mut self) {
        if self.approach.is_some() {
            self.halt();
        }
    }

    /// The approaches that have ended since the last call, oldest first.
    pub fn take_events(&mut self) -> Vec<Performed> {
        self.events.drain(..).collect()
    }

    /// Directions from where the body will stand once any walk is over, so that what follows a
    /// move does not depend on how soon it follows.
    pub fn bearings(&self) -> Bearings {
        let body = &self.state.body;
        Bearings::new(body.walk.map_or(body.position, |walk| walk.to).into(), &self.user)
    }

    pub(crate) fn travel(&mut self, action: &Action, serial: u64) -> Handled {
        match action {
            Action::MoveTo { target, speed } => {
                let speed =
                    speed.as_ref().map_or(Ok(Speed::Walk), |speed| known("speed", speed))?;
                return Ok(Some(self.move_to(self.destination(target, serial)?, speed)));
            }
            // It is always in the scene, and a binding sends this whenever it connects.
            Action::Spawn { .. } => {}
            Action::FaceUser => self.state.body.face(self.user.position),
            Action::GoIdle => {
                self.halt();
                let body = &mut self.state.body;
                (body.look, body.animation, body.feeling) = (None, None, None);
            }
            Action::Follow { target, distance } => match target.as_deref() {
                Some("user") => {
                    let distance = within("distance", distance.unwrap_or(FOLLOWING), 0.0..=100.0)?;
                    self.halt();
                    self.state.body.following = Some(distance);
                }
                None | Some("none") if self.state.body.following.is_some() => self.halt(),
                None | Some("none") => {}
                Some(other) => {
                    return Err(invalid(
                        "target",
                        format!("Follow \"user\" or \"none\", not {other:?}."),
                    ));
                }
            },
            _ => return Ok(None),
        }
        Ok(Some(DONE))
    }

    /// Walks for a while, and says whether the body moved or turned.
    pub(crate) fn stride(&mut self, seconds: f64) -> bool {
        if let Some(to) = self.catching_up() {
            self.set_out(to, WALKING);
        }
        let Some(Walk { to, speed }) = self.state.body.walk else { return false };
        let (from, to) = (self.position(), DVec3::from(to));
        if from.distance(to) > speed * seconds {
            self.state.body.position = from.move_towards(to, speed * seconds).into();
        } else {
            self.arrive(to);
        }
        true
    }

    /// Where a follower must go, if it has fallen behind.
    pub(crate) fn catching_up(&self) -> Option<DVec3> {
        let (distance, bearings) = (self.state.body.following?, self.bearings());
        (bearings.distance > distance + SLACK)
            .then(|| short_of(self.user.position, self.position(), distance))
    }

    /// Ends any walk, approach or following.
    pub(crate) fn halt(&mut self) {
        (self.state.body.walk, self.state.body.following) = (None, None);
        self.end_approach(None);
    }

    pub(crate) fn position(&self) -> DVec3 {
        self.state.body.position.into()
    }

    fn destination(&self, target: &Destination, serial: u64) -> Result<DVec3, Failure> {
        let Bearings { origin, right, to_user, distance } = self.bearings();
        let offset = match target {
            Destination::Offset(offset) => point("target", offset)?.with_y(0.0),
            Destination::Named(Direction::Left) => -right * STEP,
            Destination::Named(Direction::Right) => right * STEP,
            Destination::Named(Direction::Away) => -to_user * RETREAT,
            Destination::Named(Direction::Forward) => {
                to_user * (distance - CLOSEST_TO_USER).clamp(0.0, STEP)
            }
            Destination::Named(Direction::User) => to_user * (distance - SHORT_OF_USER).max(0.0),
            Destination::Named(Direction::Random) => {
                // Irrational steps never repeat, and spread evenly.
                let angle = serial as f64 * PI * (3.0 - 5_f64.sqrt());
                right.rotate_y(angle) * (0.8 + 1.2 * (serial as f64 * 2_f64.sqrt()).fract())
            }
        };
        let DVec3 { x, y, z } = origin + offset;
        point("target", &Vector { x, y, z })
    }

    fn move_to(&mut self, to: DVec3, speed: Speed) -> Outcome {
        self.halt();
        let distance = self.position().distance(to);
        let speed = match speed {
            Speed::Walk if distance > 0.0 => WALKING,
            Speed::Fast if distance > 0.0 => RUNNING,
            _ => {
                self.arrive(to);
                return Outcome::Done(Some(json!({"position": rounded(to)})));
            }
        };
        self.set_out(to, speed);
        Outcome::Begun(json!({"destination": rounded(to), "seconds": round(distance / speed)}))
    }

    fn set_out(&mut self, to: DVec3, speed: f64) {
        self.state.body.face(to);
        (self.state.body.walk, self.state.body.animation) =
            (Some(Walk { to: to.into(), speed }), None);
    }

    fn arrive(&mut self, at: DVec3) {
        let body = &mut self.state.body;
        (body.position, body.walk) = (at.into(), None);
        body.face(self.approach.as_ref().map_or(self.user.position, |approach| approach.center));
        self.end_approach(Some(rounded(at)));
    }

    fn end_approach(&mut self, position: Option<[f64; 3]>) {
        let Some(Approach { task_id, target, .. }) = self.approach.take() else { return };
        if self.events.len() == limits::EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(Performed { task_id, target, position });
    }
}

/// The level point `gap` short of `goal`, or `from` if that is nearer already.
fn short_of(goal: DVec3, from: DVec3, gap: f64) -> DVec3 {
    let way = (goal - from).with_y(0.0);
    from + way.normalize_or_zero() * (way.length() - gap).max(0.0)
}

/// To three decimals. Adding zero turns -0 into 0.
pub(crate) fn round(number: f64) -> f64 {
    (number * 1e3).round() / 1e3 + 0.0
}

pub(crate) fn rounded(point: DVec3) -> [f64; 3] {
    point.to_array().map(round)
}
