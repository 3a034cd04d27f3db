//! How a surface meets light: glTF's metallic-roughness model.

use glam::Vec3;

use crate::Texture;

/// What a surface's alpha means.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is absent wherever alpha is below this.
    Mask(f32),
    /// What lies behind shows through.
    Blend,
}

/// A surface. Each texture multiplies the factor of the same name.
///
/// Build one with `..Material::default()`: white, matte, opaque and double-sided.
#[derive(Debug, Clone)]
pub struct Material {
    /// Linear colour.
    pub base_color: Vec3,
    /// Alpha, from 0 to 1. It has no effect while `alpha_mode` is opaque.
    pub opacity: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// From 0 to 1.
    pub metalness: f32,
    /// From 0 (a mirror) to 1.
    pub roughness: f32,
    /// Linear light given off, strength included.
    pub emissive: Vec3,
    /// The share of light that passes through, as in glass, from 0 to 1.
    pub transmission: f32,
    /// Shows the base colour as it is, whatever the light.
    pub unlit: bool,
    /// Whether triangles show from behind too.
    pub double_sided: bool,
    /// Colour and alpha.
    pub base_color_texture: Option<Texture>,
    /// Roughness in green, metalness in blue.
    pub metal_rough_texture: Option<Texture>,
    /// Tangent-space normals.
    pub normal_texture: Option<Texture>,
    /// How far the normal texture tilts the surface.
    pub normal_scale: f32,
    /// Light given off.
    pub emissive_texture: Option<Texture>,
    /// In red, the share of surrounding light that reaches the surface.
    pub occlusion_texture: Option<Texture>,
    /// How much the occlusion texture counts, from 0 to 1.
    pub occlusion_strength: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_color: Vec3::ONE,
            opacity: 1.0,
            alpha_mode: AlphaMode::Opaque,
            metalness: 0.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            transmission: 0.0,
            unlit: false,
            double_sided: true,
            base_color_texture: None,
            metal_rough_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            emissive_texture: None,
            occlusion_texture: None,
            occlusion_strength: 1.0,
        }
    }
}

impl Material {
    /// A lit surface of one linear colour.
    pub fn new(base_color: Vec3, metalness: f32, roughness: f32) -> Self {
        Self { base_color, metalness, roughness, ..Self::default() }
    }

    /// One linear colour that ignores light.
    pub fn unlit(base_color: Vec3) -> Self {
        Self { base_color, unlit: true, ..Self::default() }
    }

    /// The textures that it has.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let surface = [&self.metal_rough_texture, &self.normal_texture, &self.occlusion_texture];
        [&self.base_color_texture, &self.emissive_texture].into_iter().chain(surface).flatten()
    }

    /// Sets the opacity, and blends if it is below 1.
    #[must_use]
    pub fn with_opacity(self, opacity: f32) -> Self {
        let alpha_mode = if opacity < 1.0 { AlphaMode::Blend } else { self.alpha_mode };
        Self { opacity, alpha_mode, ..self }
    }
}
