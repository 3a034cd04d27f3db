//! What an entity looks like, in its own space and in the terms of a renderer.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{Hash, Matrix, Rgb};

/// All that is drawn for an entity.
#[skip_serializing_none]
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Look {
    /// Its meshes.
    pub parts: Vec<Part>,
    /// The surfaces that those refer to.
    pub paints: Vec<Paint>,
    /// Its words.
    pub labels: Vec<Label>,
    /// Its light.
    pub lamp: Option<Lamp>,
    /// How its parts move. With one, each part is placed by its node.
    pub rig: Option<Rig>,
}

/// A mesh in a paint.
#[skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
pub struct Part {
    /// A blob of [`Arrays`].
    pub mesh: Hash,
    /// Its place in the look's `paints`.
    pub paint: usize,
    /// From the mesh's space to the entity's, or to its node's.
    pub matrix: Matrix,
    /// It is drawn once at each of these offsets, which are flat triples.
    pub copies: Option<Vec<f32>>,
    /// How it follows the look's rig.
    pub binding: Option<Binding>,
}

/// The head of a blob of arrays: its length as a `u32`, this as JSON padded to four bytes, and then
/// each array in turn. All numbers take four bytes: `index` has `u32`, and the others `f32`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Arrays {
    /// The indices to an element: 1 for points, 2 for lines and 3 for triangles.
    pub corners: usize,
    /// Those that are not empty.
    pub arrays: Vec<Array>,
}

/// One array of a blob.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Array {
    /// As three.js names the attribute. `morph:position` and `morph:normal` come once a target.
    pub name: &'static str,
    /// Numbers to a vertex.
    pub width: usize,
    /// Numbers in all.
    pub length: usize,
}

/// A surface, as glTF has it.
#[skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Paint {
    /// Its base colour.
    pub color: Rgb,
    /// Its alpha.
    pub opacity: f32,
    /// Whether what lies behind shows through.
    pub blend: bool,
    /// It is absent wherever alpha is below this.
    pub cutoff: f32,
    /// From 0 to 1.
    pub metalness: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The light that it gives off.
    pub emissive: Rgb,
    /// The share of light that passes through.
    pub transmission: f32,
    /// Whether it ignores light.
    pub unlit: bool,
    /// Whether it shows from behind.
    pub double_sided: bool,
    /// How far the normal map tilts it.
    pub normal_scale: f32,
    /// How much the occlusion map counts.
    pub occlusion: f32,
    /// Its textures.
    pub maps: Vec<Map>,
}

/// An image on a surface.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Map {
    /// What it is for.
    pub role: Role,
    /// A PNG, JPEG or WebP.
    pub image: Hash,
    /// Which set of texture coordinates it follows.
    pub channel: u8,
    /// A 3 × 3 matrix for those, column by column.
    pub transform: [f32; 9],
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Whether pixels stay square when enlarged.
    pub pixelated: bool,
}

/// What a texture is for.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Colour and alpha.
    Color,
    /// Roughness in green, metalness in blue.
    MetalRough,
    /// Tangent-space normals.
    Normal,
    /// Light given off.
    Emissive,
    /// Surrounding light, in red.
    Occlusion,
}

/// What lies beyond a texture's edge.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Wrap {
    /// The edge's own colour.
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, flipped.
    Mirror,
}

/// Words on a card. Lengths without a unit are in heights of a line.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    /// The words, already wrapped.
    pub lines: Vec<String>,
    /// Their colour.
    pub color: Rgb,
    /// The colour of their outline or plate.
    pub backing: Rgb,
    /// From 0 to 1.
    pub opacity: f32,
    /// The width and height of the words.
    pub text: [f32; 2],
    /// Those of the whole card. The words are at its top, with the same margin on either side.
    pub card: [f32; 2],
    /// The margin above the words.
    pub margin: f32,
    /// How far the card's middle is above its place.
    pub rise: f32,
    /// Where it stands.
    pub mount: Mount,
}

/// Where a label stands.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Mount {
    /// At the entity's origin, facing the camera, with an outline.
    Floating {
        /// In metres.
        line_height: f32,
    },
    /// Above the origin, on a plate with a line down to it. It shows through things.
    Callout {
        /// In metres.
        line_height: f32,
    },
    /// Flat, as large as fits a rectangle.
    Flat {
        /// Places a square of side 1 in XY as that rectangle.
        matrix: Matrix,
    },
}

/// A point light at the entity's origin.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Lamp {
    /// Its colour.
    pub color: Rgb,
    /// In candela.
    pub intensity: f32,
    /// Where it has faded to nothing.
    pub range: f32,
}

/// A model's nodes, and the animation that loops on them.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Rig {
    /// From the model's space to the entity's.
    pub matrix: Matrix,
    /// A blob of JSON: a [`Skeleton`].
    pub skeleton: Hash,
}

/// How a part follows a rig.
#[skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
pub struct Binding {
    /// The node that carries it.
    pub node: usize,
    /// The skin that bends it.
    pub skin: Option<usize>,
    /// A blob of [`Arrays`] with its bones and morph targets.
    pub deform: Option<Hash>,
    /// The weights of those targets at rest.
    pub weights: Vec<f32>,
}

/// What moves in a model.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Skeleton {
    /// Each after its parent.
    pub nodes: Vec<Node>,
    /// The skins.
    pub skins: Vec<Skin>,
    /// The length of the animation.
    pub seconds: f32,
    /// The animation.
    pub tracks: Vec<Track>,
}

/// A node at rest.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Node {
    /// Its parent.
    pub parent: Option<usize>,
    /// In its parent's space.
    pub position: [f32; 3],
    /// `[x, y, z, w]`.
    pub rotation: [f32; 4],
    /// A factor for each axis.
    pub scale: [f32; 3],
}

/// The nodes that bend a mesh.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Skin {
    /// Those nodes.
    pub joints: Vec<usize>,
    /// For each, from the mesh's space to its own.
    pub unbind: Vec<Matrix>,
}

/// How one property of one node changes.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Track {
    /// The node.
    pub node: usize,
    /// The property.
    pub property: Property,
    /// Whether it jumps from key to key.
    pub stepped: bool,
    /// In seconds.
    pub times: Vec<f32>,
    /// As many to a key as the property has.
    pub values: Vec<f32>,
}

/// What can change about a node, as three.js names it.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Property {
    /// Its position.
    Position,
    /// Its rotation.
    Quaternion,
    /// Its scale.
    Scale,
    /// The weights of its morph targets.
    MorphTargetInfluences,
}
