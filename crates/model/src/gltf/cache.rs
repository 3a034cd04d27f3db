//! Shares meshes and images among documents that name the same files.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::json;
use crate::{Digest, Image, Mesh};

/// The meshes and images of earlier documents, for [`Gltf::reuse`](crate::Gltf::reuse).
///
/// It keeps none of them alive. A clone is the same cache.
#[derive(Debug, Clone, Default)]
pub struct Cache {
    meshes: Arc<Shelf<Mesh>>,
    images: Arc<Shelf<Image>>,
}

/// Things by the digest of how they were read.
type Shelf<T> = Mutex<HashMap<Digest, Weak<T>>>;

/// What a cache holds for one document.
#[derive(Default)]
pub(super) struct Reuse {
    /// By mesh, and place within it.
    pub meshes: Claims<(usize, usize), Mesh>,
    pub images: Claims<usize, Image>,
}

impl Reuse {
    pub(super) fn new(root: &json::Root, cache: &Cache) -> Self {
        let meshes = root.primitives().filter_map(|(at, it)| Some((at, mesh_key(root, it)?)));
        let images = root.images.iter().enumerate();
        let images = images.filter_map(|(at, it)| Some((at, image_key(root, it)?)));
        Self {
            meshes: Claims::new(&cache.meshes, meshes),
            images: Claims::new(&cache.images, images),
        }
    }
}

/// The key of each thing that can be shared, and the thing if it was found. It is held from then
/// on, as its files are not asked for.
pub(super) struct Claims<K, T> {
    shelf: Arc<Shelf<T>>,
    claims: HashMap<K, (Digest, Option<Arc<T>>)>,
}

impl<K, T> Default for Claims<K, T> {
    fn default() -> Self {
        Self { shelf: Arc::default(), claims: HashMap::new() }
    }
}

impl<K: Hash + Eq, T> Claims<K, T> {
    fn new(shelf: &Arc<Shelf<T>>, keys: impl Iterator<Item = (K, Digest)>) -> Self {
        let keys: Vec<_> = keys.collect();
        let mut known = shelf.lock();
        known.retain(|_, thing| thing.strong_count() > 0);
        let claim = |(at, key)| (at, (key, known.get(&key).and_then(Weak::upgrade)));
        Self { shelf: shelf.clone(), claims: keys.into_iter().map(claim).collect() }
    }

    pub(super) fn found(&self, at: &K) -> Option<&Arc<T>> {
        self.claims.get(at)?.1.as_ref()
    }

    /// Offers a thing that had to be read to later documents.
    pub(super) fn keep(&self, at: &K, thing: T) -> Arc<T> {
        let thing = Arc::new(thing);
        if let Some((key, _)) = self.claims.get(at) {
            self.shelf.lock().insert(*key, Arc::downgrade(&thing));
        }
        thing
    }
}

/// `None` unless the mesh is rigid and lies plainly in outside files.
fn mesh_key(root: &json::Root, primitive: &json::Primitive) -> Option<Digest> {
    let json::Primitive { attributes, indices, mode, targets, extensions, .. } = primitive;
    if attributes.joints.is_some() || !targets.is_empty() || extensions.draco.is_some() {
        return None;
    }
    let mut sources = [None; 8];
    for (source, index) in sources.iter_mut().zip(attributes.all().into_iter().chain([*indices])) {
        let Some(index) = index else { continue };
        let it = root.accessors.get(index).filter(|it| it.sparse.is_none())?;
        let layout = (it.byte_offset, it.component_type, it.normalized, it.count, &it.shape);
        *source = Some((layout, view_key(root, it.buffer_view?)?));
    }
    Some(Digest::of_value(&(mode, sources)))
}

fn image_key(root: &json::Root, image: &json::Image) -> Option<Digest> {
    Some(Digest::of_value(&match image.buffer_view {
        Some(view) => view_key(root, view)?,
        None => (json::outside(&image.uri)?, [0, usize::MAX, 0]),
    }))
}

fn view_key(root: &json::Root, index: usize) -> Option<(&str, [usize; 3])> {
    let view = root.buffer_views.get(index).filter(|it| it.extensions.meshopt().is_none())?;
    let file = json::outside(&root.buffers.get(view.buffer)?.uri)?;
    Some((file, [view.byte_offset, view.byte_length, view.byte_stride]))
}
