//! Text in a scene. Each view gets its own textured quads, drawn as finely as it can show them.

mod card;

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};
use ngram_model::{AlphaMode, Bounds, Material, Shape, TextBlock, Texture, color::hex};

pub use self::card::Card;
use crate::error::{Cancel, RenderError};
use crate::raster::Lens;
use crate::{Item, View};

/// The most texels to a line's height, and in all the labels of a view.
const FINEST: f32 = 192.0;
const MOST_TEXELS: f32 = 8e6;

/// Where text stands.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Mount {
    /// Facing the camera, with an outline that sets it off from any backdrop.
    Floating {
        /// Its middle.
        center: Vec3,
        /// In metres.
        line_height: f32,
    },
    /// Facing the camera in a box above a point, with a line down to it. It shows through things.
    Callout {
        /// What it points at.
        point: Vec3,
        /// In metres.
        line_height: f32,
    },
    /// Flat, as large as fits in a rectangle, and seen only from the front.
    Flat {
        /// Places a square of side 1 in XY, facing +Z, as that rectangle.
        matrix: Mat4,
    },
}

/// Unlit text, which looks the same in every style and casts no shadow.
#[derive(Debug, Clone)]
pub struct Label {
    /// The words.
    pub text: TextBlock,
    /// Their linear colour.
    pub color: Vec3,
    /// From 0 to 1.
    pub opacity: f32,
    /// Where they stand.
    pub mount: Mount,
}

impl Label {
    /// A callout is drawn this share of the way from the eye to its point, and smaller to match.
    pub const CALLOUT_DEPTH: f32 = 0.05;

    /// Opaque text.
    pub fn new(text: &str, color: Vec3, mount: Mount) -> Self {
        Self { text: TextBlock::new(text), color, opacity: 1.0, mount }
    }

    /// Near black or near white, whichever stands out against a linear colour.
    pub fn contrast(color: Vec3) -> Vec3 {
        let luminance = color.dot(Vec3::new(0.2126, 0.7152, 0.0722));
        hex(if luminance > 0.18 { 0x1a1d29 } else { 0xf6f7fb })
    }

    /// The rectangle that it is drawn on.
    pub fn card(&self) -> Card<'_> {
        Card::of(self)
    }

    /// The box around it, seen from the front.
    pub fn bounds(&self) -> Bounds {
        let card = Card::of(self);
        Shape::Plane.mesh().bounds_under(self.place(&card, Mat4::IDENTITY))
    }

    /// Places the unit plane as the whole card.
    fn place(&self, card: &Card, facing: Mat4) -> Mat4 {
        let world_from_lines = match self.mount {
            Mount::Floating { center: at, line_height }
            | Mount::Callout { point: at, line_height } => {
                Mat4::from_translation(at) * facing * Mat4::from_scale(Vec3::splat(line_height))
            }
            Mount::Flat { matrix } => {
                let room = Vec2::new(matrix.x_axis.length(), matrix.y_axis.length());
                let line_height = (room / card.size).min_element();
                matrix * Mat4::from_scale((line_height / room).extend(1.0))
            }
        };
        world_from_lines
            * Mat4::from_translation(Vec3::Y * card.rise)
            * Mat4::from_scale(card.size.extend(1.0))
    }
}

/// The labels that a view can see, as items.
pub(crate) fn items(
    labels: &[Label],
    view: &View,
    lens: &Lens,
    cancel: Cancel,
) -> Result<Vec<Item>, RenderError> {
    let facing = Mat4::from_quat(view.camera.rotation.normalize());
    let seen: Vec<_> = labels.iter().filter_map(|label| sight(label, facing, lens)).collect();
    let texels: f32 = seen.iter().map(|it| (it.card.size * it.scale).element_product()).sum();
    let coarser = (MOST_TEXELS / texels).sqrt().min(1.0);
    let mut items = Vec::new();
    for Sight { card, matrix, scale } in seen {
        cancel.check()?;
        let Some(image) = card.draw(scale * coarser) else { continue };
        let material = Material {
            opacity: card.label.opacity,
            alpha_mode: AlphaMode::Blend,
            double_sided: false,
            base_color_texture: Some(Texture::new(Arc::new(image))),
            ..Material::unlit(Vec3::ONE)
        };
        items.push(Item::new(Shape::Plane.mesh(), material, matrix));
    }
    Ok(items)
}

/// A label as one view sees it.
struct Sight<'a> {
    card: Card<'a>,
    matrix: Mat4,
    /// Texels to a line's height.
    scale: f32,
}

fn sight<'a>(label: &'a Label, facing: Mat4, lens: &Lens) -> Option<Sight<'a>> {
    let card = Card::of(label);
    let mut matrix = label.place(&card, facing);
    let (eye, forward) = (Vec3::from(lens.eye), Vec3::from(lens.forward));
    let offset = matrix.w_axis.truncate() - eye;
    let (depth, reach) = (offset.dot(forward), (matrix.x_axis + matrix.y_axis).length() / 2.0);
    let half_view = Vec2::new(lens.width as f32, lens.height as f32).length() / 2.0;
    let aside = offset.reject_from_normalized(forward).length() - reach;
    let line_height = matrix.y_axis.length() / card.size.y;
    let pixels = line_height / lens.pixel_size(depth.max(lens.near));
    let in_view = depth + reach > lens.near && aside < half_view * lens.pixel_size(depth + reach);
    if matches!(label.mount, Mount::Callout { .. }) && depth > 2.0 * lens.near {
        let nearer = (depth * Label::CALLOUT_DEPTH).max(2.0 * lens.near);
        matrix = if lens.perspective {
            let shrink = Mat4::from_scale(Vec3::splat(nearer / depth));
            Mat4::from_translation(eye) * shrink * lens.relative(matrix)
        } else {
            Mat4::from_translation(forward * (nearer - depth)) * matrix
        };
    }
    // Twice as fine as the picture, so that its first mipmap is what shows.
    let scale = (2.0 * pixels).min(FINEST);
    (in_view && pixels >= 1.0 && card.size.min_element() > 0.0).then_some(Sight {
        card,
        matrix,
        scale,
    })
}
