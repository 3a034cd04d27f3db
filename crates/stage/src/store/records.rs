//! The tables of the store. A record is JSON under its serial, so an edit writes only its own.

use ngram_protocol::{
    wire::Failure,
    world::{Entity, Geometry},
};
use ngram_world::{Delta, Edit, Row, Saved};
use redb::{
    Database, ReadTransaction, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction,
};
use serde::{Serialize, de::DeserializeOwned};

/// Rises whenever a release stores something that the one before would misread.
pub(super) const FORMAT: u64 = 1;

type Records = TableDefinition<'static, u64, &'static [u8]>;

/// Holds `format` and `revision`. Its name and type are the same in every format.
const HEAD: TableDefinition<&str, u64> = TableDefinition::new("head");
/// Entities without their vertices, indices and instances.
const ENTITIES: Records = TableDefinition::new("entities");
/// Those arrays, apart, so that moving a large mesh does not write it again.
const ARRAYS: Records = TableDefinition::new("arrays");
const JOINTS: Records = TableDefinition::new("joints");
const LINKS: Records = TableDefinition::new("links");
/// By the revision that each made.
const REQUESTS: Records = TableDefinition::new("requests");

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("it has format {0}")]
    Version(u64),
    #[error("it records no {0}")]
    Headless(&'static str),
    #[error("it is at revision {0}, which the world in memory is not; restart to read it again")]
    Diverged(u64),
    #[error("the stage is closed")]
    Closed,
    #[error("a record is invalid ({0})")]
    Record(#[from] serde_json::Error),
    #[error("its records contradict each other ({0})")]
    Rule(#[from] Failure),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Backend(#[from] redb::BackendError),
    #[error(transparent)]
    Database(#[from] redb::DatabaseError),
    #[error(transparent)]
    Transaction(#[from] redb::TransactionError),
    #[error(transparent)]
    Table(#[from] redb::TableError),
    #[error(transparent)]
    Storage(#[from] redb::StorageError),
    #[error(transparent)]
    Commit(#[from] redb::CommitError),
}

pub(super) fn read(database: &impl ReadableDatabase) -> Result<Saved, Fault> {
    let transaction = database.begin_read()?;
    let head = transaction.open_table(HEAD)?;
    let number = |key| head.get(key)?.map(|it| it.value()).ok_or(Fault::Headless(key));
    match number("format")? {
        FORMAT => {}
        other => return Err(Fault::Version(other)),
    }
    let mut entities: Vec<(_, Entity)> = read_all(&transaction, ENTITIES)?;
    for (serial, arrays) in read_all(&transaction, ARRAYS)? {
        if let Ok(index) = entities.binary_search_by_key(&serial, |(serial, _)| *serial) {
            let Geometry { vertices, indices, instances, .. } = &mut entities[index].1.geometry;
            (*vertices, *indices, *instances) = arrays;
        }
    }
    Ok(Saved {
        revision: number("revision")?,
        entities: rows(entities),
        joints: rows(read_all(&transaction, JOINTS)?),
        links: rows(read_all(&transaction, LINKS)?),
        requests: read_all(&transaction, REQUESTS)?.into_iter().map(|(_, it)| it).collect(),
    })
}

fn read_all<T: DeserializeOwned>(
    transaction: &ReadTransaction,
    table: Records,
) -> Result<Vec<(u64, T)>, Fault> {
    let table = transaction.open_table(table)?;
    let records = table.iter()?.map(|entry| {
        let (key, json) = entry?;
        Ok((key.value(), serde_json::from_slice(json.value())?))
    });
    records.collect()
}

fn rows<T>(records: Vec<(u64, T)>) -> Vec<Row<T>> {
    records.into_iter().map(|(serial, value)| Row { serial, value: value.into() }).collect()
}

/// Writes the edit in one durable transaction, creating any table that is missing.
pub(super) fn write(database: &Database, edit: &Edit) -> Result<(), Fault> {
    let transaction = database.begin_write()?;
    write_head(&transaction, edit)?;
    write_deltas(&transaction, ENTITIES, edit.entities.values(), |entity| {
        let Geometry { shape, size, .. } = entity.geometry;
        let geometry = Geometry { shape, size, ..Geometry::default() };
        Some(Entity { geometry, ..entity.clone() })
    })?;
    let reshaped = edit.entities.values().filter(|Delta { before, after }| {
        !before.as_ref().zip(after.as_ref()).is_some_and(|(old, new)| old.shares_arrays_with(new))
    });
    write_deltas(&transaction, ARRAYS, reshaped, |entity| {
        let Geometry { vertices, indices, instances, .. } = &entity.geometry;
        (vertices.is_some() || instances.is_some()).then_some((vertices, indices, instances))
    })?;
    write_deltas(&transaction, JOINTS, edit.joints.values(), Some)?;
    write_deltas(&transaction, LINKS, edit.links.values(), Some)?;
    write_request(&transaction, edit)?;
    Ok(transaction.commit()?)
}

fn write_head(transaction: &WriteTransaction, edit: &Edit) -> Result<(), Fault> {
    let mut head = transaction.open_table(HEAD)?;
    head.insert("format", FORMAT)?;
    // A commit that reported failure may have reached the disk all the same.
    match head.insert("revision", edit.revision)?.map_or(0, |stored| stored.value()) {
        stored if stored == edit.base_revision => Ok(()),
        stored => Err(Fault::Diverged(stored)),
    }
}

/// Replaces each old record with what `record` makes of the new one, if anything.
fn write_deltas<'a, T: 'a, R: Serialize>(
    transaction: &WriteTransaction,
    table: Records,
    deltas: impl Iterator<Item = &'a Delta<T>>,
    record: impl Fn(&'a T) -> Option<R>,
) -> Result<(), Fault> {
    let mut table = transaction.open_table(table)?;
    for Delta { before, after } in deltas {
        let new = after.as_ref().and_then(|row| Some((row.serial, record(row)?)));
        if let Some(old) = before
            && new.as_ref().is_none_or(|(serial, _)| *serial != old.serial)
        {
            table.remove(old.serial)?;
        }
        if let Some((serial, record)) = new {
            table.insert(serial, &*serde_json::to_vec(&record)?)?;
        }
    }
    Ok(())
}

fn write_request(transaction: &WriteTransaction, edit: &Edit) -> Result<(), Fault> {
    let mut table = transaction.open_table(REQUESTS)?;
    if let Some(revision) = edit.forgets {
        table.remove(revision)?;
    }
    if let Some(request) = &edit.request {
        table.insert(edit.revision, &*serde_json::to_vec(request)?)?;
    }
    Ok(())
}
