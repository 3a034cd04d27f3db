//! The shape of a tool's arguments, read once from its Rust type.
//!
//! Everything else is a walk over a [`Shape`]: the schema for models, coercion, the schema for
//! validation, the wording of refusals and the reference page.

mod coerce;
mod fold;
mod portable;
mod read;
mod reference;
mod strict;
mod validate;
mod wording;

use indexmap::IndexMap;
use serde_json::{Number, Value};

/// The field that holds a command's arguments. It may be left out when it would be empty.
const PAYLOAD: &str = "payload";
/// From here on, a JSON number may not be read as the whole number that was written.
const EXACT_INTEGERS: u64 = 1 << f64::MANTISSA_DIGITS;

/// What one value may be, and what is said about it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Shape {
    kind: Kind,
    /// Its doc comment, one paragraph a line.
    doc: String,
    default: Option<Value>,
    /// Whether the record that holds it needs it.
    required: bool,
    /// Whether `null` removes it, rather than leaving it out.
    removable: bool,
    detail: Detail,
    /// Whether the schema for models leaves it out, as seldom needed.
    unlisted: bool,
}

/// How much is told of a value. It is always validated in full.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Detail {
    Full,
    /// The schema for models gives only its name and type.
    Terse,
    /// The schema for models always gives its summary, and never its insides.
    Brief,
    /// It is handed back as another command gave it, so its insides are listed nowhere.
    Verbatim,
}

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    Any,
    Boolean,
    Number {
        whole: bool,
        min: Option<Number>,
        max: Option<Number>,
    },
    Text {
        max: Option<u64>,
        rule: Option<Rule>,
    },
    Word(Vec<String>),
    List {
        item: Box<Shape>,
        min: u64,
        max: Option<u64>,
    },
    Tuple(Vec<Shape>),
    Record(Fields),
    /// An object whose keys the caller chooses.
    Map {
        key: Box<Shape>,
        value: Box<Shape>,
    },
    /// One of several records, told apart by the word in the field `tag`.
    Tagged {
        tag: String,
        variants: IndexMap<String, Variant>,
    },
    Either(Vec<Shape>),
}

type Fields = IndexMap<String, Shape>;

/// What a text must look like.
#[derive(Debug, Clone, PartialEq)]
struct Rule {
    pattern: String,
    words: String,
    /// What such a text is called, once the words have been given.
    noun: Option<String>,
    class: TextClass,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum TextClass {
    /// Anything that is not blank.
    Free,
    /// An id or an address.
    Name,
    Color,
}

#[derive(Debug, Clone, PartialEq)]
struct Variant {
    doc: String,
    /// Without the tag.
    fields: Fields,
}

impl Shape {
    /// The whole doc comment.
    pub(crate) fn doc(&self) -> &str {
        &self.doc
    }

    /// The first paragraph of the doc comment.
    pub(crate) fn summary(&self) -> &str {
        self.doc.lines().next().unwrap_or_default()
    }

    /// Whether its insides are left out of the schema for models.
    fn is_closed(&self) -> bool {
        matches!(self.detail, Detail::Brief | Detail::Verbatim)
    }

    /// The fields that `value` may have: a record's, or those of the variant that it names.
    fn fields_for(&self, value: &Value) -> Option<&Fields> {
        match &self.kind {
            Kind::Record(fields) => Some(fields),
            Kind::Tagged { tag, variants } => Some(&variants.get(value[tag].as_str()?)?.fields),
            _ => None,
        }
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            doc: String::new(),
            default: None,
            required: false,
            removable: false,
            detail: Detail::Full,
            unlisted: false,
        }
    }
}
