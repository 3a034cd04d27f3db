//! Walks a scene's nodes, holds what they would draw to the limits, and only then reads it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Mat4;

use super::container::File;
use super::geometry::Geometry;
use super::material::Materials;
use super::{Result, get, json, malformed, pose};
use crate::error::Budget;
use crate::{Model, Node, Part, limits};

/// A node that has a mesh.
struct Drawing<'a> {
    /// Its place in the model's nodes.
    node: usize,
    source: &'a json::Node,
    geometries: Vec<Geometry<'a>>,
    weights: &'a [f32],
    /// The mesh's index, unless the node poses it in a way of its own.
    shared: Option<usize>,
}

pub(super) fn build(file: &File) -> Result<Model> {
    let mut placed = vec![None; file.root.nodes.len()];
    let (mut nodes, sources) = walk(file.root, &mut placed)?;
    let mut materials = Materials::new(file);
    let mut meshes = HashMap::new();
    let mut parts = Vec::new();
    let mut own_parts = vec![0; nodes.len()];
    for Drawing { node, source, geometries, weights, shared } in plan(file, &sources)? {
        let joints =
            source.skin.map_or(Ok(Vec::new()), |skin| pose::joints(file, skin, &placed))?;
        let instances = pose::instances(file, source)?;
        own_parts[node] = geometries.len() * instances.len();
        for (slot, geometry) in geometries.iter().enumerate() {
            let key = shared.map(|mesh| (mesh, slot));
            let mesh = match key.and_then(|key| meshes.get(&key)) {
                Some(mesh) => Arc::clone(mesh),
                None => Arc::new(geometry.read(file, weights, &joints)?),
            };
            meshes.extend(key.map(|key| (key, mesh.clone())));
            let material = materials.get(geometry.primitive.material)?;
            // Joints place a skinned mesh in the model, whatever its own node does.
            let skinned = !joints.is_empty() && geometry.primitive.attributes.joints.is_some();
            let matrix = if skinned { Mat4::IDENTITY } else { nodes[node].matrix };
            parts.extend(instances.iter().map(|&instance| Part {
                mesh: mesh.clone(),
                material: material.clone(),
                matrix: matrix * instance,
            }));
        }
    }
    assign_parts(&mut nodes, &own_parts);
    let finite = |part: &Part| part.mesh.bounds().transformed(part.matrix).radius().is_finite();
    if !parts.iter().all(|part| part.matrix.is_finite() && finite(part)) {
        return Err(malformed("a node's position, rotation or scale is not finite"));
    }
    Ok(Model::new(nodes, parts))
}

/// The scene's nodes, depth first, and what each was made from. Fills `placed` with their matrices.
fn walk<'a>(
    root: &'a json::Root,
    placed: &mut [Option<Mat4>],
) -> Result<(Vec<Node>, Vec<&'a json::Node>)> {
    let roots = if root.scenes.is_empty() {
        let children: HashSet<_> = root.nodes.iter().flat_map(|node| &node.children).collect();
        (0..root.nodes.len()).filter(|index| !children.contains(index)).collect()
    } else {
        get(&root.scenes, root.scene, "scene")?.nodes.clone()
    };
    let (mut nodes, mut sources) = (Vec::<Node>::new(), Vec::new());
    let mut pending: Vec<(usize, Option<usize>)> = roots.iter().rev().map(|&i| (i, None)).collect();
    while let Some((index, parent)) = pending.pop() {
        let source = get(&root.nodes, index, "node")?;
        let matrix =
            parent.map_or(Mat4::IDENTITY, |p| nodes[p].matrix) * pose::local_matrix(source);
        if placed[index].replace(matrix).is_some() {
            return Err(malformed(format!("node {index} is its own ancestor or has two parents")));
        }
        pending.extend(source.children.iter().rev().map(|&child| (child, Some(nodes.len()))));
        nodes.push(Node { name: source.name.clone(), parent, matrix, parts: 0..0 });
        sources.push(source);
    }
    Ok((nodes, sources))
}

fn plan<'a>(file: &File<'a>, sources: &[&'a json::Node]) -> Result<Vec<Drawing<'a>>> {
    let mut parts = Budget::new(limits::PARTS, "parts, counting every instance");
    let mut stored = Budget::new(limits::VERTICES, "vertices");
    let mut vertices = Budget::new(limits::DRAWN_VERTICES, "vertices, counting every instance");
    let mut elements = Budget::new(limits::DRAWN_ELEMENTS, "triangles, counting every instance");
    let mut seen = HashSet::new();
    let mut drawings = Vec::new();
    for (node, &source) in sources.iter().enumerate() {
        let Some(index) = source.mesh else { continue };
        let mesh = get(&file.root.meshes, index, "mesh")?;
        let copies = pose::instance_count(file, source)?;
        if copies == 0 {
            continue;
        }
        parts.spend(mesh.primitives.len().max(1), copies)?;
        let shared = (source.skin.is_none() && source.weights.is_none()).then_some(index);
        let is_new = shared.is_none_or(|index| seen.insert(index));
        let mut geometries = Vec::new();
        for primitive in &mesh.primitives {
            let Some(geometry) = Geometry::measure(file, primitive)? else { continue };
            stored.spend(geometry.vertices, is_new.into())?;
            vertices.spend(geometry.vertices, copies)?;
            elements.spend(geometry.elements(), copies)?;
            geometries.push(geometry);
        }
        let weights = source.weights.as_ref().unwrap_or(&mesh.weights);
        drawings.push(Drawing { node, source, geometries, weights, shared });
    }
    Ok(drawings)
}

/// Gives each node the run of parts that it and its descendants draw.
fn assign_parts(nodes: &mut [Node], own_parts: &[usize]) {
    let mut start = 0;
    for (node, count) in nodes.iter_mut().zip(own_parts) {
        node.parts = start..start + count;
        start += count;
    }
    for child in (0..nodes.len()).rev() {
        if let Some(parent) = nodes[child].parent {
            nodes[parent].parts.end = nodes[parent].parts.end.max(nodes[child].parts.end);
        }
    }
}
