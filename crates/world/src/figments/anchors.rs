//! Where the anchors of a Figment are.

use indexmap::IndexMap;
use ngram_figment::ROOT;
use ngram_model::{
    Model, Node, NodeError,
    glam::{DMat4, DQuat},
};
use ngram_protocol::{
    did_you_mean,
    figment::Anchor,
    value::Id,
    world::{Entity, ORIGIN, Transform},
};
use serde::Serialize;

use crate::{LoadStatus, World, figure::matrix, live::rounded};

/// How many of a model's nodes an error names.
const LISTED: usize = 12;

/// An anchor as it is now, in the world's space.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LiveAnchor<'w> {
    /// Whether its part has loaded, and it was found there.
    pub ready: bool,
    /// The entity that it is on.
    pub part: &'w Id,
    /// Where it is, unless its node was not found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// Its rotation, as x, y, z, w.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quaternion: Option<[f64; 4]>,
    /// Why its node was not found.
    pub error: Option<String>,
}

impl World {
    /// Each anchor of an entity, if it is a Figment.
    pub(crate) fn anchors<'w>(
        &'w self,
        root: &'w Entity,
    ) -> Option<IndexMap<&'w Id, LiveAnchor<'w>>> {
        let anchors = root.figment.as_ref()?.anchors.iter().flatten();
        Some(anchors.filter_map(|(name, it)| Some((name, self.anchor(root, it)?))).collect())
    }

    pub(super) fn anchor<'w>(
        &'w self,
        root: &'w Entity,
        anchor: &Anchor,
    ) -> Option<LiveAnchor<'w>> {
        let part = match anchor.part.as_deref() {
            None | Some(ROOT) => &root.id,
            Some(name) => root.figment.as_ref()?.parts.as_ref()?.get(name)?,
        };
        let figure = self.figure(&self.graph.entities().get(part)?.value);
        let (status, _) = self.load_status(part);
        let frame = match (anchor.node.as_deref(), figure.model().zip(figure.world_from_model())) {
            (None, _) => Ok(figure.world_from_entity),
            (Some(name), Some((model, world_from_model))) => {
                find(model, name).map(|node| world_from_model * node.matrix.as_dmat4())
            }
            (Some(_), None) if status == LoadStatus::Ready => {
                Err(format!("\"{part}\" is not a model, so it has no nodes."))
            }
            (Some(_), None) => Err(format!("The model of \"{part}\" has not loaded.")),
        };
        let offset = Transform {
            position: anchor.position.unwrap_or(ORIGIN),
            rotation: anchor.rotation.unwrap_or(ORIGIN),
            ..Transform::default()
        };
        let pose = frame.as_ref().ok().map(|frame| *frame * matrix(&offset));
        Some(LiveAnchor {
            // While a revision loads, the one before is still shown, and can be held.
            ready: pose.is_some() && (status == LoadStatus::Ready || figure.model().is_some()),
            part,
            position: pose.map(|pose| rounded(pose.w_axis.truncate(), 1e6)),
            quaternion: pose
                .map(|pose| turn(pose).to_array().map(|n| (n * 1e6).round() / 1e6 + 0.0)),
            error: frame.err(),
        })
    }
}

/// A node that is scaled to nothing has no rotation.
fn turn(pose: DMat4) -> DQuat {
    let rotation = pose.to_scale_rotation_translation().1;
    if rotation.is_finite() { rotation.normalize() } else { DQuat::IDENTITY }
}

/// The node with this name as authored, or else as three.js renames it, which packages from other
/// surfaces use.
fn find<'m>(model: &'m Model, name: &str) -> Result<&'m Node, String> {
    let is_renamed = |authored: &&str| {
        let kept = authored.chars().filter(|c| !"[].:/".contains(*c));
        kept.map(|c| if c.is_whitespace() { '_' } else { c }).eq(name.chars())
    };
    let found = match model.node(name) {
        Err(NodeError::Missing(_)) => {
            match model.names().filter(is_renamed).collect::<Vec<_>>()[..] {
                [authored] => model.node(authored),
                _ => {
                    let suggestion = did_you_mean(name, model.names());
                    let some: Vec<_> =
                        model.names().take(LISTED).map(|it| format!("{it:.80}")).collect();
                    return Err(format!(
                        "The model has no node {name:?}.{suggestion} Its nodes include {some:?}."
                    ));
                }
            }
        }
        found => found,
    };
    found.map_err(|ambiguous| format!("{ambiguous}."))
}
