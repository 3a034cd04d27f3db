//! A scene that the stock exporter wrote: what it lacks is put in, and what it lost is reported.

use std::collections::HashMap;

use bytes::Bytes;
use glam::DMat4;
use ngram_model::Model;
use serde_json::{Value, json};

use super::{
    Unusable,
    builder::Builder,
    paint::Values,
    scene::{Paint, Scene},
    warnings::{Kind, Loss},
};

/// How far a matrix may be off, relative to its largest number.
const TOLERANCE: f64 = 1e-3;

impl Builder<'_> {
    /// The exporter leaves procedural materials white, and a mesh without any as white metal.
    pub(super) fn mend(&mut self) -> Result<(), Unusable> {
        let Scene { nodes, outfits, paints, .. } = self.scene;
        let baked = |paint: &usize| match paints.get(*paint)? {
            Paint::Values(values) => values.name.as_deref().zip(values.average),
            Paint::Stock(_) => None,
        };
        let is_baked = |outfit: &usize| {
            outfits.get(*outfit).is_some_and(|(_, worn)| worn.iter().any(|it| baked(it).is_some()))
        };
        let grafts: HashMap<_, _> = nodes
            .iter()
            .filter_map(|it| it.name.as_ref().zip(it.outfit.filter(is_baked)))
            .collect();
        let averages: HashMap<_, _> = (0..paints.len()).filter_map(|paint| baked(&paint)).collect();

        let mut bare = None;
        for index in 0..self.document.nodes.len() {
            let node = &self.document.nodes[index];
            let Some(mesh) = node.mesh.filter(|&mesh| mesh < self.document.meshes.len()) else {
                continue;
            };
            let is_rigid = node.skin.is_none() && self.document.meshes[mesh]["weights"].is_null();
            if let Some(&outfit) =
                node.name.as_ref().and_then(|it| grafts.get(it)).filter(|_| is_rigid)
            {
                self.document.nodes[index].mesh = self.mesh(outfit)?;
                continue;
            }
            let mut primitives = self.document.meshes[mesh]["primitives"].take();
            for primitive in primitives.as_array_mut().into_iter().flatten() {
                let Some(material) = primitive["material"].as_u64() else {
                    if bare.is_none() {
                        bare = Some(self.add(Values::default().material(&HashMap::new())?));
                    }
                    primitive["material"] = json!(bare);
                    continue;
                };
                let Some(material) = self.document.materials.get_mut(material as usize) else {
                    continue;
                };
                let name = material["name"].as_str().and_then(|it| averages.get_key_value(it));
                if let Some((name, average)) = name {
                    let plain = json!({"baseColorFactor": average, "metallicFactor": 0});
                    material["pbrMetallicRoughness"] = plain;
                    self.losses.push(Loss(Kind::Flattened, (*name).into(), String::new()));
                }
            }
            self.document.meshes[mesh]["primitives"] = Value::take(&mut primitives);
        }
        Ok(())
    }

    /// Compares each object of Blender's evaluated scene with its node in the exporter's file.
    pub(super) fn compare(&mut self, glb: &Bytes, matrices: &[DMat4]) {
        // Why a file cannot be loaded is for the world to say.
        let Ok(model) = Model::from_glb(glb) else { return };
        let mut exported = HashMap::<_, Vec<_>>::new();
        for node in model.nodes() {
            exported.entry(node.name.as_deref()).or_default().push(node);
        }
        let Scene { nodes, skins, .. } = self.scene;
        let mut expected = vec![0; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let owner = node.parent.filter(|_| node.name.is_none()).unwrap_or(index);
            let triangles = node.outfit.map_or(0, |outfit| self.triangles(outfit));
            expected.get_mut(owner).into_iter().for_each(|sum| *sum += triangles);
        }
        for (index, (node, matrix)) in nodes.iter().zip(matrices).enumerate() {
            let Some(name) = node.name.as_deref().filter(|_| expected[index] > 0) else { continue };
            let namesakes = || exported.get(&Some(name)).into_iter().flatten();
            let is_whole = namesakes().any(|it| {
                let parts = model.parts()[it.parts.clone()].iter();
                parts.map(|part| part.mesh.element_count()).sum::<usize>() >= expected[index]
            });
            let largest = matrix.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
            let is_placed = skins.iter().any(|skin| skin.node == index)
                || namesakes()
                    .any(|it| it.matrix.as_dmat4().abs_diff_eq(*matrix, TOLERANCE * largest));
            if !is_whole || !is_placed {
                self.losses
                    .push(Loss::of(if is_whole { Kind::Misplaced } else { Kind::Dropped }, name));
            }
        }
    }
}
