//! Several pictures in one.

use glam::Vec2;

use super::{DARK, Rect, line_height, one_line};
use crate::{Camera, Picture, View};

/// Between two cells.
const GUTTER: u32 = 4;

/// A grid of square cells, each a caption over a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sheet {
    columns: u32,
    rows: u32,
    width: u32,
}

impl Sheet {
    /// Room for `count` pictures, in a grid that is `width` pixels wide and no higher.
    pub fn new(count: u8, width: u32) -> Self {
        let count = u32::from(count.max(1));
        let columns = (count - 1).isqrt() + 1;
        Self { columns, rows: count.div_ceil(columns), width: width.min(View::MAX_SIDE) }
    }

    /// The view that fills a cell.
    pub fn view(&self, camera: Camera) -> View {
        let width = self.pitch().saturating_sub(GUTTER);
        View { camera, width, height: width.saturating_sub(self.caption_height()) }
    }

    /// Lays pictures of such views out in reading order, each under its caption.
    pub fn compose<'a>(&self, cells: impl IntoIterator<Item = (&'a str, &'a Picture)>) -> Picture {
        let (pitch, line) = (self.pitch(), line_height(self.width));
        let spare = self.columns - self.rows;
        let (width, height) = (self.width, self.width.saturating_sub(spare * pitch));
        let mut sheet = Picture::new(width, height, vec![DARK; (width * height) as usize]);
        let strip = Vec2::new(pitch.saturating_sub(GUTTER) as f32, self.caption_height() as f32);
        for (index, (caption, picture)) in (0..self.columns * self.rows).zip(cells) {
            let (left, top) = (index % self.columns * pitch, index / self.columns * pitch);
            let min = Vec2::new(left as f32, top as f32);
            sheet.tag(Rect { min, max: min + strip }, &one_line(caption, strip.x / line), line);
            let rows = sheet.pixels.chunks_mut(width.max(1) as usize);
            let rows = rows.skip((top + self.caption_height()) as usize);
            for (to, from) in rows.zip(picture.pixels.chunks(picture.width.max(1) as usize)) {
                to.iter_mut().skip(left as usize).zip(from).for_each(|(to, from)| *to = *from);
            }
        }
        sheet
    }

    /// From one cell to the next.
    fn pitch(&self) -> u32 {
        (self.width + GUTTER) / self.columns
    }

    fn caption_height(&self) -> u32 {
        (1.3 * line_height(self.width)) as u32
    }
}
