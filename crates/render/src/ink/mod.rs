//! Writing on finished pictures: names, a scale and captions. Lengths are pixels.

mod legend;
mod sheet;

use glam::{Vec2, Vec3};
use ngram_model::TextBlock;

pub use self::legend::Legend;
pub(crate) use self::legend::annotate;
pub use self::sheet::Sheet;
use crate::Picture;

const DARK: [u8; 3] = [0x1a, 0x1d, 0x29];
const LIGHT: [u8; 3] = [0xf6, 0xf7, 0xfb];

/// The height of a line of writing in a picture of this width: small, but never too small to read.
fn line_height(width: u32) -> f32 {
    (width as f32 / 44.0).clamp(13.0, 26.0).round()
}

/// One line of text, ending in an ellipsis if it would be wider than `widest` line heights.
fn one_line(text: &str, widest: f32) -> TextBlock {
    let mut kept: String = text.chars().take(64).collect();
    let mut block = TextBlock::new(text);
    while (block.size().x > widest || block.size().y > 1.0) && kept.pop().is_some() {
        block = TextBlock::new(&format!("{kept}…"));
    }
    block
}

#[derive(Clone, Copy)]
struct Rect {
    min: Vec2,
    max: Vec2,
}

impl Rect {
    fn around(center: Vec2, size: Vec2) -> Self {
        let min = (center - size / 2.0).round();
        Self { min, max: min + size.round() }
    }

    fn overlaps(self, other: Self) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }
}

impl Picture {
    fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    fn blend(&mut self, x: usize, y: usize, color: [u8; 3], share: f32) {
        let width = self.width as usize;
        if let Some(pixel) = self.pixels.get_mut(y * width + x).filter(|_| x < width) {
            let [old, new] = [*pixel, color].map(|bytes| Vec3::from(bytes.map(f32::from)));
            *pixel = (old.lerp(new, share.clamp(0.0, 1.0)) + 0.5).to_array().map(|it| it as u8);
        }
    }

    /// Paints each pixel of `area` by the share that `cover` gives for its middle.
    fn paint(&mut self, area: Rect, color: [u8; 3], cover: impl Fn(Vec2) -> f32) {
        let (min, max) = (area.min.as_usizevec2(), area.max.ceil().min(self.size()).as_usizevec2());
        for y in min.y..max.y {
            for x in min.x..max.x {
                self.blend(x, y, color, cover(Vec2::new(x as f32, y as f32) + 0.5));
            }
        }
    }

    /// A line with round ends, which is a dot if they are the same.
    fn stroke(&mut self, [from, to]: [Vec2; 2], radius: f32, color: [u8; 3]) {
        let area = Rect { min: from.min(to) - (radius + 1.0), max: from.max(to) + (radius + 1.0) };
        let along = to - from;
        self.paint(area, color, |at| {
            let share = ((at - from).dot(along) / along.length_squared().max(1.0)).clamp(0.0, 1.0);
            radius + 0.5 - at.distance(from + along * share)
        });
    }

    /// Light text in the middle of a dark box.
    fn tag(&mut self, area: Rect, text: &TextBlock, line_height: f32) {
        self.paint(area, DARK, |_| 0.88);
        let corner = (area.min.midpoint(area.max) - text.size() * line_height / 2.0).round();
        text.draw(corner, line_height, |x, y, share| self.blend(x, y, LIGHT, share));
    }
}
