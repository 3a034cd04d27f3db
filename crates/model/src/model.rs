//! A tree of named nodes and the parts that they draw.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use crate::rig::Rig;
use crate::{AlphaMode, Bounds, Gltf, Image, LoadError, Material, Mesh, NodeError, Shape, Texture};

/// How many namesakes an error lists, and how many names of each one's path.
const LISTED: usize = 8;

/// One mesh in one material, placed in its model.
#[derive(Debug, Clone)]
pub struct Part {
    /// The geometry.
    pub mesh: Arc<Mesh>,
    /// The surface.
    pub material: Arc<Material>,
    /// From the mesh's space to the model's.
    pub matrix: Mat4,
}

impl Part {
    /// The exact box around `parts` once their model is moved by `matrix`.
    pub fn bounds_of(parts: &[Self], matrix: Mat4) -> Option<Bounds> {
        Bounds::of_all(parts.iter().map(|part| part.mesh.bounds_under(matrix * part.matrix)))
    }
}

/// A place in a model's tree.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The name exactly as authored.
    pub name: Option<String>,
    /// The parent's place in [`Model::nodes`].
    pub parent: Option<usize>,
    /// From the node's space to the model's.
    pub matrix: Mat4,
    /// Which of [`Model::parts`] the node and its descendants draw.
    pub parts: Range<usize>,
    /// Whether it or an ancestor has the custom property `intended`: it is meant to be as it is.
    pub intended: bool,
}

/// A loaded file, posed at rest. It may have no parts, as an empty scene has none.
#[derive(Debug, Clone, Default)]
pub struct Model {
    nodes: Vec<Node>,
    parts: Vec<Part>,
    bounds: Option<Bounds>,
    rig: Option<Rig>,
    warnings: Vec<String>,
}

impl Model {
    pub(crate) fn new(
        nodes: Vec<Node>,
        parts: Vec<Part>,
        rig: Option<Rig>,
        warnings: Vec<String>,
    ) -> Self {
        Self { bounds: Part::bounds_of(&parts, Mat4::IDENTITY), nodes, parts, rig, warnings }
    }

    /// Reads the default scene of a glTF file that holds all its data. For others, see [`Gltf`].
    pub fn from_glb(bytes: &[u8]) -> Result<Self, LoadError> {
        Gltf::parse(bytes)?.load(|_| None)
    }

    /// Shows a PNG, JPEG or WebP on an unlit plane: centred, one metre wide and facing +Z.
    pub fn from_picture(bytes: &[u8]) -> Result<Self, LoadError> {
        let image = Image::decode(bytes)?;
        let height = image.height() as f32 / image.width() as f32;
        let material = Material {
            alpha_mode: if image.is_opaque() { AlphaMode::Opaque } else { AlphaMode::Blend },
            base_color_texture: Some(Texture::new(Arc::new(image))),
            ..Material::unlit(Vec3::ONE)
        };
        let matrix = Mat4::from_scale(Vec3::new(1.0, height, 1.0));
        let part = Part { mesh: Shape::Plane.mesh(), material: Arc::new(material), matrix };
        Ok(Self::new(Vec::new(), vec![part], None, Vec::new()))
    }

    /// Every node, depth first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Everything that is drawn, in the order of the nodes.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The same parts, this long after the animation first began. It loops.
    pub fn parts_at(&self, seconds: f64) -> Cow<'_, [Part]> {
        let Some(rig) = &self.rig else { return Cow::Borrowed(&self.parts) };
        let posed = rig.pose_at(seconds).into_iter().zip(&self.parts);
        posed
            .map(|((mesh, matrix), it)| Part { mesh, matrix, material: it.material.clone() })
            .collect()
    }

    /// How it moves, if the file has an animation. Of several, this is the first.
    pub fn rig(&self) -> Option<&Rig> {
        self.rig.as_ref()
    }

    /// What the file has and the model lacks, such as an image that could not be read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of the nodes that have one, repeats included.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| node.name.as_deref())
    }

    /// The one node with exactly this name.
    pub fn node(&self, name: &str) -> Result<&Node, NodeError> {
        let named: Vec<_> = self.nodes.iter().filter(|n| n.name.as_deref() == Some(name)).collect();
        match named[..] {
            [] => Err(NodeError::Missing(name.to_owned())),
            [node] => Ok(node),
            _ => Err(NodeError::Ambiguous {
                name: name.to_owned(),
                count: named.len(),
                candidates: named.iter().take(LISTED).map(|node| self.path(node)).collect(),
            }),
        }
    }

    /// What the one node with exactly this name draws, with its descendants.
    pub fn parts_of(&self, name: &str) -> Result<&[Part], NodeError> {
        Ok(&self.parts[self.node(name)?.parts.clone()])
    }

    /// The exact box around the model.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// The exact box around the model once moved.
    pub fn bounds_under(&self, matrix: Mat4) -> Option<Bounds> {
        Part::bounds_of(&self.parts, matrix)
    }

    /// The matrix that centres the model and makes its longest side one metre.
    pub fn normalizing_matrix(&self) -> Mat4 {
        self.bounds.map_or(Mat4::IDENTITY, |bounds| {
            let longest = bounds.size().max_element();
            let scale = if longest.is_normal() { longest.recip() } else { 1.0 };
            Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-bounds.center())
        })
    }

    fn path(&self, node: &Node) -> String {
        let lineage = std::iter::successors(Some(node), |node| self.nodes.get(node.parent?));
        let mut names: Vec<_> = lineage.filter_map(|n| n.name.as_deref()).take(LISTED).collect();
        names.reverse();
        names.join(" > ")
    }
}
