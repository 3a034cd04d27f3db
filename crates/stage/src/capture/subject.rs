//! What a capture is of: an entity with its descendants and Figment parts, or one named piece.

use std::collections::HashSet;

use ngram_model::{Model, NodeError};
use ngram_protocol::{
    did_you_mean,
    value::Id,
    wire::{Failure, FailureCode},
};
use ngram_world::{Figure, LoadStatus, World};

use super::{piece::Piece, refuse};

/// How many names a refusal lists.
const LISTED: usize = 12;

/// The visible figures of a target: itself first, and each before its descendants.
pub(super) struct Subject {
    target: Id,
    figures: Vec<Figure>,
}

/// A bearer of the name that was asked for, with the place of its figure.
enum Namesake {
    Entity(usize),
    Node(usize, std::ops::Range<usize>),
}

impl Subject {
    pub(super) fn of(world: &World, target: &Id) -> Result<Self, Failure> {
        world.entity(target).map_err(|missing| missing.at("options.target"))?;
        let figures = roots(world, target).flat_map(|root| world.figures_under(root));
        let figures: Vec<_> = figures.filter(|it| it.visible).collect();
        let retry = "load it again with ar_world assets retry";
        let problem = match world.load_status(target) {
            (LoadStatus::Loading, _) => "is still loading. Try again shortly".into(),
            (LoadStatus::Cancelled, _) => format!("had its load cancelled; {retry}"),
            (LoadStatus::Failed, error) => {
                format!("failed to load: {}. Fix that, then {retry}", error.unwrap_or_default())
            }
            (LoadStatus::Ready, _) if figures.is_empty() => {
                "is hidden. Make it and its ancestors visible".into()
            }
            (LoadStatus::Ready, _) => return Ok(Self { target: target.clone(), figures }),
        };
        Err(refuse(FailureCode::Unavailable, "target", format!("\"{target}\" {problem}.")))
    }

    pub(super) fn target(&self) -> &Id {
        &self.target
    }

    pub(super) fn figures(&self) -> &[Figure] {
        &self.figures
    }

    /// All that the target draws, or what the one node or descendant called `node` does.
    pub(super) fn pieces(&self, node: Option<&str>) -> Result<Vec<Piece<'_>>, Failure> {
        let figures = match node.map(|name| self.find(name)).transpose()? {
            None => &self.figures[..],
            Some(Namesake::Entity(index)) => branch(&self.figures[index..]),
            Some(Namesake::Node(index, range)) => {
                return Ok(vec![Piece { figure: &self.figures[index], range }]);
            }
        };
        Ok(figures.iter().map(Piece::whole).collect())
    }

    fn find(&self, name: &str) -> Result<Namesake, Failure> {
        let (mut found, mut places, mut count) = (None, Vec::new(), 0);
        for (index, figure) in self.figures.iter().enumerate() {
            let id = &figure.entity.id;
            if *id != self.target && (*figure.entity.name == *name || **id == *name) {
                (found, count) = (Some(Namesake::Entity(index)), count + 1);
                places.push(format!("the entity {id}"));
            }
            match figure.model().map(|model| model.node(name)) {
                Some(Ok(node)) => {
                    (found, count) = (Some(Namesake::Node(index, node.parts.clone())), count + 1);
                    places.push(format!("{name} in {id}"));
                }
                Some(Err(NodeError::Ambiguous { count: namesakes, candidates, .. })) => {
                    count += namesakes;
                    places.extend(candidates.iter().map(|path| format!("{path:.200} in {id}")));
                }
                Some(Err(NodeError::Missing(_))) | None => {}
            }
        }
        match (count, found) {
            (0, _) => Err(self.no_such_node(name)),
            (1, Some(found)) => Ok(found),
            _ => {
                let places = places[..places.len().min(LISTED)].join("; ");
                let advice = "Target the entity that holds the one you mean, or name a parent.";
                let message = format!("{count} nodes are called {name:?}: {places}. {advice}");
                Err(refuse(FailureCode::Conflict, "node", message))
            }
        }
    }

    fn no_such_node(&self, name: &str) -> Failure {
        let names = || {
            let nodes = self.figures.iter().filter_map(Figure::model).flat_map(Model::nodes);
            let drawn = nodes.filter(|node| !node.parts.is_empty());
            drawn.filter_map(|node| node.name.as_deref()).chain(
                (self.figures.iter())
                    .filter(|it| it.entity.id != self.target)
                    .map(|it| &*it.entity.name),
            )
        };
        let listed: Vec<_> = names().take(LISTED).map(|name| format!("{name:.160}")).collect();
        let (target, suggestion, count) =
            (&self.target, did_you_mean(name, names()), names().count());
        let choices = match count {
            0 => "It has no named parts; leave `node` out.".into(),
            1..=LISTED => format!("It has {listed:?}."),
            _ => format!("It has {count}, starting with {listed:?}."),
        };
        let message = format!("\"{target}\" has no node {name:?}.{suggestion} {choices}");
        refuse(FailureCode::NotFound, "node", message)
    }
}

/// Whether `id` belongs to the subject that `target` makes.
pub(super) fn includes(world: &World, target: &Id, id: &Id) -> bool {
    roots(world, target).any(|root| world.is_within(id, root))
}

/// The target and, if it is a Figment, those of its parts that are not among its descendants.
pub(super) fn roots<'a>(world: &'a World, target: &'a Id) -> impl Iterator<Item = &'a Id> {
    std::iter::once(target).chain(world.loose_parts(target))
}

/// The first figure and its descendants, which follow it.
fn branch(figures: &[Figure]) -> &[Figure] {
    let mut ids = HashSet::new();
    let inside = figures.iter().take_while(|Figure { entity, .. }| {
        let belongs = ids.is_empty() || entity.parent.as_ref().is_some_and(|it| ids.contains(it));
        belongs && ids.insert(&entity.id)
    });
    &figures[..inside.count()]
}
