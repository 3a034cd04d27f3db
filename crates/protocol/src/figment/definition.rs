//! What makes an entity a Figment.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    program::{DataSource, Rate},
    value::{AssetUrl, Change, Coordinate, Id, NonBlank, Number, Point, Text},
};

/// The JavaScript of a behaviour.
pub type BehaviorSource = Text<60_000>;

/// The parts, grips, properties and behaviour of a Figment.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    /// `ngram.figment/1`.
    #[schemars(extend("x-terse" = true))]
    pub protocol: Option<String>,
    /// What people call it.
    #[schemars(extend("x-terse" = true))]
    pub title: Option<Text<160>>,
    /// What it is for.
    #[schemars(extend("x-terse" = true))]
    pub description: Option<Text<2048>>,
    /// Such as 1.0.0.
    pub version: Option<NonBlank<40>>,
    /// name → entity id
    pub parts: Option<IndexMap<Id, Id>>,
    /// name → joint id
    pub joints: Option<IndexMap<Id, Id>>,
    /// name → {part, node, position, rotation}
    pub anchors: Option<IndexMap<Id, Anchor>>,
    /// name → {anchor, hand, radius, twoHand}
    pub grips: Option<IndexMap<Id, Grip>>,
    /// name → {type: number|boolean|string|color, value, min, max}
    pub properties: Option<IndexMap<Id, Property>>,
    /// name → {label}
    pub actions: Option<IndexMap<Id, ActionLabel>>,
    /// {source, hz}
    #[schemars(extend("x-brief" = true))]
    #[serde(default, skip_serializing_if = "Change::is_keep")]
    pub behavior: Change<Behavior>,
    /// {url} of its .blend file
    #[schemars(extend("x-brief" = true))]
    #[serde(default, skip_serializing_if = "Change::is_keep")]
    pub source: Change<SourceFile>,
}

impl Definition {
    /// Its behaviour, if it has one.
    pub fn behavior(&self) -> Option<&Behavior> {
        if let Change::Set(behavior) = &self.behavior { Some(behavior) } else { None }
    }

    /// Its `.blend` file, if it has one.
    pub fn source(&self) -> Option<&SourceFile> {
        if let Change::Set(source) = &self.source { Some(source) } else { None }
    }
}

/// A named pose on a Figment.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    /// The part that it is on. Defaults to `self`, the root.
    pub part: Option<Id>,
    /// A node of that part's model.
    pub node: Option<NonBlank<256>>,
    /// Its offset from there.
    pub position: Option<Point>,
    /// Its rotation from there.
    pub rotation: Option<Point>,
}

/// A place to hold a Figment.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Grip {
    /// The anchor that snaps to the hand.
    pub anchor: Id,
    /// Which hand fits. Defaults to either.
    pub hand: Option<GripHand>,
    /// How near the hand must be, in metres. Defaults to 0.3.
    pub radius: Option<Number<1, 200, 100>>,
    /// What a second hand does. Defaults to aim.
    pub two_hand: Option<TwoHand>,
}

/// Which hand fits a grip.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GripHand {
    /// Both do.
    Either,
    /// The left only.
    Left,
    /// The right only.
    Right,
}

/// What a second hand does to a held Figment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TwoHand {
    /// Points it.
    Aim,
    /// Resizes it.
    Scale,
}

/// A setting that people, the agent and the behaviour share.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Property {
    /// What it holds. Defaults to number.
    pub r#type: Option<PropertyType>,
    /// Its caption. Defaults to its name.
    pub label: Option<Text<80>>,
    /// Its value now.
    pub value: Option<PropertyValue>,
    /// Whether a person may change it. True by default.
    pub editable: Option<bool>,
    /// A number's least value.
    pub min: Option<Coordinate>,
    /// A number's greatest value.
    pub max: Option<Coordinate>,
    /// The step of a number's slider.
    pub step: Option<Number<1, 20_000_000_000, 1_000_000>>,
    /// A number's unit.
    pub unit: Option<Text<24>>,
}

/// What a property holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PropertyType {
    /// A number between its `min` and `max`.
    Number,
    /// True or false.
    Boolean,
    /// Free text.
    String,
    /// `#rrggbb`.
    Color,
}

/// The value of a property.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum PropertyValue {
    /// Text, or a colour.
    Text(Text<2048>),
    /// A number.
    Number(Coordinate),
    /// True or false.
    Boolean(bool),
}

/// Something that a Figment can be told to do.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ActionLabel {
    /// Its caption. Defaults to its name.
    pub label: Option<Text<80>>,
}

/// The program of a Figment.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Behavior {
    /// Body of a JavaScript function of `api` that returns {tick(), event(e)}.
    pub source: Option<BehaviorSource>,
    /// Steps a second.
    pub hz: Option<Rate>,
    /// A file to keep reading into api.data.
    pub data_source: Option<DataSource>,
}

/// The `.blend` file that a Figment was made from.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceFile {
    /// Where it is.
    pub url: AssetUrl,
    /// What to call it when it is saved. Defaults to `source.blend`.
    pub filename: Option<NonBlank<128>>,
}
