//! Makes a copy of a package for a world.

use std::{array, collections::HashMap};

use ngram_protocol::{
    value::{Change, Id, Number, Point},
    world::{Document, NewEntity, ORIGIN, Operation},
};

use super::Package;

/// The operations that build one copy.
#[derive(Debug, Clone, PartialEq)]
pub struct Instance {
    /// The copy's root.
    pub root: Id,
    /// Its entities, and then its joints.
    pub operations: Vec<Operation>,
}

impl Package {
    /// Its entities and joints under their own ids, where they were written.
    pub fn original(&self) -> Instance {
        Instance { root: self.content.root.clone(), operations: self.document.operations() }
    }

    /// A copy with its root at `position`. Its entities are `f-<tag>-0` and so on, where `tag` is the
    /// low 48 bits of `random`, and its joints `f-<tag>-j0`.
    pub fn instance(&self, random: u64, position: Point) -> Instance {
        let Document { entities, joints, .. } = &self.document;
        let tag = format!("f-{:012x}-", random & 0xffff_ffff_ffff);
        let entity_ids = Renaming::new(&tag, entities.iter().map(|it| &it.id));
        let joint_ids = Renaming::new(&format!("{tag}j"), joints.iter().map(|it| &it.id));
        let root = entities.iter().find(|entity| entity.id == self.content.root);
        let origin = root.and_then(|it| it.fields.transform.as_ref()?.position).unwrap_or(ORIGIN);

        let mut copy = self.original();
        entity_ids.apply(&mut copy.root);
        for operation in &mut copy.operations {
            if let Operation::CreateEntity { entity } = operation {
                let NewEntity { id, fields, .. } = &mut **entity;
                entity_ids.apply(id);
                if let Change::Set(parent) = &mut fields.parent {
                    entity_ids.apply(parent);
                } else {
                    let place = &mut fields.transform.get_or_insert_default().position;
                    *place = Some(shifted(place.unwrap_or(ORIGIN), origin, position));
                }
                if let Change::Set(definition) = &mut fields.figment {
                    definition.parts.iter_mut().flatten().for_each(|(_, id)| entity_ids.apply(id));
                    definition.joints.iter_mut().flatten().for_each(|(_, id)| joint_ids.apply(id));
                }
            } else if let Operation::CreateJoint { joint } = operation {
                joint_ids.apply(&mut joint.id);
                entity_ids.apply(&mut joint.a);
                entity_ids.apply(&mut joint.b);
            }
        }
        copy
    }
}

struct Renaming<'a>(HashMap<&'a Id, Id>);

impl<'a> Renaming<'a> {
    fn new(prefix: &str, ids: impl Iterator<Item = &'a Id>) -> Self {
        let renamed = |(index, id)| Some((id, format!("{prefix}{index}").parse().ok()?));
        Self(ids.enumerate().filter_map(renamed).collect())
    }

    fn apply(&self, id: &mut Id) {
        *id = self.0.get(id).unwrap_or(id).clone();
    }
}

/// Where `point` is once `from` has been moved to `to`, to a nanometre.
pub(super) fn shifted(point: Point, from: Point, to: Point) -> Point {
    array::from_fn(|axis| {
        let metres = point[axis].get() - from[axis].get() + to[axis].get();
        Number::clamped((metres * 1e9).round() / 1e9)
    })
}
