//! Decodes each file once, however many assets show it, and bounds the memory of all together.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
};

use ngram_model::{Cache, Digest, Image, LoadError, Mesh, Model, Part, Vertices};
use ngram_protocol::world::AssetFormat;
use parking_lot::Mutex;

/// Bytes of all the models that are in use, once decoded.
const MOST_BYTES: usize = 2 << 30;

/// The digest of each file of a model, unless it could not be had.
type Content = Vec<Option<Digest>>;
type Key = (AssetFormat, Content);

/// Keeps no model alive.
pub(crate) struct Models {
    /// Each with its bytes.
    known: Mutex<HashMap<Key, (Weak<Model>, usize)>>,
    /// Lets one revision of a model share what has not changed with the one before.
    pub(crate) cache: Cache,
    limit: usize,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum DecodeError {
    #[error(transparent)]
    Invalid(#[from] LoadError),
    #[error(
        "with it the world's models would take {} MiB, and the limit is {} MiB; delete some \
        assets or shrink their textures, then retry", .total >> 20, .limit >> 20
    )]
    Full { total: usize, limit: usize },
}

impl Default for Models {
    fn default() -> Self {
        Self { known: Mutex::default(), cache: Cache::default(), limit: MOST_BYTES }
    }
}

impl Models {
    /// A picture as a model. Blocks while it decodes.
    pub(crate) fn picture(&self, file: &[u8]) -> Result<Arc<Model>, DecodeError> {
        self.share(AssetFormat::Image, vec![Some(Digest::of(file))], || Model::from_picture(file))
    }

    /// The model that is in use for files with this content, or else the one that `decode` makes.
    pub(crate) fn share(
        &self,
        format: AssetFormat,
        content: Content,
        decode: impl FnOnce() -> Result<Model, LoadError>,
    ) -> Result<Arc<Model>, DecodeError> {
        let key = (format, content);
        let find = |known: &HashMap<Key, (Weak<Model>, _)>| known.get(&key)?.0.upgrade();
        if let Some(model) = find(&self.known.lock()) {
            return Ok(model);
        }
        let model = Arc::new(decode()?);
        let bytes = weigh(model.parts());

        let mut known = self.known.lock();
        if let Some(decoded_meanwhile) = find(&known) {
            return Ok(decoded_meanwhile);
        }
        known.retain(|_, (model, _)| model.strong_count() > 0);
        let total = bytes + known.values().map(|(_, bytes)| bytes).sum::<usize>();
        if total > self.limit {
            return Err(DecodeError::Full { total, limit: self.limit });
        }
        known.insert(key, (Arc::downgrade(&model), bytes));
        Ok(model)
    }
}

/// Bytes of memory. A mesh or an image that several parts share counts once.
fn weigh(parts: &[Part]) -> usize {
    let images = parts.iter().flat_map(|part| part.material.textures()).map(|it| &it.image);
    size_of_val(parts)
        + distinct(parts.iter().map(|part| &part.mesh)).map(weigh_mesh).sum::<usize>()
        + distinct(images).map(weigh_image).sum::<usize>()
}

fn distinct<'a, T: 'a>(all: impl Iterator<Item = &'a Arc<T>>) -> impl Iterator<Item = &'a T> {
    let mut seen = HashSet::new();
    all.filter(move |it| seen.insert(Arc::as_ptr(it))).map(|it| &**it)
}

fn weigh_mesh(mesh: &Mesh) -> usize {
    let Vertices { positions, normals, uvs, colors } = mesh.vertices();
    size_of_val(&**positions)
        + size_of_val(&**normals)
        + uvs.iter().map(|set| size_of_val(&**set)).sum::<usize>()
        + size_of_val(&**colors)
        + size_of_val(mesh.indices())
}

/// Four bytes a pixel, and a third more for the mipmaps that drawing adds.
fn weigh_image(image: &Image) -> usize {
    image.width() as usize * image.height() as usize * 16 / 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_that_does_not_fit_is_refused_until_another_goes() {
        let models = Models { limit: 30_000, ..Models::default() };
        let decode = |width| {
            let mut png = std::io::Cursor::new(Vec::new());
            image::RgbImage::new(width, 64).write_to(&mut png, image::ImageFormat::Png).unwrap();
            models.picture(png.get_ref())
        };
        let first = [decode(64).unwrap(), decode(64).unwrap()];
        assert!(matches!(decode(65), Err(DecodeError::Full { .. })));
        drop(first);
        assert!(decode(65).is_ok());
    }
}
