//! Meshes, images and other large things, served by the hash of their content.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use axum::{
    extract::{Path, State},
    http::{HeaderName, StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use ngram_model::{Digest, Image, Mesh, Vertices, rig::Deform};
use parking_lot::Mutex;

use crate::wire::{Array, Arrays, Hash};

/// Something that can be served. Its bytes are made only when a page asks for them.
pub(crate) trait Blob: Send + Sync + 'static {
    fn digest(&self) -> Digest;
    fn bytes(&self) -> Bytes;
}

/// Keeps nothing alive: a blob is served for as long as whoever listed it holds it.
#[derive(Clone, Default)]
pub(crate) struct Blobs(Arc<Mutex<Shelf>>);

#[derive(Default)]
struct Shelf {
    /// By content and address, as equal blobs can have many holders, and any may let go first.
    listed: BTreeMap<(Digest, usize), Weak<dyn Blob>>,
    /// How many were listed when the dead were last cleared away.
    swept_at: usize,
}

impl Blobs {
    pub(crate) fn list(&self, blob: &Arc<impl Blob>) -> Hash {
        let (digest, blob) = (blob.digest(), Arc::downgrade(blob) as Weak<dyn Blob>);
        let Shelf { listed, swept_at } = &mut *self.0.lock();
        if listed.len() > 2 * *swept_at {
            listed.retain(|_, it| it.strong_count() > 0);
            *swept_at = listed.len();
        }
        listed.insert((digest, blob.as_ptr().addr()), blob);
        digest.to_string()
    }

    fn find(&self, hash: &str) -> Option<Arc<dyn Blob>> {
        let digest = hash.parse().ok()?;
        self.0
            .lock()
            .listed
            .range((digest, 0)..=(digest, usize::MAX))
            .find_map(|(_, it)| it.upgrade())
    }
}

pub(crate) async fn serve(State(blobs): State<Blobs>, Path(hash): Path<String>) -> Response {
    let Some(blob) = blobs.find(&hash) else { return StatusCode::NOT_FOUND.into_response() };
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CACHE_CONTROL, "private, max-age=31536000, immutable"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ];
    (headers, crate::blocking(move || blob.bytes()).await).into_response()
}

/// Bytes that are already as a page wants them.
pub(crate) struct File(Digest, Bytes);

impl File {
    pub(crate) fn new(bytes: impl Into<Bytes>) -> Arc<Self> {
        let bytes = bytes.into();
        Arc::new(Self(Digest::of(&bytes), bytes))
    }
}

impl Blob for File {
    fn digest(&self) -> Digest {
        self.0
    }

    fn bytes(&self) -> Bytes {
        self.1.clone()
    }
}

impl Blob for Image {
    fn digest(&self) -> Digest {
        self.digest()
    }

    fn bytes(&self) -> Bytes {
        self.file().into_owned().into()
    }
}

impl Blob for Mesh {
    fn digest(&self) -> Digest {
        self.digest()
    }

    fn bytes(&self) -> Bytes {
        let Vertices { positions, normals, uvs, colors } = self.vertices();
        let arrays = [
            array("index", self.indices()),
            array("position", positions),
            array("normal", normals),
            array("uv", &uvs[0]),
            array("uv1", &uvs[1]),
            array("color", colors),
        ];
        pack(self.topology().corners(), arrays)
    }
}

impl Blob for Deform {
    fn digest(&self) -> Digest {
        self.digest()
    }

    fn bytes(&self) -> Bytes {
        let bones: Vec<_> = self.bones().iter().map(|bones| bones.map(f32::from)).collect();
        let targets = self.targets().iter().flat_map(|target| {
            [array("morph:position", &target.positions), array("morph:normal", &target.normals)]
        });
        let skin = [array("skinIndex", &bones), array("skinWeight", self.weights())];
        pack(0, skin.into_iter().chain(targets))
    }
}

fn array<'a, T: bytemuck::Pod>(name: &'static str, items: &'a [T]) -> (Array, &'a [u8]) {
    let bytes = bytemuck::cast_slice(items);
    (Array { name, width: size_of::<T>() / 4, length: bytes.len() / 4 }, bytes)
}

fn pack<'a>(corners: usize, arrays: impl IntoIterator<Item = (Array, &'a [u8])>) -> Bytes {
    let (arrays, bodies): (_, Vec<_>) = arrays.into_iter().filter(|(it, _)| it.length > 0).unzip();
    let mut head = crate::json(&Arrays { corners, arrays }).into_bytes();
    head.resize(head.len().next_multiple_of(4), b' ');
    let length = (head.len() as u32).to_le_bytes();
    [&[&length[..], &head], &bodies[..]].concat().concat().into()
}
