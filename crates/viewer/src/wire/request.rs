//! From the page to the server.

use ngram_model::glam::{Quat, Vec4};
use ngram_protocol::{Action, Event, value::Id};
use ngram_stage::{Picture, Viewpoint};
use schemars::JsonSchema;
use serde::Deserialize;

/// One message from the page.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FromPage {
    /// It has taken in an update or a frame of poses, and has room for another.
    Seen,
    /// Where the person now looks from.
    View {
        /// That place.
        viewpoint: Viewpoint,
    },
    /// The picture that was asked for.
    Picture {
        /// As in the request.
        id: u32,
        /// The person's view.
        picture: Picture,
    },
    /// Something to do.
    Ask {
        /// With one, the page gets an answer.
        id: Option<u32>,
        /// What.
        request: Request,
    },
}

/// What a person can do. Requests reach the stage in the order in which they were sent.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Take hold of a thing, or of the whole that it is part of, or join the other hand on it.
    /// The answer is a [`Held`](super::Held).
    Grab {
        /// With which hand.
        hand: Hand,
        /// The thing. Without one, a Figment whose grip is within reach.
        id: Option<Id>,
        /// The hand at the point where it touches the thing, in the world.
        pose: Pose,
    },
    /// Move a hand that holds something. The answer is a [`Held`](super::Held).
    Move {
        /// Which.
        hand: Hand,
        /// Where it is, in the world.
        pose: Pose,
    },
    /// Let go.
    Release {
        /// With which hand.
        hand: Hand,
        /// The thing's speed, in metres a second.
        throw: [f32; 3],
    },
    /// Press a button, flip a toggle or move a slider.
    Control {
        /// With which hand.
        hand: Hand,
        /// The control.
        id: Id,
        /// Where a slider goes.
        value: Option<f64>,
    },
    /// Set off the first action of the Figment that a thing belongs to. Answers whether it has one.
    Activate {
        /// With which hand.
        hand: Hand,
        /// The thing.
        id: Id,
    },
    /// Pick a thing out.
    Select {
        /// The thing.
        id: Id,
    },
    /// Do something that the agent can do too. The answer is its result.
    Act {
        /// What.
        action: Box<Action>,
    },
    /// Speak to the agent, stop it, or tell it of something.
    Tell {
        /// What.
        event: Box<Event>,
    },
    /// Turn view sharing on or off.
    Share {
        /// Which.
        on: bool,
    },
    /// Put away the agent's request to see.
    Dismiss,
    /// Give the agent one view, whether or not sharing is on.
    ShareView {
        /// The view.
        picture: Picture,
        /// What the person says about it.
        prompt: Option<String>,
    },
}

/// Something of a person's that can hold a thing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Hand {
    /// The mouse, or a first finger.
    Pointer,
    /// A second finger.
    Touch,
    /// The left hand or controller, in a headset.
    Left,
    /// The right.
    Right,
}

/// A place and a rotation.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
pub struct Pose {
    /// In metres.
    pub position: [f32; 3],
    /// `[x, y, z, w]`.
    pub rotation: [f32; 4],
}

impl From<Pose> for ngram_stage::Pose {
    fn from(Pose { position, rotation }: Pose) -> Self {
        let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or_zero());
        Self { position: position.into(), rotation }
    }
}
