//! What an agent asks of a surface.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    AgentError, AgentState, AnnotationStyle, BrowserCommand, CancelReason, ClipFormat,
    ContextStatus, Destination, Emotion, GazeTarget, Gesture, Gradient, Millis, Mode, Mood,
    MotionConstraints, Open, Panel, Particles, Placement, PlayerCommand, Primitive, Speech, Speed,
    ToolActivity, Toy, Vector, WorkStatus, WorldRequest,
};
use crate::{capture::CaptureOptions, environment::Preset, program::Data};

/// Something for a surface to do. A field that is left out takes the surface's default.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum Action {
    /// Say something.
    #[serde(rename = "action:speak")]
    Speak {
        /// The words.
        text: String,
        /// Their sound.
        #[serde(flatten)]
        speech: Speech,
    },
    /// Begin a caption that grows.
    #[serde(rename = "action:speak_stream_start")]
    SpeakStreamStart {
        /// Replaces any stream before it.
        stream_id: String,
    },
    /// Add to the caption.
    #[serde(rename = "action:speak_stream_delta")]
    SpeakStreamDelta {
        /// The stream.
        stream_id: String,
        /// The new words.
        delta: String,
    },
    /// Finish the caption and say it.
    #[serde(rename = "action:speak_stream_end")]
    SpeakStreamEnd {
        /// The stream.
        stream_id: String,
        /// All the words; otherwise the deltas, joined.
        full_text: Option<String>,
        /// Their sound.
        #[serde(flatten)]
        speech: Speech,
    },
    /// Put the body into the scene.
    #[serde(rename = "action:spawn")]
    Spawn {
        /// Where.
        position: Option<Vector>,
    },
    /// Walk.
    #[serde(rename = "action:move_to")]
    MoveTo {
        /// Where to.
        target: Destination,
        /// How fast.
        speed: Option<Open<Speed>>,
    },
    /// Turn the gaze.
    #[serde(rename = "action:look_at")]
    LookAt {
        /// To what.
        target: GazeTarget,
        /// How far, from 0 to 1.
        weight: Option<f64>,
    },
    /// Turn the body to the user.
    #[serde(rename = "action:face_user")]
    FaceUser,
    /// Play an animation.
    #[serde(rename = "action:gesture")]
    Gesture {
        /// A gesture, or the name of any clip.
        gesture: Open<Gesture>,
    },
    /// Show a feeling.
    #[serde(rename = "action:emote")]
    Emote {
        /// Which.
        emotion: Open<Emotion>,
        /// How strongly, from 0 to 1.
        intensity: Option<f64>,
        /// For how long.
        duration: Option<Millis>,
    },
    /// Stop moving, looking and following.
    #[serde(rename = "action:go_idle")]
    GoIdle,
    /// Become more or less present.
    #[serde(rename = "action:set_mode")]
    SetMode {
        /// How present.
        mode: Open<Mode>,
    },
    /// Keep near someone.
    #[serde(rename = "action:follow")]
    Follow {
        /// `user`; `none` or nothing stops.
        target: Option<String>,
        /// How near, in metres.
        distance: Option<f64>,
    },
    /// Draw attention to something.
    #[serde(rename = "action:highlight")]
    Highlight {
        /// Its id.
        target: String,
        /// The colour of the mark.
        color: Option<String>,
        /// For how long.
        duration: Option<f64>,
    },
    /// Have a provider invent an animation. The gateway answers with `play_motion_clip`.
    #[serde(rename = "action:generate_motion")]
    GenerateMotion {
        /// Pairs this with its clip.
        request_id: String,
        /// The motion, in words.
        prompt: String,
        /// Its length.
        duration_seconds: Option<f64>,
        /// What it must do.
        constraints: Option<MotionConstraints>,
        /// Whether it repeats.
        r#loop: Option<bool>,
    },
    /// Play an animation from a file.
    #[serde(rename = "action:play_motion_clip")]
    PlayMotionClip {
        /// The request that it answers.
        request_id: String,
        /// Where the file is.
        clip_url: String,
        /// What kind of file.
        format: Open<ClipFormat>,
        /// What to call it.
        name: Option<String>,
        /// Whether it repeats.
        r#loop: Option<bool>,
    },
    /// Show a panel.
    #[serde(rename = "action:show_panel")]
    ShowPanel {
        /// The panel.
        panel: Panel,
    },
    /// Close a panel.
    #[serde(rename = "action:hide_panel")]
    HidePanel {
        /// Which; all of them if absent.
        panel_id: Option<String>,
    },
    /// Send a message to an app panel.
    #[serde(rename = "action:update_app_panel")]
    UpdateAppPanel {
        /// Which.
        panel_id: String,
        /// The message.
        #[serde(default)]
        data: Data,
    },
    /// Write to the terminal panel, which only shows text.
    #[serde(rename = "action:terminal_output")]
    TerminalOutput {
        /// A line to show as input.
        command: Option<String>,
        /// Text to show as output.
        output: Option<String>,
        /// What produced it.
        tool: Option<String>,
        /// Whether to show it as an error.
        error: Option<bool>,
        /// Whether to empty the terminal first.
        clear: Option<bool>,
    },
    /// Show a web page.
    #[serde(rename = "action:open_browser")]
    OpenBrowser {
        /// Its address.
        url: String,
        /// The panel's heading.
        title: Option<String>,
    },
    /// Steer the browser panel.
    #[serde(rename = "action:control_browser")]
    ControlBrowser {
        /// How.
        command: Open<BrowserCommand>,
        /// Where to navigate.
        url: Option<String>,
    },
    /// Play a YouTube video.
    #[serde(rename = "action:play_youtube")]
    PlayYoutube {
        /// Which.
        video_id: String,
        /// The player's heading.
        title: Option<String>,
        /// From 0 to 100.
        volume: Option<f64>,
        /// Seconds into it.
        start_at: Option<f64>,
    },
    /// Steer the video player.
    #[serde(rename = "action:control_youtube")]
    ControlYoutube {
        /// How.
        command: Open<PlayerCommand>,
        /// Seconds into the video.
        seek_to: Option<f64>,
        /// From 0 to 100.
        volume: Option<f64>,
    },
    /// Play a sound file.
    #[serde(rename = "action:play_audio")]
    PlayAudio {
        /// Where it is.
        url: String,
        /// What to call it.
        title: Option<String>,
        /// From 0 to 1.
        volume: Option<f64>,
        /// Whether it repeats.
        r#loop: Option<bool>,
        /// Whether it comes from the body.
        spatial: Option<bool>,
    },
    /// Pause the sound.
    #[serde(rename = "action:pause_audio")]
    PauseAudio {
        /// Play on instead.
        resume: Option<bool>,
    },
    /// End the sound.
    #[serde(rename = "action:stop_audio")]
    StopAudio,
    /// Make the sound louder or softer.
    #[serde(rename = "action:set_audio_volume")]
    SetAudioVolume {
        /// From 0 to 1.
        volume: f64,
    },
    /// Add a simple solid.
    #[serde(rename = "action:spawn_object")]
    SpawnObject {
        /// Replaces any object with this id.
        object_id: String,
        /// Which.
        shape: Open<Primitive>,
        /// Its colour.
        color: Option<String>,
        /// In metres.
        size: Option<f64>,
        /// Where.
        position: Option<Placement>,
        /// Its caption.
        label: Option<String>,
        /// Whether it falls and collides.
        physics: Option<bool>,
    },
    /// Add something to throw.
    #[serde(rename = "action:spawn_toy")]
    SpawnToy {
        /// Replaces any object with this id.
        object_id: String,
        /// Which.
        toy_type: Open<Toy>,
        /// Its colour.
        color: Option<String>,
        /// Where.
        position: Option<Placement>,
        /// Its starting velocity.
        impulse: Option<Vector>,
    },
    /// Add lettering.
    #[serde(rename = "action:spawn_text")]
    SpawnText {
        /// Replaces any object with this id.
        object_id: String,
        /// The words.
        text: String,
        /// Where.
        position: Option<Placement>,
        /// How high.
        size: Option<f64>,
        /// Its colour.
        color: Option<String>,
    },
    /// Add a picture.
    #[serde(rename = "action:spawn_image")]
    SpawnImage {
        /// Replaces any object with this id.
        object_id: String,
        /// Where the file is.
        url: String,
        /// Where.
        position: Option<Placement>,
        /// In metres.
        width: Option<f64>,
    },
    /// Add a model.
    #[serde(rename = "action:spawn_model")]
    SpawnModel {
        /// Replaces any object with this id.
        object_id: String,
        /// Where the file is.
        url: String,
        /// Where.
        position: Option<Placement>,
        /// Its size; 1 is as authored.
        scale: Option<f64>,
        /// Euler angles.
        rotation: Option<Vector>,
        /// Whether it falls and collides.
        physics: Option<bool>,
        /// Its caption.
        label: Option<String>,
    },
    /// Remove an object, or an entity.
    #[serde(rename = "action:remove_object")]
    RemoveObject {
        /// Which.
        object_id: String,
    },
    /// Remove what was spawned.
    #[serde(rename = "action:clear_objects")]
    ClearObjects,
    /// Draw a polyline.
    #[serde(rename = "action:draw_line")]
    DrawLine {
        /// Replaces any drawing with this id.
        drawing_id: String,
        /// Its corners.
        points: Vec<Vector>,
        /// Its colour.
        color: Option<String>,
        /// Its thickness.
        width: Option<f64>,
    },
    /// Draw an arrow.
    #[serde(rename = "action:draw_arrow")]
    DrawArrow {
        /// Replaces any drawing with this id.
        drawing_id: String,
        /// Its tail: a point, `agent` or `user`.
        from: Placement,
        /// Its head, likewise.
        to: Placement,
        /// Its colour.
        color: Option<String>,
        /// Its caption.
        label: Option<String>,
    },
    /// Label a point.
    #[serde(rename = "action:draw_annotation")]
    DrawAnnotation {
        /// Replaces any drawing with this id.
        drawing_id: String,
        /// The point.
        position: Vector,
        /// The label.
        text: String,
        /// Its colour.
        color: Option<String>,
        /// Its look.
        style: Option<Open<AnnotationStyle>>,
    },
    /// Remove every drawing.
    #[serde(rename = "action:clear_drawings")]
    ClearDrawings,
    /// Return to the default surroundings.
    #[serde(rename = "action:clear_environment")]
    ClearEnvironment,
    /// Change the backdrop and lights.
    #[serde(rename = "action:set_environment")]
    SetEnvironment {
        /// To which.
        preset: Open<Preset>,
    },
    /// Tint the lights.
    #[serde(rename = "action:set_lighting")]
    SetLighting {
        /// Their colour.
        color: Option<String>,
        /// Their brightness.
        intensity: Option<f64>,
        /// Their character.
        mood: Option<Open<Mood>>,
    },
    /// Change the backdrop.
    #[serde(rename = "action:set_background")]
    SetBackground {
        /// To one colour.
        color: Option<String>,
        /// Or to two.
        gradient: Option<Gradient>,
    },
    /// Start a particle effect.
    #[serde(rename = "action:spawn_particles")]
    SpawnParticles {
        /// Replaces any effect with this id.
        effect_id: String,
        /// Which.
        particle_type: Open<Particles>,
        /// A point, or `ambient`.
        position: Option<Placement>,
        /// For how long.
        duration: Option<f64>,
        /// How dense.
        intensity: Option<f64>,
    },
    /// Read or change the world, its Figments, its environment or a Blender preview.
    #[serde(rename = "action:world")]
    World(WorldRequest),
    /// Picture the scene. The images come back in the receipt.
    #[serde(rename = "action:request_capture")]
    RequestCapture {
        /// What the agent wants to know. It does not change the picture.
        prompt: Option<String>,
        /// What to picture, and how.
        options: Option<Box<CaptureOptions>>,
    },
    /// Show what the agent is doing.
    #[serde(rename = "action:set_agent_state")]
    SetAgentState {
        /// What.
        state: Open<AgentState>,
        /// In words.
        message: Option<String>,
        /// With which tool.
        tool: Option<ToolActivity>,
    },
    /// The turn ended early.
    #[serde(rename = "action:turn_cancelled")]
    TurnCancelled {
        /// Why.
        reason: Option<Open<CancelReason>>,
    },
    /// Whether the agent takes turns.
    #[serde(rename = "action:inference_status")]
    InferenceStatus {
        /// True if it does not.
        paused: bool,
    },
    /// How full the model's context is.
    #[serde(rename = "action:context_status")]
    ContextStatus(ContextStatus),
    /// Progress of a long piece of work.
    #[serde(rename = "action:work_status")]
    WorkStatus(Box<WorkStatus>),
    /// Forget all reported work.
    #[serde(rename = "action:work_status_reset")]
    WorkStatusReset,
    /// Whether the agent can be reached.
    #[serde(rename = "action:work_connection")]
    WorkConnection {
        /// True if it can.
        connected: bool,
    },
    /// The agent could not answer.
    #[serde(rename = "action:error")]
    Error {
        /// The kind of fault.
        code: Option<Open<AgentError>>,
        /// In words.
        #[serde(default)]
        message: String,
        /// When to try again.
        retry_after_ms: Option<Millis>,
    },
    /// A type from a newer peer.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}
