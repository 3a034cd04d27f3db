//! The long lists of an entity, which are stored apart from the rest and never read to compare.

use ngram_protocol::world::{Entity, Geometry, Indices, Instances, Vertices};
use serde::{Deserialize, Serialize};

use crate::{Delta, Row};

/// An entity's vertices, indices and instances. Cheap to clone.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Arrays(Option<Vertices>, Option<Indices>, Option<Instances>);

impl Arrays {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self(None, None, None))
    }

    fn addresses(&self) -> [Option<*const ()>; 3] {
        let Self(vertices, indices, instances) = self;
        [
            vertices.as_ref().map(|list| list.as_ptr().cast()),
            indices.as_ref().map(|list| list.as_ptr().cast()),
            instances.as_ref().map(|list| list.as_ptr().cast()),
        ]
    }
}

impl Row<Entity> {
    /// Its arrays.
    pub fn arrays(&self) -> Arrays {
        let Geometry { vertices, indices, instances, .. } = self.geometry.clone();
        Arrays(vertices, indices, instances)
    }

    /// The same row with other arrays.
    #[must_use]
    pub fn with_arrays(&self, arrays: Arrays) -> Self {
        if arrays.addresses() == self.arrays().addresses() {
            return self.clone();
        }
        let Arrays(vertices, indices, instances) = arrays;
        let geometry = Geometry { vertices, indices, instances, ..self.geometry };
        Self { serial: self.serial, value: Entity { geometry, ..(**self).clone() }.into() }
    }

    /// Whether `other` is a version of this entity with the very same arrays.
    pub fn shares_arrays_with(&self, other: &Self) -> bool {
        self.serial == other.serial && self.arrays().addresses() == other.arrays().addresses()
    }
}

impl Delta<Entity> {
    /// Whether any arrays come, go or are replaced.
    pub fn replaces_arrays(&self) -> bool {
        match (&self.before, &self.after) {
            (Some(old), Some(new)) if old.shares_arrays_with(new) => false,
            (old, new) => old.iter().chain(new).any(|row| !row.arrays().is_empty()),
        }
    }
}
