//! The list of tools.

use std::sync::LazyLock;

use jsonschema::Validator;
use ngram_protocol::{
    blender, did_you_mean,
    value::OptionConflict,
    wire::{Failure, FailureCode},
};
use serde_json::Value;

use crate::{Effect, Group, Reach, Tool, arguments::*, shape::Shape};

macro_rules! catalog {
    ($($group:ident { $(
        $name:literal => $type:ident, $effect:ident, $reach:ident, $example:literal;
    )* })*) => {
        /// Every tool. A schema is worked out the first time that it is needed.
        pub static TOOLS: &[Tool] = &[$($({
            static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<$type>);
            static VALIDATOR: LazyLock<Validator> = LazyLock::new(|| SHAPE.validator());
            Tool {
                name: $name,
                group: Group::$group,
                effect: Effect::$effect,
                reach: Reach::$reach,
                example: $example,
                shape: &SHAPE,
                validator: &VALIDATOR,
            }
        },)*)*];

        /// A valid call of one tool.
        #[derive(Debug, Clone, PartialEq)]
        pub enum Call {
            $($(#[doc = concat!("`", $name, "`")] $type($type),)*)*
        }

        fn read(name: &str, arguments: Value) -> Result<Call, Failure> {
            match find(name) {
                $($(Some(tool @ Tool { name: $name, .. }) => tool.read(arguments).map(Call::$type),)*)*
                _ => Err(unknown_tool(name, TOOLS)),
            }
        }
    };
}

catalog! {
    World {
        "ar_world" => World, Destructive, Open,
            r#"{"command": "apply", "payload": {"requestId": "r1", "operations": [
  {"op": "entity.create", "entity": {"id": "table", "geometry": {"size": [1.2, 0.05, 0.8]},
    "transform": {"position": [0, 0.75, -1]}, "material": {"color": "burlywood"}}}]}}"#;
        "ar_request_capture" => RequestCapture, ReadOnly, Closed,
            r#"{"options": {"target": "lamp", "views": ["front", "top"], "style": "studio"}}"#;
        "ar_environment" => Environment, Destructive, Open,
            r#"{"command": "configure", "payload": {"sky": {"elevation": 12}, "fog": null}}"#;
        "ar_set_environment" => SetEnvironment, Destructive, Closed, r#"{"preset": "night"}"#;
        "ar_inspect_surface" => InspectSurface, ReadOnly, Closed, "{}";
    }
    Blender {
        "ar_blender" => Blender, Destructive, Open,
            r#"{"command": "create", "payload": {"project_id": "lamp", "name": "Desk lamp"}}"#;
    }
    Figments {
        "ar_figment" => Figment, Destructive, Closed,
            r#"{"command": "attach", "payload": {"id": "lamp", "preset": "lantern"}}"#;
        "ar_figment_physics" => FigmentPhysics, Destructive, Closed,
            r#"{"command": "physics", "payload": {"id": "lamp", "physics": {"mass": 2}}}"#;
        "ar_figment_behavior" => FigmentBehavior, Destructive, Closed,
            r#"{"command": "behavior", "payload": {"id": "lamp", "action": "resume"}}"#;
        "ar_figment_interact" => FigmentInteract, Destructive, Closed,
            r#"{"command": "action", "payload": {"id": "lamp", "action": "toggle"}}"#;
        "ar_figment_library" => FigmentLibrary, Additive, Open,
            r#"{"command": "publish", "payload": {"id": "lamp"}}"#;
    }
    Objects {
        "ar_spawn_object" => SpawnObject, Destructive, Closed,
            r#"{"object_id": "crate", "shape": "cube"}"#;
        "ar_spawn_toy" => SpawnToy, Destructive, Closed,
            r#"{"object_id": "ball", "toy_type": "bouncy_ball"}"#;
        "ar_spawn_text" => SpawnText, Destructive, Closed,
            r#"{"object_id": "sign", "text": "Welcome"}"#;
        "ar_remove_object" => RemoveObject, Destructive, Closed, r#"{"object_id": "crate"}"#;
        "ar_clear_objects" => ClearObjects, Destructive, Closed, "{}";
        "ar_draw_annotation" => DrawAnnotation, Destructive, Closed,
            r#"{"drawing_id": "note", "text": "Hinge", "x": 0, "y": 1.2, "z": -1}"#;
    }
    Body {
        "ar_move_to" => MoveTo, Additive, Closed, r#"{"target": "user"}"#;
        "ar_gesture" => PlayGesture, Additive, Closed, r#"{"gesture": "wave"}"#;
        "ar_emote" => Emote, Additive, Closed, r#"{"emotion": "curious"}"#;
        "ar_look_at" => LookAt, Additive, Closed, r#"{"target": "user"}"#;
        "ar_go_idle" => GoIdle, Additive, Closed, "{}";
        "ar_speak" => Speak, Additive, Closed, r#"{"text": "One moment."}"#;
        "ar_generate_motion" => GenerateMotion, Additive, Open, r#"{"prompt": "bow slowly"}"#;
    }
    Panels {
        "ar_show_panel" => ShowPanel, Destructive, Open,
            r#"{"panel_id": "plan", "content": "1. Base\n2. Arm"}"#;
        "ar_hide_panel" => HidePanel, Destructive, Closed, r#"{"panel_id": "plan"}"#;
        "ar_terminal" => Terminal, Destructive, Closed, r#"{"output": "3 parts built"}"#;
        "ar_open_browser" => OpenBrowser, Additive, Open, r#"{"url": "https://example.com"}"#;
        "ar_play_youtube" => PlayYoutube, Additive, Open,
            r#"{"video": "https://youtu.be/aB3dE5gH7jK"}"#;
    }
}

/// The tool called `name`.
pub fn find(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

pub(crate) fn unknown_tool<'a>(name: &str, tools: impl IntoIterator<Item = &'a Tool>) -> Failure {
    let suggestion = did_you_mean(name, tools.into_iter().map(|tool| tool.name));
    Failure::new(FailureCode::UnknownTool, format!("There is no tool \"{name:.80}\".{suggestion}"))
}

impl Call {
    /// Reads a call as a model made it: `arguments` is an object, or the JSON text of one.
    pub fn parse(name: &str, arguments: Value) -> Result<Self, Failure> {
        read(name, arguments).and_then(Self::check).map_err(|mut refusal| {
            refusal.message += " Nothing changed.";
            refusal
        })
    }

    /// Applies the rules that span several fields, which a schema cannot state.
    fn check(self) -> Result<Self, Failure> {
        let (parent, verdict) = match &self {
            Self::RequestCapture(capture) => ("options", capture.options.check()),
            Self::Blender(Blender(blender::Command::Render(blender::Render {
                options: Some(options),
                ..
            }))) => ("payload.options", options.check()),
            Self::Blender(Blender(command)) => ("payload", command.check()),
            _ => return Ok(self),
        };
        verdict.map(|()| self).map_err(|OptionConflict { option, reason }| {
            Failure::new(FailureCode::InvalidArgument, format!("{reason}."))
                .at(format!("{parent}.{option}"))
        })
    }
}
