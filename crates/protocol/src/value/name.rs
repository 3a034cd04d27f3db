//! Identifiers and addresses: text that must match a pattern.

use std::{borrow::Borrow, fmt, ops::Deref, str::FromStr, sync::Arc, sync::LazyLock};

use regex_lite::Regex;
use schemars::json_schema;
use serde::{Deserialize, Serialize};

use super::{Expected, inline_schema};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident($noun:literal, $max:literal, $pattern:literal, $rule:literal);)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(Arc<str>);

        impl $name {
            /// The text itself.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = Expected;

            fn from_str(text: &str) -> Result<Self, Expected> {
                static PATTERN: LazyLock<Regex> =
                    LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));
                if text.chars().count() > $max {
                    Err(Expected(format!("at most {} characters", $max)))
                } else if PATTERN.is_match(text) {
                    Ok(Self(text.into()))
                } else {
                    Err(Expected(format!("{}, not {text:?}", $rule)))
                }
            }
        }

        impl TryFrom<String> for $name {
            type Error = Expected;

            fn try_from(text: String) -> Result<Self, Expected> {
                text.parse()
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        inline_schema!([] $name, |_| {
            json_schema!({
                "type": "string",
                "maxLength": $max,
                "pattern": $pattern,
                "x-noun": $noun,
                "x-rule": $rule,
            })
        });
    )*};
}

names! {
    /// Names an entity, a joint, a program, a world or a request. Cheap to clone.
    Id(
        "an id",
        96,
        r"^[A-Za-z0-9][A-Za-z0-9_.:-]*$",
        "an id of letters, digits and _ . : - that starts with a letter or digit"
    );
    /// Names a Blender project. Safe as a file name and as a URL segment.
    ProjectId("a project id", 64, r"^[A-Za-z0-9_-]+$", "a project id of letters, digits, _ and -");
    /// Names a published Figment by the SHA-256 of its content.
    PackageId("a package id", 64, r"^[0-9a-f]{64}$", "a package id of 64 lower-case hex digits");
    /// A page on the web.
    WebUrl(
        "a web address",
        2048,
        r"^https?://[^\s/]\S*$",
        "an address that starts with http:// or https://"
    );
    /// Where a model, a picture or a package is.
    AssetUrl(
        "a file's address",
        2048,
        r"^(https?://[^\s/?#@\\]+([/?#][^\\]*)?|/[^/\\][^\\]*|figment:[0-9a-f]{64})$",
        "/workspace/<file>, or an http(s) address without credentials"
    );
}
