//! Says what a fault is, and what to do about it.

use ngram_measure::{Fault, Flaw, Spot, Thing};
use ngram_model::glam::{DMat4, Vec3};
use ngram_protocol::{
    value::Text,
    world::{Finding, FindingKind},
};

use super::{metres, specimen::Specimen, triple};
use crate::figure::matrix;

type Where<'a> = Spot<'a, Specimen>;

pub(super) fn finding(kind: FindingKind, fault: &Fault<Specimen>) -> Finding {
    let (spot, far) = (&fault.spot, metres(fault.metres));
    let (name, object) = (called(spot), spot.thing.object());
    let place = |relation: &str, target: &str| {
        format!("entity.place with id \"{object}\" and {relation} \"{target}\"")
    };
    let mut subjects = vec![subject(spot)];
    let message = match &fault.flaw {
        Flaw::Floating { nearest, way, whole: true, .. } => {
            subjects = [object.into()].into_iter().chain(nearest.iter().map(subject)).collect();
            let fix = match nearest {
                Some(other) if way.y < -way.length() / 2.0 => place("on", other.thing.id()),
                Some(other) => place("on \"floor\", or against", other.thing.id()),
                None => place("on", "floor"),
            };
            let near = nearest.as_ref().map_or("above the floor".into(), from);
            format!("\"{object}\" floats: it touches nothing, and is {far} m {near}. Use {fix}.")
        }
        Flaw::Floating { nearest, way, others, .. } => {
            subjects.extend(nearest.iter().map(subject));
            let near = nearest.as_ref().map_or("above the floor".into(), from);
            let (company, them) = match others {
                0 => (String::new(), "it"),
                1 => (", with the one part that it touches".into(), "both"),
                _ => (format!(", with {others} parts that are joined to it"), "them"),
            };
            format!(
                "{name} floats{company}: it is {far} m {near}. Move {them} by {}, or extend a part \
                across the gap.",
                step(spot, *way)
            )
        }
        Flaw::Overlap(other) => {
            subjects.push(subject(other));
            let (own, theirs) = (spot.piece.bounds(), other.piece.bounds());
            let is_low = theirs.max.y <= own.center().y;
            let is_on_top = is_low || (own.min.y > theirs.min.y && own.max.y > theirs.max.y);
            format!(
                "{name} is {far} m deep in {}. Use {}. If they are one object, give them one parent.",
                called(other),
                place(if is_on_top { "on" } else { "against" }, other.thing.id())
            )
        }
        Flaw::BelowFloor => {
            let fix = match spot.thing.id() == object && spot.index().is_none() {
                true => "Use".into(),
                false => {
                    format!("Move it by {}, or lift it all:", step(spot, Vec3::Y * fault.metres))
                }
            };
            format!("{name} reaches {far} m below the floor. {fix} {}.", place("on", "floor"))
        }
        Flaw::Buried(host) => {
            subjects.push(subject(host));
            format!(
                "{name} cannot be seen: it is inside {}, {far} m under the surface. Move it out by \
                more than that, or delete it.",
                called(host)
            )
        }
        Flaw::Inverted { wholly } => {
            let fix = match (spot.thing.model(), wholly) {
                (Some(_), _) => "In Blender, run bmesh.ops.recalc_face_normals on its mesh",
                (None, true) => "Swap two of the three indices of every triangle",
                (None, false) => {
                    "Order each triangle's indices counter-clockwise, seen from outside"
                }
            };
            let state = if *wholly { "is inside out" } else { "has faces that point inwards" };
            format!("{name} {state}, so it will be lit wrongly or show holes. {fix}.")
        }
    };
    subjects.dedup();
    Finding { kind, subjects, metres: far, message }
}

/// The name of its node, cut to a length that suits a message.
pub(super) fn node_name(spot: &Where) -> Option<String> {
    spot.name().map(|name| Text::<80>::truncated(name).into())
}

fn subject(spot: &Where) -> String {
    let id = spot.thing.id();
    node_name(spot).map_or(id.into(), |node| format!("{id}/{node}"))
}

fn called(spot: &Where) -> String {
    let id = spot.thing.id();
    match (node_name(spot), spot.index()) {
        (Some(node), _) => format!("{node:?} of \"{id}\""),
        (None, Some(index)) if spot.thing.model().is_none() => {
            format!("instances[{index}] of \"{id}\"")
        }
        (None, Some(_)) => {
            format!("the part of \"{id}\" at {}", listed(triple(spot.piece.bounds().center())))
        }
        (None, None) => format!("\"{id}\""),
    }
}

fn from(other: &Where) -> String {
    format!("from {}", called(other))
}

fn listed([x, y, z]: [f64; 3]) -> String {
    format!("[{x}, {y}, {z}]")
}

/// A move in the world, in the space that the piece's position is written in.
fn step(spot: &Where, way: Vec3) -> String {
    let figure = &spot.thing.figure;
    let within = |world_from_space: DMat4| {
        triple(world_from_space.inverse().transform_vector3(way.as_dvec3()).as_vec3())
    };
    match figure.world_from_model().filter(|_| spot.index().is_some()) {
        Some(world_from_model) => {
            let [x, y, z] = within(world_from_model);
            format!("{} in Blender's axes", listed([x, 0.0 - z, y]))
        }
        None if spot.index().is_some() => listed(within(figure.world_from_entity)),
        None if figure.entity.parent.is_none() => listed(triple(way)),
        None => {
            listed(within(figure.world_from_entity * matrix(&figure.entity.transform).inverse()))
        }
    }
}
