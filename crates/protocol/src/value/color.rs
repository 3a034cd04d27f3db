//! Colours.

use std::{fmt, str::FromStr};

use schemars::json_schema;
use serde::{Deserialize, Serialize};

use super::{Expected, inline_schema};

const RULE: &str = "a colour such as #ff8800";

/// An sRGB colour, written `#rrggbb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 3]);

impl Color {
    /// An opaque colour in any CSS spelling.
    pub fn from_css(text: &str) -> Option<Self> {
        // The parser takes bare hex digits too, which would make colours of "bad" and "100".
        let ambiguous = text.len() != 6 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let color = csscolorparser::parse(text).ok().filter(|it| !ambiguous && it.a == 1.0)?;
        color.to_css_hex().parse().ok()
    }

    /// `#ffffff`.
    pub const WHITE: Self = Self::hex(0xff_ff_ff);

    /// The colour `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }
}

impl FromStr for Color {
    type Err = Expected;

    fn from_str(text: &str) -> Result<Self, Expected> {
        text.strip_prefix('#')
            .filter(|digits| digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit()))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(Self::hex)
            .ok_or_else(|| Expected(RULE.into()))
    }
}

impl TryFrom<String> for Color {
    type Error = Expected;

    fn try_from(text: String) -> Result<Self, Expected> {
        text.parse()
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

inline_schema!([] Color, |_| {
    json_schema!({"type": "string", "pattern": "^#[0-9A-Fa-f]{6}$", "x-rule": RULE, "x-color": true})
});
