//! The tables of the store. A record is JSON under its serial, so an edit writes only its own.

use ngram_protocol::{wire::Failure, world::Entity};
use ngram_world::{Arrays, Changes, Delta, Direction, Edit, Header, HistoryEdit, Row, Saved};
use redb::{
    Database, ReadTransaction, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction,
};
use serde::{Serialize, de::DeserializeOwned};

/// Rises whenever a release stores something that the one before would misread.
pub(super) const FORMAT: u64 = 3;

type Records = TableDefinition<'static, u64, &'static [u8]>;

/// Holds `format` and `revision`. Its name and type are the same in every format.
const HEAD: TableDefinition<&str, u64> = TableDefinition::new("head");
/// Entities without their vertices, indices and instances.
const ENTITIES: Records = TableDefinition::new("entities");
/// Those arrays, apart, so that moving a large mesh does not write it again.
const ARRAYS: Records = TableDefinition::new("arrays");
const JOINTS: Records = TableDefinition::new("joints");
const LINKS: Records = TableDefinition::new("links");
const PROGRAMS: Records = TableDefinition::new("programs");
/// One record, under 0.
const HEADER: Records = TableDefinition::new("header");
/// Mementos, by whether they are for redo, by their step and by their place in it.
const HISTORY: TableDefinition<(bool, u64, u64), &[u8]> = TableDefinition::new("history");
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
    let mut entities = rows::<Entity>(read_all(&transaction, ENTITIES)?);
    for (serial, arrays) in read_all(&transaction, ARRAYS)? {
        if let Ok(index) = entities.binary_search_by_key(&serial, |row| row.serial) {
            entities[index] = entities[index].with_arrays(arrays);
        }
    }
    let mut history = Vec::new();
    for entry in transaction.open_table(HISTORY)?.iter()? {
        let (key, json) = entry?;
        let (is_redo, step, place) = key.value();
        let stack = if is_redo { Direction::Redo } else { Direction::Undo };
        history.push(((stack, step), place, serde_json::from_slice(json.value())?));
    }
    Ok(Saved {
        revision: number("revision")?,
        header: read_all(&transaction, HEADER)?.pop().ok_or(Fault::Headless("header"))?.1,
        programs: rows(read_all(&transaction, PROGRAMS)?),
        history,
        entities,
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

/// Makes the tables of an empty world.
pub(super) fn create(database: &Database) -> Result<(), Fault> {
    let transaction = database.begin_write()?;
    write_head(&transaction, &Edit::default())?;
    write_header(&transaction, &Header::default())?;
    for table in [ENTITIES, ARRAYS, JOINTS, LINKS, PROGRAMS, REQUESTS] {
        transaction.open_table(table)?;
    }
    transaction.open_table(HISTORY)?;
    transaction.open_table(super::library::LIBRARY)?;
    Ok(transaction.commit()?)
}

/// Writes the edit in one durable transaction.
pub(super) fn write(database: &Database, edit: &Edit) -> Result<(), Fault> {
    let Changes { entities, joints, links, programs, .. } = &edit.changes;
    let transaction = database.begin_write()?;
    write_head(&transaction, edit)?;
    edit.header.iter().try_for_each(|header| write_header(&transaction, header))?;
    let bare = |row: &Row<Entity>| Some(row.with_arrays(Arrays::default()).value);
    write_deltas(&transaction, ENTITIES, entities.values(), bare)?;
    let reshaped = entities.values().filter(|delta| delta.replaces_arrays());
    write_deltas(&transaction, ARRAYS, reshaped, |row| {
        Some(row.arrays()).filter(|it| !it.is_empty())
    })?;
    write_deltas(&transaction, JOINTS, joints.values(), |row| Some(&row.value))?;
    write_deltas(&transaction, LINKS, links.values(), |row| Some(&row.value))?;
    write_deltas(&transaction, PROGRAMS, programs.values(), |row| Some(&row.value))?;
    write_history(&transaction, &edit.history)?;
    write_request(&transaction, edit)?;
    Ok(transaction.commit()?)
}

fn write_header(transaction: &WriteTransaction, header: &Header) -> Result<(), Fault> {
    transaction.open_table(HEADER)?.insert(0, &*serde_json::to_vec(header)?)?;
    Ok(())
}

fn write_history(transaction: &WriteTransaction, edit: &HistoryEdit) -> Result<(), Fault> {
    let mut table = transaction.open_table(HISTORY)?;
    let key = |&(stack, step), place| (stack == Direction::Redo, step, place);
    for (step, place, memento) in &edit.added {
        table.insert(key(step, *place), &*serde_json::to_vec(memento)?)?;
    }
    for step in &edit.removed {
        table.retain_in(key(step, 0)..=key(step, u64::MAX), |_, _| false)?;
    }
    Ok(())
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
    record: impl Fn(&'a Row<T>) -> Option<R>,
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
        table.retain_in(..=revision, |_, _| false)?;
    }
    if let Some(request) = &edit.request {
        table.insert(edit.revision, &*serde_json::to_vec(request)?)?;
    }
    Ok(())
}
