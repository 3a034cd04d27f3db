//! From a capture's options to its cameras.

use ngram_model::{Bounds, glam::Vec3};
use ngram_protocol::{
    capture::{CameraPose, CaptureOptions, Orbit, Projection, View as Angle},
    value::Point,
    wire::{Failure, FailureCode},
};
use ngram_render::{Camera, Framing, Sheet, Side, View, orbit_direction};

use super::{refuse, word};
use crate::context::widen;

/// Without a target, a camera frames a sphere of this radius, this far ahead of the user.
const NEARBY_RADIUS: f32 = 1.0;
const NEARBY_DISTANCE: f32 = 2.0;

/// One picture to take.
pub(super) struct Shot {
    pub(super) camera: Camera,
    pub(super) pose: CameraPose,
    /// Where it is taken from, in words.
    pub(super) caption: String,
}

/// The pictures of one capture.
pub(super) struct Plan {
    pub(super) shots: Vec<Shot>,
    /// One for each.
    pub(super) views: Vec<View>,
    /// What they aim at.
    pub(super) center: Vec3,
    /// How they are put together, if they are.
    pub(super) sheet: Option<Sheet>,
    /// What to add to a caption.
    pub(super) remark: &'static str,
}

/// The views of a sheet for which none are named.
const SHEET: [Angle; 4] = [Angle::Front, Angle::Right, Angle::Top, Angle::Perspective];

pub(super) fn plan(
    options: &CaptureOptions,
    subject: Option<Bounds>,
    (user, aspect): (Camera, f32),
) -> Result<Plan, Failure> {
    let CaptureOptions { views, position, look_at, orbit, distance, .. } = options;
    let (projection, size) = (options.projection.unwrap_or_default(), options.size());
    let shot = |camera, angle, caption| Shot { camera, pose: pose(camera, angle), caption };
    let ahead = user.position + user.rotation * Vec3::NEG_Z * NEARBY_DISTANCE;
    let (is_placed, is_sheet) =
        (position.is_some() || orbit.is_some(), options.sheet == Some(true));
    let is_aimed = subject.is_some() || is_placed;
    let is_adjusted = views.is_some() || look_at.is_some() || distance.is_some() || is_sheet;
    if !is_aimed && !is_adjusted && projection == Projection::Perspective {
        let side = |share: f32| (size as f32 * share.min(1.0)).round() as u32;
        let views = vec![View { camera: user, width: side(aspect), height: side(aspect.recip()) }];
        let shots = vec![shot(user, None, "as the user sees it".into())];
        return Ok(Plan { shots, views, center: ahead, sheet: None, remark: "" });
    }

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
        let (camera, caption) = match (position, orbit) {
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
        shot(camera, angle, caption)
    };
    let shots: Vec<_> = match views {
        Some(views) => views.iter().map(|angle| take(Some(*angle))).collect(),
        None if is_sheet && !is_placed => SHEET.map(|angle| take(Some(angle))).into(),
        None => vec![take(is_aimed.then_some(Angle::Perspective))],
    };
    let sheet = is_sheet.then(|| Sheet::new(shots.len() as u8, size));
    let view = |Shot { camera, .. }: &Shot| {
        sheet.map_or(View::square(*camera, size), |sheet| sheet.view(*camera))
    };
    let remark = match subject.is_none() && look_at.is_none() {
        true => " of the space just ahead of the user (give target or lookAt for another)",
        false => "",
    };
    Ok(Plan { views: shots.iter().map(view).collect(), shots, center, sheet, remark })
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
