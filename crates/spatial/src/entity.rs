//! These tools as an Entity that a gateway or a bridge can serve.

use ngram_gateway::Entity;

use crate::{Error, Spatial};

impl Spatial {
    /// An Entity whose surfaces receive these tools' actions and Blender files, and whose Stop is
    /// [`stop`](Self::stop). `slug` names it in addresses and `name` to people.
    pub fn entity(&self, slug: &str, name: &str) -> Result<Entity, Error> {
        let entity = Entity::new(slug, name, self.router().clone())?;
        #[cfg(feature = "blender")]
        let entity = entity.previews(self.0.studio.files());
        let spatial = self.clone();
        Ok(entity.on_stop(move || {
            let spatial = spatial.clone();
            async move { spatial.stop().await }
        }))
    }
}
