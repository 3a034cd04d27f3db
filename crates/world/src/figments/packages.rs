//! Takes a Figment out of a world, and puts a copy into one.

use std::collections::HashSet;

use indexmap::IndexSet;
use ngram_figment::{Assembly, Instance, Package, addresses_of};
use ngram_protocol::{
    value::{AssetUrl, Id},
    wire::{Failure, FailureCode},
    world::Entity,
};

use super::assembly::{check_closed, members};
use crate::{Actor, Draft, LoadStatus, World, batch, transfer::blame_record};

impl World {
    /// A Figment as it stands, for publishing. None of it may be held or still loading.
    pub fn assembly(&self, id: &Id) -> Result<Assembly, Failure> {
        let members = members(&self.graph, id, self.definition(id)?)?;
        check_closed(&members, "be published").map_err(|failure| failure.at("payload.id"))?;
        for id in members.keys() {
            self.check_free(id)?;
            let message = match self.load_status(id) {
                (LoadStatus::Ready, _) => continue,
                (_, Some(error)) => format!("The file of \"{id}\" did not load: {error}."),
                (_, None) => format!("The file of \"{id}\" has not loaded. See ar_world assets."),
            };
            return Err(Failure::new(FailureCode::Unavailable, message));
        }
        let posed =
            |entity: &Entity| Entity { transform: self.transform(entity), ..entity.clone() };
        let inside =
            self.joints().filter(|it| members.contains_key(&it.a) && members.contains_key(&it.b));
        Ok(Assembly {
            root: id.clone(),
            entities: members.values().map(|row| posed(row)).collect(),
            joints: inside.cloned().collect(),
        })
    }

    /// Checks that a package's entities obey every rule, and are its root's assembly and no more.
    /// Nothing is loaded or run.
    pub fn check_package(package: &Package) -> Result<(), Failure> {
        let mut world = Self::default();
        let Instance { root, operations } = package.original();
        let mut draft = Draft::new(&mut world, Actor::Agent);
        let built =
            batch::run(&mut draft, &operations).and_then(|_| draft.match_figments(&operations));
        built.map_err(|failure| blame_record(failure, &operations))?;
        let world = draft.world();
        let members = members(&world.graph, &root, world.definition(&root)?)?;
        match world.entities().find(|entity| !members.contains_key(&entity.id)) {
            Some(stray) => {
                let message = format!("\"{}\" is no part of the Figment.", stray.id);
                Err(Failure::new(FailureCode::InvalidArgument, message))
            }
            None => Ok(()),
        }
    }

    /// What needs a file that `is_missing`: a Figment by its title and version, and any other entity
    /// by its id.
    pub fn in_want(&self, is_missing: impl Fn(&AssetUrl) -> bool) -> IndexSet<String> {
        let label = |entity: &Entity| {
            let edition = self.figment_of(&entity.id).and_then(|(_, it)| {
                Some(format!("{:?} {}", it.title.as_deref()?, it.version.as_deref()?))
            });
            edition.unwrap_or_else(|| format!("\"{}\"", entity.id))
        };
        self.entities().filter(|it| addresses_of(it).any(&is_missing)).map(label).collect()
    }

    /// Has the assets that failed to load one of these files try again.
    pub fn retry_files(&mut self, addresses: &HashSet<AssetUrl>) {
        let failed = |id: &&Id| {
            let asset = self.graph.entities().get(id).and_then(|it| it.asset.as_ref());
            self.load_status(id).0 == LoadStatus::Failed
                && asset.is_some_and(|it| addresses.contains(&it.url))
        };
        for id in self.loads.ids().filter(failed).cloned().collect::<Vec<_>>() {
            _ = self.retry_load(&id);
        }
    }

    /// Drafts the copy as one edit. Its behaviour is paused, and nothing else is.
    pub fn draft_instance(&mut self, actor: Actor, copy: &Instance) -> Result<Draft<'_>, Failure> {
        self.draft_as(actor, &copy.operations).map_err(|failure| Failure { path: None, ..failure })
    }
}
