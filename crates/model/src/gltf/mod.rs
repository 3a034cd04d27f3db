//! Reads glTF 2.0. Only what is drawn is read, and every reference is checked as it is followed,
//! so a fault in an unused corner of a file costs nothing.

mod accessor;
mod animation;
mod cache;
mod container;
mod draco;
mod file;
mod geometry;
mod json;
mod material;
mod meshopt;
mod needs;
mod pose;
mod scene;
mod tree;

use std::fmt;
use std::ops::Range;

pub use self::cache::Cache;
use self::cache::Reuse;
use self::file::File;
use crate::error::Budget;
use crate::{LoadError, Model, limits};

const SUPPORTED: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];
/// How the names begin of extensions that a model is whole without, even if it requires them.
const DISPENSABLE: [&str; 3] = ["KHR_materials_", "EXT_materials_", "KHR_lights_"];

type Result<T> = std::result::Result<T, LoadError>;

/// A glTF document, as JSON or GLB, that may name other files. The caller fetches those.
///
/// ```
/// let text = r#"{
///     "nodes": [{"mesh": 0}],
///     "meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}}]}],
///     "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 1}],
///     "bufferViews": [{"buffer": 0, "byteLength": 3}],
///     "buffers": [{"uri": "point.bin"}]
/// }"#;
/// let gltf = ngram_model::Gltf::parse(text)?;
/// assert_eq!(gltf.wanted(), ["point.bin"]);
/// let model = gltf.load(|_name| Some(&[1, 2, 3]))?;
/// assert_eq!(model.parts()[0].mesh.bounds().max.z, 3.0);
/// # Ok::<(), ngram_model::LoadError>(())
/// ```
pub struct Gltf<B> {
    bytes: B,
    /// Where among them a GLB keeps its own buffer.
    binary: Range<usize>,
    root: json::Root,
    reuse: Reuse,
}

impl<B: AsRef<[u8]>> Gltf<B> {
    /// Reads the document, but no mesh or image yet.
    pub fn parse(bytes: B) -> Result<Self> {
        let (json, binary) = container::split(bytes.as_ref())?;
        let mut root: json::Root = serde_json::from_str(&String::from_utf8_lossy(json))
            .map_err(|e| malformed(format!("its JSON is invalid ({e})")))?;
        root.extensions_used.extend_from_slice(&root.extensions_required);
        root.extensions_used.retain(|name| !SUPPORTED.contains(&name.as_str()));
        root.extensions_required.retain(|name| {
            !SUPPORTED.contains(&name.as_str()) && !DISPENSABLE.iter().any(|s| name.starts_with(s))
        });
        if !root.extensions_required.is_empty() {
            let names = root.extensions_required.iter().take(8).map(|name| excerpt(name));
            return Err(LoadError::UnsupportedExtensions(names.collect()));
        }
        let uris =
            root.buffers.iter().map(|it| &it.uri).chain(root.images.iter().map(|it| &it.uri));
        let files = uris.filter_map(json::outside).count();
        Budget::new(limits::FILES, "files").spend(files, 1)?;
        Ok(Self { bytes, binary, root, reuse: Reuse::default() })
    }

    /// Takes from `cache` the meshes and images that are in use already, and has
    /// [`load`](Self::load) put the others there. Every file's name must stand for its content.
    pub fn reuse(&mut self, cache: &Cache) {
        self.reuse = Reuse::new(&self.root, cache);
    }

    /// The files that [`load`](Self::load) may ask for: each once, as the URI that names it.
    pub fn wanted(&self) -> Vec<String> {
        needs::files(&self.root, &self.reuse)
    }

    /// Builds the default scene. An image that `file` does not give is left out, with a
    /// [warning](Model::warnings).
    pub fn load<'a>(self, file: impl Fn(&str) -> Option<&'a [u8]>) -> Result<Model> {
        let binary = &self.bytes.as_ref()[self.binary];
        let outside = |name: &str| file(name);
        let file = File::new(&self.root, binary, &outside, &self.reuse);
        for name in &self.root.extensions_used {
            file.warn(format!("the extension {} is not supported, and is ignored", excerpt(name)));
        }
        scene::build(file)
    }
}

impl<B> fmt::Debug for Gltf<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gltf").field("nodes", &self.root.nodes.len()).finish_non_exhaustive()
    }
}

fn malformed(reason: impl ToString) -> LoadError {
    LoadError::Malformed(reason.to_string())
}

/// As much of a file's own text as a message may quote.
fn excerpt(text: &str) -> String {
    text.chars().take(200).collect()
}

/// Follows a reference into one of the file's lists.
fn get<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| malformed(format!("{kind} {index} does not exist")))
}
