//! Where a picture is taken from.

use glam::{Mat3, Quat, Vec3};
use ngram_model::Bounds;

/// The vertical field of view of a framing camera, in degrees.
const FRAMING_FOV: f32 = 40.0;

/// How space is flattened.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
    },
    /// Far things keep their size.
    Orthographic {
        /// Half the height of the view, in metres.
        half_height: f32,
    },
}

/// A pose and a lens. It looks down its own −Z with +Y up, and has no far plane.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub position: Vec3,
    /// Which way it faces.
    pub rotation: Quat,
    /// Its lens.
    pub projection: Projection,
    /// Anything nearer than this many metres is cut away.
    pub near: f32,
}

impl Camera {
    /// A camera aimed at `target`. Up is +Y, or −Z looking straight down and +Z straight up.
    /// If the two points are the same it faces −Z.
    pub fn look_at(position: Vec3, target: Vec3, projection: Projection) -> Self {
        let back = (position - target).normalize_or(Vec3::Z);
        let up = if back.y.abs() > 0.999 { Vec3::NEG_Z * back.y.signum() } else { Vec3::Y };
        let right = up.cross(back).normalize();
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
        Self { position, rotation, projection, near: 0.001 }
    }
}

/// A sphere to be shown whole in a square picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Framing {
    /// What the camera aims at.
    pub center: Vec3,
    /// How much must be seen around it.
    pub radius: f32,
    /// Whether the lens is orthographic rather than a 40° perspective.
    pub orthographic: bool,
}

impl Framing {
    /// Frames the sphere around `bounds`, at least a centimetre in radius, in perspective.
    pub fn of(bounds: Bounds) -> Self {
        Self { center: bounds.center(), radius: bounds.radius().max(0.01), orthographic: false }
    }

    /// The distance from which the sphere fits, with a margin.
    pub fn distance(self) -> f32 {
        1.12 * self.radius / (FRAMING_FOV / 2.0).to_radians().sin()
    }

    /// The camera that lies in `direction` from the centre, by default at [`Self::distance`].
    pub fn camera(self, direction: Vec3, distance: Option<f32>) -> Camera {
        let offset = direction.normalize_or(Vec3::Z) * distance.unwrap_or(self.distance());
        Camera {
            position: self.center + offset,
            ..Camera::look_at(offset, Vec3::ZERO, self.lens())
        }
    }

    /// The camera at `position`.
    pub fn camera_at(self, position: Vec3) -> Camera {
        Camera::look_at(position, self.center, self.lens())
    }

    fn lens(self) -> Projection {
        if self.orthographic {
            Projection::Orthographic { half_height: 1.15 * self.radius }
        } else {
            Projection::Perspective { fov_y: FRAMING_FOV.to_radians() }
        }
    }
}

/// A named side to look from, on the world's axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// From +Z.
    Front,
    /// From −Z.
    Back,
    /// From −X.
    Left,
    /// From +X.
    Right,
    /// From +Y.
    Top,
    /// From −Y.
    Bottom,
    /// From the front right, a little above.
    Perspective,
}

impl Side {
    /// The unit direction from the subject to the camera.
    pub fn direction(self) -> Vec3 {
        match self {
            Self::Front => Vec3::Z,
            Self::Back => Vec3::NEG_Z,
            Self::Left => Vec3::NEG_X,
            Self::Right => Vec3::X,
            Self::Top => Vec3::Y,
            Self::Bottom => Vec3::NEG_Y,
            Self::Perspective => Vec3::new(1.0, 0.55, 1.0).normalize(),
        }
    }
}

/// The unit direction from the subject to a camera in orbit: (0, 0) is the front, (90, 0) the right.
pub fn orbit_direction(azimuth_degrees: f64, elevation_degrees: f64) -> Vec3 {
    let (sin_a, cos_a) = (azimuth_degrees % 360.0).to_radians().sin_cos();
    let (sin_e, cos_e) = elevation_degrees.to_radians().sin_cos();
    Vec3::from([sin_a * cos_e, sin_e, cos_a * cos_e].map(|axis| axis as f32))
}

/// One picture to take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    /// The camera.
    pub camera: Camera,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl View {
    /// The most pixels on either side.
    pub const MAX_SIDE: u32 = 4096;

    /// A square picture.
    pub fn square(camera: Camera, size: u32) -> Self {
        Self { camera, width: size, height: size }
    }

    pub(crate) fn has_valid_size(&self) -> bool {
        [self.width, self.height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side))
    }

    pub(crate) fn has_valid_camera(&self) -> bool {
        let Camera { position, rotation, projection, near } = self.camera;
        let positive = |number: f32| number.is_normal() && number > 0.0;
        let lens = match projection {
            Projection::Perspective { fov_y } => positive(fov_y) && fov_y < std::f32::consts::PI,
            Projection::Orthographic { half_height } => positive(half_height),
        };
        lens && positive(near) && position.is_finite() && positive(rotation.length())
    }
}
