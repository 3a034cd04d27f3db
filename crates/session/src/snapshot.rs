//! What is known of a far surface, kept current from its events.

use std::{sync::Arc, time::SystemTime};

use ngram_protocol::{
    Event,
    wire::{Capabilities, ObservedGesture, Proximity, SceneAnchor, SpatialContext},
};

use crate::Description;

const ANCHORS: usize = 32;
/// A snapshot goes into a model's prompt, so its JSON is bounded.
const CHARS: usize = 16_000;
const VERSION: &str = "1.0";

/// The tools whose actions the wire contract asks of every surface.
const STANDARD_TOOLS: [&str; 27] = [
    "ar_blender",
    "ar_clear_objects",
    "ar_draw_annotation",
    "ar_emote",
    "ar_environment",
    "ar_figment",
    "ar_figment_behavior",
    "ar_figment_interact",
    "ar_figment_library",
    "ar_figment_physics",
    "ar_gesture",
    "ar_go_idle",
    "ar_hide_panel",
    "ar_inspect_surface",
    "ar_look_at",
    "ar_move_to",
    "ar_open_browser",
    "ar_play_youtube",
    "ar_remove_object",
    "ar_set_environment",
    "ar_show_panel",
    "ar_spawn_object",
    "ar_spawn_text",
    "ar_spawn_toy",
    "ar_speak",
    "ar_terminal",
    "ar_world",
];

#[derive(Default)]
pub(crate) struct Snapshot {
    context: Arc<SpatialContext>,
    /// Apart from the context, because a later context need not repeat them.
    capabilities: Option<Capabilities>,
    declared_tools: Option<Vec<String>>,
}

impl Snapshot {
    pub(crate) fn context(&self) -> Arc<SpatialContext> {
        self.context.clone()
    }

    pub(crate) fn describe(&self, shell: &str) -> Description {
        let implied = |capabilities: Capabilities| {
            let capture = (capabilities.view_capture == Some(true)).then_some("ar_request_capture");
            STANDARD_TOOLS.into_iter().chain(capture).map(String::from).collect()
        };
        Description {
            shell: shell.into(),
            tools: self.declared_tools.clone().or_else(|| self.capabilities.map(implied)),
            context: SpatialContext::clone(&self.context),
        }
    }

    /// An event's own context replaces the snapshot whole. Without one it patches its part.
    pub(crate) fn observe(&mut self, event: &Event) {
        let Some(mut context) = whole(event).cloned().or_else(|| patched(&self.context, event))
        else {
            return;
        };
        let stated = match event {
            Event::ShellReady { capabilities, tools, .. } => {
                self.declared_tools.clone_from(tools);
                *capabilities
            }
            Event::SceneReady { capabilities, .. } => *capabilities,
            _ => None,
        };
        let seen = context.surface.as_ref().map(|surface| surface.capabilities);
        let seen = seen.filter(|capabilities| *capabilities != Capabilities::default());
        self.capabilities = stated.or(seen).or(self.capabilities);

        if let Some(scene) = &mut context.scene {
            scene.anchors.truncate(ANCHORS);
            scene.anchors.shrink_to_fit();
        }
        if !serde_json::to_string(&context).is_ok_and(|json| json.chars().count() <= CHARS) {
            let version = Some(VERSION.into());
            context = SpatialContext { version, truncated: Some(true), ..Default::default() };
        }
        self.context = Arc::new(context);
    }
}

fn whole(event: &Event) -> Option<&SpatialContext> {
    match event {
        Event::ShellReady { spatial_context, .. }
        | Event::SceneReady { spatial_context, .. }
        | Event::SceneUpdate { spatial_context, .. }
        | Event::UserSpeech { spatial_context, .. }
        | Event::CameraFrame { spatial_context, .. }
        | Event::UserProximity { spatial_context, .. }
        | Event::UserGaze { spatial_context, .. }
        | Event::UserGesture { spatial_context, .. } => spatial_context.as_deref(),
        _ => None,
    }
}

/// `before` with what `event` tells, or `None` if it tells nothing.
fn patched(before: &SpatialContext, event: &Event) -> Option<SpatialContext> {
    let now = Some(SystemTime::now().into());
    let mut context = before.clone();
    match event {
        Event::ShellReady { capabilities, .. } => set_capabilities(&mut context, *capabilities),
        Event::SceneReady { anchors, capabilities, .. } => {
            set_capabilities(&mut context, *capabilities);
            set_anchors(&mut context, anchors);
        }
        Event::SceneUpdate { anchors, .. } => set_anchors(&mut context, anchors),
        Event::UserProximity { distance, approaching, .. } => {
            context.proximity =
                Some(Proximity { distance_meters: Some(*distance), approaching: *approaching });
        }
        Event::UserGaze { looking_at_agent, direction, .. } => {
            let user = context.user.get_or_insert_default();
            user.looking_at_agent = *looking_at_agent;
            user.gaze_direction = direction.or(user.gaze_direction);
        }
        Event::UserGesture { gesture, hand, position, .. } => {
            context.user.get_or_insert_default().last_gesture = Some(ObservedGesture {
                name: gesture.clone(),
                hand: hand.clone(),
                position: *position,
                observed_at: now,
            });
        }
        _ => return None,
    }
    context.version.get_or_insert_with(|| VERSION.into());
    Some(SpatialContext { observed_at: now, ..context })
}

fn set_capabilities(context: &mut SpatialContext, capabilities: Option<Capabilities>) {
    if let Some(capabilities) = capabilities {
        context.surface.get_or_insert_default().capabilities = capabilities;
    }
}

fn set_anchors(context: &mut SpatialContext, anchors: &[SceneAnchor]) {
    let scene = context.scene.get_or_insert_default();
    scene.anchors = anchors.iter().take(ANCHORS).cloned().collect();
    scene.anchor_count = anchors.len() as u64;
}
