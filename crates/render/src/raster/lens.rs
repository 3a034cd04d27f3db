//! A camera fitted to a grid of pixels.

use glam::{Mat4, Vec2, Vec3, Vec3A, Vec4};

use crate::{Projection, View};

/// The line of sight through a point of the picture, relative to the eye. A step of `direction`
/// is one metre of depth.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
}

/// Works relative to the eye, so that small things far from the origin keep their precision.
pub(crate) struct Lens {
    pub eye: Vec3A,
    pub forward: Vec3A,
    pub width: usize,
    pub height: usize,
    pub near: f32,
    pub perspective: bool,
    /// The side of a pixel in metres; in perspective, at a depth of one metre.
    pixel: f32,
    /// One pixel right and one down, and the picture's top left corner, on the same terms.
    steps: [Vec3A; 2],
    corner: Vec3A,
    /// To pixels across, pixels down and nearness, all times w, and w.
    clip_from_relative: Mat4,
}

impl Lens {
    /// Towards a point behind the eye, above it and to its left.
    pub(crate) fn over_shoulder(&self) -> Vec3A {
        let [right, down] = self.steps.map(Vec3A::normalize);
        -(self.forward + 0.5 * right + 0.6 * down).normalize()
    }

    pub(crate) fn new(&View { camera, width, height }: &View) -> Self {
        let (perspective, half_height) = match camera.projection {
            Projection::Perspective { fov_y } => (true, (fov_y / 2.0).tan()),
            Projection::Orthographic { half_height } => (false, half_height),
        };
        let middle = Vec2::new(width as f32, height as f32) / 2.0;
        let pixel = half_height / middle.y;
        let [right, down, forward] =
            [Vec3A::X, Vec3A::NEG_Y, Vec3A::NEG_Z].map(|axis| camera.rotation.normalize() * axis);
        let depth = forward.extend(0.0);
        let (nearness, w) = if perspective { (Vec4::W, depth) } else { (-depth, Vec4::W) };
        let x = right.extend(0.0) / pixel + w * middle.x;
        let y = down.extend(0.0) / pixel + w * middle.y;
        Self {
            eye: camera.position.into(),
            forward,
            width: width as usize,
            height: height as usize,
            near: camera.near,
            perspective,
            pixel,
            steps: [right * pixel, down * pixel],
            corner: -(right * middle.x + down * middle.y) * pixel,
            clip_from_relative: Mat4::from_cols(x, y, nearness, w).transpose(),
        }
    }

    /// Makes a matrix into the world end at the eye instead.
    #[inline]
    pub(crate) fn relative(&self, mut world_from_local: Mat4) -> Mat4 {
        world_from_local.w_axis -= Vec3::from(self.eye).extend(0.0);
        world_from_local
    }

    pub(crate) fn clip_from(&self, world_from_local: Mat4) -> Mat4 {
        self.clip_from_relative * self.relative(world_from_local)
    }

    /// Where an orthographic lens shows an offset: pixels across, pixels down, nearness.
    #[inline]
    pub(crate) fn flatten(&self, relative: Vec3A) -> Vec3A {
        self.clip_from_relative.transform_point3a(relative)
    }

    /// The clip-space plane that is positive beyond the near plane.
    #[inline]
    pub(crate) fn near_plane(&self) -> Vec4 {
        if self.perspective {
            Vec4::new(0.0, 0.0, -self.near, 1.0)
        } else {
            Vec4::new(0.0, 0.0, -1.0, -self.near)
        }
    }

    #[inline]
    pub(crate) fn ray(&self, at: Vec2) -> Ray {
        let offset = self.corner + self.steps[0] * at.x + self.steps[1] * at.y;
        if self.perspective {
            Ray { origin: Vec3A::ZERO, direction: self.forward + offset }
        } else {
            Ray { origin: offset, direction: self.forward }
        }
    }

    /// The side of a pixel, in metres, at `depth`.
    #[inline]
    pub(crate) fn pixel_size(&self, depth: f32) -> f32 {
        if self.perspective { self.pixel * depth } else { self.pixel }
    }

    /// Turns depth into nearness, and nearness back into depth.
    #[inline]
    pub(crate) fn invert(&self, depth_or_nearness: f32) -> f32 {
        if self.perspective { depth_or_nearness.recip() } else { -depth_or_nearness }
    }

    /// How much nearness changes over a depth of one pixel's side.
    #[inline]
    pub(crate) fn nearness_per_pixel(&self, nearness: f32) -> f32 {
        self.pixel_size(nearness)
    }

    /// How the point where `ray` meets a plane at `depth` moves for a pixel across and one down.
    #[inline]
    pub(crate) fn slide(&self, ray: Ray, depth: f32, normal: Vec3A) -> [Vec3A; 2] {
        let along = ray.direction / normal.dot(ray.direction);
        let scale = if self.perspective { depth } else { 1.0 };
        let slide = |step: Vec3A| (step - along * normal.dot(step)) * scale;
        [slide(self.steps[0]), slide(self.steps[1])]
    }
}
