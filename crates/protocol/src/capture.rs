//! Pictures of the world: what to ask for, and what comes back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::value::{
    Coordinate, Count, Distance, Id, List, NonBlank, Number, OptionConflict, Point,
};

/// How to picture the world. Coordinates are metres, Y up.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CaptureOptions {
    /// Entity id to frame, from ar_world observe.
    pub target: Option<Id>,
    /// Name of a mesh inside the target, for a close-up.
    pub node: Option<NonBlank<160>>,
    /// One picture each, up to 4, along world axes: front looks from +Z, right from +X.
    pub views: Option<List<View, 1, 4>>,
    /// Camera position [x,y,z].
    ///
    /// Overrides `orbit` and the direction of `views`.
    pub position: Option<Point>,
    /// Point to aim at.
    pub look_at: Option<Point>,
    /// [azimuth, elevation] in degrees; [0,0] is front.
    pub orbit: Option<Orbit>,
    /// Metres from the subject. By default it fills the frame.
    pub distance: Option<Distance>,
    /// orthographic is best for comparing sizes.
    pub projection: Option<Projection>,
    /// Pixels on the longer side.
    #[schemars(extend("default" = CaptureOptions::default().size()))]
    pub size: Option<Count<256, 1536>>,
    /// Hide everything but the target.
    pub isolate: Option<bool>,
    /// scene (default): real lighting. studio: neutral light. clay: shape only. wireframe: edges.
    pub style: Option<Style>,
    /// Outline the physics colliders.
    pub include_colliders: Option<bool>,
    /// Write ids on things, and a scale. With isolate, a model's mesh names.
    pub labels: Option<bool>,
    /// All views in one captioned image; by default front, right, top, perspective.
    pub sheet: Option<bool>,
}

impl CaptureOptions {
    /// Pixels on the longer side.
    pub fn size(&self) -> u32 {
        self.size.map_or(1024, Count::get)
    }

    /// Checks the rules that span several options.
    pub fn check(&self) -> Result<(), OptionConflict> {
        let (option, reason) = if self.target.is_none() && self.node.is_some() {
            ("node", "a node is part of an entity, so `target` must name that entity")
        } else if self.target.is_none() && self.isolate == Some(true) {
            ("isolate", "`target` must name the entity to isolate")
        } else if self.position.is_some() && self.position == self.look_at {
            ("lookAt", "the camera cannot look at its own position")
        } else {
            return Ok(());
        };
        Err(OptionConflict { option, reason })
    }
}

/// A direction around a subject, in degrees: azimuth, then elevation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Orbit(pub Coordinate, pub Number<-90, 90>);

/// Where a camera stands, along the world's axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// On +Z.
    Front,
    /// On −Z.
    Back,
    /// On −X.
    Left,
    /// On +X.
    Right,
    /// On +Y.
    Top,
    /// On −Y.
    Bottom,
    /// In front, to the right and above.
    Perspective,
}

/// How a capture maps directions to pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Projection {
    /// Like a camera.
    #[default]
    Perspective,
    /// Parallel lines stay parallel.
    Orthographic,
}

/// The lights and materials of a capture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// The world as it is lit.
    #[default]
    Scene,
    /// Neutral lights and reflections.
    Studio,
    /// Studio lights, and one grey material on everything.
    Clay,
    /// The edges of triangles.
    Wireframe,
}

/// The result of a capture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capture {
    /// Always true.
    pub ok: bool,
    /// Always `spatial-render`.
    pub source: String,
    /// Always false: only virtual content is drawn.
    pub physical_camera: bool,
    /// The entity that was framed.
    pub target: Option<Id>,
    /// The world's revision.
    pub revision: u64,
    /// When, in ISO 8601.
    pub captured_at: String,
    /// Its lights and materials.
    pub style: Style,
    /// Whether everything but the target was hidden.
    pub isolated: bool,
    /// Pixels on each image's longer side.
    pub size: Option<u32>,
    /// The size in metres of what was framed, along the world's axes.
    pub dimensions: Option<[f64; 3]>,
    /// One for each view, in order.
    pub cameras: Vec<CameraPose>,
    /// One for each view, or one sheet of them all.
    pub images: Vec<CapturedImage>,
}

/// Where one picture was taken from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CameraPose {
    /// In metres.
    pub position: [f64; 3],
    /// `[x, y, z, w]`.
    pub quaternion: [f64; 4],
    /// Its projection.
    pub projection: Projection,
    /// The named view, or none for the user's own.
    pub angle: Option<View>,
}

/// One picture, as the wire carries it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CapturedImage {
    /// A base64 `data:` URL.
    pub url: String,
    /// What it shows.
    #[serde(default)]
    pub label: String,
}
