//! Putting an entity somewhere by its relation to another.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::value::{Extent, Id, Number, Size};

/// Where to put an entity, and how large to make it.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Placement {
    /// The entity.
    pub id: Id,
    /// An entity to rest it on, or "floor". It is centred there unless it is over it already.
    pub on: Option<Id>,
    /// An entity to slide it up to.
    pub against: Option<Id>,
    /// Which side of that. By default, the one that it is on.
    pub side: Option<Side>,
    /// Metres to leave between it and `against`, or else `on`.
    #[schemars(extend("x-unlisted" = true))]
    pub gap: Option<Number<0, 100>>,
    /// First scale it evenly: to this longest side in metres, or to fill this [x,y,z] box.
    pub fit: Option<Fit>,
}

/// A side of something, along the world's axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Towards -X.
    Left,
    /// Towards +X.
    Right,
    /// Towards +Z.
    Front,
    /// Towards -Z.
    Back,
    /// Underneath.
    Bottom,
}

/// A size to scale something to, keeping its proportions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Fit {
    /// Its longest side.
    Longest(Extent),
    /// A box along the world's axes that it just fits in.
    Within(Size),
}
