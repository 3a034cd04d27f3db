//! Sizes, gaps and findings for the entities that are asked about.

use std::sync::{Arc, atomic::AtomicBool};

use indexmap::IndexSet;
use ngram_measure::{Budget, Scene, Scope, Spent};
use ngram_model::{Bounds, Node, Part, Topology};
use ngram_protocol::{
    value::{Id, Text},
    wire::Failure,
    world::{Entity, Findings, Measure},
};
use serde::Serialize;

use super::{assemble, findings::Checklist, metres, specimen::Specimen, triple};
use crate::{Extents, Figure, World, refusal::still_at};

/// The most entities whose sizes are listed, whose gaps are, and parts of one model.
const SIZES: usize = 32;
const GAPS: usize = 8;
const PARTS: usize = 32;
/// The steps that each of the gaps together and the findings may take: about a second.
pub(super) const STEPS: u64 = 60_000_000;

/// A measurement that has yet to be worked out.
#[derive(Debug)]
pub struct Survey {
    revision: u64,
    scene: Arc<Scene<Specimen>>,
    /// The first few that match, each with its descendants after it.
    listed: Vec<Vec<Figure>>,
    total: usize,
    is_filtered: bool,
    checklist: Checklist,
}

/// The answer to `measure`. Lengths are metres along the world's axes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The revision that was measured.
    pub revision: u64,
    /// How many entities match.
    pub total: usize,
    /// The first of them.
    pub entities: Vec<Measured>,
    /// For each two of them, if they are few.
    pub gaps: Vec<Gap>,
    /// Which sizes or gaps are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What seems wrong with any of them.
    #[serde(flatten)]
    pub findings: Findings,
}

/// An entity with its visible descendants.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// The entity.
    pub id: Id,
    /// Its full extents, unless it draws nothing.
    pub size: Option<[f64; 3]>,
    /// The box around it.
    pub bounds: Option<Extents>,
    /// How many it draws, counting every instance.
    pub triangles: usize,
    /// The named nodes of its model, if it alone was asked about and they are few.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<MeasuredPart>,
}

/// A node of a model, with its descendants.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MeasuredPart {
    /// As authored.
    pub node: Text<80>,
    /// Its full extents.
    pub size: [f64; 3],
    /// The middle of its box.
    pub center: [f64; 3],
}

/// What lies between the surfaces of two entities.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// The two.
    pub between: [Id; 2],
    /// Zero if they touch or overlap.
    pub metres: f64,
    /// The move of the first that closes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<[f64; 3]>,
    /// How deep they are in one another, if they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<f64>,
}

impl World {
    /// Begins to measure. Refuses an entity that is named but missing or not loaded.
    pub fn survey(&mut self, query: &Measure) -> Result<Survey, Failure> {
        let matches = self.measurable(query).map_err(still_at(self.revision))?;
        let listed = matches.iter().take(SIZES).map(|id| self.figures_seen_with(id)).collect();
        let (scene, _) = self.scene(&IndexSet::new());
        let is_inner = |it: &Entity| self.graph.ancestors(it).any(|it| matches.contains(&it.id));
        let rows = matches.iter().filter_map(|id| self.graph.entities().get(id));
        let (mut open, mut entities) =
            (Vec::from_iter(rows.filter(|it| !is_inner(it))), Vec::new());
        while let Some(row) = open.pop() {
            open.extend(self.graph.children(&row.id));
            entities.push(row.value.clone());
        }
        Ok(Survey {
            revision: self.revision,
            scene,
            listed,
            total: matches.len(),
            is_filtered: *query != Measure::default(),
            checklist: Checklist::new(self, entities),
        })
    }

    fn measurable(&self, Measure { ids, tag }: &Measure) -> Result<IndexSet<Id>, Failure> {
        let named = |(index, id): (usize, &Id)| {
            let entity = self.graph.entity(id).and_then(|it| self.check_loaded(it).map(|()| &**it));
            entity.map_err(|failure| failure.at(format!("payload.ids[{index}]")))
        };
        let all: Vec<_> = match ids {
            Some(ids) => ids.iter().enumerate().map(named).collect::<Result<_, _>>()?,
            None => self.entities().filter(|it| tag.is_some() || it.parent.is_none()).collect(),
        };
        let is_tagged =
            |it: &&Entity| tag.iter().all(|tag| it.tags.iter().any(|own| **own == **tag));
        Ok(all.into_iter().filter(is_tagged).map(|entity| entity.id.clone()).collect())
    }
}

impl Survey {
    /// Works it out. That can take a second or two, unless `cancelled` is set.
    pub fn finish(self, cancelled: Arc<AtomicBool>) -> Measurement {
        let budget = || Budget::new(STEPS).until(cancelled.clone());
        let (mut gaps, total) = (Vec::new(), self.total);
        let note = match total {
            0 if self.is_filtered => Some("No entity matches. observe lists their tags.".into()),
            _ if total > SIZES => {
                Some(format!("Only the first {SIZES} are listed. Name others in ids."))
            }
            _ if !self.is_filtered => None,
            _ if total > GAPS => Some(format!("Gaps are given for up to {GAPS} entities.")),
            _ => self.find_gaps(&mut gaps, &budget()).err().map(|Spent| {
                "Some gaps took too much work, and are left out. Name fewer entities.".into()
            }),
        };
        Measurement {
            revision: self.revision,
            total,
            entities: self.listed.iter().filter_map(|it| measured(it, total == 1)).collect(),
            gaps,
            note,
            findings: self.checklist.check(&self.scene, &[], Scope::Parts, &budget()),
        }
    }

    fn find_gaps(&self, gaps: &mut Vec<Gap>, budget: &Budget) -> Result<(), Spent> {
        let mut drawn = Vec::new();
        for figures in self.listed.iter().filter(|_| self.total > 1) {
            let assembly = assemble(figures, self.scene.cache(), budget)?;
            drawn.extend(assembly.map(|assembly| (figures, assembly)));
        }
        let holds = |outer: &[Figure], inner: &[Figure]| {
            outer.iter().any(|it| it.entity.id == inner[0].entity.id)
        };
        for (index, (first, a)) in drawn.iter().enumerate() {
            for (second, b) in &drawn[index + 1..] {
                if holds(first, second) || holds(second, first) {
                    continue;
                }
                let depth = a.depth(b, budget)?;
                let way = if depth.is_some() { Default::default() } else { a.gap(b, budget)? };
                gaps.push(Gap {
                    between: [first, second].map(|figures| figures[0].entity.id.clone()),
                    metres: metres(way.length()),
                    offset: Some(triple(way)).filter(|it| *it != [0.0; 3]),
                    depth: depth.map(metres),
                });
            }
        }
        Ok(())
    }
}

fn measured(figures: &[Figure], with_parts: bool) -> Option<Measured> {
    let (root, bounds) =
        (figures.first()?, Bounds::of_all(figures.iter().filter_map(Figure::bounds)));
    let parts = root.parts();
    let surfaces = figures
        .iter()
        .flat_map(Figure::parts)
        .filter(|part| part.mesh.topology() == Topology::Triangles);
    let nodes = root.model().filter(|_| with_parts).map_or(&[][..], |model| model.nodes());
    let mut named: Vec<_> =
        nodes.iter().filter(|it| it.name.is_some() && !it.parts.is_empty()).collect();
    // Exporters wrap one object in several nodes.
    named.dedup_by_key(|node| node.parts.clone());
    let part = |node: &Node| {
        let bounds = Part::bounds_of(&parts[node.parts.clone()], Default::default())?;
        let node = Text::truncated(node.name.as_deref()?);
        Some(MeasuredPart { node, size: triple(bounds.size()), center: triple(bounds.center()) })
    };
    let are_few = named.len() <= PARTS;
    Some(Measured {
        id: root.entity.id.clone(),
        size: bounds.map(|bounds| triple(bounds.size())),
        bounds: bounds.map(Into::into),
        triangles: surfaces.map(|part| part.mesh.element_count()).sum(),
        parts: named.into_iter().take_while(|_| are_few).filter_map(part).collect(),
    })
}
