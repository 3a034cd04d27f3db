//! The nodes of a scene, in order.

use std::collections::HashSet;

use glam::Mat4;

use super::{Result, get, json, malformed, pose};
use crate::Node;

pub(super) struct Tree<'a> {
    /// Depth first.
    pub nodes: Vec<Node>,
    /// What each was made from.
    pub sources: Vec<&'a json::Node>,
    /// Where each of the file's nodes is among them.
    places: Vec<Option<usize>>,
}

impl<'a> Tree<'a> {
    /// Walks the default scene, or every node if there is none. A node that is listed in several
    /// places stays with its first parent.
    pub(super) fn walk(root: &'a json::Root) -> Result<Self> {
        let mut roots = match root.scenes.get(root.scene).or(root.scenes.first()) {
            Some(scene) => scene.nodes.clone(),
            None => (0..root.nodes.len()).collect(),
        };
        let children: HashSet<_> = root.nodes.iter().flat_map(|node| &node.children).collect();
        roots.sort_by_key(|index| children.contains(index));
        let (mut nodes, mut sources) = (Vec::<Node>::new(), Vec::new());
        let mut places = vec![None; root.nodes.len()];
        let mut pending: Vec<_> = roots.into_iter().rev().map(|index| (index, None)).collect();
        // The places of the next node's ancestors, which are in rising order.
        let mut lineage: Vec<usize> = Vec::new();
        while let Some((index, parent)) = pending.pop() {
            let source = get(&root.nodes, index, "node")?;
            lineage.truncate(lineage.partition_point(|&place| Some(place) <= parent));
            if let Some(place) = places[index] {
                if lineage.binary_search(&place).is_ok() {
                    return Err(malformed(format!("node {index} is its own ancestor")));
                }
                continue;
            }
            let (place, above) = (nodes.len(), parent.map(|place: usize| &nodes[place]));
            let matrix = above.map_or(Mat4::IDENTITY, |it| it.matrix) * pose::local_matrix(source);
            let intended = above.is_some_and(|it| it.intended) || source.is_intended();
            nodes.push(Node { name: source.name.clone(), parent, matrix, parts: 0..0, intended });
            sources.push(source);
            places[index] = Some(place);
            lineage.push(place);
            pending.extend(source.children.iter().rev().map(|&child| (child, Some(place))));
        }
        Ok(Self { nodes, sources, places })
    }

    /// Where the file's node `index` is, if it is in the scene.
    pub(super) fn place_of(&self, index: usize) -> Option<usize> {
        *self.places.get(index)?
    }

    /// Gives each node the run of parts that it and its descendants draw. `owners` has the node of
    /// each part.
    pub(super) fn into_nodes(self, owners: impl Iterator<Item = usize>) -> Vec<Node> {
        let (mut nodes, mut owners, mut end) = (self.nodes, owners.peekable(), 0);
        for (place, node) in nodes.iter_mut().enumerate() {
            let start = end;
            end += std::iter::from_fn(|| owners.next_if_eq(&place)).count();
            node.parts = start..end;
        }
        for child in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[child].parent {
                nodes[parent].parts.end = nodes[parent].parts.end.max(nodes[child].parts.end);
            }
        }
        nodes
    }
}
