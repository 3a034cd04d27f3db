//! A glTF document whose buffers are blobs, and the way to and from a GLB file.

use std::collections::{BTreeSet, HashMap};

use bytes::Bytes;
use ngram_model::Digest;
use ngram_protocol::blender::Artifact;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use serde_with::skip_serializing_none;

use super::Unusable;

/// In a GLB that is taken apart, views smaller than this share one blob.
const OWN_BLOB_BYTES: usize = 16 << 10;
const GLB_MAGIC: &[u8] = b"glTF\x02\0\0\0";

/// Stands for some bytes of a project's store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Blob {
    pub(crate) digest: Digest,
    pub(crate) length: usize,
}

/// The content of the blobs that have just been made.
#[derive(Debug, Default)]
pub(crate) struct Fresh(pub(crate) HashMap<Digest, Bytes>);

impl Fresh {
    pub(crate) fn add(&mut self, bytes: impl Into<Bytes>) -> Blob {
        let bytes = bytes.into();
        let blob = Blob { digest: Digest::of(&bytes), length: bytes.len() };
        self.0.insert(blob.digest, bytes);
        blob
    }
}

macro_rules! lists {
    ($($name:ident: $type:ty),* $(,)?) => {
        /// glTF allows no empty list.
        #[derive(Debug, Default, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(crate) struct Document {
            $(#[serde(skip_serializing_if = "Vec::is_empty")] pub(super) $name: Vec<$type>,)*
            #[serde(skip_serializing_if = "BTreeSet::is_empty")]
            pub(super) extensions_used: BTreeSet<String>,
            #[serde(flatten)]
            pub(super) rest: Map<String, Value>,
            #[serde(skip)]
            places: HashMap<Digest, usize>,
        }
    };
}

lists! {
    nodes: Node,
    meshes: Value,
    materials: Value,
    textures: Value,
    images: Value,
    samplers: Value,
    skins: Value,
    animations: Value,
    accessors: Accessor,
    buffer_views: View,
    buffers: Buffer,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) children: Option<Vec<usize>>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) translation: Option<[f32; 3]>,
    pub(super) rotation: Option<[f32; 4]>,
    pub(super) scale: Option<[f32; 3]>,
    pub(super) matrix: Option<Box<[f32; 16]>>,
    pub(super) weights: Option<Value>,
    pub(super) extensions: Option<Value>,
    pub(super) extras: Option<Value>,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    buffer_view: Option<usize>,
    byte_offset: Option<usize>,
    component_type: u32,
    normalized: Option<bool>,
    count: usize,
    r#type: String,
    min: Option<Vec<f32>>,
    max: Option<Vec<f32>>,
    sparse: Option<Value>,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct View {
    buffer: usize,
    byte_offset: usize,
    byte_length: usize,
    byte_stride: Option<usize>,
    target: Option<u32>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    uri: Option<String>,
    byte_length: usize,
}

/// A number that an accessor can hold.
pub(super) trait Component: bytemuck::Pod {
    const CODE: u32;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

/// An array within a blob.
#[derive(Debug, Clone)]
pub(super) struct Array {
    start: usize,
    length: usize,
    accessor: Accessor,
}

impl Array {
    /// Appends `rows` to the bytes of a blob that is being made.
    pub(super) fn write<T: Component, const N: usize>(blob: &mut Vec<u8>, rows: &[[T; N]]) -> Self {
        let (start, bytes) =
            (append(blob, bytemuck::cast_slice(rows.as_flattened())), size_of_val(rows));
        let r#type = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let accessor =
            Accessor { component_type: T::CODE, count: rows.len(), r#type, ..Accessor::default() };
        Self { start, length: bytes, accessor }
    }

    /// As [`Self::write`], and states the least and greatest values, as positions and times must.
    pub(super) fn write_bounded<const N: usize>(blob: &mut Vec<u8>, rows: &[[f32; N]]) -> Self {
        let (mut min, mut max) = ([f32::MAX; N], [f32::MIN; N]);
        for row in rows {
            (0..N).for_each(|i| (min[i], max[i]) = (min[i].min(row[i]), max[i].max(row[i])));
        }
        let mut array = Self::write(blob, rows);
        (array.accessor.min, array.accessor.max) = (Some(min.into()), Some(max.into()));
        array
    }
}

impl Document {
    pub(super) fn new() -> Self {
        let mut document = Self::default();
        document
            .rest
            .insert("asset".into(), json!({"version": "2.0", "generator": "ngram-spatial"}));
        document
    }

    pub(super) fn accessor(&mut self, blob: Blob, array: &Array) -> usize {
        let buffer_view = Some(self.view(blob, array.start, array.length));
        push(&mut self.accessors, Accessor { buffer_view, ..array.accessor.clone() })
    }

    pub(super) fn view(&mut self, blob: Blob, byte_offset: usize, byte_length: usize) -> usize {
        let buffer = self.buffer(blob);
        push(&mut self.buffer_views, View { buffer, byte_offset, byte_length, ..View::default() })
    }

    fn buffer(&mut self, Blob { digest, length }: Blob) -> usize {
        *self.places.entry(digest).or_insert_with(|| {
            // The document lies in its revision's folder.
            let uri = Some(format!("../{}", Artifact::Blob(digest.to_string())));
            push(&mut self.buffers, Buffer { uri, byte_length: length })
        })
    }

    /// The size of all its buffers.
    pub(super) fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.byte_length).sum()
    }

    /// The document of a GLB file, and its buffer.
    pub(super) fn read_glb(glb: &Bytes) -> Result<(Self, Bytes), Unusable> {
        let length = glb.strip_prefix(GLB_MAGIC).and_then(|rest| rest.get(4..)?.first_chunk());
        let end = 20 + u32::from_le_bytes(*length.ok_or(Unusable::Inconsistent)?) as usize;
        let document = serde_json::from_slice(glb.get(20..end).ok_or(Unusable::Inconsistent)?)?;
        Ok((document, glb.slice(glb.len().min(end + 8)..)))
    }

    /// What a view of a document that was [read](Self::read_glb) holds.
    pub(super) fn viewed(&self, view: usize, binary: &Bytes) -> Result<Bytes, Unusable> {
        let view = self.buffer_views.get(view).ok_or(Unusable::Inconsistent)?;
        let bytes = binary.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        Ok(binary.slice_ref(bytes.ok_or(Unusable::Inconsistent)?))
    }

    /// Takes a GLB file apart, so that what is large in it is stored once however often it recurs.
    pub(super) fn unpack(glb: &Bytes, fresh: &mut Fresh) -> Result<Self, Unusable> {
        let (mut document, binary) = Self::read_glb(glb)?;
        document.buffers.clear();
        let (mut shared, mut small) = (Vec::new(), Vec::new());
        for index in 0..document.buffer_views.len() {
            let bytes = document.viewed(index, &binary)?;
            if bytes.len() < OWN_BLOB_BYTES {
                document.buffer_views[index].byte_offset = append(&mut shared, &bytes);
                small.push(index);
            } else {
                let buffer = document.buffer(fresh.add(bytes));
                let view = &mut document.buffer_views[index];
                (view.buffer, view.byte_offset) = (buffer, 0);
            }
        }
        if !small.is_empty() {
            let buffer = document.buffer(fresh.add(shared));
            small.into_iter().for_each(|index| document.buffer_views[index].buffer = buffer);
        }
        Ok(document)
    }

    /// The whole GLB file of a stored document.
    pub(crate) fn pack<E: From<serde_json::Error>>(
        json: &[u8],
        mut blob: impl FnMut(&str) -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let mut document: Self = serde_json::from_slice(json)?;
        let (mut binary, mut starts) = (Vec::with_capacity(document.buffer_bytes()), Vec::new());
        for Buffer { uri, .. } in document.buffers.drain(..) {
            let digest = uri.as_deref().and_then(|uri| uri.rsplit('/').next()).unwrap_or_default();
            starts.push(append(&mut binary, &blob(digest)?));
        }
        for view in &mut document.buffer_views {
            view.byte_offset += starts.get(std::mem::take(&mut view.buffer)).unwrap_or(&0);
        }
        let buffer = Buffer { uri: None, byte_length: binary.len() };
        document.buffers.extend((!binary.is_empty()).then_some(buffer));
        let mut json = serde_json::to_vec(&document)?;
        json.resize(json.len().next_multiple_of(4), b' ');

        let word = |length: usize| (length as u32).to_le_bytes();
        let mut glb = [GLB_MAGIC, &[0; 4], &word(json.len()), b"JSON", &json].concat();
        if !binary.is_empty() {
            [&word(binary.len()), b"BIN\0", &binary[..]].iter().for_each(|it| glb.extend(*it));
        }
        let length = word(glb.len());
        glb[8..12].copy_from_slice(&length);
        Ok(glb)
    }
}

/// Returns the item's index.
pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

/// Returns where `bytes` start, and pads them to a multiple of four.
fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let start = buffer.len();
    buffer.extend_from_slice(bytes);
    buffer.resize(buffer.len().next_multiple_of(4), 0);
    start
}
