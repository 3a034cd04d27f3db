//! From a mesh's elements to triangles on screen: culled, clipped, and widened if they are lines.

use glam::{DVec4, Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};
use ngram_model::Topology;

use super::{Draw, Lens, Pass};

/// How many pixels a triangle may reach beyond the picture unclipped. Clipping the rest keeps
/// screen coordinates small enough to be precise.
const GUARD: f32 = 256.0;
/// In pixels.
const LINE_WIDTH: f32 = 1.25;
const POINT_WIDTH: f32 = 2.5;
/// How many pixels' sides lines are drawn nearer than they are, to show on a surface they lie in.
const LINE_LIFT: f32 = 2.0;
const OVERLAY_NEARNESS: f32 = 1e30;

/// Corners as pixels across, pixels down and nearness.
pub(super) type Triangle = [Vec3A; 3];

/// A draw that a lens may see.
pub(super) struct Placed<'a> {
    pub draw: &'a Draw<'a>,
    lens: &'a Lens,
    clip_from_mesh: Mat4,
    /// Whether any of it may need clipping.
    crosses_edge: bool,
    /// Triangles whose area on screen has this sign are hidden; 0 if none is.
    hidden_side: f32,
}

impl<'a> Placed<'a> {
    /// `None` if the draw is out of sight. A light is blocked by `both_sides` of any surface.
    pub(super) fn new(draw: &'a Draw<'a>, lens: &'a Lens, both_sides: bool) -> Option<Self> {
        let clip_from_mesh = lens.clip_from(draw.matrix);
        let corners =
            draw.mesh.bounds().corners().map(|corner| clip_from_mesh * corner.extend(1.0));
        if corners.iter().fold(!0, |all, &c| all & outside(lens, c, POINT_WIDTH)) != 0 {
            return None;
        }
        let any = corners.iter().fold(0, |any, &c| any | outside(lens, c, GUARD));
        let shows_no_inside =
            draw.mesh.is_solid() && draw.pass == Pass::Opaque && any & TOO_NEAR == 0;
        let culls = shows_no_inside || !(both_sides || draw.material.double_sided);
        let hidden_side = if culls { draw.handedness } else { 0.0 };
        Some(Self { draw, lens, clip_from_mesh, crosses_edge: any != 0, hidden_side })
    }

    /// Emits the triangles that show one element.
    #[inline]
    pub(super) fn project(&self, element: u32, mut emit: impl FnMut(Triangle)) {
        let positions = &self.draw.mesh.vertices().positions;
        let to_clip = |vertex: usize| self.clip_from_mesh * positions[vertex].extend(1.0);
        let [a, b, c] = self.draw.corners(element);
        let (a, b, c) = (to_clip(a), to_clip(b), to_clip(c));
        if !self.draw.filled {
            return match self.draw.mesh.topology() {
                Topology::Points => self.stroke([a, a], POINT_WIDTH, &mut emit),
                Topology::Lines => self.stroke([a, b], LINE_WIDTH, &mut emit),
                Topology::Triangles => {
                    for edge in [[a, b], [b, c], [c, a]] {
                        self.stroke(edge, LINE_WIDTH, &mut emit);
                    }
                }
            };
        }
        let mut face = |[a, b, c]: Triangle| {
            let area = (b - a).truncate().perp_dot((c - a).truncate());
            if area.is_normal() && area * self.hidden_side <= 0.0 {
                emit([a, b, c]);
            }
        };
        if self.needs_clipping(&[a, b, c]) {
            let polygon = self.clipped(&[a, b, c]);
            (2..polygon.len()).for_each(|i| face([polygon[0], polygon[i - 1], polygon[i]]));
        } else {
            face([divide(a), divide(b), divide(c)]);
        }
    }

    #[inline]
    fn needs_clipping(&self, corners: &[Vec4]) -> bool {
        self.crosses_edge && corners.iter().any(|&corner| outside(self.lens, corner, GUARD) != 0)
    }

    /// Widens a segment into a rectangle with square ends.
    fn stroke(&self, ends: [Vec4; 2], width: f32, emit: &mut impl FnMut(Triangle)) {
        let ends = if self.needs_clipping(&ends) {
            // Clipped as a polygon of two sides, the segment comes back with an end repeated.
            let points = self.clipped(&ends);
            let Some(&first) = points.first() else { return };
            let reach = |point: &Vec3A| (*point - first).truncate().length_squared();
            [
                first,
                points.into_iter().max_by(|p, q| reach(p).total_cmp(&reach(q))).unwrap_or(first),
            ]
        } else {
            ends.map(divide)
        };
        let [a, b] = ends.map(|end| match self.draw.pass {
            Pass::Overlay => end.with_z(OVERLAY_NEARNESS),
            _ => end.with_z(end.z + LINE_LIFT * self.lens.nearness_per_pixel(end.z)),
        });
        let half = (b - a).truncate().normalize_or(Vec2::X) * (width / 2.0);
        let (along, across) = (Vec3A::from((half, 0.0)), Vec3A::from((half.perp(), 0.0)));
        let (a, b) = (a - along, b + along);
        emit([a - across, a + across, b + across]);
        emit([a - across, b + across, b - across]);
    }

    /// The part of a polygon beyond the near plane and within the guard, on screen. In `f64`,
    /// because a kilometre of floor may be cut a millimetre from the eye.
    #[cold]
    fn clipped(&self, corners: &[Vec4]) -> Vec<Vec3A> {
        if corners.iter().fold(!0, |all, &c| all & outside(self.lens, c, POINT_WIDTH)) != 0 {
            return Vec::new();
        }
        let planes = [
            self.lens.near_plane(),
            Vec4::new(1.0, 0.0, 0.0, GUARD),
            Vec4::new(0.0, 1.0, 0.0, GUARD),
            Vec4::new(-1.0, 0.0, 0.0, self.lens.width as f32 + GUARD),
            Vec4::new(0.0, -1.0, 0.0, self.lens.height as f32 + GUARD),
        ];
        let polygon = corners.iter().map(|corner| corner.as_dvec4()).collect();
        let polygon =
            planes.iter().fold(polygon, |polygon: Vec<_>, plane| cut(&polygon, plane.as_dvec4()));
        polygon.iter().map(|corner| divide(corner.as_vec4())).collect()
    }
}

const TOO_NEAR: u32 = 1 << 4;

/// One bit for each side of the picture that a point is more than `margin` pixels beyond, and
/// [`TOO_NEAR`].
#[inline]
fn outside(lens: &Lens, point: Vec4, margin: f32) -> u32 {
    let reach = Vec4::new(0.0, 0.0, lens.width as f32, lens.height as f32) + margin;
    let inset = point.xyxy() * Vec4::new(1.0, 1.0, -1.0, -1.0) + reach * point.w;
    inset.cmplt(Vec4::ZERO).bitmask()
        | if lens.near_plane().dot(point) < 0.0 { TOO_NEAR } else { 0 }
}

#[inline]
fn divide(point: Vec4) -> Vec3A {
    Vec3A::from_vec4(point / point.wwww())
}

/// Keeps the positive side of `plane`. An edge is always cut from its inner end, so the two
/// triangles that share it agree on the point.
fn cut(polygon: &[DVec4], plane: DVec4) -> Vec<DVec4> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let from_is_inside = plane.dot(from) >= 0.0;
        if from_is_inside {
            kept.push(from);
        }
        if from_is_inside != (plane.dot(to) >= 0.0) {
            let (inner, outer) = if from_is_inside { (from, to) } else { (to, from) };
            kept.push(inner.lerp(outer, plane.dot(inner) / plane.dot(inner - outer)));
        }
    }
    kept
}
