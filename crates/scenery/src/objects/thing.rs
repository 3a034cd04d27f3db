//! Something to spawn, before it has a place.

use ngram_model::{TextBlock, glam::DVec3};
use ngram_protocol::{
    value::{Color, Id, Text},
    wire::{AnnotationStyle, Placement},
};
use serde_json::{Value, json};

use super::entity_id;

/// The line heights of lettering of size 1, and of a caption, in metres.
const LETTERING: f64 = 0.14;
const CAPTION: f64 = 0.07;

pub(super) struct Thing {
    pub id: Id,
    /// The entity, without its position or tags.
    pub root: Value,
    /// Its children.
    pub parts: Vec<Value>,
    /// Its full extents, whichever way it faces.
    pub size: DVec3,
    pub position: Option<Placement>,
    /// To the user's right, up, and towards them.
    pub velocity: DVec3,
    pub is_drawing: bool,
}

impl Thing {
    pub(super) fn new(name: &str, mut root: Value, size: DVec3) -> Self {
        let id = entity_id(name);
        (root["id"], root["name"]) = (json!(id), json!(Text::<160>::truncated(name)));
        Self {
            id,
            root,
            parts: Vec::new(),
            size,
            position: None,
            velocity: DVec3::ZERO,
            is_drawing: false,
        }
    }

    /// A thing that is drawn by its parts, and collides as `colliders` if it is given a body.
    pub(super) fn group(name: &str, physics: Option<Value>, colliders: Value, size: DVec3) -> Self {
        let mut root = json!({"kind": "group", "grabbable": true});
        if let Some(physics) = physics {
            root["physics"] = physics;
            root["physics"]["colliders"] = colliders;
        }
        Self::new(name, root, size)
    }

    pub(super) fn lettering(name: &str, words: &str, scale: f64, color: Color) -> Self {
        let size = TextBlock::new(words).size().as_dvec2() * LETTERING * scale;
        let mut root = text(words, "plain", LETTERING * scale, color);
        root["grabbable"] = true.into();
        Self::new(name, root, size.extend(LETTERING * scale))
    }

    pub(super) fn annotation(
        name: &str,
        words: &str,
        style: AnnotationStyle,
        color: Color,
    ) -> Self {
        let style = if style == AnnotationStyle::Label { "plain" } else { "callout" };
        Self {
            is_drawing: true,
            ..Self::new(name, text(words, style, CAPTION, color), DVec3::ZERO)
        }
    }

    pub(super) fn with_part(mut self, name: &str, mut part: Value) -> Self {
        (part["id"], part["parent"]) = (json!(format!("{}.{name}", self.id)), json!(self.id));
        self.parts.push(part);
        self
    }

    /// The caption points at its middle, so that it stays put while the thing rolls.
    pub(super) fn with_caption(self, words: &str) -> Self {
        self.with_part("label", text(words, "callout", CAPTION, Color::WHITE))
    }
}

fn text(content: &str, style: &str, line_height: f64, color: Color) -> Value {
    let size = [line_height; 3];
    json!({
        "kind": "text",
        "text": {"content": content, "style": style},
        "geometry": {"size": size},
        "material": {"color": color},
    })
}
