//! Quick objects and labels.

use ngram_protocol::{
    value::{Color, Coordinate, NonBlank, Number, Text},
    wire::{Primitive, Spot, Toy},
};
use schemars::JsonSchema;
use serde::Deserialize;

/// Drop a simple solid near your body. For exact placement or anything larger, use ar_world.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SpawnObject {
    /// Your name for it; reusing one replaces it.
    pub object_id: NonBlank<80>,
    /// Its form.
    pub shape: Primitive,
    /// Relative to you.
    #[serde(default)]
    pub position: Spot,
    /// Any CSS colour.
    #[serde(default = "white")]
    pub color: Color,
    /// Metres.
    #[serde(default = "hand_sized")]
    pub size: Number<3, 200, 100>,
    /// A caption.
    pub label: Option<NonBlank<160>>,
    /// It falls and collides.
    #[serde(default = "yes")]
    pub physics: bool,
}

/// Drop or toss a ball, die or marble that bounces and can be picked up.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SpawnToy {
    /// Your name for it; reusing one replaces it.
    pub object_id: NonBlank<80>,
    /// Which toy.
    pub toy_type: Toy,
    /// Relative to you.
    #[serde(default)]
    pub position: Spot,
    /// Any CSS colour.
    pub color: Option<Color>,
    /// Starting velocity, m/s.
    pub impulse: Option<Velocity>,
}

/// Metres a second.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub struct Velocity {
    /// Right.
    pub x: Number<-20, 20>,
    /// Up.
    pub y: Number<-20, 20>,
    /// Towards the viewer.
    pub z: Number<-20, 20>,
}

/// Float lettering near your body. Only for words, never as a stand-in for an object.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SpawnText {
    /// Your name for it; reusing one replaces it.
    pub object_id: NonBlank<80>,
    /// The words.
    pub text: NonBlank<2000>,
    /// Relative to you.
    #[serde(default)]
    pub position: Spot,
    /// Any CSS colour.
    #[serde(default = "white")]
    pub color: Color,
    /// Its height.
    #[serde(default = "legible")]
    pub size: Number<2, 40, 10>,
}

/// Remove one spawned object or world entity.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct RemoveObject {
    /// Its id.
    pub object_id: NonBlank<96>,
}

/// Remove everything that you spawned or drew. Use it when the user asks to tidy up.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ClearObjects {}

/// Pin a label to a point in the world.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct DrawAnnotation {
    /// Your name for it; reusing one replaces it.
    pub drawing_id: NonBlank<80>,
    /// The label.
    pub text: Text<1000>,
    /// Metres right.
    pub x: Coordinate,
    /// Metres up.
    pub y: Coordinate,
    /// Metres towards the viewer.
    pub z: Coordinate,
    /// Any CSS colour.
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
