//! Records that are found by id and listed in the order of their creation.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Deref,
    sync::Arc,
};

use ngram_protocol::value::Id;
use serde::{Deserialize, Serialize};

/// One version of a record. Cheap to clone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row<T> {
    /// Rises with the order of creation, and stays while the record lives.
    pub serial: u64,
    /// The record.
    pub value: Arc<T>,
}

impl<T> Deref for Row<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// What an edit does to one id. The serials differ if the record was deleted and made anew.
#[derive(Debug, Clone, PartialEq)]
pub struct Delta<T> {
    /// What had the id.
    pub before: Option<Row<T>>,
    /// What has it now.
    pub after: Option<Row<T>>,
}

impl<T> Delta<T> {
    /// Whether it changes a record, rather than making, deleting or replacing one.
    pub fn lives_on(&self) -> bool {
        self.before
            .as_ref()
            .zip(self.after.as_ref())
            .is_some_and(|(old, new)| old.serial == new.serial)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Table<T> {
    rows: HashMap<Id, Row<T>>,
    order: BTreeMap<u64, Arc<T>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { rows: HashMap::new(), order: BTreeMap::new() }
    }
}

impl<T: Clone> Table<T> {
    pub(crate) fn get(&self, id: &str) -> Option<&Row<T>> {
        self.rows.get(id)
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Arc<T>> {
        self.order.values()
    }

    /// The row that would hold `value`: in the place of the record with its id, or else last.
    /// A new record uses up the serial in `fresh`.
    pub(crate) fn row(&self, id: &str, value: T, fresh: &mut u64) -> Row<T> {
        let serial =
            self.get(id).map_or_else(|| std::mem::replace(fresh, *fresh + 1), |it| it.serial);
        Row { serial, value: Arc::new(value) }
    }

    /// Sets or removes the record with this id, and returns what was there.
    pub(crate) fn put(&mut self, id: &Id, row: Option<Row<T>>) -> Option<Row<T>> {
        let before = self.rows.remove(id);
        if let Some(before) = &before {
            self.order.remove(&before.serial);
        }
        if let Some(row) = row {
            self.order.insert(row.serial, row.value.clone());
            self.rows.insert(id.clone(), row);
        }
        before
    }
}
