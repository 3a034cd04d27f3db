//! glTF materials and their textures, each read once and only if used.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::container::File;
use super::{Result, get, json};
use crate::error::Budget;
use crate::{AlphaMode, Image, Material, Texture, Wrap};

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

pub(super) struct Materials<'a> {
    file: &'a File<'a>,
    materials: HashMap<Option<usize>, Arc<Material>>,
    images: HashMap<usize, Arc<Image>>,
    texture_bytes: Budget,
}

impl<'a> Materials<'a> {
    pub(super) fn new(file: &'a File<'a>) -> Self {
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
        let (normal, occlusion) =
            (material.normal_texture.as_deref(), material.occlusion_texture.as_deref());
        let color = pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from);
        let strength = extensions.emission.emissive_strength.unwrap_or(1.0);
        Ok(Material {
            base_color: color.truncate(),
            opacity: color.w,
            alpha_mode: match material.alpha_mode.as_str() {
                "MASK" => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            metalness: pbr.metallic_factor.unwrap_or(1.0),
            roughness: pbr.roughness_factor.unwrap_or(1.0),
            emissive: Vec3::from(material.emissive_factor) * strength,
            transmission: extensions.transmission.transmission_factor,
            unlit: extensions.unlit.is_some(),
            double_sided: material.double_sided,
            base_color_texture: self.texture(pbr.base_color_texture.as_deref())?,
            metal_rough_texture: self.texture(pbr.metallic_roughness_texture.as_deref())?,
            normal_texture: self.texture(normal)?,
            normal_scale: normal.and_then(|texture| texture.scale).unwrap_or(1.0),
            emissive_texture: self.texture(material.emissive_texture.as_deref())?,
            occlusion_texture: self.texture(occlusion)?,
            occlusion_strength: occlusion.and_then(|texture| texture.strength).unwrap_or(1.0),
        })
    }

    fn texture(&mut self, usage: Option<&json::TextureUse>) -> Result<Option<Texture>> {
        let Some(usage) = usage else { return Ok(None) };
        let root = self.file.root;
        let texture = get(&root.textures, usage.index, "texture")?;
        let Some(source) = texture.extensions.webp.source.or(texture.source) else {
            return Ok(None);
        };
        let sampler = match texture.sampler {
            Some(index) => get(&root.samplers, index, "sampler")?,
            None => &json::Sampler::default(),
        };
        let json::TextureTransform { offset, rotation, scale, tex_coord } =
            usage.extensions.transform;
        let scale = scale.map_or(Vec2::ONE, Vec2::from);
        Ok(Some(Texture {
            image: self.image(source)?,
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

    fn image(&mut self, index: usize) -> Result<Arc<Image>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }
        let bytes = self.file.image(index)?;
        let image = Arc::new(Image::decode_within(&bytes, &mut self.texture_bytes, false)?);
        self.images.insert(index, image.clone());
        Ok(image)
    }
}
