//! Composes a band's pixels from back to front: backdrop, opaque surfaces, ground, translucent ones.

use std::iter::zip;

use glam::{BVec4A, Vec2, Vec3A};
use ngram_model::AlphaMode;

use super::display::{Fragment, encode, to_bytes};
use super::ground::ground;
use super::lighting::{Batch, Lighting};
use super::surface::Surface;
use crate::Backdrop;
use crate::error::{Cancel, RenderError};
use crate::raster::{Band, Draw, Facet, Lens, Pass, Pattern, Samples};

/// Pixels of a row that are shaded together.
const SPAN: usize = Pixels::BITS as usize;
/// Facets kept set up, since the next pixel and the next row mostly see the same ones.
const CACHED: usize = 256;
/// Triangles of one draw are shaded as one if the cosine between their normals is above this…
const SAME_FACING: f32 = 0.98;
/// …and they are within this many pixels' sides of each other in depth.
const SAME_DEPTH: f32 = 4.0;
const ALL_SAMPLES: u32 = 0b1111;
/// Two sRGB colours are alike if no channel differs by more.
const ALIKE: f32 = 3.0 / 255.0;

/// A bit for each pixel of a span.
type Pixels = u64;

/// The sRGB colour of each sample of a pixel.
type Colors = [Vec3A; 4];

/// Where a fragment goes.
#[derive(Clone, Copy)]
struct Target {
    /// Which pixel of the span.
    pixel: usize,
    /// A bit for each sample.
    samples: u32,
    alpha: f32,
}

impl Target {
    #[inline]
    fn receive(self, fragment: Fragment, span: &mut [Colors]) {
        let fragment = fragment.faded(self.alpha);
        for (sample, color) in span[self.pixel].iter_mut().enumerate() {
            if self.samples >> sample & 1 == 1 {
                *color = fragment.over(*color);
            }
        }
    }
}

pub(crate) struct Painter<'a> {
    lens: &'a Lens,
    lighting: &'a Lighting<'a>,
    band: &'a Band<'a>,
    facets: Vec<Option<(u32, Facet<'a>)>>,
    batch: Batch,
    /// One for each surface in the batch.
    targets: Vec<Target>,
}

impl<'a> Painter<'a> {
    pub(crate) fn new(lens: &'a Lens, lighting: &'a Lighting<'a>, band: &'a Band<'a>) -> Self {
        Self {
            lens,
            lighting,
            band,
            facets: vec![None; CACHED],
            batch: Batch::default(),
            targets: Vec::new(),
        }
    }

    pub(crate) fn paint(
        mut self,
        pixels: &mut [[u8; 3]],
        with_ground: bool,
        cancel: Cancel,
    ) -> Result<(), RenderError> {
        let Self { lens, lighting, band, .. } = self;
        let backdrop = backdrop(lighting.rig.backdrop, lens);
        let mut colors = [[Vec3A::ZERO; 4]; SPAN];
        for (row, pixels) in pixels.chunks_mut(lens.width).enumerate() {
            cancel.check()?;
            for (left, pixels) in zip((0..).step_by(SPAN), pixels.chunks_mut(SPAN)) {
                let start = Vec2::new(left as f32, (band.rows.start + row) as f32);
                let (first, span) = (row * lens.width + left, &mut colors[..pixels.len()]);
                let middles = (0..).map(|pixel| corner(start, pixel) + 0.5);
                if let Some(sky) = &lighting.rig.sky {
                    let open = zip(zip(&mut *span, middles), &band.opaque[first..]);
                    for ((colors, at), _) in open.filter(|(_, it)| !band.is_plain(**it)) {
                        *colors = [sky.color(lens.ray(at).direction, lighting.rig.exposure); 4];
                    }
                } else {
                    for (colors, at) in zip(&mut *span, middles) {
                        *colors = [backdrop(at); 4];
                    }
                }
                self.compose_opaque(&band.opaque[first..], start, span);
                if with_ground {
                    for (pixel, opaque) in zip(0..span.len(), &band.opaque[first..]) {
                        if let Some((fragment, seen)) =
                            ground(lens, lighting, corner(start, pixel), opaque.nearness)
                        {
                            Target { pixel, samples: seen.bitmask(), alpha: 1.0 }
                                .receive(fragment, span);
                        }
                    }
                }
                for layer in band.layers.iter().rev() {
                    self.compose(&layer[first..], start, span, Pixels::MAX);
                }
                for (pixel, &[a, b, c, d]) in zip(pixels, &*span) {
                    *pixel = to_bytes((a + b + (c + d)) * 0.25);
                }
            }
        }
        Ok(())
    }

    /// Lays the opaque layer over a span. Within a plain triangle, every other pixel is the mean
    /// of its neighbours wherever those are alike.
    fn compose_opaque(&mut self, layer: &[Samples], start: Vec2, span: &mut [Colors]) {
        let band = self.band;
        let is_amid = |pixel: &usize| {
            let is_same = |at: usize| layer[at].only_id() == layer[*pixel].only_id();
            is_same(pixel - 1) && is_same(pixel + 1) && band.is_plain(layer[*pixel])
        };
        let amid = (1..span.len() - 1).step_by(2).filter(is_amid).fold(0, |all, it| all | 1 << it);
        self.compose(layer, start, span, !amid);
        let mut unlike = 0;
        for pixel in members(amid) {
            let (left, right) = (span[pixel - 1][0], span[pixel + 1][0]);
            if left.abs_diff_eq(right, ALIKE) {
                span[pixel] = [left.midpoint(right); 4];
            } else {
                unlike |= 1 << pixel;
            }
        }
        self.compose(layer, start, span, unlike);
    }

    /// Lays one layer over some pixels of a span, shading each surface once in each.
    fn compose(&mut self, layer: &[Samples], start: Vec2, span: &mut [Colors], pixels: Pixels) {
        self.batch.surfaces.clear();
        self.targets.clear();
        for pixel in members(pixels & (Pixels::MAX >> (SPAN - span.len()))) {
            let samples = layer[pixel];
            let mut pending = samples.covered().bitmask();
            while pending != 0 {
                let (id, within, group) = self.next_surface(samples, pending);
                self.add(
                    id,
                    corner(start, pixel) + within,
                    Target { pixel, samples: group, alpha: 1.0 },
                    span,
                );
                pending &= !group;
            }
        }
        if !self.targets.is_empty() {
            for (fragment, target) in
                zip(self.lighting.shade(self.lens, &mut self.batch), &self.targets)
            {
                target.receive(fragment, span);
            }
        }
    }

    /// The id that the first pending sample sees, where in the pixel to shade it, and the pending
    /// samples that will share its colour.
    #[inline]
    fn next_surface(&self, samples: Samples, pending: u32) -> (u32, Vec2, u32) {
        let (ids, first) = (samples.ids(), pending.trailing_zeros() as usize);
        let same = |sample: usize| ids[sample] == ids[first];
        let own = BVec4A::new(same(0), same(1), same(2), same(3)) & samples.covered();
        let mut group = own.bitmask() & pending;
        if group == ALL_SAMPLES {
            return (ids[first], Vec2::splat(0.5), group);
        }
        for other in first + 1..4 {
            if (pending & !group) >> other & 1 == 1 && self.is_one_surface(samples, first, other) {
                group |= 1 << other;
            }
        }
        (ids[first], Pattern::ROTATED.centroid(own), group)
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

    /// Queues a point for lighting, or paints it at once if it needs none.
    #[inline]
    fn add(&mut self, id: u32, at: Vec2, mut target: Target, span: &mut [Colors]) {
        let slot = &mut self.facets[id as usize % CACHED];
        let (_, facet) = match slot {
            Some(cached) if cached.0 == id => cached,
            _ => {
                let (draw, element) = self.band.element(id);
                slot.insert((id, Facet::new(draw, element, self.lens)))
            }
        };
        let &Draw { material, filled, pass, .. } = facet.draw;
        let hit = facet.hit(at);
        let color = hit.color();
        match material.alpha_mode {
            AlphaMode::Blend => target.alpha = color.w.clamp(0.0, 1.0),
            AlphaMode::Mask(cutoff) if pass == Pass::Translucent && color.w < cutoff => return,
            AlphaMode::Mask(_) | AlphaMode::Opaque => {}
        }
        if material.unlit || !filled {
            let mut fragment = Fragment::opaque(encode(Vec3A::from_vec4(color)));
            if pass != Pass::Overlay {
                fragment = self.lighting.fogged(self.lens, hit.position(), fragment);
            }
            target.receive(fragment, span);
        } else {
            self.batch.surfaces.push(Surface::new(&hit, Vec3A::from_vec4(color)));
            self.targets.push(target);
        }
    }
}

#[inline]
fn members(mut pixels: Pixels) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (pixels != 0).then(|| pixels.trailing_zeros() as usize);
        pixels &= pixels.wrapping_sub(1);
        lowest
    })
}

/// The top left of a pixel of the span that begins at `start`.
#[inline]
fn corner(start: Vec2, pixel: usize) -> Vec2 {
    start + Vec2::X * f32::from(pixel as u16)
}

/// A function from a point of the picture to the backdrop's sRGB colour there.
fn backdrop(backdrop: Backdrop, lens: &Lens) -> impl Fn(Vec2) -> Vec3A {
    let (center, edge) = match backdrop {
        Backdrop::Flat(color) => (color, color),
        Backdrop::Radial { center, edge } => (center, edge),
    };
    let (center, edge) = (encode(center.into()), encode(edge.into()));
    let middle = Vec2::new(lens.width as f32, lens.height as f32) / 2.0;
    let outwards = (edge - center) / middle.length();
    move |at| center + outwards * at.distance(middle)
}
