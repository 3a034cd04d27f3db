//! Lists of limited length.

use std::{ops::Deref, sync::Arc};

use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Serialize};

use super::{Expected, inline_schema};

/// From `MIN` to `MAX` items. Cheap to clone, however long.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<T>")]
pub struct List<T, const MIN: usize, const MAX: usize>(Arc<[T]>);

impl<T, const MIN: usize, const MAX: usize> List<T, MIN, MAX> {
    /// The list of what `convert` makes of each item.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> List<U, MIN, MAX> {
        List(self.0.iter().map(convert).collect())
    }
}

impl<T, const MAX: usize> Default for List<T, 0, MAX> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T, const MIN: usize, const MAX: usize> TryFrom<Vec<T>> for List<T, MIN, MAX> {
    type Error = Expected;

    fn try_from(items: Vec<T>) -> Result<Self, Expected> {
        if (MIN..=MAX).contains(&items.len()) {
            Ok(Self(items.into()))
        } else {
            Err(Expected(format!("{MIN} to {MAX} items, not {}", items.len())))
        }
    }
}

impl<T, const MIN: usize, const MAX: usize> Deref for List<T, MIN, MAX> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

inline_schema!([T: JsonSchema, const MIN: usize, const MAX: usize] List<T, MIN, MAX>, |generator| {
    let items = generator.subschema_for::<T>();
    json_schema!({"type": "array", "items": items, "minItems": MIN, "maxItems": MAX})
});
