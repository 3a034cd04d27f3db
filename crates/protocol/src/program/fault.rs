//! Why a program ended.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::LogLine;

/// Leaves room for a position within the 300 characters of a program's `error`.
const MESSAGE_CHARS: usize = 270;

/// Why a program ended. It displays in at most 300 characters.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// What kind of thing went wrong.
    pub cause: Cause,
    /// What went wrong.
    pub message: String,
    /// Where, if that is known.
    pub position: Option<Position>,
    /// What the program had logged in the step that failed.
    pub log: Vec<LogLine>,
}

/// What kind of thing ended a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// Its source does not parse.
    Syntax,
    /// It threw, misused `api` or overflowed its stack.
    Exception,
    /// It ran for too long.
    Time,
    /// It ran out of memory.
    Memory,
    /// An operation of its own, or its state, is not valid.
    Output,
    /// The engine could not be started, or was lost.
    Engine,
}

/// A place in a program's source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// Counts from 1.
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
}

impl Fault {
    /// A fault with no position and no log. A long message is cut.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        let mut message = message.into();
        if message.chars().nth(MESSAGE_CHARS).is_some() {
            message = message.chars().take(MESSAGE_CHARS - 1).chain(['…']).collect();
        }
        Self { cause, message, position: None, log: Vec::new() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { line, column }) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
