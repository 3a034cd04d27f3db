//! Free text of limited length.

use std::{fmt, ops::Deref};

use schemars::json_schema;
use serde::{Deserialize, Serialize};

use super::{Expected, inline_schema};

/// At most `MAX` characters, counted as Unicode code points.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Text<const MAX: usize, const MAY_BE_BLANK: bool = true>(String);

/// Text with something in it besides white space.
pub type NonBlank<const MAX: usize> = Text<MAX, false>;

const NOT_BLANK: &str = "text that is not blank";

impl<const MAX: usize> Text<MAX> {
    /// As much of `text` as fits. For constants and derived names, not for input.
    pub fn truncated(text: &str) -> Self {
        Self(text.chars().take(MAX).collect())
    }
}

impl<const MAX: usize> Default for Text<MAX> {
    fn default() -> Self {
        Self(String::new())
    }
}

impl<const MAX: usize, const BLANK: bool> TryFrom<String> for Text<MAX, BLANK> {
    type Error = Expected;

    fn try_from(text: String) -> Result<Self, Expected> {
        let length = text.chars().count();
        if length > MAX {
            Err(Expected(format!("at most {MAX} characters, not {length}")))
        } else if !BLANK && text.trim().is_empty() {
            Err(Expected(NOT_BLANK.into()))
        } else {
            Ok(Self(text))
        }
    }
}

impl<const MAX: usize, const BLANK: bool> From<Text<MAX, BLANK>> for String {
    fn from(text: Text<MAX, BLANK>) -> Self {
        text.0
    }
}

impl<const MAX: usize, const BLANK: bool> Deref for Text<MAX, BLANK> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const MAX: usize, const BLANK: bool> fmt::Display for Text<MAX, BLANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

inline_schema!([const MAX: usize, const BLANK: bool] Text<MAX, BLANK>, |_| if BLANK {
    json_schema!({"type": "string", "maxLength": MAX})
} else {
    json_schema!({"type": "string", "maxLength": MAX, "pattern": r"\S", "x-rule": NOT_BLANK})
});
