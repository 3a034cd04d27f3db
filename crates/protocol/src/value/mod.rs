//! Values that carry their limits in their types.
//!
//! Each type refuses what is out of range when it is parsed, and states the same range in its
//! JSON Schema. Schemas also carry these annotations, which the tool layer reads:
//!
//! | Keyword | Meaning |
//! |---|---|
//! | `x-rule` | The `pattern`, in words |
//! | `x-noun` | What an id or an address is called. Space around one means nothing |
//! | `x-color` | A colour, so any CSS spelling has one meaning |
//! | `x-removable` | `null` removes the value instead of leaving it out |
//! | `x-terse` | Its name and type say enough in a tool's published schema |
//! | `x-brief` | Too large to spell out in a tool's published schema |
//! | `x-verbatim` | Handed back as another command gave it, so never spelt out |
//! | `x-unlisted` | Too seldom needed for a tool's published schema. The reference has it |

mod change;
mod color;
mod list;
mod name;
mod number;
mod text;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use change::Change;
pub use color::Color;
pub use list::List;
pub use name::{AssetUrl, Id, PackageId, ProjectId, WebUrl};
pub use number::{Coordinate, Count, Distance, Extent, Fraction, Number, Point, Size};
pub use text::{NonBlank, Text};

/// A value broke the rule of its type.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct Expected(String);

/// Options that are each valid but do not go together.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct OptionConflict {
    /// The option to change.
    pub option: &'static str,
    /// Why.
    pub reason: &'static str,
}

// The payload of a command that takes none. A doc comment here would repeat in every schema.
#[allow(missing_docs)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Empty {}

/// Implements `JsonSchema` for a type whose schema is short enough to repeat at each use.
macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}
use inline_schema;
