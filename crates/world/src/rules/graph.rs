//! The rules that span several records. They need hold only at the end of an edit.

use ngram_protocol::{
    wire::{Failure, FailureCode},
    world::{Entity, Joint, Kind},
};

use crate::{graph::Graph, limits, refusal::invalid};

/// Checks that the entity's parent exists, can be one, and does not descend from it.
pub(crate) fn check_parent(graph: &Graph, entity: &Entity) -> Result<(), Failure> {
    let Some(id) = &entity.parent else { return Ok(()) };
    let parent = graph.entity(id).map_err(|missing| missing.at("parent"))?;
    if !matches!(parent.kind, Kind::Group | Kind::Asset) {
        let advice = "Create an entity of kind \"group\" and make it the parent of both.";
        return invalid("parent", format!("\"{id}\" is neither a group nor an asset. {advice}"));
    }
    if graph.ancestors(entity).take(limits::DEPTH + 1).any(|ancestor| ancestor.id == entity.id) {
        return invalid("parent", format!("\"{}\" would be its own ancestor.", entity.id));
    }
    Ok(())
}

/// Checks that neither the entity nor any descendant has too many ancestors.
pub(crate) fn check_depth(graph: &Graph, entity: &Entity) -> Result<(), Failure> {
    let mut open = vec![(entity, graph.ancestors(entity).take(limits::DEPTH + 1).count())];
    while let Some((entity, depth)) = open.pop() {
        if depth > limits::DEPTH {
            let message =
                format!("\"{}\" would have more than {} ancestors.", entity.id, limits::DEPTH);
            return Err(Failure::new(FailureCode::LimitExceeded, message).at("parent"));
        }
        open.extend(graph.children(&entity.id).map(|child| (&**child, depth + 1)));
    }
    Ok(())
}

/// Checks that both ends of the joint are bodies.
pub(crate) fn check_ends(graph: &Graph, joint: &Joint) -> Result<(), Failure> {
    for (field, id) in [("a", &joint.a), ("b", &joint.b)] {
        if graph.entity(id).map_err(|missing| missing.at(field))?.physics.is_none() {
            let advice = "Give it `physics`; {\"mode\": \"fixed\"} keeps it in place.";
            return invalid(field, format!("\"{id}\" has no body for a joint to hold. {advice}"));
        }
    }
    Ok(())
}

/// Checks that no joint holds an entity that has no body.
pub(crate) fn check_unjointed(graph: &Graph, entity: &Entity) -> Result<(), Failure> {
    match graph.joints_of(&entity.id).next() {
        Some(joint) if entity.physics.is_none() => invalid(
            "physics",
            format!("The joint \"{}\" holds this body. Delete it in the same edit.", joint.id),
        ),
        _ => Ok(()),
    }
}

/// Checks the totals.
pub(crate) fn check_limits(graph: &Graph) -> Result<(), Failure> {
    let totals = graph.usage().map(|(quota, used)| (quota.what, used, quota.limit));
    let mut totals = totals.chain([("joints", graph.joints().len(), limits::JOINTS)]);
    match totals.find(|(_, used, limit)| used > limit) {
        Some((what, used, limit)) => Err(Failure::new(
            FailureCode::LimitExceeded,
            format!("The world would have {used} {what}, and it holds {limit}. Delete some first."),
        )),
        None => Ok(()),
    }
}
