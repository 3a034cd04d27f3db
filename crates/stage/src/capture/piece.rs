//! An entity, or one node of its model, as it goes into a picture.

use std::ops::Range;

use ngram_model::{Model, Part};
use ngram_render::{Item, Legend};
use ngram_world::Figure;

#[derive(Clone)]
pub(super) struct Piece<'a> {
    pub(super) figure: &'a Figure,
    /// Which of its parts.
    pub(super) range: Range<usize>,
}

impl<'a> Piece<'a> {
    pub(super) fn whole(figure: &'a Figure) -> Self {
        Self { figure, range: 0..figure.part_count() }
    }

    pub(super) fn parts(&self, seconds: f64) -> Vec<Part> {
        self.figure.parts_at(seconds).drain(self.range.clone()).collect()
    }

    /// Names the items of its parts after the entity or, `by_node`, after the nodes of its model.
    pub(super) fn name<'b>(
        &self,
        items: impl Iterator<Item = &'b mut Item>,
        legend: &mut Legend,
        by_node: bool,
    ) {
        let mut enter = |name: &str| {
            legend.names.push(format!("{name:.160}"));
            legend.names.len() as u32 - 1
        };
        let id = enter(&self.figure.entity.id);
        let model = self.figure.model().filter(|_| by_node);
        let names = model.map(|model| node_names(model, id, enter)).unwrap_or_default();
        for (item, part) in items.zip(self.range.start..) {
            item.name = Some(names.get(part).copied().unwrap_or(id));
        }
    }
}

/// For each part, the entry of its node or of the nearest ancestor that has a name.
fn node_names(model: &Model, nameless: u32, mut enter: impl FnMut(&str) -> u32) -> Vec<u32> {
    let (mut of_nodes, mut of_parts) = (Vec::<u32>::new(), Vec::new());
    for (index, node) in model.nodes().iter().enumerate() {
        let inherited = node.parent.map_or(nameless, |parent| of_nodes[parent]);
        of_nodes.push(node.name.as_deref().map_or(inherited, &mut enter));
        // A node's own parts end where the next node's begin.
        let end = model.nodes().get(index + 1).map_or(node.parts.end, |next| next.parts.start);
        of_parts.resize(end, of_nodes[index]);
    }
    of_parts
}
