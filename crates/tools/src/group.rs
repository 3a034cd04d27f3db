//! The groups that tools come in.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// What a tool is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// Building the world and looking at it.
    World,
    /// Modelling in Blender.
    Blender,
    /// Entities with grips and behaviour.
    Figments,
    /// Quick objects and labels.
    Objects,
    /// The agent's body.
    Body,
    /// Panels and media.
    Panels,
}

impl Group {
    /// Every group, in the order of the tool list.
    pub const ALL: [Self; 6] =
        [Self::World, Self::Blender, Self::Figments, Self::Objects, Self::Body, Self::Panels];

    /// The word that a person picks it by.
    pub const fn name(self) -> &'static str {
        match self {
            Self::World => "world",
            Self::Blender => "blender",
            Self::Figments => "figments",
            Self::Objects => "objects",
            Self::Body => "body",
            Self::Panels => "panels",
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Group {
    type Err = UnknownGroup;

    fn from_str(word: &str) -> Result<Self, UnknownGroup> {
        let named = |group: &Self| group.name().eq_ignore_ascii_case(word.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| UnknownGroup(word.into()))
    }
}

/// A word that names no [`Group`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "there is no group of tools called {0:?}; the groups are {all}",
    all = Group::ALL.map(Group::name).join(", ")
)]
pub struct UnknownGroup(String);
