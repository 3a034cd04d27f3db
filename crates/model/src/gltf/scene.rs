//! Holds what a scene's nodes would draw to the limits, and only then reads it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::file::File;
use super::geometry::Geometry;
use super::material::Materials;
use super::tree::Tree;
use super::{Result, animation, get, malformed, pose};
use crate::error::Budget;
use crate::rig::{self, Binding, Property, Rig, Skin, Track};
use crate::{Material, Model, Part, limits};

/// The loop of an animation whose keys are all at its start.
const SHORTEST_SECONDS: f32 = 0.001;

/// A node that has a mesh.
struct Drawing<'a> {
    /// Its place in the tree.
    node: usize,
    geometries: Vec<Geometry<'a>>,
    weights: &'a [f32],
}

/// What the nodes draw, before it is posed.
#[derive(Default)]
struct Drawn {
    bindings: Vec<Binding>,
    /// One for each binding.
    materials: Vec<Arc<Material>>,
    skins: Vec<Skin>,
}

pub(super) fn build(file: File) -> Result<Model> {
    let tree = Tree::walk(file.root)?;
    let tracks = animation::tracks(&file, &tree)?;
    let Drawn { bindings, materials, skins } = read(&file, &tree, plan(&file, &tree, &tracks)?)?;

    let placed: Vec<_> = tree.nodes.iter().map(|node| node.matrix).collect();
    let at_rest = rig::pose(&bindings, &skins, &placed, |_| None).into_iter().zip(materials);
    let parts: Vec<_> =
        at_rest.map(|((mesh, matrix), material)| Part { mesh, material, matrix }).collect();
    let finite = |part: &Part| part.mesh.bounds().transformed(part.matrix).radius().is_finite();
    if !parts.iter().all(|part| part.matrix.is_finite() && finite(part)) {
        return Err(malformed("a node's position, rotation or scale is not finite"));
    }

    let seconds = tracks.iter().filter_map(|track| track.times.last().copied()).reduce(f32::max);
    let joints =
        tree.sources.iter().zip(&tree.nodes).map(|(it, node)| pose::joint(it, node.parent));
    let moving = seconds.map(|seconds| (seconds.max(SHORTEST_SECONDS), joints.collect()));
    let nodes = tree.into_nodes(bindings.iter().map(|binding| binding.node));
    let rig = moving.map(|(seconds, joints)| Rig { joints, skins, bindings, seconds, tracks });
    Ok(Model::new(nodes, parts, rig, file.into_warnings()))
}

fn plan<'a>(file: &File<'a>, tree: &Tree<'a>, tracks: &[Track]) -> Result<Vec<Drawing<'a>>> {
    let mut parts = Budget::new(limits::PARTS, "parts, counting every instance");
    let mut stored = Budget::new(limits::VERTICES, "vertices");
    let mut morphs = Budget::new(limits::MORPHED_VERTICES, "vertices in morph targets");
    let mut vertices = Budget::new(limits::DRAWN_VERTICES, "vertices, counting every instance");
    let mut elements = Budget::new(limits::DRAWN_ELEMENTS, "triangles, counting every instance");
    let morphing = tracks.iter().filter(|track| track.property == Property::Weights);
    let morphing: HashSet<_> = morphing.map(|track| track.node).collect();
    let mut seen = HashSet::new();
    let mut drawings = Vec::new();
    for (node, &source) in tree.sources.iter().enumerate() {
        let Some(index) = source.mesh else { continue };
        let mesh = get(&file.root.meshes, index, "mesh")?;
        let copies = pose::instance_count(file, source)?;
        if copies == 0 {
            continue;
        }
        parts.spend(mesh.primitives.len().max(1), copies)?;
        let weights = source.weights.as_ref().unwrap_or(&mesh.weights);
        file.will_read(weights.len(), 1)?;
        let morphed = morphing.contains(&node) || weights.iter().any(|&weight| weight != 0.0);
        let targets = if morphed { mesh.target_count() } else { 0 };
        let skinned = source.skin.is_some();
        // A node that bends or morphs a mesh has a copy of its own.
        let is_new = skinned || morphed || seen.insert(index);
        let mut geometries = Vec::new();
        for (slot, primitive) in mesh.primitives.iter().enumerate() {
            let geometry = Geometry::measure(file, (index, slot), primitive, skinned, targets)?;
            let Some(geometry) = geometry else { continue };
            stored.spend(geometry.vertices, is_new.into())?;
            morphs.spend(geometry.vertices.saturating_add(copies), targets)?;
            vertices.spend(geometry.vertices, copies)?;
            elements.spend(geometry.elements(), copies)?;
            geometries.push(geometry);
        }
        drawings.push(Drawing { node, geometries, weights });
    }
    Ok(drawings)
}

fn read(file: &File, tree: &Tree, drawings: Vec<Drawing>) -> Result<Drawn> {
    let (mut drawn, mut materials) = (Drawn::default(), Materials::new(file));
    let (mut meshes, mut skins) = (HashMap::new(), HashMap::new());
    for Drawing { node, geometries, weights } in drawings {
        let source = tree.sources[node];
        let skin = match source.skin.map(|index| skins.entry(index)) {
            Some(Entry::Vacant(entry)) => {
                drawn.skins.push(pose::skin(file, *entry.key(), tree, node)?);
                Some(*entry.insert(drawn.skins.len() - 1))
            }
            Some(Entry::Occupied(entry)) => Some(*entry.get()),
            None => None,
        };
        let instances = pose::instances(file, source)?;
        for geometry in geometries {
            let (mesh, deform) =
                match meshes.entry((geometry.at, geometry.skinned, geometry.targets)) {
                    Entry::Vacant(entry) => entry.insert(geometry.read(file)?),
                    Entry::Occupied(entry) => entry.into_mut(),
                };
            let material = materials.get(geometry.primitive.material)?;
            let weights = (0..geometry.targets).map(|i| weights.get(i).copied().unwrap_or(0.0));
            drawn.materials.extend(std::iter::repeat_n(material, instances.len()));
            drawn.bindings.extend(instances.iter().map(|&matrix| Binding {
                node,
                matrix,
                mesh: mesh.clone(),
                skin: skin.filter(|_| geometry.skinned),
                deform: deform.clone(),
                weights: weights.clone().collect(),
            }));
        }
    }
    Ok(drawn)
}
