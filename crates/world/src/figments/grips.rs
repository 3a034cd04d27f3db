//! Which grip a hand takes.

use ngram_model::glam::{DQuat, DVec3, Vec3};
use ngram_physics::Pose;
use ngram_protocol::{
    figment::{Grip, GripHand, TwoHand},
    value::{Id, Number},
};

use crate::{EventKind, World};

/// How near a grip a hand must be to take it without touching anything, in metres.
const REACH: f64 = 0.15;

/// A grip, as a hand finds it.
#[derive(Debug, Clone)]
pub(crate) struct Seat {
    /// The entity that moves with it.
    pub(crate) holds: Id,
    pub(crate) root: Id,
    pub(crate) name: Id,
    grip: Grip,
}

impl Seat {
    pub(crate) fn resizes(&self) -> bool {
        self.grip.two_hand == Some(TwoHand::Scale)
    }

    pub(crate) fn event(&self) -> EventKind {
        EventKind::Grip { grip: self.name.clone(), anchor: self.grip.anchor.clone() }
    }
}

/// Whether a hand has a pose of its own for a grip to take. A pointer has only a direction.
pub(crate) fn is_tracked(hand: &Id) -> bool {
    hand.starts_with("xr:")
}

/// A hand of neither side fits every grip.
fn fits(hand: &Id, grip: &Grip) -> bool {
    let other_side = match grip.hand {
        Some(GripHand::Left) => "right",
        Some(GripHand::Right) => "left",
        Some(GripHand::Either) | None => return true,
    };
    hand.split(':').all(|word| word != other_side)
}

impl World {
    /// What a hand at `point` can grab without touching it: the entity of the nearest grip that fits
    /// the hand and is within 15 cm.
    pub fn grip_within_reach(&self, hand: &Id, point: Vec3) -> Option<Id> {
        let seats = self.graph.figments().flat_map(|root| self.seats(root, hand, point));
        nearest(seats.filter(|(_, distance)| *distance <= REACH)).map(|seat| seat.holds)
    }

    /// The nearest grip that covers `point`, of the Figment that `hit` belongs to.
    pub(crate) fn seat(
        &self,
        hand: &Id,
        hit: &Id,
        point: Vec3,
        is_free: impl Fn(&Seat) -> bool,
    ) -> Option<Seat> {
        let (root, _) = self.figment_of(hit)?;
        nearest(self.seats(root, hand, point).filter(|(seat, _)| is_free(seat)))
    }

    /// Where a grip is now.
    pub(crate) fn seat_pose(&self, Seat { root, grip, .. }: &Seat) -> Option<Pose> {
        self.grip_pose(root, grip).map(|(_, pose)| pose)
    }

    /// The grips of a Figment that fit the hand and cover `point`, each with its distance.
    fn seats(&self, root: &Id, hand: &Id, point: Vec3) -> impl Iterator<Item = (Seat, f64)> {
        let grips = self.figment_of(root).and_then(|(_, definition)| definition.grips.as_ref());
        let fitting = grips.into_iter().flatten().filter(move |(_, grip)| fits(hand, grip));
        fitting.filter_map(move |(name, grip)| {
            let (part, pose) = self.grip_pose(root, grip)?;
            let distance = f64::from(pose.position.distance(point));
            let holds =
                self.handle_of(part).filter(|_| Some(distance) <= grip.radius.map(Number::get))?;
            let seat = Seat { holds, root: root.clone(), name: name.clone(), grip: grip.clone() };
            Some((seat, distance))
        })
    }

    fn grip_pose(&self, root: &Id, grip: &Grip) -> Option<(&Id, Pose)> {
        let root = self.graph.entities().get(root)?;
        let anchor = root.figment.as_ref()?.anchors.as_ref()?.get(&grip.anchor)?;
        let anchor = self.anchor(root, anchor).filter(|anchor| anchor.ready)?;
        let position = DVec3::from(anchor.position?).as_vec3();
        let rotation = DQuat::from_array(anchor.quaternion?).normalize().as_quat();
        Some((anchor.part, Pose { position, rotation }))
    }

    /// What moves when `hit` is grabbed: the nearest grabbable entity of its lineage, or in a Figment
    /// the topmost, so that no piece is torn off.
    pub(crate) fn handle_of(&self, hit: &Id) -> Option<Id> {
        let hit = &**self.graph.entities().get(hit)?;
        let lineage = [hit].into_iter().chain(self.graph.ancestors(hit));
        let mut grabbable = lineage.filter(|it| it.grabbable).map(|it| &it.id);
        let nearest = grabbable.next()?;
        Some(grabbable.filter(|id| self.is_of_figment(id)).last().unwrap_or(nearest).clone())
    }

    pub(crate) fn is_of_figment(&self, id: &Id) -> bool {
        self.figment_of(id).is_some()
    }
}

fn nearest(seats: impl Iterator<Item = (Seat, f64)>) -> Option<Seat> {
    seats.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(seat, _)| seat)
}
