//! Why a mesh, a file or a name was refused.

use crate::limits::{PANORAMA_BYTES, PANORAMA_WIDTH};

/// Vertices and indices that do not make a mesh.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// Nothing to draw.
    #[error("the mesh has too few points to draw anything")]
    Empty,
    /// The position of this vertex is NaN or infinite.
    #[error("vertex {0} is not at a finite position")]
    NotFinite(usize),
    /// An index names no vertex.
    #[error("index {index} is out of range: the mesh has {vertices} vertices")]
    IndexOutOfRange {
        /// The index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// The last triangle or segment is incomplete.
    #[error("the number of indices, {indices}, is not a multiple of {corners}")]
    Incomplete {
        /// How many indices there are.
        indices: usize,
        /// How many each element takes.
        corners: usize,
    },
    /// The named attribute has more or fewer entries than there are positions.
    #[error("the mesh's {0} do not match its positions in number")]
    AttributeLength(&'static str),
}

/// A file that cannot become a model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are some other format.
    #[error("this is not a GLB or .gltf file of version 2; export the model as glTF Binary (.glb)")]
    NotGltf,
    /// The file is cut short, damaged or contradicts itself.
    #[error("the model is damaged: {0}; export it again")]
    Malformed(String),
    /// The file cannot be read without these extensions.
    #[error("the model requires {}, which is not supported; export it without", .0.join(" and "))]
    UnsupportedExtensions(Vec<String>),
    /// The file names another file, which was not given.
    #[error("the model needs the file {0:?}; put that beside it, or export a GLB that embeds it")]
    MissingFile(String),
    /// One of the [`limits`](crate::limits) is passed.
    #[error("the model has more than {limit} {what}; simplify it or split it up")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// An image cannot be decoded.
    #[error("an image cannot be read as PNG, JPEG or WebP: {0}")]
    Image(String),
}

/// A file that cannot become a panorama.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PanoramaError {
    /// The file has this many bytes.
    #[error(
        "the panorama's file has {0} bytes, and the limit is {PANORAMA_BYTES}; save it smaller"
    )]
    FileSize(usize),
    /// The picture has this width and height.
    #[error("the panorama is {0}x{1}, and may be at most {PANORAMA_WIDTH} wide; scale it down")]
    TooLarge(u32, u32),
    /// The picture has this width and height, which are not as 2 to 1.
    #[error("the picture is {0}x{1}; a panorama is equirectangular, twice as wide as it is high")]
    Shape(u32, u32),
    /// The file cannot be decoded.
    #[error("the panorama cannot be read as JPEG, PNG, WebP, HDR or EXR: {0}")]
    Unreadable(String),
}

/// A name that does not pick out one node.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NodeError {
    /// No node has this name; [`Model::names`](crate::Model::names) lists those that exist.
    #[error("no node is named {0:?}")]
    Missing(String),
    /// Several nodes have the name.
    #[error("{count} nodes are named {name:?}: {}; rename one, or name a parent", candidates.join(", "))]
    Ambiguous {
        /// The name.
        name: String,
        /// How many nodes have it.
        count: usize,
        /// The first few, each as its ancestors' names and its own, joined by ` > `.
        candidates: Vec<String>,
    },
}

/// What is left of one limit.
#[derive(Debug)]
pub(crate) struct Budget {
    what: &'static str,
    limit: usize,
    spent: usize,
}

impl Budget {
    pub(crate) fn new(limit: usize, what: &'static str) -> Self {
        Self { what, limit, spent: 0 }
    }

    pub(crate) fn for_textures() -> Self {
        Self::new(crate::limits::TEXTURE_BYTES, "bytes of decoded images")
    }

    pub(crate) fn for_file() -> Self {
        Self::new(crate::limits::FILE_BYTES, "bytes")
    }

    /// Pays for `count` things at `each`.
    pub(crate) fn spend(&mut self, count: usize, each: usize) -> Result<(), LoadError> {
        self.spent = self.spent.saturating_add(count.saturating_mul(each));
        if self.spent > self.limit {
            return Err(LoadError::TooLarge { what: self.what, limit: self.limit });
        }
        Ok(())
    }
}
