//! What passes between a world and the engine that runs one of its programs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::Data;
use crate::{value::Id, wire::Millis, world::Operation};

/// JSON that only a script will read. Cheap to clone, so programs can share one snapshot.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json(Arc<RawValue>);

impl Json {
    /// `value` as JSON. Fails only if it has no JSON form.
    pub fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        to_raw_value(value).map(|text| Self(text.into()))
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

/// What starts a program. The same start and the same steps give the same outputs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// The body of a function of `api`.
    pub source: String,
    /// `api.params` during the first evaluation.
    pub params: Data,
    /// `api.state`.
    pub state: Data,
    /// Where the program's clock stands, in seconds.
    pub time: f64,
    /// What `Date.now()` reads when that clock is at zero.
    pub epoch: Millis,
    /// Decides what `Math.random` gives.
    pub seed: u64,
}

/// What a program is told in one step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The program's clock in seconds, `dt` included.
    pub time: f64,
    /// Seconds since its last step.
    pub dt: f64,
    /// `api.params`.
    pub params: Data,
    /// Snapshots of its scope, for `api.get`. One that is left out stays as it was last given.
    pub entities: Vec<(Id, Json)>,
    /// The events for it to handle, oldest first.
    pub events: Vec<Json>,
    /// The last good value of its feed.
    pub data: Option<Json>,
    /// How the reading of its feed stands.
    pub data_status: FeedStatus,
}

/// How the reading of a program's feed stands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedStatus {
    /// How the latest read went.
    pub status: FeedState,
    /// When the last good value came, or zero.
    pub received_at: Millis,
    /// When the latest read ended, or zero.
    pub checked_at: Millis,
    /// Why that read failed, or nothing.
    pub error: String,
}

/// How the latest read of a feed went.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FeedState {
    /// None has ended yet.
    #[default]
    Waiting,
    /// It gave a value.
    Ready,
    /// It failed.
    Error,
}

/// What a program did in its first evaluation or in one step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// What it emitted, in order. Each is well formed; the world decides whether it is allowed.
    pub operations: Vec<Operation>,
    /// What it signalled, in order.
    pub signals: Vec<Signal>,
    /// `api.state` as it left it.
    pub state: Data,
    /// What it wrote to `console`.
    pub log: Vec<LogLine>,
}

/// News from a Figment's behaviour, for any program that has the Figment in its scope.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    /// The Figment.
    pub id: Id,
    /// What kind of news.
    pub name: Id,
    /// Its details.
    #[serde(default)]
    pub data: Data,
}

/// One call of a `console` method.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    /// Which method.
    pub level: Level,
    /// Its arguments, as text.
    pub text: String,
}

/// How serious a line of a log is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// `console.log` and its like.
    Log,
    /// `console.warn`.
    Warn,
    /// `console.error`, or a rejection that nothing handled.
    Error,
}
