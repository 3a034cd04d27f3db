//! Composes a band's pixels from back to front: backdrop, opaque surfaces, ground, translucent ones.

use glam::{BVec4A, Vec2, Vec3A};

use super::Lighting;
use super::display::{Fragment, encode, to_bytes};
use super::ground::ground;
use crate::Backdrop;
use crate::error::{Cancel, RenderError};
use crate::raster::{Band, Facet, Lens, Pattern, Samples};

/// Facets kept set up, since the next pixel and the next row mostly see the same ones.
const CACHED: usize = 256;
/// Triangles of one draw are shaded as one if the cosine between their normals is above this…
const SAME_FACING: f32 = 0.98;
/// …and they are within this many pixels' sides of each other in depth.
const SAME_DEPTH: f32 = 4.0;

pub(crate) struct Painter<'a> {
    lens: &'a Lens,
    lighting: &'a Lighting<'a>,
    band: &'a Band<'a>,
    facets: Vec<Option<(u32, Facet<'a>)>>,
}

impl<'a> Painter<'a> {
    pub(crate) fn new(lens: &'a Lens, lighting: &'a Lighting<'a>, band: &'a Band<'a>) -> Self {
        Self { lens, lighting, band, facets: vec![None; CACHED] }
    }

    pub(crate) fn paint(
        mut self,
        pixels: &mut [[u8; 3]],
        with_ground: bool,
        cancel: Cancel,
    ) -> Result<(), RenderError> {
        let Self { lens, lighting, band, .. } = self;
        let (center, edge) = match lighting.rig.backdrop {
            Backdrop::Flat(color) => (color, color),
            Backdrop::Radial { center, edge } => (center, edge),
        };
        let (center, edge) = (encode(center.into()), encode(edge.into()));
        let middle = Vec2::new(lens.width as f32, lens.height as f32) / 2.0;
        let outwards = (edge - center) / middle.length();
        for (row, pixels) in pixels.chunks_mut(lens.width).enumerate() {
            cancel.check()?;
            let mut corner = Vec2::new(0.0, (band.rows.start + row) as f32);
            for (index, pixel) in (row * lens.width..).zip(pixels) {
                let mut colors = [center + outwards * corner.distance(middle); 4];
                let opaque = band.opaque[index];
                if opaque.covered().any() {
                    self.compose(opaque, corner, &mut colors);
                }
                if with_ground
                    && let Some((fragment, mask)) = ground(lens, lighting, corner, opaque.nearness)
                {
                    apply(fragment, mask.bitmask(), &mut colors);
                }
                for layer in band.layers.iter().rev().filter(|layer| layer[index].covered().any()) {
                    self.compose(layer[index], corner, &mut colors);
                }
                *pixel = to_bytes((colors[0] + colors[1] + (colors[2] + colors[3])) * 0.25);
                corner.x += 1.0;
            }
        }
        Ok(())
    }

    /// Lays one layer over a pixel's samples, shading each surface in it once.
    fn compose(&mut self, samples: Samples, corner: Vec2, colors: &mut [Vec3A; 4]) {
        let ids = samples.ids();
        let mut pending = samples.covered().bitmask();
        if pending == 0b1111 && ids == [ids[0]; 4] {
            return apply(self.shade(ids[0], corner + 0.5), pending, colors);
        }
        while pending != 0 {
            let first = pending.trailing_zeros() as usize;
            let own = BVec4A::from_array(ids.map(|id| id == ids[first])) & samples.covered();
            let mut group = own.bitmask() & pending;
            for other in first + 1..4 {
                if (pending & !group) >> other & 1 == 1
                    && self.is_one_surface(samples, first, other)
                {
                    group |= 1 << other;
                }
            }
            apply(self.shade(ids[first], corner + Pattern::ROTATED.centroid(own)), group, colors);
            pending &= !group;
        }
    }

    #[inline]
    fn is_one_surface(&self, samples: Samples, one: usize, other: usize) -> bool {
        let ids = samples.ids();
        let ((draw, a), (other_draw, b)) =
            (self.band.element(ids[one]), self.band.element(ids[other]));
        let nearness = samples.nearness.to_array();
        let tolerance = SAME_DEPTH * self.lens.nearness_per_pixel(nearness[one]);
        if !std::ptr::eq(draw, other_draw) || (nearness[one] - nearness[other]).abs() > tolerance {
            return false;
        }
        let normal = |element| draw.mesh.vertices().normals.get(draw.corners(element)[0]);
        !draw.filled || normal(a).zip(normal(b)).is_some_and(|(a, b)| a.dot(*b) > SAME_FACING)
    }

    #[inline]
    fn shade(&mut self, id: u32, at: Vec2) -> Fragment {
        let slot = &mut self.facets[id as usize % CACHED];
        let (_, facet) = match slot {
            Some(cached) if cached.0 == id => cached,
            _ => {
                let (draw, element) = self.band.element(id);
                slot.insert((id, Facet::new(draw, element, self.lens)))
            }
        };
        self.lighting.shade(self.lens, &facet.hit(at))
    }
}

/// Lays a fragment over the samples whose bits are set.
#[inline]
fn apply(fragment: Fragment, samples: u32, colors: &mut [Vec3A; 4]) {
    for (sample, color) in colors.iter_mut().enumerate() {
        if samples >> sample & 1 == 1 {
            *color = fragment.over(*color);
        }
    }
}
