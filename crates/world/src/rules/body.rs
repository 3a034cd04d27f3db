//! What can be a rigid body, and what it can collide as.

use ngram_model::glam::DVec3;
use ngram_protocol::{
    value::{Number, Size},
    wire::Failure,
    world::{Body, BodyPatch, Collider, ColliderShape, DEFAULT_SIZE, Entity, Kind, ORIGIN},
};

use super::geometry::triples;
use crate::refusal::{invalid, within};

/// A hull thinner than this many metres is flat.
const THINNEST: f64 = 1e-6;

/// The body once `given` is merged into `old`, or into the defaults. `size` is for colliders that
/// have none.
pub(super) fn merge(old: Option<Body>, mut given: BodyPatch, size: Size) -> Result<Body, Failure> {
    given.linear_damping = given.linear_damping.or(given.damping);
    given.angular_damping = given.angular_damping.or(given.damping);
    given.colliders = given.colliders.map(|colliders| colliders.map(|it| with_defaults(it, size)));
    let colliders = given.colliders.as_deref().unwrap_or_default();
    for (index, collider) in colliders.iter().enumerate() {
        check(collider, &colliders[..index]).map_err(within(format!("colliders[{index}]")))?;
    }
    let mut body = old.unwrap_or_default();
    body.merge(given);
    Ok(body)
}

/// Checks that the entity may have the body that it has. If the body was just given it is blamed,
/// and otherwise the field that clashes with it.
pub(super) fn check_owner(entity: &Entity, just_given: bool) -> Result<(), Failure> {
    if entity.physics.is_none() {
        return Ok(());
    }
    let (field, message) = if matches!(entity.kind, Kind::Light | Kind::Control | Kind::Text) {
        ("physics", "Only a shape, an asset or a group can have a body.")
    } else if entity.parent.is_some() {
        ("parent", "An entity cannot have both a parent and a body. Give the body to the root.")
    } else if entity.geometry.instances.is_some() {
        ("geometry.instances", "An entity cannot have both instances and a body.")
    } else {
        return Ok(());
    };
    invalid(if just_given { "physics" } else { field }, message)
}

fn with_defaults(given: &Collider, size: Size) -> Collider {
    Collider {
        shape: Some(given.shape.unwrap_or_default()),
        size: given.size.or(Some(size)),
        position: given.position.or(Some(ORIGIN)),
        rotation: given.rotation.or(Some(ORIGIN)),
        sensor: given.sensor.or(Some(false)),
        groups: given.groups.or(Some(u32::MAX)),
        ..given.clone()
    }
}

fn check(collider: &Collider, earlier: &[Collider]) -> Result<(), Failure> {
    if earlier.iter().any(|other| other.id == collider.id) {
        return invalid("id", format!("The body has two colliders called \"{}\".", collider.id));
    }
    let [width, height, depth] = collider.size.unwrap_or(DEFAULT_SIZE);
    match (collider.shape.unwrap_or_default(), &collider.vertices) {
        (ColliderShape::Convex, None) => invalid("vertices", "A convex collider needs vertices."),
        (ColliderShape::Convex, Some(vertices)) => {
            triples("vertices", vertices.len())?;
            let (points, _) = vertices.as_chunks::<3>();
            if is_flat(points.iter().map(|point| point.map(Number::get).into()).collect()) {
                return invalid("vertices", "The points lie in one plane, so they hold no volume.");
            }
            Ok(())
        }
        (_, Some(_)) => invalid("vertices", "Vertices need \"shape\": \"convex\"."),
        (ColliderShape::Capsule, None) if height < width || height < depth => {
            invalid("size", "A capsule's whole height, size[1], cannot be less than its width.")
        }
        (_, None) => Ok(()),
    }
}

/// Squashes the points along their longest reach three times. A solid has one left each time.
fn is_flat(mut points: Vec<DVec3>) -> bool {
    let origin = points.first().copied().unwrap_or_default();
    points.iter_mut().for_each(|point| *point -= origin);
    (0..3).any(|_| {
        let longest = points.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length()));
        let Some(reach) = longest.filter(|reach| reach.length() >= THINNEST) else { return true };
        points.iter_mut().for_each(|point| *point = point.reject_from(reach));
        false
    })
}
