//! Quick objects and labels.

use ngram_protocol::{
    value::{Color, Coordinate, NonBlank, Number, Text},
    wire::{Primitive, Spot, Toy},
};
use schemars::JsonSchema;
use serde::Deserialize;

/// Drop a simple solid near your avatar. For exact placement or anything larger, use ar_world.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SpawnObject {
    /// Reuse to replace.
    pub object_id: NonBlank<80>,
    /// Its form.
    #[schemars(extend("x-terse" = true))]
    pub shape: Primitive,
    /// From your avatar.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub position: Spot,
    /// CSS colour.
    #[serde(default = "white")]
    pub color: Color,
    /// Metres across.
    #[serde(default = "hand_sized")]
    pub size: Number<3, 200, 100>,
    /// A caption.
    #[schemars(extend("x-terse" = true))]
    pub label: Option<NonBlank<160>>,
    /// It falls and collides.
    #[serde(default = "yes")]
    pub physics: bool,
}

/// Drop or toss a ball, die or marble that bounces and can be picked up.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SpawnToy {
    /// Reuse to replace.
    pub object_id: NonBlank<80>,
    /// Which toy.
    #[schemars(extend("x-terse" = true))]
    pub toy_type: Toy,
    /// From your avatar.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub position: Spot,
    /// CSS colour.
    pub color: Option<Color>,
    /// Starting velocity, m/s.
    pub impulse: Option<Velocity>,
}

/// Metres a second.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub struct Velocity {
    /// Right.
    #[schemars(extend("x-terse" = true))]
    pub x: Number<-20, 20>,
    /// Up.
    #[schemars(extend("x-terse" = true))]
    pub y: Number<-20, 20>,
    /// Towards the viewer.
    #[schemars(extend("x-terse" = true))]
    pub z: Number<-20, 20>,
}

/// Float lettering near your avatar. Only for words, never as a stand-in for an object.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SpawnText {
    /// Reuse to replace.
    pub object_id: NonBlank<80>,
    /// The words.
    #[schemars(extend("x-terse" = true))]
    pub text: NonBlank<2000>,
    /// From your avatar.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub position: Spot,
    /// CSS colour.
    #[serde(default = "white")]
    pub color: Color,
    /// Scale of the letters.
    #[serde(default = "legible")]
    pub size: Number<2, 40, 10>,
}

/// Remove one spawned object or world entity.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct RemoveObject {
    /// Its id.
    #[schemars(extend("x-terse" = true))]
    pub object_id: NonBlank<96>,
}

/// Remove everything that you spawned or drew. Use it when the user asks to tidy up.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ClearObjects {}

/// Pin a label to a point in the world: metres, Y up.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct DrawAnnotation {
    /// Reuse to replace.
    pub drawing_id: NonBlank<80>,
    /// The label.
    #[schemars(extend("x-terse" = true))]
    pub text: Text<1000>,
    /// Metres right.
    #[schemars(extend("x-terse" = true))]
    pub x: Coordinate,
    /// Metres up.
    #[schemars(extend("x-terse" = true))]
    pub y: Coordinate,
    /// Metres towards the viewer.
    #[schemars(extend("x-terse" = true))]
    pub z: Coordinate,
    /// CSS colour.
    #[serde(default = "white")]
    pub color: Color,
}

fn white() -> Color {
    Color::WHITE
}

fn hand_sized() -> Number<3, 200, 100> {
    Number::clamped(0.15)
}

fn legible() -> Number<2, 40, 10> {
    Number::clamped(1.0)
}

fn yes() -> bool {
    true
}
