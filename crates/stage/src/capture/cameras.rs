//! From a capture's options to its cameras.

use ngram_model::{Bounds, glam::Vec3};
use ngram_protocol::{
    capture::{CameraPose, CaptureOptions, Orbit, Projection, View as Angle},
    value::Point,
    wire::{Failure, FailureCode},
};
use ngram_render::{Camera, Framing, Side, View, orbit_direction};

use super::{refuse, word};
use crate::context::{user_camera, widen};

/// Without a target, a camera frames a sphere of this radius, this far ahead of the user.
const NEARBY_RADIUS: f32 = 1.0;
const NEARBY_DISTANCE: f32 = 2.0;

/// One picture to take.
pub(super) struct Shot {
    pub(super) view: View,
    pub(super) pose: CameraPose,
    /// Where it is taken from, in words.
    pub(super) caption: String,
}

pub(super) fn shots(
    options: &CaptureOptions,
    subject: Option<Bounds>,
) -> Result<Vec<Shot>, Failure> {
    let CaptureOptions { views, position, look_at, orbit, distance, .. } = options;
    let (projection, size) = (options.projection.unwrap_or_default(), options.size());
    let shot = |view: View, angle, caption| Shot { view, pose: pose(view.camera, angle), caption };
    let user = user_camera();
    let is_aimed = subject.is_some() || position.is_some() || orbit.is_some();
    let is_adjusted = views.is_some() || look_at.is_some() || distance.is_some();
    if !is_aimed && !is_adjusted && projection == Projection::Perspective {
        let view = View { camera: user, width: size, height: size * 9 / 16 };
        return Ok(vec![shot(view, None, "as the user sees it".into())]);
    }

    let ahead = user.position + user.rotation * Vec3::NEG_Z * NEARBY_DISTANCE;
    let (center, radius) =
        subject.map(Framing::of).map_or((ahead, NEARBY_RADIUS), |it| (it.center, it.radius));
    let center = look_at.map_or(center, vector);
    let framing = Framing { center, radius, orthographic: projection == Projection::Orthographic };
    if position.is_some_and(|position| vector(position).abs_diff_eq(center, 1e-6)) {
        let message =
            "The camera would stand on the point that it aims at. Move it or give lookAt.";
        return Err(refuse(FailureCode::InvalidArgument, "position", message));
    }

    let distance = distance.map(|distance| distance.get() as f32);
    let take = |angle: Option<Angle>| {
        let (camera, mut caption) = match (position, orbit) {
            (Some(position), _) => (
                framing.camera_at(vector(*position)),
                format!("from {:?}", position.map(|it| it.get())),
            ),
            (None, Some(Orbit(azimuth, elevation))) => {
                let (azimuth, elevation) = (azimuth.get(), elevation.get());
                let camera = framing.camera(orbit_direction(azimuth, elevation), distance);
                (camera, format!("from azimuth {azimuth}° and elevation {elevation}°"))
            }
            (None, None) => {
                let angle = angle.unwrap_or(Angle::Perspective);
                (framing.camera(side(angle).direction(), distance), format!("{} view", word(angle)))
            }
        };
        if subject.is_none() && look_at.is_none() {
            caption += " of the space just ahead of the user (give target or lookAt for another)";
        }
        shot(View::square(camera, size), angle, caption)
    };
    Ok(match views {
        Some(views) => views.iter().map(|angle| take(Some(*angle))).collect(),
        None => vec![take(is_aimed.then_some(Angle::Perspective))],
    })
}

pub(super) fn pose(camera: Camera, angle: Option<Angle>) -> CameraPose {
    let projection = match camera.projection {
        ngram_render::Projection::Perspective { .. } => Projection::Perspective,
        ngram_render::Projection::Orthographic { .. } => Projection::Orthographic,
    };
    let (position, rotation) = (camera.position.to_array(), camera.rotation.to_array());
    CameraPose { position: widen(position), quaternion: widen(rotation), projection, angle }
}

fn vector(point: Point) -> Vec3 {
    point.map(|number| number.get() as f32).into()
}

fn side(angle: Angle) -> Side {
    match angle {
        Angle::Front => Side::Front,
        Angle::Back => Side::Back,
        Angle::Left => Side::Left,
        Angle::Right => Side::Right,
        Angle::Top => Side::Top,
        Angle::Bottom => Side::Bottom,
        Angle::Perspective => Side::Perspective,
    }
}
