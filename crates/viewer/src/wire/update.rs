//! From the server to the page.

use ngram_presence::{Body, Caption, Cue, Media, Panels, Status, Utterance};
use ngram_protocol::{
    blender::State,
    value::Id,
    wire::{Failure, Millis, Shell},
    world::{Control, Kind},
};
use ngram_stage::Sharing;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::{Look, Matrix, Surroundings};

/// One text message to the page.
///
/// A binary message is a frame of poses, each 24 bytes and little-endian: a thing's slot as a `u32`,
/// its position as three `f32`, and its rotation as four `i16` that count in 32,767ths.
#[skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToPage {
    /// The first message. What the page knew from an earlier connection is void.
    Hello(Box<Hello>),
    /// What has changed.
    Update(Box<Update>),
    /// What is new in the conversation.
    Journal {
        /// Each is added, or replaces the one with its id.
        entries: Vec<Entry>,
    },
    /// How a request went.
    Answer {
        /// As in the request.
        id: u32,
        /// What came of it.
        result: Option<Value>,
        /// Why nothing did.
        error: Option<Failure>,
    },
    /// Send the person's view.
    Picture {
        /// To be sent back with it.
        id: u32,
        /// Pixels on its longer side.
        size: u32,
    },
}

/// What stays the same while a page is connected.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hello {
    /// The hash of the page that the server has. A page that saw another is out of date.
    pub build: &'static str,
    /// The agent's name and body.
    pub shell: Shell,
    /// Whether a model answers what people say.
    pub listening: bool,
    /// The most bytes in a file that is dropped on the page.
    pub drop_bytes: usize,
    /// The most entries that the journal keeps.
    pub journal_entries: usize,
}

/// The parts of the stage that differ from what this page was last sent.
#[skip_serializing_none]
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Update {
    /// The slots of things that are gone. This comes first, as a slot may be used again at once.
    pub removed: Vec<u32>,
    /// Things that are new or have changed. A parent may come after its child.
    pub things: Vec<Thing>,
    /// The looks that those things refer to.
    pub looks: Vec<Look>,
    /// The world as a whole.
    pub world: Option<WorldState>,
    /// The time of animations, in seconds. It runs on unless the world is paused.
    pub playhead: Option<f64>,
    /// Lights, sky and fog.
    pub surroundings: Option<Surroundings>,
    /// Blender projects.
    pub projects: Option<Vec<Project>>,
    /// What the agent may see.
    pub sharing: Option<Sharing>,
    /// The agent's body.
    pub body: Option<Body>,
    /// What it is saying.
    pub said: Option<Said>,
    /// Words that are still arriving.
    pub saying: Option<Saying>,
    /// How it is getting on.
    pub status: Option<Status>,
    /// What it has put up to be read.
    pub panels: Option<Panels>,
    /// What it has opened or is playing.
    pub media: Option<Media>,
}

/// The agent's finished speech.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Said {
    /// None once it has been read out, or stopped.
    pub utterance: Option<Cue<Utterance>>,
    /// How many times the agent has been stopped.
    pub stops: u64,
}

/// The agent's unfinished speech.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Saying {
    /// None while no stream is open.
    pub caption: Option<Caption>,
}

/// The world as a whole.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorldState {
    /// What people call it.
    pub name: String,
    /// How many edits it has had.
    pub revision: u64,
    /// Whether physics, programs and animations are frozen.
    pub paused: bool,
    /// Whether there is something to undo.
    pub can_undo: bool,
    /// Whether there is something to redo.
    pub can_redo: bool,
}

/// An entity.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Thing {
    /// Names it in frames of poses.
    pub slot: u32,
    /// What it is.
    #[serde(flatten)]
    pub facts: Facts,
    /// In its parent's space.
    pub position: [f32; 3],
    /// `[x, y, z, w]`, in its parent's space.
    pub rotation: [f32; 4],
    /// Its place in the update's `looks`. Without this, it looks as it did.
    pub look: Option<usize>,
}

/// All about an entity but its pose and its look.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Facts {
    /// Unique among entities.
    pub id: Id,
    /// What people call it.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// What it moves with.
    pub parent: Option<Id>,
    /// A factor for each axis.
    pub scale: [f32; 3],
    /// Whether it and its descendants are drawn.
    pub visible: bool,
    /// Whether it can be picked up.
    pub grabbable: bool,
    /// Whether it is a Figment.
    pub figment: bool,
    /// Whether its file is on its way.
    pub loading: bool,
    /// Why its file did not load.
    pub error: Option<String>,
    /// The settings of a control.
    pub control: Option<Control>,
}

/// A Blender project that the world shows.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Project {
    /// Its id, as `ar_blender` knows it.
    pub project: String,
    /// The entity that shows it.
    pub id: Id,
    /// What people call it.
    pub name: String,
    /// The address of its files. A POST to `<base>/stop` stops it.
    pub base: String,
    /// What it is doing.
    pub state: State,
    /// Its latest revision.
    pub revision: u64,
}

/// The answer to a grab or a move.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Held {
    /// What is held, which may be an ancestor of what was touched.
    pub id: Id,
    /// Where that is in the world, once any grip has snapped it to the hand.
    pub matrix: Matrix,
}

/// One line of the conversation.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Entry {
    /// Grows with each entry.
    pub id: u64,
    /// When it began.
    pub at: Millis,
    /// What happened.
    #[serde(flatten)]
    pub what: Happening,
    /// The pictures that went with it.
    pub pictures: Vec<Seen>,
}

/// What a line of the conversation is about.
#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Happening {
    /// A person spoke, or shared a view.
    Person {
        /// Their words.
        text: String,
    },
    /// The agent answered.
    Agent {
        /// Its words.
        text: String,
    },
    /// The agent could not answer.
    Fault {
        /// Why.
        text: String,
    },
    /// The agent called a tool.
    Call(Call),
}

/// A call of a tool.
#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Call {
    /// Its name.
    pub tool: String,
    /// Its command, if it has commands.
    pub command: Option<String>,
    /// The Blender project that it works on.
    pub project: Option<String>,
    /// The start of its arguments, as JSON.
    pub arguments: String,
    /// How far it got.
    pub state: CallState,
    /// Its latest progress, or why it failed.
    pub note: Option<String>,
    /// The address of a file that it wrote for the person.
    pub file: Option<String>,
    /// How long it took.
    pub seconds: Option<f32>,
}

/// How far a call got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CallState {
    /// It has not ended.
    Running,
    /// It is done, or has begun something that goes on.
    Done,
    /// It failed, or its fate is not known.
    Failed,
    /// Its caller gave it up.
    Cancelled,
}

/// A picture that the agent was given.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Seen {
    /// Where it is, until newer ones crowd it out.
    pub url: String,
    /// What it shows.
    pub label: String,
}
