//! Recovers the point on an element that a pixel sees, and its attributes.

use std::ops::{Add, Mul, Sub};

use glam::{Vec2, Vec3A, Vec4};
use ngram_model::{Encoding, Footprint, Texture};

use super::{Draw, Lens, Ray};

/// One element of a draw, relative to the eye.
#[derive(Clone, Copy)]
pub(crate) struct Facet<'a> {
    pub draw: &'a Draw<'a>,
    lens: &'a Lens,
    corners: [usize; 3],
    origin: Vec3A,
    edges: [Vec3A; 2],
    /// Dotted with an offset from the origin, these give the share of each edge in it.
    gradients: [Vec3A; 2],
    /// The unit normal of the front face.
    pub normal: Vec3A,
    /// The unit normal at each corner.
    pub normals: [Vec3A; 3],
}

impl<'a> Facet<'a> {
    pub(crate) fn new(draw: &'a Draw<'a>, element: u32, lens: &'a Lens) -> Self {
        let vertices = draw.mesh.vertices();
        let corners = draw.corners(element);
        let position = |corner: usize| Vec3A::from(vertices.positions[corners[corner]]);
        let edge = |corner| draw.matrix.transform_vector3a(position(corner) - position(0));
        let edges = [edge(1), edge(2)];
        let cross = edges[0].cross(edges[1]);
        let inverse_area = cross.length_recip();
        let unit = cross * inverse_area;
        let normal = unit * draw.handedness;
        let normal_at = |corner: usize| match vertices.normals.get(corners[corner]) {
            Some(&local) => (draw.normal_matrix * Vec3A::from(local)).normalize_or(normal),
            None => normal,
        };
        Self {
            draw,
            lens,
            corners,
            origin: lens.relative(draw.matrix).transform_point3a(position(0)),
            edges,
            gradients: [edges[1].cross(unit) * inverse_area, unit.cross(edges[0]) * inverse_area],
            normal,
            normals: [normal_at(0), normal_at(1), normal_at(2)],
        }
    }

    /// What is seen of it at a point of the picture.
    #[inline]
    pub(crate) fn hit(&self, at: Vec2) -> Hit<'_> {
        let ray = self.lens.ray(at);
        let offset = ray.origin - self.origin;
        let (weights, steps) = if self.draw.filled {
            let depth = -self.normal.dot(offset) / self.normal.dot(ray.direction);
            let [across, down] = self.lens.slide(ray, depth, self.normal);
            (self.shares(offset + ray.direction * depth), [self.shares(across), self.shares(down)])
        } else {
            // The point of the first edge that is nearest the ray.
            let aside = self.edges[0].reject_from(ray.direction);
            (Vec2::new(offset.dot(aside) / aside.length_squared(), 0.0), [Vec2::ZERO; 2])
        };
        // Seen edge-on, the ray may miss by any amount, or give NaN, which becomes 0 here.
        let unit = |share: f32, most: f32| if share > 0.0 { share.min(most) } else { 0.0 };
        let first = unit(weights.x, 1.0);
        Hit { facet: self, ray, weights: Vec2::new(first, unit(weights.y, 1.0 - first)), steps }
    }

    #[inline]
    fn shares(&self, offset: Vec3A) -> Vec2 {
        Vec2::new(self.gradients[0].dot(offset), self.gradients[1].dot(offset))
    }

    #[inline]
    fn gather<T: Copy>(&self, attribute: &[T]) -> Option<[T; 3]> {
        (!attribute.is_empty()).then(|| self.corners.map(|vertex| attribute[vertex]))
    }

    fn uvs(&self, texture: &Texture) -> [Vec2; 3] {
        self.gather(&self.draw.mesh.vertices().uvs[usize::from(texture.second_uvs)])
            .unwrap_or_default()
    }

    /// The directions in which a texture's x and y grow fastest on the surface.
    pub(crate) fn texture_axes(&self, texture: &Texture) -> [Vec3A; 2] {
        let [a, b, c] = self.uvs(texture).map(|uv| texture.transform.transform_point2(uv));
        [0, 1].map(|axis| self.gradients[0] * (b - a)[axis] + self.gradients[1] * (c - a)[axis])
    }
}

/// A point on a facet.
pub(crate) struct Hit<'a> {
    pub facet: &'a Facet<'a>,
    pub ray: Ray,
    /// The shares of the second and third corners.
    weights: Vec2,
    /// How the weights change for a pixel across and one down.
    steps: [Vec2; 2],
}

/// Anything that can be interpolated.
pub(crate) trait Attribute:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}
impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Attribute for T {}

#[inline]
fn change<T: Attribute>([a, b, c]: [T; 3], weights: Vec2) -> T {
    (b - a) * weights.x + (c - a) * weights.y
}

impl Hit<'_> {
    /// Relative to the eye.
    #[inline]
    pub(crate) fn position(&self) -> Vec3A {
        self.facet.origin
            + self.facet.edges[0] * self.weights.x
            + self.facet.edges[1] * self.weights.y
    }

    /// The value here of something known at the corners.
    #[inline]
    pub(crate) fn blend<T: Attribute>(&self, corners: [T; 3]) -> T {
        corners[0] + change(corners, self.weights)
    }

    /// How it changes for a pixel across and one down.
    #[inline]
    pub(crate) fn slopes<T: Attribute>(&self, corners: [T; 3]) -> [T; 2] {
        [change(corners, self.steps[0]), change(corners, self.steps[1])]
    }

    /// The texture's value here, or white if there is none.
    #[inline]
    pub(crate) fn sample(&self, texture: Option<&Texture>, encoding: Encoding) -> Vec4 {
        let Some(texture) = texture else { return Vec4::ONE };
        let uvs = self.facet.uvs(texture);
        texture.sample(Footprint { uv: self.blend(uvs), steps: self.slopes(uvs) }, encoding)
    }

    /// The linear base colour and alpha.
    #[inline]
    pub(crate) fn color(&self) -> Vec4 {
        let Draw { material, mesh, repainted, .. } = self.facet.draw;
        let painted = self.facet.gather(&mesh.vertices().colors).filter(|_| !repainted);
        material.base_color.extend(material.opacity)
            * self.sample(material.base_color_texture.as_ref(), Encoding::Srgb)
            * painted.map_or(Vec4::ONE, |colors| self.blend(colors))
    }
}
