//! The parts of an entity that give it a place and a look.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    defaults::with_defaults,
    limits,
    value::{AssetUrl, Color, Coordinate, Extent, Fraction, List, Number, Point, Size, Text},
};

/// `[0, 0, 0]`.
pub const ORIGIN: Point = [Number::clamped(0.0); 3];
/// The size of a shape or a collider that was given none.
pub const DEFAULT_SIZE: Size = [Number::clamped(0.2); 3];

with_defaults! {
    /// A pose and a scale.
    pub struct Transform, given as TransformPatch {
        /// Metres.
        position: Point = ORIGIN,
        /// Euler angles in radians, XYZ.
        rotation: Point = ORIGIN,
        /// A factor for each axis.
        scale: Size = [Number::clamped(1.0); 3],
    }
}

with_defaults! {
    /// How a surface answers light.
    pub struct Material, given as MaterialPatch {
        /// Base colour.
        color: Color = Color::hex(0x6e7dff),
        /// 0 is a mirror, 1 is matt.
        roughness: Fraction = Number::clamped(0.28),
        /// 1 is bare metal.
        metalness: Fraction = Number::clamped(0.25),
        /// 0 is invisible.
        opacity: Fraction = Number::clamped(1.0),
        /// The colour of its glow.
        emissive: Color = Color::hex(0),
        /// The strength of its glow, or of a light.
        glow: Number<0, 20> = Number::clamped(0.0),
    }
}

/// The form of a shape entity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// A cuboid.
    #[default]
    Box,
    /// Stretched along each axis by its size.
    Sphere,
    /// Stands on Y.
    Cylinder,
    /// Stands on Y, tip up.
    Cone,
    /// Lies in the XY plane.
    Torus,
    /// Triangles, from `vertices` and `indices`.
    Mesh,
    /// One polyline through `vertices`.
    Line,
}

/// Points as flat `x, y, z` triples.
pub type Vertices = List<Number<-100, 100>, 6, { 3 * limits::VERTICES }>;
/// Three vertex numbers for each triangle.
pub type Indices = List<u32, 3, { limits::INDICES }>;
/// Where each copy of a shape stands.
pub type Instances = List<Point, 1, { limits::INSTANCES }>;

/// The form and size of an entity.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Geometry {
    /// Its form.
    pub shape: Shape,
    /// Its full extents.
    pub size: Size,
    /// The points of a mesh or a line.
    pub vertices: Option<Vertices>,
    /// The triangles of a mesh.
    pub indices: Option<Indices>,
    /// Where its copies stand.
    pub instances: Option<Instances>,
}

impl Default for Geometry {
    fn default() -> Self {
        Self {
            shape: Shape::Box,
            size: DEFAULT_SIZE,
            vertices: None,
            indices: None,
            instances: None,
        }
    }
}

/// The fields of [`Geometry`] that a caller gave.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GeometryPatch {
    /// Its form. Defaults to box.
    pub shape: Option<Shape>,
    /// Full extents in metres. Meshes and lines ignore it.
    #[schemars(extend("default" = DEFAULT_SIZE))]
    pub size: Option<Size>,
    /// For a mesh or a line: flat x, y, z triples.
    pub vertices: Option<Vertices>,
    /// For a mesh: three vertex numbers a triangle.
    pub indices: Option<Indices>,
    /// Draw one copy at each of these local offsets.
    pub instances: Option<Instances>,
}

/// What a person can do with a control.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ControlType {
    /// Reports `max` when pressed.
    Button,
    /// Flips between `min` and `max`.
    Toggle,
    /// Moves between `min` and `max` by `step`.
    Slider,
}

with_defaults! {
    /// A button, toggle or slider.
    pub struct Control, given as ControlPatch {
        /// What a person can do with it.
        r#type: ControlType = ControlType::Button,
        /// Its caption. The entity's name if omitted.
        label: Text<80> = Text::default(),
        /// Its least value.
        min: Coordinate = Number::clamped(0.0),
        /// Its greatest value.
        max: Coordinate = Number::clamped(1.0),
        /// What a slider snaps to.
        step: Number<1, 200_000_000, 10_000> = Number::clamped(0.01),
        /// Its value now. `min` if omitted.
        value: Coordinate = Number::clamped(0.0),
    }
}

/// What an asset's file holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AssetFormat {
    /// A binary glTF model.
    #[default]
    Glb,
    /// A PNG, JPEG or WebP, shown on an unlit plane that faces +Z.
    Image,
}

/// A model or picture from a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Asset {
    /// Where the file is.
    pub url: AssetUrl,
    /// What it holds.
    pub format: AssetFormat,
    /// Its longest side when normalised, otherwise its scale.
    pub fit: Extent,
    /// Whether it is centred and sized to `fit`.
    pub normalize: bool,
    /// Whether it keeps its own materials, or wears the entity's.
    pub preserve_materials: bool,
}

/// The fields of [`Asset`] that a caller gave.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AssetPatch {
    /// Where the file is. Required for a new asset.
    pub url: Option<AssetUrl>,
    /// What it holds. Defaults to glb.
    pub format: Option<AssetFormat>,
    /// Its longest side in metres when normalised, otherwise its scale. Defaults to 1.
    pub fit: Option<Extent>,
    /// Centre it and size it to `fit`. True by default; false keeps its own origin and size.
    pub normalize: Option<bool>,
    /// Keep its own materials. True unless the entity is given a colour or a finish.
    pub preserve_materials: Option<bool>,
}

/// How words are set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TextStyle {
    /// The letters alone.
    Plain,
    /// On a plate that points at the entity's origin.
    Callout,
}

with_defaults! {
    /// Words that face the camera.
    pub struct Lettering, given as LetteringPatch {
        /// The words. A line break starts a new line.
        content: Text<{ limits::TEXT_CHARS }> = Text::default(),
        /// How they are set.
        style: TextStyle = TextStyle::Plain,
    }
}
