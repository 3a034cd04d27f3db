//! The visibility buffer of one band of rows.

use std::ops::Range;

use glam::{BVec4A, Vec2, Vec4};

use super::bins::Entry;
use super::fill::fill;
use super::{BAND_ROWS, Bins, Draw, Facet, Pass, Pattern};
use crate::error::{Cancel, RenderError};

/// How many translucent surfaces a sample keeps. Those behind them are left out.
const LAYERS: usize = 12;

/// What the four samples of a pixel see.
#[derive(Clone, Copy)]
pub(crate) struct Samples {
    pub nearness: Vec4,
    /// The bits of each sample's id, in floats so that one mask selects both fields.
    ids: Vec4,
}

impl Samples {
    pub(crate) const EMPTY: Self = Self { nearness: Vec4::NEG_INFINITY, ids: Vec4::ZERO };

    /// The samples that see something.
    #[inline]
    pub(crate) fn covered(self) -> BVec4A {
        self.nearness.cmpgt(Vec4::NEG_INFINITY)
    }

    /// What each covered sample sees, for [`Band::element`].
    #[inline]
    pub(crate) fn ids(self) -> [u32; 4] {
        self.ids.to_array().map(f32::to_bits)
    }

    /// The id that all four samples see, if they do.
    #[inline]
    pub(crate) fn only_id(self) -> Option<u32> {
        let ids = self.ids();
        (ids == [ids[0]; 4] && self.covered().all()).then_some(ids[0])
    }

    #[inline]
    fn select(mask: BVec4A, yes: Self, no: Self) -> Self {
        Self {
            nearness: Vec4::select(mask, yes.nearness, no.nearness),
            ids: Vec4::select(mask, yes.ids, no.ids),
        }
    }
}

pub(crate) struct Band<'a> {
    bins: &'a Bins<'a>,
    entries: Vec<Entry>,
    pattern: Pattern,
    pub rows: Range<usize>,
    /// The nearest opaque surface, pixel by pixel.
    pub opaque: Vec<Samples>,
    /// The translucent surfaces in front of it, nearest first.
    pub layers: Vec<Vec<Samples>>,
}

impl<'a> Band<'a> {
    pub(crate) fn new(
        bins: &'a Bins<'a>,
        index: usize,
        pattern: Pattern,
        cancel: Cancel,
    ) -> Result<Self, RenderError> {
        let rows = index * BAND_ROWS..bins.lens.height.min((index + 1) * BAND_ROWS);
        let mut opaque = vec![Samples::EMPTY; rows.len() * bins.lens.width];
        let mut layers = Vec::new();
        let band = Self {
            bins,
            entries: bins.entries(index),
            pattern,
            rows,
            opaque: Vec::new(),
            layers: Vec::new(),
        };
        let mut translucent = Vec::new();
        for id in 0..band.entries.len() as u32 {
            cancel.check()?;
            match band.element(id).0.pass {
                Pass::Translucent => translucent.push(id),
                Pass::Masked(cutoff) => band.draw_masked(id, cutoff, &mut opaque),
                Pass::Opaque | Pass::Overlay => band.cover(id, |pixel, _, covered, new| {
                    let old = &mut opaque[pixel];
                    *old = Samples::select(covered & new.nearness.cmpge(old.nearness), new, *old);
                }),
            }
        }
        for id in translucent {
            cancel.check()?;
            band.draw_translucent(id, &opaque, &mut layers);
        }
        Ok(Self { opaque, layers, ..band })
    }

    /// The draw, and the element of it, that a sample's id stands for.
    #[inline]
    pub(crate) fn element(&self, id: u32) -> (&'a Draw<'a>, u32) {
        let Entry { placed, element } = self.entries[id as usize];
        (self.bins.placed[placed as usize].draw, element)
    }

    /// Whether one [plain](Draw::plain) triangle fills a pixel.
    #[inline]
    pub(crate) fn is_plain(&self, samples: Samples) -> bool {
        samples.only_id().is_some_and(|id| self.element(id).0.plain)
    }

    /// Calls `visit` with each pixel's place in the band, its corner, its coverage and its samples.
    #[inline]
    fn cover(&self, id: u32, mut visit: impl FnMut(usize, Vec2, BVec4A, Samples)) {
        let Entry { placed, element } = self.entries[id as usize];
        let (width, ids) = (self.bins.lens.width, Vec4::splat(f32::from_bits(id)));
        self.bins.placed[placed as usize].project(element, |triangle| {
            fill(triangle, self.pattern, width, self.rows.clone(), |x, y, covered, nearness| {
                let pixel = (y - self.rows.start) * width + x;
                visit(pixel, Vec2::new(x as f32, y as f32), covered, Samples { nearness, ids });
            });
        });
    }

    fn draw_masked(&self, id: u32, cutoff: f32, opaque: &mut [Samples]) {
        let (draw, element) = self.element(id);
        let facet = Facet::new(draw, element, self.bins.lens);
        self.cover(id, |pixel, corner, covered, new| {
            let wins = covered & new.nearness.cmpge(opaque[pixel].nearness);
            if wins.any() && facet.hit(corner + self.pattern.centroid(covered)).color().w >= cutoff
            {
                opaque[pixel] = Samples::select(wins, new, opaque[pixel]);
            }
        });
    }

    /// Sorts each sample into its layers, so that the order of drawing does not matter.
    fn draw_translucent(&self, id: u32, opaque: &[Samples], layers: &mut Vec<Vec<Samples>>) {
        self.cover(id, |pixel, _, covered, new| {
            let visible = covered & new.nearness.cmpge(opaque[pixel].nearness);
            let mut carried = Samples::select(visible, new, Samples::EMPTY);
            if layers
                .get(LAYERS - 1)
                .is_some_and(|last| last[pixel].nearness.cmpge(carried.nearness).all())
            {
                return;
            }
            for depth in 0..LAYERS {
                if !carried.covered().any() {
                    break;
                }
                if depth == layers.len() {
                    layers.push(vec![Samples::EMPTY; opaque.len()]);
                }
                let held = layers[depth][pixel];
                let nearer = carried.nearness.cmpgt(held.nearness);
                layers[depth][pixel] = Samples::select(nearer, carried, held);
                carried = Samples::select(nearer, held, carried);
            }
        });
    }
}
