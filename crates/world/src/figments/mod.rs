//! Figments in a world: their assemblies, behaviours, anchors and grips, and the edits of them.

mod anchors;
mod assembly;
mod edits;
mod grips;
mod packages;
mod view;

use indexmap::IndexSet;
use ngram_protocol::{
    blender::{Artifact, Route},
    figment::Definition,
    value::{AssetUrl, Id},
    wire::{Failure, FailureCode},
};

pub(crate) use self::grips::{Seat, is_tracked};
pub use self::{
    anchors::LiveAnchor,
    view::{BehaviorInfo, FigmentView, ObservedFigment},
};
use crate::World;

impl World {
    /// The definition of the Figment `id`, or a refusal that says why there is none.
    pub fn definition(&self, id: &Id) -> Result<&Definition, Failure> {
        let entity = self.entity(id).map_err(|missing| missing.at("payload.id"))?;
        entity.figment.as_deref().ok_or_else(|| {
            let message = match self.graph.owners(id).next() {
                Some(root) => format!("\"{id}\" is a part of the Figment \"{root}\". Name that."),
                None => format!("\"{id}\" is not a Figment. ar_figment attach makes it one."),
            };
            Failure::new(FailureCode::InvalidArgument, message).at("payload.id")
        })
    }

    /// The parts of the Figment `id` that descend neither from it nor from another part. With their
    /// descendants and its own, they are the whole Figment. A plain entity has none.
    pub fn loose_parts(&self, id: &str) -> IndexSet<&Id> {
        let definition = self.graph.entities().get(id).and_then(|root| root.figment.as_ref());
        let parts = definition.into_iter().flat_map(|it| it.parts.iter().flatten());
        let is_loose = |part: &&Id| {
            let parent = self.graph.entities().get(part).and_then(|it| it.parent.as_ref());
            part.as_str() != id && !parent.is_some_and(|parent| self.is_of_figment(parent))
        };
        parts.map(|(_, part)| part).filter(is_loose).collect()
    }

    /// The root of the Figment that an entity belongs to, and its definition.
    fn figment_of(&self, member: &Id) -> Option<(&Id, &Definition)> {
        let root = self.graph.owners(member).next()?;
        Some((root, self.graph.entities().get(root)?.figment.as_deref()?))
    }
}

/// The `.blend` file that a model came from, if it is a revision of a Blender project.
pub(crate) fn blend_of(model: &AssetUrl) -> Option<AssetUrl> {
    let (route, file) = Route::split(model)?;
    match Artifact::at(file)? {
        Artifact::Preview(revision) => {
            format!("{route}/{}", Artifact::Blend(revision)).parse().ok()
        }
        _ => None,
    }
}
