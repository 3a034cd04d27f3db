//! The things that happen in a world.

use ngram_protocol::{
    figment::PropertyValue,
    program::Data,
    value::{Coordinate, Id},
    wire::Millis,
    world::Transform,
};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{EditReceipt, Extents};

/// Who caused an event.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Actor {
    /// The agent, through a tool.
    Agent,
    /// A person.
    Human,
    /// A person's pointer or hand, such as `pointer:1` or `xr:left`.
    Hand(Id),
    /// A Blender project, by publishing.
    Blender,
    /// Whatever loads assets.
    Renderer,
    /// The simulation.
    Physics,
    /// Whatever runs programs.
    Runtime,
    /// The program with this id.
    Program(Id),
    /// The agent's body.
    Avatar,
}

impl Serialize for Actor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let name = match self {
            Self::Agent => "agent",
            Self::Human => "human",
            Self::Hand(hand) => hand,
            Self::Blender => "blender",
            Self::Renderer => "renderer",
            Self::Physics => "physics",
            Self::Runtime => "runtime",
            Self::Program(id) => &format!("program:{id}"),
            Self::Avatar => "avatar",
        };
        serializer.serialize_str(name)
    }
}

/// Two colliders, as the event's target meets them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Touch {
    /// The other entity, or `ground`.
    pub other: Id,
    /// The target's own collider.
    pub collider: Id,
    /// The other's.
    pub other_collider: Id,
    /// In a collision, the direction towards the other.
    pub normal: Option<[f64; 3]>,
}

/// Gives each kind of event its name once.
macro_rules! event_kinds {
    ($($(#[$doc:meta])* $name:literal => $variant:ident $(($inner:ty))? $({ $($fields:tt)* })?,)*) => {
        /// What happened.
        #[derive(Debug, Clone, PartialEq, Serialize)]
        #[serde(tag = "type", content = "data", rename_all_fields = "camelCase")]
        #[non_exhaustive]
        pub enum EventKind {
            $($(#[$doc])* #[serde(rename = $name)] $variant $(($inner))? $({ $($fields)* })?,)*
        }

        impl EventKind {
            /// Every `type`.
            pub const NAMES: &[&str] = &[$($name),*];

            /// Its `type`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                }
            }
        }
    };
}

event_kinds! {
    /// An edit was committed.
    "world.edited" => Edited(EditReceipt),
    /// The world was undone, redone, cleared or replaced.
    "world.restored" => Restored,
    /// Physics and programs were frozen.
    "simulation.paused" => Paused,
    /// They run again.
    "simulation.resumed" => Resumed,
    /// A person picked the entity out.
    "select" => Select,
    /// A hand took hold of it. The data is its [`Live`](crate::Live) state.
    "grab" => Grab(Value),
    /// It took a Figment by a grip.
    "grip" => Grip {
        /// Which.
        grip: Id,
        /// That grip's anchor.
        anchor: Id,
    },
    /// The last hand let go.
    "release" => Release {
        /// Where it was.
        transform: Transform,
        /// How it was thrown.
        velocity: [f64; 3],
    },
    /// A person used a control.
    "control" => Control {
        /// What it reports.
        value: Coordinate,
    },
    /// A Figment's property was written, changed or not.
    "property" => Property {
        /// Which.
        name: Id,
        /// Its value now.
        value: PropertyValue,
    },
    /// A Figment was told to act.
    "action" => Action {
        /// How.
        action: Id,
        /// The details.
        data: Data,
    },
    /// A Figment's behaviour has news.
    "signal" => Signal {
        /// What kind.
        name: Id,
        /// The details.
        data: Data,
    },
    /// A Figment's package was written to the workspace.
    "figment.exported" => FigmentExported {
        /// Its `/workspace/<path>` address.
        file: String,
        /// What to call a download of it.
        filename: String,
    },
    /// Two solid colliders met.
    "collision" => Collision {
        /// Which.
        #[serde(flatten)]
        touch: Touch,
        /// Where.
        point: [f64; 3],
        /// How hard, in newton seconds.
        impulse: f64,
        /// How fast they then moved apart or together.
        relative_speed: f64,
    },
    /// They parted.
    "collision.end" => CollisionEnd(Touch),
    /// A sensor began to overlap a collider.
    "sensor.enter" => SensorEnter(Touch),
    /// It ceased to.
    "sensor.exit" => SensorExit(Touch),
    /// A body was stopped, or cannot collide as it is drawn.
    "body.failed" => BodyFailed {
        /// Why.
        error: String,
    },
    /// An asset's file has loaded.
    "asset.ready" => AssetReady {
        /// Where the asset now is, unless its file draws nothing.
        bounds: Option<Extents>,
    },
    /// An asset's file could not be loaded.
    "asset.failed" => AssetFailed {
        /// Why.
        error: String,
    },
    /// An asset's load was given up.
    "asset.cancelled" => AssetCancelled,
    /// The program that is the target has ended.
    "program.failed" => ProgramFailed {
        /// Why.
        error: String,
    },
    /// The agent's body has walked up to the entity.
    "perform.completed" => PerformCompleted {
        /// As the receipt gave it.
        task_id: String,
        /// Where the body stands.
        position: [f64; 3],
    },
    /// It gave that up.
    "perform.cancelled" => PerformCancelled {
        /// As the receipt gave it.
        task_id: String,
    },
}

impl EventKind {
    /// Whether it is of the kind that a pile of bodies makes by the thousand.
    pub(crate) fn is_collision(&self) -> bool {
        matches!(self, Self::Collision { .. } | Self::CollisionEnd(_))
    }
}

/// One thing that happened.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Event {
    /// Counts from 1.
    pub sequence: u64,
    /// When.
    pub time: Millis,
    /// Who caused it.
    pub actor: Actor,
    /// The entity or program that it happened to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Id>,
    /// What.
    #[serde(flatten)]
    pub kind: EventKind,
}
