//! Which outside files it takes to load a document. A broken reference is left for loading to name.

use std::collections::{BTreeSet, HashSet};

use super::cache::Reuse;
use super::json::{self, outside};

pub(super) fn files(root: &json::Root, reuse: &Reuse) -> Vec<String> {
    let (mut accessors, mut views, mut files) = (Vec::new(), HashSet::new(), BTreeSet::new());
    for (_, primitive) in root.primitives().filter(|(at, _)| reuse.meshes.found(at).is_none()) {
        let attributes = primitive.targets.iter().chain([&primitive.attributes]);
        accessors.extend(attributes.flat_map(json::Attributes::all).flatten());
        accessors.extend(primitive.indices);
        views.extend(primitive.extensions.draco.as_ref().map(|draco| draco.buffer_view));
    }
    for instancing in root.nodes.iter().filter_map(|node| node.extensions.instancing.as_ref()) {
        accessors.extend(instancing.attributes.all().into_iter().flatten());
    }
    accessors.extend(root.skins.iter().filter_map(|skin| skin.inverse_bind_matrices));
    let samplers = root.animations.iter().take(1).flat_map(|animation| &animation.samplers);
    accessors.extend(samplers.flat_map(|sampler| [sampler.input, sampler.output]));
    for accessor in accessors.into_iter().filter_map(|index| root.accessors.get(index)) {
        let sparse = accessor.sparse.iter().flat_map(|it| [&it.indices, &it.values]);
        views.extend(sparse.map(|run| run.buffer_view).chain(accessor.buffer_view));
    }

    let uses = root.materials.iter().flat_map(json::Material::textures).flatten();
    let images = uses.filter_map(|usage| root.textures.get(usage.index)?.image());
    for image in images.filter(|at| reuse.images.found(at).is_none()) {
        let Some(image) = root.images.get(image) else { continue };
        views.extend(image.buffer_view);
        files.extend(outside(&image.uri).filter(|_| image.buffer_view.is_none()));
    }

    for view in views.into_iter().filter_map(|index| root.buffer_views.get(index)) {
        let buffer = view.extensions.meshopt().map_or(view.buffer, |packed| packed.buffer);
        files.extend(root.buffers.get(buffer).and_then(|buffer| outside(&buffer.uri)));
    }
    files.into_iter().map(str::to_owned).collect()
}
