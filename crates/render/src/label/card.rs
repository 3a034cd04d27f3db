//! The picture of a label. Lengths are in line heights.

use glam::{Vec2, Vec3};
use ngram_model::{Image, color};

use super::{Label, MOST_TEXELS, Mount};

/// The rectangle that a label is drawn on, in line heights.
#[derive(Debug, Clone, Copy)]
pub struct Card<'a> {
    pub(super) label: &'a Label,
    /// Its width and height.
    pub size: Vec2,
    /// How far its middle is above the label's own position.
    pub rise: f32,
}

impl<'a> Card<'a> {
    /// Around the text: room for an outline, or the inside of a callout's box.
    pub const MARGIN: Vec2 = Vec2::new(0.45, 0.25);
    /// From a callout's box down to its point.
    pub const LEADER: f32 = 2.0;
    /// Of the dot at that point.
    pub const DOT_RADIUS: f32 = 0.2;
    /// Of the box's corners.
    pub const CORNER_RADIUS: f32 = 0.35;
    /// Around floating letters.
    pub const OUTLINE: f32 = 0.07;
    /// The width of a border, and of half a leader.
    pub const STROKE: f32 = 0.045;

    pub(super) fn of(label: &'a Label) -> Self {
        let size = label.text.size() + 2.0 * Self::MARGIN;
        match label.mount {
            Mount::Callout { .. } => {
                let size = size + Vec2::Y * (Self::LEADER + 2.0 * Self::DOT_RADIUS);
                Self { label, size, rise: size.y / 2.0 - 2.0 * Self::DOT_RADIUS }
            }
            Mount::Floating { .. } | Mount::Flat { .. } => Self { label, size, rise: 0.0 },
        }
    }

    /// Draws it at `scale` pixels to a line. `None` if that leaves no pixels, or too many.
    pub fn draw(&self, scale: f32) -> Option<Image> {
        let Label { text, color, mount, .. } = self.label;
        let [width, height] = (self.size * scale).round().to_array().map(|side| side as usize);
        if (self.size * scale).element_product() > 2.0 * MOST_TEXELS {
            return None;
        }
        let mut ink = vec![0.0_f32; width * height];
        text.draw(Self::MARGIN * scale, scale, |x, y, share| {
            if x < width && y < height {
                ink[y * width + x] = ink[y * width + x].max(share);
            }
        });
        let backing = match mount {
            Mount::Flat { .. } => ink.clone(),
            Mount::Floating { .. } => spread(&ink, width, (Self::OUTLINE * scale).round() as usize),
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
        let half = self.label.text.size() / 2.0 + Self::MARGIN;
        let point = Vec2::new(half.x, self.size.y - 2.0 * Self::DOT_RADIUS);
        let covered = |distance: f32| (0.5 - distance * scale).clamp(0.0, 1.0);
        let shade = |(index, ink): (usize, &mut f32)| {
            let at = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) / scale;
            let corner = (at - half).abs() - half + Self::CORNER_RADIUS + Self::STROKE;
            let to_box = corner.max(Vec2::ZERO).length() + corner.max_element().min(0.0)
                - Self::CORNER_RADIUS;
            let on_leader = Vec2::new(point.x, at.y.max(2.0 * half.y).min(point.y));
            let to_mark =
                (at.distance(on_leader) - Self::STROKE).min(at.distance(point) - Self::DOT_RADIUS);
            *ink =
                ink.max(covered(to_mark.min((to_box + Self::STROKE).abs() - Self::STROKE / 2.0)));
            covered(to_box.min(to_mark - Self::STROKE))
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
