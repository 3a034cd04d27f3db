//! Text set in lines, in DejaVu Sans.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, ScaleFont, point};
use glam::Vec2;

static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is valid")
});

/// Centred lines of text, measured in line heights. A character that the font lacks is a box.
///
/// ```
/// let size = ngram_model::TextBlock::new("Two\nlines").size();
/// assert!(size.y == 2.0 && size.x < 2.0);
/// ```
#[derive(Debug, Clone)]
pub struct TextBlock {
    lines: Vec<Line>,
}

#[derive(Debug, Clone, Default)]
struct Line {
    text: String,
    /// Each with its distance from the line's start.
    glyphs: Vec<(GlyphId, f32)>,
    width: f32,
}

impl Line {
    /// Adds a character, and gives the new width.
    fn push(&mut self, character: char) -> f32 {
        let font = FONT.as_scaled(TextBlock::FONT_HEIGHT);
        let glyph = font.glyph_id(character);
        self.width += self.glyphs.last().map_or(0.0, |&(last, _)| font.kern(last, glyph));
        self.text.push(character);
        self.glyphs.push((glyph, self.width));
        self.width += font.h_advance(glyph);
        self.width
    }
}

impl TextBlock {
    /// The longest line, in line heights: about 45 letters.
    pub const WIDEST: f32 = 20.0;
    /// From the font's lowest descender to its highest ascender, in line heights.
    pub const FONT_HEIGHT: f32 = 0.92;

    /// Breaks at each newline, and between words to stay within [`Self::WIDEST`].
    pub fn new(text: &str) -> Self {
        let mut lines = Vec::new();
        for paragraph in text.lines() {
            let mut line = Line::default();
            for word in paragraph.split_whitespace() {
                let mut alone = Line::default();
                let width = word.chars().map(|it| alone.push(it)).last().unwrap_or_default();
                if !line.glyphs.is_empty() {
                    if line.width + width < Self::WIDEST {
                        line.push(' ');
                    } else {
                        lines.push(std::mem::take(&mut line));
                    }
                }
                for character in word.chars() {
                    if line.width > Self::WIDEST {
                        lines.push(std::mem::take(&mut line));
                    }
                    line.push(character);
                }
            }
            lines.push(line);
        }
        Self { lines }
    }

    /// Each line's text and width.
    pub fn lines(&self) -> impl Iterator<Item = (&str, f32)> {
        self.lines.iter().map(|line| (line.text.as_str(), line.width))
    }

    /// Its width and height.
    pub fn size(&self) -> Vec2 {
        let width = self.lines.iter().map(|line| line.width).fold(0.0, f32::max);
        Vec2::new(width, self.lines.len() as f32)
    }

    /// Calls `ink` with each pixel that a glyph touches and the share that it covers. A line is
    /// `scale` pixels high, and the top left corner is at the pixel `corner`.
    pub fn draw(&self, corner: Vec2, scale: f32, mut ink: impl FnMut(usize, usize, f32)) {
        let (font, width) = (FONT.as_scaled(Self::FONT_HEIGHT * scale), self.size().x);
        for (row, line) in self.lines.iter().enumerate() {
            let inset = Vec2::new(width - line.width, 1.0 - Self::FONT_HEIGHT) / 2.0;
            let start = corner + (inset + Vec2::Y * row as f32) * scale;
            for &(glyph, along) in &line.glyphs {
                let position = point(start.x + along * scale, start.y + font.ascent());
                let glyph = glyph.with_scale_and_position(font.scale, position);
                let Some(outline) = font.outline_glyph(glyph) else { continue };
                let first = outline.px_bounds().min;
                outline.draw(|x, y, share| {
                    let (x, y) = (first.x + x as f32, first.y + y as f32);
                    if x >= 0.0 && y >= 0.0 {
                        ink(x as usize, y as usize, share.min(1.0));
                    }
                });
            }
        }
    }
}
