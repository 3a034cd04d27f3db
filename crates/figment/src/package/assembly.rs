//! Makes a package of a Figment as it stands.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use ngram_protocol::{
    value::{AssetUrl, Change, Id},
    world::{Entity, Joint, JointType, ORIGIN, PROTOCOL},
};
use serde_json::{Value, json};

use super::{Content, File, FileKind, Package, PackageError, instance::shifted};
use crate::limits;

/// A Figment taken out of its world.
#[derive(Debug, Clone, PartialEq)]
pub struct Assembly {
    /// The entity that has the definition.
    pub root: Id,
    /// The root, its parts and their descendants, at their live poses.
    pub entities: Vec<Entity>,
    /// The joints that have both ends among them.
    pub joints: Vec<Joint>,
}

impl Assembly {
    /// The files that a package of it must hold.
    pub fn addresses(&self) -> IndexSet<AssetUrl> {
        self.entities.iter().flat_map(addresses_of).cloned().collect()
    }

    /// Its package, with the root at the origin. `fetched` has the bytes of its
    /// [`addresses`](Self::addresses).
    pub fn pack(
        mut self,
        mut fetched: HashMap<AssetUrl, Vec<u8>>,
    ) -> Result<Package, PackageError> {
        let (mut files, mut renamed) = (IndexMap::new(), HashMap::<_, AssetUrl>::new());
        let mut embed = |url: &mut AssetUrl, kind| {
            if let Some(bytes) = fetched.remove(url) {
                let file = File::new(kind, bytes);
                file.check_content().map_err(|problem| PackageError::file(url, problem))?;
                renamed.insert(url.clone(), file.address());
                files.insert(file.address(), file);
            }
            *url = renamed.get(url).unwrap_or(url).clone();
            Ok::<_, PackageError>(())
        };
        let root = self.entities.iter().find(|entity| entity.id == self.root);
        let origin = root.map_or(ORIGIN, |root| root.transform.position);
        let title = root.and_then(|root| root.figment.as_ref()?.title.clone());
        for Entity { parent, transform, asset, figment, .. } in &mut self.entities {
            if parent.is_none() {
                transform.position = shifted(transform.position, origin, ORIGIN);
            }
            if let Some(asset) = asset {
                embed(&mut asset.url, asset.format.into())?;
            }
            if let Some(Change::Set(source)) = figment.as_mut().map(|it| &mut it.source) {
                embed(&mut source.url, FileKind::Blend)?;
            }
        }
        let world = json!({
            "protocol": PROTOCOL,
            "id": "figment",
            "name": title,
            "revision": 0,
            "entities": self.entities,
            "joints": self.joints.iter().map(portable).collect::<Value>(),
        });
        PackageError::check("bytes of entities", world.to_string().len(), limits::WORLD_BYTES)?;
        let content = Content { root: self.root, world, files: files.into_values().collect() };
        Package::new(content.id(), content)
    }
}

/// The files that an entity names: its model or picture, and its Figment's source.
pub fn addresses_of(entity: &Entity) -> impl Iterator<Item = &AssetUrl> {
    let source = entity.figment.as_ref().and_then(|it| it.source());
    entity.asset.iter().map(|it| &it.url).chain(source.map(|it| &it.url))
}

/// Other readers of packages know no `restRotation`, so it is left out where it says nothing.
fn portable(joint: &Joint) -> Value {
    let mut json = json!(joint);
    if joint.rest_rotation == ORIGIN && joint.r#type != JointType::Fixed {
        json.as_object_mut().map(|fields| fields.shift_remove("restRotation"));
    }
    json
}
