//! Sorts what a lens sees into bands of rows.

use std::ops::Range;

use rayon::prelude::*;

use super::clip::Placed;
use super::fill::rows_of;
use super::{Draw, Lens};
use crate::error::{Cancel, RenderError};

/// Rows in a band: few enough for its samples to stay in cache.
pub(crate) const BAND_ROWS: usize = 16;
/// Elements in a task.
const BATCH: usize = 8192;

/// An element of a draw. Projecting it again in each band is cheaper than storing the result.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub placed: u32,
    pub element: u32,
}

pub(crate) struct Bins<'a> {
    pub(super) lens: &'a Lens,
    pub(super) placed: Vec<Placed<'a>>,
    /// For each run of tasks, in the scene's order, the entries of each band.
    runs: Vec<Vec<Vec<Entry>>>,
}

impl<'a> Bins<'a> {
    /// With `both_sides`, single-sided surfaces count from behind too.
    pub(crate) fn new(
        draws: &'a [Draw<'a>],
        lens: &'a Lens,
        both_sides: bool,
        cancel: Cancel,
    ) -> Result<Self, RenderError> {
        let placed: Vec<_> =
            draws.par_iter().filter_map(|draw| Placed::new(draw, lens, both_sides)).collect();
        let tasks: Vec<(usize, Range<usize>)> = (placed.iter().enumerate())
            .flat_map(|(index, placed)| {
                let count = placed.draw.mesh.element_count();
                (0..count).step_by(BATCH).map(move |start| (index, start..count.min(start + BATCH)))
            })
            .collect();
        let no_entries = || vec![Vec::new(); lens.height.div_ceil(BAND_ROWS)];
        let runs = (tasks.into_par_iter())
            .try_fold(no_entries, |mut bands, (index, elements)| {
                cancel.check()?;
                for element in elements {
                    let entry = Entry { placed: index as u32, element: element as u32 };
                    for band in bands_of(&placed[index], entry.element, lens) {
                        bands[band].push(entry);
                    }
                }
                Ok(bands)
            })
            .collect::<Result<_, RenderError>>()?;
        Ok(Self { lens, placed, runs })
    }

    pub(super) fn entries(&self, band: usize) -> Vec<Entry> {
        self.runs.iter().map(|bands| &bands[band][..]).collect::<Vec<_>>().concat()
    }
}

#[inline]
fn bands_of(placed: &Placed, element: u32, lens: &Lens) -> Range<usize> {
    let (mut first, mut end) = (usize::MAX, 0);
    placed.project(element, |triangle| {
        let rows = rows_of(triangle, 0..lens.height);
        if !rows.is_empty() {
            (first, end) = (first.min(rows.start), end.max(rows.end));
        }
    });
    first / BAND_ROWS..end.div_ceil(BAND_ROWS)
}
