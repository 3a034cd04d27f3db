//! The picture of a label. Lengths are in line heights.

use glam::{Vec2, Vec3};
use ngram_model::{Image, color};

use super::{Label, Mount};

/// Around the text: room for an outline, or the inside of a callout's box.
const MARGIN: Vec2 = Vec2::new(0.45, 0.25);
/// From a callout's box down to its point.
const LEADER: f32 = 2.0;
const DOT_RADIUS: f32 = 0.2;
const CORNER_RADIUS: f32 = 0.35;
/// Around floating letters.
const OUTLINE: f32 = 0.07;
/// The width of a border, and of half a leader.
const STROKE: f32 = 0.045;

pub(super) struct Card<'a> {
    pub label: &'a Label,
    pub size: Vec2,
    /// How far its middle is above the label's own position.
    pub rise: f32,
}

impl<'a> Card<'a> {
    pub(super) fn of(label: &'a Label) -> Self {
        let size = label.text.size() + 2.0 * MARGIN;
        match label.mount {
            Mount::Callout { .. } => {
                let size = size + Vec2::Y * (LEADER + 2.0 * DOT_RADIUS);
                Self { label, size, rise: size.y / 2.0 - 2.0 * DOT_RADIUS }
            }
            Mount::Floating { .. } | Mount::Flat { .. } => Self { label, size, rise: 0.0 },
        }
    }

    /// Draws it at `scale` pixels to a line. `None` if that leaves no pixels.
    pub(super) fn draw(&self, scale: f32) -> Option<Image> {
        let Label { text, color, mount, .. } = self.label;
        let [width, height] = (self.size * scale).round().to_array().map(|side| side as usize);
        let mut ink = vec![0.0_f32; width * height];
        text.draw(MARGIN * scale, scale, |x, y, share| {
            if x < width && y < height {
                ink[y * width + x] = ink[y * width + x].max(share);
            }
        });
        let backing = match mount {
            Mount::Flat { .. } => ink.clone(),
            Mount::Floating { .. } => spread(&ink, width, (OUTLINE * scale).round() as usize),
            Mount::Callout { .. } => self.frame(&mut ink, width, scale),
        };
        let front = color.clamp(Vec3::ZERO, Vec3::ONE).map(color::to_srgb);
        let back = match mount {
            Mount::Flat { .. } => front,
            _ => Label::contrast(*color).map(color::to_srgb),
        };
        let pixel = |(&ink, &backing): (&f32, &f32)| {
            let rgba = back.lerp(front, ink).extend(backing.max(ink));
            (rgba * 255.0 + 0.5).to_array().map(|channel| channel as u8)
        };
        Image::from_rgba(
            width as u32,
            height as u32,
            ink.iter().zip(&backing).flat_map(pixel).collect(),
        )
    }

    /// Inks a callout's border, leader and dot, and gives the coverage of what lies behind them.
    fn frame(&self, ink: &mut [f32], width: usize, scale: f32) -> Vec<f32> {
        let half = self.label.text.size() / 2.0 + MARGIN;
        let point = Vec2::new(half.x, self.size.y - 2.0 * DOT_RADIUS);
        let covered = |distance: f32| (0.5 - distance * scale).clamp(0.0, 1.0);
        let shade = |(index, ink): (usize, &mut f32)| {
            let at = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) / scale;
            let corner = (at - half).abs() - half + CORNER_RADIUS + STROKE;
            let to_box =
                corner.max(Vec2::ZERO).length() + corner.max_element().min(0.0) - CORNER_RADIUS;
            let on_leader = Vec2::new(point.x, at.y.max(2.0 * half.y).min(point.y));
            let to_mark = (at.distance(on_leader) - STROKE).min(at.distance(point) - DOT_RADIUS);
            *ink = ink.max(covered(to_mark.min((to_box + STROKE).abs() - STROKE / 2.0)));
            covered(to_box.min(to_mark - STROKE))
        };
        ink.iter_mut().enumerate().map(shade).collect()
    }
}

/// Thickens ink by `radius` pixels on every side.
fn spread(ink: &[f32], width: usize, radius: usize) -> Vec<f32> {
    let along = |ink: &[f32], stride: usize| -> Vec<f32> {
        let mut thick = ink.to_vec();
        for shift in (1..=radius).map(|pixels| (pixels * stride).min(ink.len())) {
            thick.iter_mut().zip(&ink[shift..]).for_each(|(to, from)| *to = to.max(*from));
            thick[shift..].iter_mut().zip(ink).for_each(|(to, from)| *to = to.max(*from));
        }
        thick
    };
    // The margin is wider than any radius, so nothing spreads from one row's end to the next.
    along(&along(ink, 1), width)
}
