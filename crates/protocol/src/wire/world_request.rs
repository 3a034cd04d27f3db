//! The body of `action:world`.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::{Map, Value};

use crate::{blender::Preview, environment, figment, world};

/// A `command` and its `payload`, for the part of a surface that owns the world.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "command", content = "payload", rename_all = "snake_case")]
pub enum WorldRequest {
    /// A command of the Figment tools.
    Figment(figment::Command),
    /// A command of `ar_environment`.
    Environment(environment::Command),
    /// A Blender project has news.
    Blender(Preview),
    /// A command of `ar_world`.
    #[serde(untagged)]
    World(world::Command),
}

/// Written out because a derived one would refuse an absent payload, and would hide the reason
/// why a world command is malformed.
impl<'de> Deserialize<'de> for WorldRequest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Parts {
            command: String,
            payload: Option<Map<String, Value>>,
        }

        let Parts { command, payload } = Parts::deserialize(deserializer)?;
        let payload = Value::Object(payload.unwrap_or_default());
        match command.as_str() {
            "figment" => serde_json::from_value(payload).map(Self::Figment),
            "environment" => serde_json::from_value(payload).map(Self::Environment),
            "blender" => serde_json::from_value(payload).map(Self::Blender),
            _ => {
                let parts = [("command", command.into()), ("payload", payload)];
                serde_json::from_value(Value::from_iter(parts)).map(Self::World)
            }
        }
        .map_err(D::Error::custom)
    }
}
