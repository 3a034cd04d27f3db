//! An Entity's surfaces on one node and its agent on another, and what the two say to each other.

mod driving;
mod sharing;

use std::{fmt, str::FromStr};

use ngram_protocol::{Action, Envelope, Receipt, SessionId, wire::SpatialContext};
use ngram_session::{Description, Session};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::Error;
pub use driving::Driving;
pub use sharing::Sharing;

/// Names an Entity on a broker: 1 to 64 lower-case letters, digits and `-`.
#[derive(Debug, Clone, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct EntityName(String);

impl EntityName {
    /// All of its subjects begin with this.
    fn scope(&self) -> String {
        format!("ngram.entity.{self}")
    }

    /// Where nodes that share surfaces say their ids, now and then.
    fn announcements(&self) -> String {
        format!("{}.here", self.scope())
    }

    /// Has them say so at once.
    fn roll_call(&self) -> String {
        format!("{}.who", self.scope())
    }

    fn node(&self, id: &str) -> String {
        format!("{}.node.{id}", self.scope())
    }
}

impl FromStr for EntityName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_plain = name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let rule = "an Entity's name is 1 to 64 lower-case letters, digits and \"-\"";
        let is_valid = is_plain && (1..=64).contains(&name.len());
        is_valid.then(|| Self(name.into())).ok_or_else(|| Error::Setting(rule.into()))
    }
}

impl fmt::Display for EntityName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// Answered by a list of [`Listed`], oldest first, and by another whenever that changes.
    Watch,
    /// Answered by [`Performed`], or by hanging up.
    Perform(SessionId, Box<Envelope<Action>>),
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Listed {
    /// Tells a connection from an earlier one with the same id.
    arrival: u64,
    id: SessionId,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct Performed {
    receipt: Receipt,
    state: State,
}

/// A [`Description`] as it travels.
#[derive(PartialEq, Serialize, Deserialize)]
struct State {
    shell: String,
    tools: Option<Vec<String>>,
    context: SpatialContext,
}

impl From<&Session> for State {
    fn from(session: &Session) -> Self {
        let Description { shell, tools, context } = session.describe();
        Self { shell, tools, context }
    }
}

impl From<State> for Description {
    fn from(State { shell, tools, context }: State) -> Self {
        Self { shell, tools, context }
    }
}
