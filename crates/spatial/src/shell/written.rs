//! The fields of `shell.yaml`. Those that nothing here uses are read too, so that files made for
//! other gateways fit.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Written {
    pub(super) name: Option<String>,
    pub(super) description: Option<String>,
    pub(super) prompt: Option<String>,
    pub(super) model: Option<String>,
    pub(super) scale: Option<f64>,
    pub(super) animation_pack: Option<Animations>,
    pub(super) behavior_pack: Option<Vec<String>>,
    pub(super) voice: Option<Voice>,
    pub(super) binding: Option<Binding>,
    pub(super) memory: Option<IgnoredAny>,
    pub(super) tool_surfaces: Option<IgnoredAny>,
    pub(super) placement: Option<IgnoredAny>,
    pub(super) ambient: Option<IgnoredAny>,
    pub(super) appearance: Option<IgnoredAny>,
    pub(super) behaviors: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "animationPack is `standard`, or a map from states to clips")]
pub(super) enum Animations {
    Named(String),
    Clips(BTreeMap<String, String>),
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Voice {
    pub(super) provider: Option<String>,
    pub(super) voice: Option<String>,
    pub(super) speed: Option<f64>,
    pub(super) model: Option<IgnoredAny>,
    pub(super) emotion: Option<IgnoredAny>,
    pub(super) api_key: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(not(feature = "agent"), expect(dead_code, reason = "most of these describe a model"))]
pub(super) struct Binding {
    pub(super) r#type: Option<Kind>,
    pub(super) system: Option<String>,
    pub(super) bridge_url: Option<String>,
    pub(super) api: Option<String>,
    pub(super) model: Option<String>,
    pub(super) base_url: Option<String>,
    pub(super) context: Option<usize>,
    pub(super) images: Option<bool>,
    pub(super) assistant_before_images: Option<bool>,
    pub(super) options: Option<Options>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Openai,
    NgramEntity,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Options {
    pub(super) bridge_url: Option<String>,
    pub(super) turn_timeout_seconds: Option<f64>,
    pub(super) connection_id: Option<IgnoredAny>,
    /// For a model, more fields of every request.
    #[serde(flatten)]
    pub(super) rest: Map<String, Value>,
}
