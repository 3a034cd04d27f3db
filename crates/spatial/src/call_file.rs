//! Calls that a person wrote down.

use std::borrow::Cow;

use ngram_tools::{Call, Failure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One call of a tool, not yet checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = r#"a call, such as {"name": "ar_world", "arguments": {…}}"#
)]
pub struct WrittenCall {
    /// The tool.
    pub name: String,
    /// An object, or the JSON text of one.
    #[serde(default)]
    pub arguments: Value,
}

/// Why a file of calls cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CallFileError {
    /// The bytes are not Unicode text.
    #[error("it is not UTF-8 or UTF-16 text; save it as UTF-8")]
    Encoding,
    /// The text is not a list of calls.
    #[error("{error}{}", if near.is_empty() { String::new() } else { format!(", near {near:?}") })]
    Syntax {
        /// What was expected, with the line and column.
        error: serde_json::Error,
        /// The text there, such as a comment or a code fence, which JSON does not allow.
        near: String,
    },
    /// There is nothing in it.
    #[error("it has no calls")]
    Empty,
    /// A call would be refused.
    #[error("call {number} ({name:.80}): {refusal}")]
    Invalid {
        /// Its place in the file, from 1.
        number: usize,
        /// Its tool.
        name: String,
        /// What is wrong with it.
        refusal: Failure,
    },
}

impl WrittenCall {
    /// Reads JSON Lines or a JSON array, and checks every call, so that a mistake near the end is
    /// found before the first call has run.
    ///
    /// ```
    /// use ngram_spatial::WrittenCall;
    ///
    /// let calls = WrittenCall::read_all(br#"{"name": "ar_go_idle"} {"name": "ar_clear_objects"}"#)?;
    /// assert_eq!(calls[1].name, "ar_clear_objects");
    /// # Ok::<(), ngram_spatial::CallFileError>(())
    /// ```
    pub fn read_all(file: &[u8]) -> Result<Vec<Self>, CallFileError> {
        let text = decode(file)?;
        let calls = if text.trim_start().starts_with('[') {
            serde_json::from_str(&text)
        } else {
            serde_json::Deserializer::from_str(&text).into_iter().collect()
        };
        let calls: Vec<Self> = calls.map_err(|error| syntax(error, &text))?;
        for (number, Self { name, arguments }) in (1..).zip(&calls) {
            Call::parse(name, arguments.clone()).map_err(|refusal| CallFileError::Invalid {
                number,
                name: name.clone(),
                refusal,
            })?;
        }
        if calls.is_empty() { Err(CallFileError::Empty) } else { Ok(calls) }
    }

    /// A call of `name` whose arguments are the JSON in `file`. A blank file gives none.
    pub fn with_arguments(name: String, file: &[u8]) -> Result<Self, CallFileError> {
        let text = decode(file)?;
        let parsed = if text.trim().is_empty() { Ok(Value::Null) } else { text.parse() };
        Ok(Self { name, arguments: parsed.map_err(|error| syntax(error, &text))? })
    }
}

fn syntax(error: serde_json::Error, text: &str) -> CallFileError {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let from = line.floor_char_boundary(error.column().saturating_sub(20));
    CallFileError::Syntax { near: format!("{:.40}", line[from..].trim()), error }
}

pub(crate) fn decode(file: &[u8]) -> Result<Cow<'_, str>, CallFileError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(file);
    if malformed { Err(CallFileError::Encoding) } else { Ok(text) }
}
