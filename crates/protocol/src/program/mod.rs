//! Programs: JavaScript that runs inside the world.

mod fault;
mod step;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

pub use self::{
    fault::{Cause, Fault, Position},
    step::{FeedState, FeedStatus, Json, Level, LogLine, Output, Signal, Start, Step},
};
use crate::{
    blender::{Artifact, Route},
    limits,
    value::{Id, List, NonBlank, Number, Text},
    wire::{Failure, FailureCode},
};

/// A JSON object whose meaning is up to the script that reads it.
pub type Data = Map<String, Value>;
/// Steps a second.
pub type Rate = Number<1, 30>;

/// The rate of a program that names none.
pub const DEFAULT_RATE: Rate = Number::clamped(20.0);

/// The source of a program that is kept, for type checkers, as a module's default function.
pub fn body_of(module: &str) -> String {
    let inside = module.lines().skip_while(|line| !line.starts_with("export default")).skip(1);
    let lines =
        inside.take_while(|line| *line != "}").map(|it| it.strip_prefix("  ").unwrap_or(it));
    lines.collect::<Vec<_>>().join("\n")
}

/// Refuses data that is too deep, or has more than `limit` characters of JSON.
pub fn check_size(data: &Data, limit: usize) -> Result<(), Failure> {
    let chars = serde_json::to_string(data).map_or(usize::MAX, |json| json.chars().count());
    let message = if is_too_deep(data) {
        format!("It is nested more than {} levels deep. Flatten it.", limits::STATE_DEPTH)
    } else if chars > limit {
        format!("It has {chars} characters of JSON, and the limit is {limit}.")
    } else {
        return Ok(());
    };
    Err(Failure::new(FailureCode::LimitExceeded, message))
}

/// Whether `data` has more than [`limits::STATE_DEPTH`] levels, itself included.
pub fn is_too_deep(data: &Data) -> bool {
    fn exceeds(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels == 0 || items.iter().any(|it| exceeds(it, levels - 1)),
            Value::Object(map) => levels == 0 || map.values().any(|it| exceeds(it, levels - 1)),
            _ => false,
        }
    }
    data.values().any(|value| exceeds(value, limits::STATE_DEPTH - 1))
}

/// One thing to do with programs.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Command {
    /// Start a program, replacing any with the same id.
    Install {
        /// {id, source: JavaScript, entityIds}
        #[schemars(extend("x-brief" = true))]
        program: Box<Program>,
    },
    /// Report one program, or all.
    Inspect {
        /// Program id.
        id: Option<Id>,
        /// Include source code.
        include_source: Option<bool>,
    },
    /// Pause one program, or all.
    Pause(Selection),
    /// Resume one program, or all.
    Resume(Selection),
    /// Delete one program, or all.
    Remove(Selection),
    /// Replace a program's parameters.
    Parameters {
        /// Program id.
        id: Id,
        /// The new api.params.
        params: Data,
    },
}

/// One program, or all of them.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// Program id.
    pub id: Option<Id>,
}

/// A script and the entities that it may touch.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Program {
    /// Unique among programs.
    pub id: Id,
    /// What people call it. Defaults to the id.
    pub name: Option<Text<160>>,
    /// The body of a function of `api` that returns `{tick, event}`.
    pub source: Text<{ limits::SOURCE_CHARS }>,
    /// The entities that it may read and change.
    pub entity_ids: List<Id, 1, { limits::ENTITIES }>,
    /// Its `api.params`.
    pub params: Option<Data>,
    /// Its `api.state` at the start.
    pub state: Option<Data>,
    /// Steps a second. Defaults to 20.
    pub hz: Option<Rate>,
    /// A file to keep reading into `api.data`.
    pub data_source: Option<DataSource>,
    /// Its `api.time` at the start, in seconds.
    pub time: Option<Number<0, 1_000_000_000_000>>,
}

/// A JSON file of a Blender project that a program keeps reading.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DataSource {
    /// `/api/shells/<shell>/blender/<project>/feeds/<name>.json`
    pub url: NonBlank<2048>,
    /// Seconds between reads.
    pub interval_seconds: Option<Number<5, 3600>>,
}

impl DataSource {
    /// Gives the rule, if its address is not that of a feed.
    pub fn check(&self) -> Result<(), &'static str> {
        match Route::split(&self.url).and_then(|(_, file)| Artifact::at(file)) {
            Some(Artifact::Feed(_)) => Ok(()),
            _ => Err("A feed is /api/shells/<shell>/blender/<project>/feeds/<name>.json."),
        }
    }
}

/// A program in an exported world.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SavedProgram {
    /// The program, with the state that it had reached.
    #[serde(flatten)]
    pub program: Program,
    /// What it was doing.
    pub status: Option<Status>,
    /// Why it failed.
    pub error: Option<String>,
}

/// What a program is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Its source is being evaluated.
    Starting,
    /// It steps whenever the world runs.
    Running,
    /// It waits to be resumed.
    Paused,
    /// It broke a rule or threw.
    Failed,
}
