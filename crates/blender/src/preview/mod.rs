//! Makes a revision's preview from what has changed since the last one.
//!
//! A preview is a glTF document whose buffers are blobs, named by their content. A worker sends
//! each mesh and picture once, and an [`Assembler`] remembers which blobs they became.

mod builder;
mod document;
mod motion;
mod paint;
mod scene;
mod stock;
mod warnings;
mod weld;

use std::{
    collections::{HashMap, HashSet},
    fs::{self, File},
    io::{self, Read},
    mem,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use ngram_model::limits::FILE_BYTES;
use ngram_protocol::blender::SceneObject;
use rayon::prelude::*;
use serde::Serialize;

use builder::Builder;
pub(crate) use document::{Document, Fresh};
use motion::Clip;
use paint::{Material, Picture};
pub(crate) use scene::Scene;
use scene::{Arrays, Paint};
use warnings::{Kind, Loss};
use weld::Primitive;

/// Why a scene makes no revision. It is raised in the script.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error(
        "the preview takes {} MiB, and the limit is {}. Use fewer subdivisions, smaller textures \
         or shared meshes.", .0.div_ceil(1 << 20), FILE_BYTES >> 20
    )]
    TooLarge(usize),
    #[error("Blender's description of the scene contradicts itself")]
    Inconsistent,
    #[error("the preview cannot be put together: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the preview cannot be put together: {0}")]
    Io(#[from] io::Error),
}

/// Where a worker writes the bulk of a [`Scene`].
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Files {
    arrays: PathBuf,
    /// A GLB of the whole scene.
    stock: PathBuf,
    /// A GLB of materials.
    swatches: PathBuf,
}

impl Files {
    pub(crate) fn within(folder: &Path) -> Self {
        let [arrays, stock, swatches] =
            ["arrays", "scene.glb", "swatches.glb"].map(|it| folder.join(it));
        Self { arrays, stock, swatches }
    }
}

pub(crate) struct Preview {
    /// The document.
    pub(crate) json: Vec<u8>,
    pub(crate) fresh: Fresh,
    /// Of the document and all its blobs.
    pub(crate) bytes: usize,
    pub(crate) triangles: u64,
    pub(crate) object_count: u64,
    pub(crate) objects: Vec<SceneObject>,
    pub(crate) warnings: Vec<String>,
}

/// What the last revision was made of. The worker keeps a matching list.
#[derive(Debug, Default)]
pub(crate) struct Assembler {
    /// `None` for one that is not a valid mesh.
    shapes: HashMap<u64, Option<Vec<Primitive>>>,
    pictures: HashMap<String, Picture>,
    swatches: HashMap<String, Material>,
    clips: Vec<Clip>,
}

impl Assembler {
    /// Blocks. After a refusal it is of no further use.
    pub(crate) fn assemble(
        &mut self,
        mut scene: Scene,
        files: &Files,
    ) -> Result<Preview, Unusable> {
        let (arrays, mut fresh) = (read_words(&files.arrays)?, Fresh::default());
        self.take_in(&mut scene, &arrays, files, &mut fresh)?;
        let mut losses = mem::take(&mut scene.losses);
        let matrices = arrays.matrices(scene.matrices)?;

        let mut builder;
        if scene.stock {
            let glb = fs::read(&files.stock)?.into();
            builder = Builder::new(self, &scene, Document::unpack(&glb, &mut fresh)?);
            builder.mend()?;
            builder.compare(&glb, &matrices);
        } else {
            builder = Builder::new(self, &scene, Document::new());
            builder.add_nodes(&matrices)?;
            for skin in &scene.skins {
                motion::add_skin(skin, &arrays, &mut builder.document, &mut fresh)?;
            }
            self.clips.iter().for_each(|clip| clip.add_to(&mut builder.document));
        }
        let json = serde_json::to_vec(&builder.document)?;
        let bytes = json.len() + builder.document.buffer_bytes();
        if bytes > FILE_BYTES {
            return Err(Unusable::TooLarge(bytes));
        }
        losses.append(&mut builder.losses);
        losses.extend((scene.triangles == 0).then(|| Loss::of(Kind::Empty, "")));

        let measures = arrays.get::<[[f32; 3]; 2]>(scene.measures)?;
        let object = |((name, kind), measures): (_, &[[f32; 3]; 2])| {
            let [location, dimensions] = measures.map(|vector| vector.map(shortest));
            SceneObject { name, kind, location, dimensions }
        };
        Ok(Preview {
            json,
            fresh,
            bytes,
            triangles: scene.triangles,
            object_count: scene.object_count,
            objects: scene.objects.into_iter().zip(measures).map(object).collect(),
            warnings: warnings::warnings(losses),
        })
    }

    /// Makes blobs of what is new, and forgets what the scene no longer uses.
    fn take_in(
        &mut self,
        scene: &mut Scene,
        arrays: &Arrays,
        files: &Files,
        fresh: &mut Fresh,
    ) -> Result<(), Unusable> {
        let welded = scene.shapes.par_iter().map(|(id, shape)| {
            let mut blobs = Fresh::default();
            weld::weld(shape, arrays, &mut blobs).map(|primitives| (*id, primitives, blobs))
        });
        for (id, primitives, blobs) in welded.collect::<Result<Vec<_>, _>>()? {
            self.shapes.insert(id, primitives);
            fresh.0.extend(blobs.0);
        }
        for (name, span) in scene.pictures.drain() {
            self.pictures
                .insert(name, Picture::new(Bytes::copy_from_slice(arrays.get(span)?), fresh));
        }
        if scene.swatches {
            self.swatches.extend(paint::swatches(&fs::read(&files.swatches)?.into(), fresh)?);
        }
        if let Some(clips) = scene.clips.take() {
            let clips = clips.into_iter().map(|clip| Clip::new(clip, arrays, fresh));
            self.clips = clips.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        }

        let shapes: HashSet<_> = scene.outfits.iter().map(|(id, _)| id).collect();
        self.shapes.retain(|id, _| shapes.contains(id));
        let mut names = HashSet::new();
        for paint in &scene.paints {
            match paint {
                Paint::Values(values) => names.extend(values.pictures()),
                Paint::Stock(name) => _ = names.insert(name),
            }
        }
        self.pictures.retain(|name, _| names.contains(name));
        self.swatches.retain(|name, _| names.contains(name));
        Ok(())
    }
}

fn read_words(path: &Path) -> io::Result<Arrays> {
    let mut file = File::open(path)?;
    let mut words = vec![0; file.metadata()?.len() as usize / 4];
    file.read_exact(bytemuck::cast_slice_mut(&mut words))?;
    // Writing over it next time would make some file systems put it on disk.
    fs::remove_file(path).map(|()| Arrays(words))
}

/// A single-precision number without the noise that widening it would show.
fn shortest(number: f32) -> f64 {
    number.to_string().parse().ok().filter(|it: &f64| it.is_finite()).unwrap_or(0.0)
}
