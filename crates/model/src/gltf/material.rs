//! glTF materials and their textures, each read once and only if used.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::file::File;
use super::{Result, get, json};
use crate::error::Budget;
use crate::{AlphaMode, Image, Material, Texture, Wrap};

const NEAREST: usize = 9728;
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

pub(super) struct Materials<'a, 'b> {
    file: &'a File<'b>,
    materials: HashMap<Option<usize>, Arc<Material>>,
    images: HashMap<usize, Option<Arc<Image>>>,
    texture_bytes: Budget,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub(super) fn new(file: &'a File<'b>) -> Self {
        let texture_bytes = Budget::for_textures();
        Self { file, materials: HashMap::new(), images: HashMap::new(), texture_bytes }
    }

    /// The material at `index`, or glTF's default one.
    pub(super) fn get(&mut self, index: Option<usize>) -> Result<Arc<Material>> {
        if let Some(material) = self.materials.get(&index) {
            return Ok(material.clone());
        }
        let material = Arc::new(match index {
            Some(index) => self.read(get(&self.file.root.materials, index, "material")?)?,
            None => self.read(&json::Material::default())?,
        });
        self.materials.insert(index, material.clone());
        Ok(material)
    }

    fn read(&mut self, material: &json::Material) -> Result<Material> {
        let json::Material { pbr_metallic_roughness: pbr, extensions, .. } = material;
        let [base_color, metal_rough, normal, emissive, occlusion] = material.textures();
        let (color, metalness, roughness) = match &extensions.glossy {
            // The older model, taken as a surface that is not metal and evenly rough.
            Some(glossy) => {
                let mean = if glossy.specular_glossiness_texture.is_some() { 0.5 } else { 1.0 };
                (glossy.diffuse_factor, 0.0, 1.0 - mean * glossy.glossiness_factor.unwrap_or(1.0))
            }
            None => (
                pbr.base_color_factor,
                pbr.metallic_factor.unwrap_or(1.0),
                pbr.roughness_factor.unwrap_or(1.0),
            ),
        };
        let color = color.map_or(Vec4::ONE, Vec4::from);
        let strength = extensions.emission.emissive_strength.unwrap_or(1.0);
        Ok(Material {
            base_color: color.truncate(),
            opacity: color.w,
            alpha_mode: match material.alpha_mode.as_str() {
                "MASK" => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            metalness: metalness.clamp(0.0, 1.0),
            roughness: roughness.clamp(0.0, 1.0),
            emissive: Vec3::from(material.emissive_factor) * strength,
            transmission: extensions.transmission.transmission_factor,
            unlit: extensions.unlit.is_some(),
            double_sided: material.double_sided,
            base_color_texture: self.texture(base_color)?,
            metal_rough_texture: self.texture(metal_rough)?,
            normal_texture: self.texture(normal)?,
            normal_scale: normal.and_then(|texture| texture.scale).unwrap_or(1.0),
            emissive_texture: self.texture(emissive)?,
            occlusion_texture: self.texture(occlusion)?,
            occlusion_strength: occlusion.and_then(|texture| texture.strength).unwrap_or(1.0),
        })
    }

    fn texture(&mut self, usage: Option<&json::TextureUse>) -> Result<Option<Texture>> {
        let Some(usage) = usage else { return Ok(None) };
        let root = self.file.root;
        let texture = get(&root.textures, usage.index, "texture");
        let Some(texture) = self.file.excuse("a texture", texture)? else { return Ok(None) };
        let image = texture.image().map(|index| self.image(index)).transpose()?;
        let Some(image) = image.flatten() else { return Ok(None) };
        let plain = json::Sampler::default();
        let sampler = texture.sampler.and_then(|index| root.samplers.get(index)).unwrap_or(&plain);
        let json::TextureTransform { offset, rotation, scale, tex_coord } =
            usage.extensions.transform;
        let scale = scale.map_or(Vec2::ONE, Vec2::from);
        Ok(Some(Texture {
            image,
            second_uvs: tex_coord.unwrap_or(usage.tex_coord) == 1,
            transform: Affine2::from_scale_angle_translation(scale, -rotation, offset.into()),
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
                CLAMP_TO_EDGE => Wrap::Clamp,
                MIRRORED_REPEAT => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            pixelated: sampler.mag_filter == NEAREST,
        }))
    }

    /// `None` if it cannot be read.
    fn image(&mut self, index: usize) -> Result<Option<Arc<Image>>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }
        let (cache, budget) = (&self.file.reuse.images, &mut self.texture_bytes);
        let image = match cache.found(&index) {
            Some(it) => {
                budget.spend(it.width() as usize, it.height() as usize * 4).map(|()| it.clone())
            }
            None => (self.file.image(index))
                .and_then(|bytes| Image::decode_within(&bytes, budget, false))
                .map(|image| cache.keep(&index, image)),
        };
        let image = self.file.excuse(&format!("image {index}"), image)?;
        self.images.insert(index, image.clone());
        Ok(image)
    }
}
