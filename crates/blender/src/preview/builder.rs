//! Fills one revision's document from the scene and from what the worker has sent before.

use std::collections::{HashMap, HashSet};

use glam::DMat4;
use serde_json::{Map, json};

use super::{
    Assembler, Unusable,
    document::{Blob, Document, Node, push},
    motion::Clip,
    paint::{Material, Picture},
    scene::{Paint, Scene},
    warnings::{Kind, Loss},
    weld::Primitive,
};

pub(super) struct Builder<'a> {
    known: &'a Assembler,
    pub(super) scene: &'a Scene,
    pub(super) document: Document,
    pub(super) losses: Vec<Loss>,
    /// Indices in the document: by outfit, by content, by paint and by picture.
    outfits: HashMap<usize, Option<usize>>,
    meshes: HashMap<Vec<(Blob, usize)>, usize>,
    materials: HashMap<usize, usize>,
    images: HashMap<Picture, usize>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(known: &'a Assembler, scene: &'a Scene, document: Document) -> Self {
        let (losses, outfits, meshes, materials, images) = Default::default();
        Self { known, scene, document, losses, outfits, meshes, materials, images }
    }

    /// Adds the scene's nodes, each at the index that it has there.
    pub(super) fn add_nodes(&mut self, matrices: &[DMat4]) -> Result<(), Unusable> {
        let nodes = &self.scene.nodes;
        let animated: HashSet<_> = self.known.clips.iter().flat_map(Clip::nodes).collect();
        let (mut children, mut roots) = (vec![Vec::new(); nodes.len()], Vec::new());
        for (index, (source, &matrix)) in nodes.iter().zip(matrices).enumerate() {
            let (name, extras) = (source.name.clone(), source.extras.clone());
            let mut node = Node { name, extras, ..Node::default() };
            // A parent that is squashed flat can express no child's place.
            let parent = source.parent.and_then(|it| Some((it, matrices.get(it)?.try_inverse()?)));
            let parent = parent.filter(|(_, inverse)| inverse.as_mat4().is_finite());
            parent.and_then(|(it, _)| children.get_mut(it)).unwrap_or(&mut roots).push(index);
            let local = parent.map_or(matrix, |(_, inverse)| inverse * matrix);
            if local.as_mat4().is_finite() {
                node.place(local, animated.contains(&index));
                node.mesh = source.outfit.map(|outfit| self.mesh(outfit)).transpose()?.flatten();
            }
            if source.outfit.is_some() && node.mesh.is_none() {
                let owner =
                    source.name.as_ref().or_else(|| nodes.get(source.parent?)?.name.as_ref());
                self.losses.extend(owner.map(|name| Loss::of(Kind::Invalid, name)));
            }
            self.document.nodes.push(node);
        }
        for (node, children) in self.document.nodes.iter_mut().zip(children) {
            node.children = Some(children).filter(|it| !it.is_empty());
        }
        let scene = if roots.is_empty() { json!({}) } else { json!({"nodes": roots}) };
        self.document.rest.extend([("scene".into(), json!(0)), ("scenes".into(), json!([scene]))]);
        Ok(())
    }

    /// The index of an outfit's mesh, unless its shape is not valid.
    pub(super) fn mesh(&mut self, outfit: usize) -> Result<Option<usize>, Unusable> {
        if let Some(&mesh) = self.outfits.get(&outfit) {
            return Ok(mesh);
        }
        let (id, paints) = self.scene.outfits.get(outfit).ok_or(Unusable::Inconsistent)?;
        let Some(primitives) = self.known.shapes.get(id).ok_or(Unusable::Inconsistent)? else {
            return Ok(None);
        };
        let mut content = Vec::new();
        for Primitive { slot, blob, .. } in primitives {
            content
                .push((*blob, self.material(*paints.get(*slot).ok_or(Unusable::Inconsistent)?)?));
        }
        let document = &mut self.document;
        let mesh = *self.meshes.entry(content).or_insert_with_key(|content| {
            let describe = |(primitive, &(blob, material)): (&Primitive, _)| {
                let attributes: Map<_, _> = (primitive.attributes.iter())
                    .map(|(name, array)| ((*name).into(), document.accessor(blob, array).into()))
                    .collect();
                let indices = document.accessor(blob, &primitive.indices);
                json!({"attributes": attributes, "indices": indices, "material": material})
            };
            let primitives: Vec<_> = primitives.iter().zip(content).map(describe).collect();
            push(&mut document.meshes, json!({"primitives": primitives}))
        });
        self.outfits.insert(outfit, Some(mesh));
        Ok(Some(mesh))
    }

    pub(super) fn triangles(&self, outfit: usize) -> usize {
        let shape = self.scene.outfits.get(outfit).and_then(|(id, _)| self.known.shapes.get(id));
        shape.into_iter().flatten().flatten().map(|primitive| primitive.triangles).sum()
    }

    fn material(&mut self, paint: usize) -> Result<usize, Unusable> {
        if let Some(&material) = self.materials.get(&paint) {
            return Ok(material);
        }
        let material = match self.scene.paints.get(paint).ok_or(Unusable::Inconsistent)? {
            Paint::Values(values) => values.material(&self.known.pictures)?,
            Paint::Stock(name) => {
                self.known.swatches.get(name).ok_or(Unusable::Inconsistent)?.clone()
            }
        };
        let material = self.add(material);
        self.materials.insert(paint, material);
        Ok(material)
    }

    pub(super) fn add(&mut self, material: Material) -> usize {
        material.add_to(&mut self.document, &mut self.images)
    }
}
