//! glTF materials: from a Principled BSDF's values, or from the stock exporter's swatches.

use std::collections::HashMap;

use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Unusable,
    document::{Blob, Document, Fresh, push},
};

/// A material's constants, and the names of its pictures. Colours are linear.
#[derive(Debug, Deserialize)]
#[serde(default)]
pub(super) struct Values {
    pub(super) name: Option<String>,
    color: [f32; 4],
    alpha: f32,
    metallic: f32,
    roughness: f32,
    emission: [f32; 4],
    emission_strength: f32,
    transmission: f32,
    ior: f32,
    one_sided: bool,
    /// Whether the picture of its colour has alpha that counts.
    blended: bool,
    /// The mean colour, if it was baked.
    pub(super) average: Option<[f32; 4]>,
    textures: Textures,
    extras: Option<Value>,
}

#[derive(Debug, Default, Deserialize)]
struct Textures {
    color: Option<String>,
    /// Roughness in green, and metalness in blue.
    finish: Option<String>,
    emission: Option<String>,
    normal: Option<String>,
}

/// How Cycles shows a mesh that has no material.
impl Default for Values {
    fn default() -> Self {
        Self {
            name: None,
            color: [0.8, 0.8, 0.8, 1.0],
            alpha: 1.0,
            metallic: 0.0,
            roughness: 0.5,
            emission: [0.0; 4],
            emission_strength: 0.0,
            transmission: 0.0,
            ior: 1.5,
            one_sided: false,
            blended: false,
            average: None,
            textures: Textures::default(),
            extras: None,
        }
    }
}

/// An image file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Picture {
    blob: Blob,
    media_type: &'static str,
}

impl Picture {
    pub(super) fn new(bytes: Bytes, fresh: &mut Fresh) -> Self {
        let media_type = match *bytes {
            [0xff, 0xd8, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', ..] => "image/webp",
            _ => "image/png",
        };
        Self { blob: fresh.add(bytes), media_type }
    }
}

/// A glTF material apart from any document.
#[derive(Debug, Clone)]
pub(super) struct Material {
    json: Value,
    /// What the `index` of each of its textures stands for: a picture and a sampler.
    textures: Vec<(Picture, Option<Value>)>,
}

impl Values {
    pub(super) fn pictures(&self) -> impl Iterator<Item = &String> {
        let Textures { color, finish, emission, normal } = &self.textures;
        [color, finish, emission, normal].into_iter().flatten()
    }

    pub(super) fn material(
        &self,
        pictures: &HashMap<String, Picture>,
    ) -> Result<Material, Unusable> {
        let unit = |number: f32| number.clamp(0.0, 1.0);
        let [red, green, blue, _] = self.color.map(unit);
        let mut json = json!({
            "doubleSided": !self.one_sided,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, unit(self.alpha)],
                "metallicFactor": unit(self.metallic),
                "roughnessFactor": unit(self.roughness),
            },
        });
        self.name.iter().for_each(|name| json["name"] = json!(name));
        self.extras.iter().for_each(|extras| json["extras"] = extras.clone());
        if self.blended || self.alpha < 1.0 {
            json["alphaMode"] = "BLEND".into();
        }
        let glow =
            (glam::Vec3::from_slice(&self.emission) * self.emission_strength).max(glam::Vec3::ZERO);
        let strength = glow.max_element().max(1.0);
        json["emissiveFactor"] = json!((glow / strength).to_array());
        for (extension, field, value, usual) in [
            ("KHR_materials_emissive_strength", "emissiveStrength", strength, 1.0),
            ("KHR_materials_transmission", "transmissionFactor", unit(self.transmission), 0.0),
            (
                "KHR_materials_ior",
                "ior",
                if self.transmission > 0.0 { self.ior.max(1.0) } else { 1.5 },
                1.5,
            ),
        ] {
            if value != usual {
                json["extensions"][extension][field] = value.into();
            }
        }

        let mut textures = Vec::new();
        for (name, is_pbr, field) in [
            (&self.textures.color, true, "baseColorTexture"),
            (&self.textures.finish, true, "metallicRoughnessTexture"),
            (&self.textures.emission, false, "emissiveTexture"),
            (&self.textures.normal, false, "normalTexture"),
        ] {
            let Some(name) = name else { continue };
            let picture = *pictures.get(name).ok_or(Unusable::Inconsistent)?;
            let owner = if is_pbr { &mut json["pbrMetallicRoughness"] } else { &mut json };
            owner[field] = json!({"index": push(&mut textures, (picture, None))});
        }
        Ok(Material { json, textures })
    }
}

/// The materials in a GLB of swatches, by the fingerprint that each one's node carries.
pub(super) fn swatches(
    glb: &Bytes,
    fresh: &mut Fresh,
) -> Result<Vec<(String, Material)>, Unusable> {
    let (document, binary) = Document::read_glb(glb)?;
    let index = |value: &Value| value.as_u64().map(|index| index as usize);
    let mut pictures = Vec::new();
    for image in &document.images {
        let view = index(&image["bufferView"]).ok_or(Unusable::Inconsistent)?;
        pictures.push(Picture::new(document.viewed(view, &binary)?, fresh));
    }
    let texture = |usage: &Value| {
        let texture = document.textures.get(index(&usage["index"])?)?;
        let webp = &texture["extensions"]["EXT_texture_webp"];
        let picture = pictures.get(index(&texture["source"]).or(index(&webp["source"]))?)?;
        let sampler = index(&texture["sampler"]).and_then(|it| document.samplers.get(it));
        Some((*picture, sampler.cloned()))
    };
    let swatch = |node: &super::document::Node| {
        let fingerprint = node.extras.as_ref()?["fingerprint"].as_str()?;
        let primitive = &document.meshes.get(node.mesh?)?["primitives"][0];
        let mut json = document.materials.get(index(&primitive["material"])?)?.clone();
        let mut textures = Vec::new();
        for usage in texture_uses(&mut json) {
            usage["index"] = push(&mut textures, texture(usage)?).into();
            // A primitive has only the UV map that its material reads.
            usage.as_object_mut()?.remove("texCoord");
        }
        Some((fingerprint.to_owned(), Material { json, textures }))
    };
    Ok(document.nodes.iter().filter_map(swatch).collect())
}

impl Material {
    /// Returns its index. `images` has the index of each picture that the document holds.
    pub(super) fn add_to(
        mut self,
        document: &mut Document,
        images: &mut HashMap<Picture, usize>,
    ) -> usize {
        let first = document.textures.len();
        for (picture, sampler) in self.textures {
            let Picture { blob, media_type } = picture;
            let source = *images.entry(picture).or_insert_with(|| {
                let view = document.view(blob, 0, blob.length);
                push(&mut document.images, json!({"bufferView": view, "mimeType": media_type}))
            });
            let mut texture = json!({"source": source});
            if media_type == "image/webp" {
                texture = json!({"extensions": {"EXT_texture_webp": texture}});
            }
            if let Some(sampler) = sampler {
                texture["sampler"] = push(&mut document.samplers, sampler).into();
            }
            document.declare_extensions_of(&texture);
            document.textures.push(texture);
        }
        for usage in texture_uses(&mut self.json) {
            usage["index"] = (first as u64 + usage["index"].as_u64().unwrap_or(0)).into();
            document.declare_extensions_of(usage);
        }
        document.declare_extensions_of(&self.json);
        push(&mut document.materials, self.json)
    }
}

impl Document {
    fn declare_extensions_of(&mut self, object: &Value) {
        let names = object["extensions"].as_object().into_iter().flat_map(|it| it.keys());
        self.extensions_used.extend(names.cloned());
    }
}

/// Every reference to a texture, in extensions too.
fn texture_uses(material: &mut Value) -> Vec<&mut Value> {
    let fields = material.as_object_mut().into_iter().flatten();
    let uses = fields.filter(|(name, _)| *name != "extras").flat_map(|(name, value)| {
        if name.ends_with("Texture") { vec![value] } else { texture_uses(value) }
    });
    uses.collect()
}
