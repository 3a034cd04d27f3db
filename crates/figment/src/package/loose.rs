//! Makes one GLB of a glTF document and the files beside it.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use indexmap::IndexSet;
use ngram_model::Gltf;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::PackageError;

type Object = Map<String, Value>;

/// The extensions that give a buffer view a second place in a buffer.
const COMPRESSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// A model that is a `.gltf` document. A package holds only GLBs.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LooseModel {
    #[serde(default)]
    buffers: Vec<Object>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    buffer_views: Vec<Object>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    images: Vec<Object>,
    #[serde(flatten)]
    rest: Object,
}

impl LooseModel {
    /// The document in `bytes`, unless they are another kind of file.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"glTF") || Gltf::parse(bytes).is_err() {
            return None;
        }
        serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).ok()
    }

    /// The files beside it, as it names them.
    pub fn names(&self) -> IndexSet<String> {
        self.uris().filter(|uri| !uri.starts_with("data:")).map(Into::into).collect()
    }

    /// The same model as one file. `files` has the bytes of its [`names`](Self::names).
    pub fn into_glb(mut self, files: &HashMap<String, Vec<u8>>) -> Result<Vec<u8>, PackageError> {
        let (mut binary, mut places) = (Vec::new(), HashMap::<String, Range<usize>>::new());
        for uri in self.uris().collect::<IndexSet<_>>() {
            let missing = || PackageError::file(&format!("{uri:.80}"), "cannot be read");
            let start = binary.len();
            binary.extend_from_slice(&content(uri, files).ok_or_else(missing)?);
            places.insert(uri.into(), start..binary.len());
            binary.resize(binary.len().next_multiple_of(4), 0);
        }
        let take_place = |it: &mut Object| places.get(it.shift_remove("uri")?.as_str()?).cloned();

        // A buffer without content only stands in for compressed views, and stays.
        let mut buffers = vec![Object::from_iter([("byteLength".into(), binary.len().into())])];
        let mut homes = Vec::new();
        for mut buffer in self.buffers {
            match take_place(&mut buffer) {
                Some(place) => homes.push((0, place.start)),
                None => {
                    homes.push((buffers.len(), 0));
                    buffers.push(buffer);
                }
            }
        }
        self.buffers = buffers;
        for view in &mut self.buffer_views {
            rehouse(view, &homes);
            for name in COMPRESSIONS {
                let packed = view.get_mut("extensions").and_then(|it| it.get_mut(name));
                packed.and_then(Value::as_object_mut).and_then(|it| rehouse(it, &homes));
            }
        }
        for image in &mut self.images {
            let Some(place) = take_place(image) else { continue };
            image.entry("bufferView").or_insert(self.buffer_views.len().into());
            if let Ok(format) = image::guess_format(&binary[place.clone()]) {
                image.entry("mimeType").or_insert(format.to_mime_type().into());
            }
            let view = [("buffer", 0), ("byteOffset", place.start), ("byteLength", place.len())];
            self.buffer_views.push(view.into_iter().map(|(k, n)| (k.into(), n.into())).collect());
        }
        Ok(envelope(json!(self).to_string().into_bytes(), &binary))
    }

    fn uris(&self) -> impl Iterator<Item = &str> {
        self.buffers.iter().chain(&self.images).filter_map(|it| it.get("uri")?.as_str())
    }
}

fn content<'a>(uri: &str, files: &'a HashMap<String, Vec<u8>>) -> Option<Cow<'a, [u8]>> {
    let Some(data) = uri.strip_prefix("data:") else { return files.get(uri).map(Into::into) };
    let (_, base64) = data.split_once(";base64,")?;
    BASE64_STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).ok().map(Into::into)
}

/// Has a view follow its buffer, which `homes` gives a new index and an offset there.
fn rehouse(view: &mut Object, homes: &[(usize, usize)]) -> Option<()> {
    let number = |key| usize::try_from(view.get(key)?.as_u64()?).ok();
    let (buffer, start) = *homes.get(number("buffer")?)?;
    let offset = start.saturating_add(number("byteOffset").unwrap_or(0));
    view.extend([("buffer".into(), buffer.into()), ("byteOffset".into(), offset.into())]);
    Some(())
}

fn envelope(mut json: Vec<u8>, binary: &[u8]) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let [whole, json_size, binary_size] =
        [28 + json.len() + binary.len(), json.len(), binary.len()]
            .map(|n| (n as u32).to_le_bytes());
    [b"glTF\x02\0\0\0", &whole[..], &json_size, b"JSON", &json, &binary_size, b"BIN\0", binary]
        .concat()
}
