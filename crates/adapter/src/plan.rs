//! From a tool call to what must be done about it.

use ngram_protocol::{
    Action, blender, environment,
    wire::{
        AnnotationStyle, Destination, GazeTarget, MotionConstraints, Panel, PanelType, Placement,
        Speech, Speed, Spot, Vector, WorldRequest,
    },
};
use ngram_tools::{
    Call,
    arguments::{Blender, Environment, Pace, PanelContent, Velocity, World},
};

/// What a call comes to.
#[derive(Debug, Clone, PartialEq)]
pub enum Plan {
    /// Send this to a surface.
    Send(Action),
    /// Give this to a Blender host, and tell a surface of the outcome with [`preview`](crate::preview).
    Blender(blender::Command),
    /// Send nothing, and report what is known of the surface.
    InspectSurface,
}

/// What `call` comes to. `fresh_id` is asked for an id that was never used, if one is needed.
pub fn plan(call: Call, fresh_id: impl FnOnce() -> String) -> Plan {
    Plan::Send(match call {
        Call::Blender(Blender(command)) => return Plan::Blender(command),
        Call::InspectSurface(_) => return Plan::InspectSurface,

        Call::World(World(command)) => Action::World(WorldRequest::World(command)),
        Call::Environment(call) => Action::World(WorldRequest::Environment(match call {
            Environment::Capabilities(nothing) => environment::Command::Capabilities(nothing),
            Environment::Inspect(nothing) => environment::Command::Inspect(nothing),
            Environment::Configure(blocks) => environment::Command::Configure(blocks),
            Environment::Clear(nothing) => environment::Command::Clear(nothing),
        })),
        Call::Figment(call) => Action::World(WorldRequest::Figment(call.into())),
        Call::FigmentPhysics(call) => Action::World(WorldRequest::Figment(call.into())),
        Call::FigmentBehavior(call) => Action::World(WorldRequest::Figment(call.into())),
        Call::FigmentInteract(call) => Action::World(WorldRequest::Figment(call.into())),
        Call::FigmentLibrary(call) => Action::World(WorldRequest::Figment(call.into())),
        Call::SetEnvironment(call) => Action::SetEnvironment { preset: call.preset.into() },
        Call::RequestCapture(call) => {
            Action::RequestCapture { prompt: Some(call.prompt.into()), options: Some(call.options) }
        }

        Call::SpawnObject(call) => Action::SpawnObject {
            object_id: trim(&call.object_id),
            shape: call.shape.into(),
            color: Some(call.color.into()),
            size: Some(call.size.get()),
            position: near_agent(call.position),
            label: call.label.as_deref().map(trim),
            physics: Some(call.physics),
        },
        Call::SpawnToy(call) => Action::SpawnToy {
            object_id: trim(&call.object_id),
            toy_type: call.toy_type.into(),
            color: call.color.map(Into::into),
            position: near_agent(call.position),
            impulse: call
                .impulse
                .map(|Velocity { x, y, z }| Vector { x: x.get(), y: y.get(), z: z.get() })
                .filter(|velocity| *velocity != Vector::default()),
        },
        Call::SpawnText(call) => Action::SpawnText {
            object_id: trim(&call.object_id),
            text: trim(&call.text),
            position: near_agent(call.position),
            size: Some(call.size.get()),
            color: Some(call.color.into()),
        },
        Call::RemoveObject(call) => Action::RemoveObject { object_id: trim(&call.object_id) },
        Call::ClearObjects(_) => Action::ClearObjects,
        Call::DrawAnnotation(call) => Action::DrawAnnotation {
            drawing_id: trim(&call.drawing_id),
            position: Vector { x: call.x.get(), y: call.y.get(), z: call.z.get() },
            text: trim(&call.text),
            color: Some(call.color.into()),
            style: Some(AnnotationStyle::Callout.into()),
        },

        Call::MoveTo(call) => Action::MoveTo {
            target: Destination::Named(call.target),
            speed: Some(speed(call.speed).into()),
        },
        Call::PlayGesture(call) => Action::Gesture { gesture: call.gesture.into() },
        Call::Emote(call) => Action::Emote {
            emotion: call.emotion.into(),
            intensity: Some(call.intensity.get()),
            duration: None,
        },
        Call::LookAt(call) => {
            Action::LookAt { target: GazeTarget::Named(call.target.into()), weight: None }
        }
        Call::GoIdle(_) => Action::GoIdle,
        Call::Speak(call) => Action::Speak { text: trim(&call.text), speech: Speech::default() },
        Call::GenerateMotion(call) => Action::GenerateMotion {
            request_id: fresh_id(),
            prompt: trim(&call.prompt),
            duration_seconds: Some(call.duration_seconds.get()),
            constraints: Some(MotionConstraints {
                root_target: Some(call.root_target.into()),
                waypoints: None,
            }),
            r#loop: Some(call.r#loop),
        },

        Call::ShowPanel(call) => Action::ShowPanel {
            panel: Panel {
                id: trim(&call.panel_id),
                r#type: panel_type(call.panel_type).into(),
                content: trim(&call.content),
                title: Some(trim(&call.title)),
                position: None,
                width: None,
                height: None,
                pinned: None,
            },
        },
        Call::HidePanel(call) => Action::HidePanel { panel_id: Some(trim(&call.panel_id)) },
        Call::Terminal(call) => Action::TerminalOutput {
            command: None,
            output: Some(call.output.into()),
            tool: Some(trim(&call.tool)),
            error: Some(call.error),
            clear: Some(call.clear),
        },
        Call::OpenBrowser(call) => {
            Action::OpenBrowser { url: call.url.to_string(), title: Some(trim(&call.title)) }
        }
        Call::PlayYoutube(call) => Action::PlayYoutube {
            video_id: call.video.into(),
            title: Some(trim(&call.title)),
            volume: Some(call.volume.get().round_ties_even()),
            start_at: Some(call.start_at.get()),
        },
    })
}

fn trim(text: &str) -> String {
    text.trim().into()
}

fn near_agent(spot: Spot) -> Option<Placement> {
    Some(Placement::Named(spot.into()))
}

fn speed(pace: Pace) -> Speed {
    match pace {
        Pace::Fast => Speed::Fast,
        Pace::Walk => Speed::Walk,
    }
}

fn panel_type(content: PanelContent) -> PanelType {
    match content {
        PanelContent::Card => PanelType::Card,
        PanelContent::Chart => PanelType::Chart,
        PanelContent::Code => PanelType::Code,
        PanelContent::Html => PanelType::Html,
        PanelContent::Image => PanelType::Image,
        PanelContent::Markdown => PanelType::Markdown,
    }
}
