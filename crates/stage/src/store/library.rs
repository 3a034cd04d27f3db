//! The worlds that are not open, each kept whole as its export.

use std::collections::BTreeSet;

use ngram_protocol::{
    did_you_mean,
    value::Id,
    wire::{Failure, FailureCode},
    world::Export,
};
use ngram_world::Exported;
use redb::{ReadableDatabase, ReadableTable, TableDefinition};

use super::{Fault, Store};

/// Saved worlds, besides the open one.
pub(crate) const WORLDS: usize = 256;

pub(super) const LIBRARY: TableDefinition<&str, &[u8]> = TableDefinition::new("library");

pub(super) fn read_ids(database: &impl ReadableDatabase) -> Result<BTreeSet<String>, Fault> {
    let table = database.begin_read()?.open_table(LIBRARY)?;
    table.iter()?.map(|entry| Ok(entry?.0.value().to_owned())).collect()
}

impl Store {
    /// The ids in the library. The open world may be among them, with an older copy.
    pub(crate) fn worlds(&self) -> &BTreeSet<String> {
        &self.library
    }

    pub(crate) fn shelve(&mut self, id: &Id, world: &Exported) -> Result<(), Failure> {
        if self.library.len() >= WORLDS && !self.library.contains(id.as_str()) {
            let message = format!("{WORLDS} worlds are saved already. Delete one first.");
            return Err(Failure::new(FailureCode::LimitExceeded, message));
        }
        self.with_database(|database| {
            let transaction = database.begin_write()?;
            transaction.open_table(LIBRARY)?.insert(id.as_str(), &*serde_json::to_vec(world)?)?;
            Ok(transaction.commit()?)
        })?;
        self.library.insert(id.to_string());
        Ok(())
    }

    pub(crate) fn take_down(&mut self, id: &Id) -> Result<Export, Failure> {
        self.check_shelved(id)?;
        self.with_database(|database| {
            let table = database.begin_read()?.open_table(LIBRARY)?;
            let json = table.get(id.as_str())?;
            Ok(serde_json::from_slice(json.ok_or(Fault::Headless("such world"))?.value())?)
        })
    }

    pub(crate) fn discard(&mut self, id: &Id) -> Result<(), Failure> {
        self.check_shelved(id)?;
        self.with_database(|database| {
            let transaction = database.begin_write()?;
            transaction.open_table(LIBRARY)?.remove(id.as_str())?;
            Ok(transaction.commit()?)
        })?;
        self.library.remove(id.as_str());
        Ok(())
    }

    pub(crate) fn check_shelved(&self, id: &Id) -> Result<(), Failure> {
        if self.library.contains(id.as_str()) {
            return Ok(());
        }
        let suggestion = did_you_mean(id, self.library.iter().map(String::as_str));
        let message = format!(
            "There is no saved world \"{id}\".{suggestion} capabilities lists them. Nothing changed."
        );
        Err(Failure::new(FailureCode::NotFound, message).at("payload.id"))
    }
}
