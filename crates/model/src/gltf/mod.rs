//! Reads glTF 2.0. Only what is drawn is read, and every reference is checked as it is followed,
//! so a fault in an unused corner of a file costs nothing.

mod accessor;
mod container;
mod geometry;
mod json;
mod material;
mod pose;
mod tree;

use crate::{LoadError, Model};

/// The extensions that a file may require.
const SUPPORTED: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    // Lights in a model do not shine, and the model is whole without them.
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

type Result<T> = std::result::Result<T, LoadError>;

pub(crate) fn load_glb(bytes: &[u8]) -> Result<Model> {
    let (json, binary) = container::split(bytes)?;
    let mut root: json::Root = serde_json::from_slice(json)
        .map_err(|e| malformed(format!("its JSON is invalid ({e})")))?;
    root.extensions_required.retain(|name| !SUPPORTED.contains(&name.as_str()));
    if !root.extensions_required.is_empty() {
        return Err(LoadError::UnsupportedExtensions(root.extensions_required));
    }
    tree::build(&container::File::new(&root, binary)?)
}

fn malformed(reason: impl ToString) -> LoadError {
    LoadError::Malformed(reason.to_string())
}

/// Follows a reference into one of the file's lists.
fn get<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| malformed(format!("{kind} {index} does not exist")))
}
