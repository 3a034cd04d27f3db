//! The first message of a connection: what body the agent wears.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::VoiceConfig;
use crate::program::Data;

/// `shell:config`, from the gateway to a surface that has just connected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum Greeting {
    /// The only greeting.
    #[serde(rename = "shell:config")]
    ShellConfig {
        /// The body to show.
        shell: Shell,
    },
}

/// A body and its habits.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Shell {
    /// Names it in addresses.
    pub slug: String,
    /// What people call it.
    pub name: String,
    /// `default`, or the address of a model.
    pub model: Option<String>,
    /// Its size; 1 is as authored.
    pub scale: Option<f64>,
    /// Its animations.
    pub animation_pack: Option<AnimationPack>,
    /// How it sounds, unless an utterance says otherwise. An addition of ours.
    pub voice: Option<VoiceConfig>,
    /// The names of its sets of habits.
    pub behavior_pack: Vec<String>,
    /// The habits themselves.
    pub behaviors: Vec<Habit>,
}

/// A body's animations.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum AnimationPack {
    /// A built-in set, such as `standard`.
    Named(String),
    /// A clip for each state.
    Clips(IndexMap<String, String>),
}

/// Something that the body does unasked.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Habit {
    /// Unique among habits.
    pub id: String,
    /// What it is for.
    pub description: Option<String>,
    /// What sets it off.
    pub trigger: HabitStep,
    /// A higher one mutes lower ones for a while.
    pub priority: Option<f64>,
    /// Seconds before it can fire again.
    pub cooldown: Option<f64>,
    /// `reflexive`, `reactive` or `deliberative`.
    pub mode: Option<String>,
    /// What the body does.
    pub action: Option<HabitStep>,
    /// What the agent is told, when it is deliberative.
    pub prompt: Option<String>,
    /// Whether it fires.
    pub enabled: Option<bool>,
}

/// A habit's trigger or action.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct HabitStep {
    /// Its kind.
    pub r#type: String,
    /// The settings of that kind.
    pub params: Data,
}
