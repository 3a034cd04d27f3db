//! Recovers the point on an element that a pixel sees, and its attributes.

use std::ops::{Add, Mul, Sub};

use glam::{Mat3A, Vec2, Vec3A, Vec4};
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
    /// Takes an offset along the facet to the share of each edge in it, as x and y.
    shares: Mat3A,
    /// The unit normal of the front face.
    pub normal: Vec3A,
    /// The unit normal at each corner, unless all are the face's own.
    pub normals: Option<[Vec3A; 3]>,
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
        let normals = [normal_at(0), normal_at(1), normal_at(2)];
        Self {
            draw,
            lens,
            corners,
            origin: lens.relative(draw.matrix).transform_point3a(position(0)),
            edges,
            shares: Mat3A::from_cols(edges[1].cross(unit), unit.cross(edges[0]), Vec3A::ZERO)
                .transpose()
                * inverse_area,
            normal,
            normals: normals
                .iter()
                .any(|corner| !corner.abs_diff_eq(normal, 1e-4))
                .then_some(normals),
        }
    }

    /// What is seen of it at a point of the picture.
    #[inline]
    pub(crate) fn hit(&self, at: Vec2) -> Hit<'_> {
        let ray = self.lens.ray(at);
        let offset = ray.origin - self.origin;
        let depth = -self.normal.dot(offset) / self.normal.dot(ray.direction);
        let weights = if self.draw.filled {
            self.shares * (offset + ray.direction * depth)
        } else {
            // The point of the first edge that is nearest the ray.
            let aside = self.edges[0].reject_from(ray.direction);
            Vec3A::X * (offset.dot(aside) / aside.length_squared())
        };
        // Seen edge-on, the ray may miss by any amount, or give NaN.
        let is_inside = weights.cmpge(Vec3A::ZERO).all() && weights.x + weights.y <= 1.0;
        Hit {
            facet: self,
            ray,
            depth,
            weights: if is_inside { weights } else { pulled_in(weights) },
        }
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
        [0, 1].map(|axis| self.shares.transpose() * Vec3A::new((b - a)[axis], (c - a)[axis], 0.0))
    }
}

#[cold]
fn pulled_in(weights: Vec3A) -> Vec3A {
    let first = weights.x.max(0.0);
    Vec3A::new(first, weights.y.max(0.0), 0.0).min(Vec3A::new(1.0, (1.0 - first).max(0.0), 0.0))
}

/// A point on a facet.
pub(crate) struct Hit<'a> {
    pub facet: &'a Facet<'a>,
    pub ray: Ray,
    depth: f32,
    /// The shares of the second and third corners, as x and y.
    weights: Vec3A,
}

/// Anything that can be interpolated.
pub(crate) trait Attribute:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}
impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Attribute for T {}

#[inline]
fn change<T: Attribute>([a, b, c]: [T; 3], weights: Vec3A) -> T {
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
        let Facet { lens, normal, shares, draw, .. } = self.facet;
        let [across, down] = if draw.filled {
            lens.slide(self.ray, self.depth, *normal).map(|step| *shares * step)
        } else {
            [Vec3A::ZERO; 2]
        };
        [change(corners, across), change(corners, down)]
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
