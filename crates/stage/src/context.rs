//! What the stage says about itself and its user.

use ngram_model::glam::Vec3;
use ngram_protocol::wire::{
    AgentContext, Capabilities, Creations, Proximity, Quaternion, SceneContext, SpatialContext,
    SurfaceContext, UserContext, Vector, Vision,
};
use ngram_protocol::world::PROTOCOL;
use ngram_render::Camera;

use crate::{
    Viewpoint,
    shared::{State, now},
};

/// The user looks at the agent if their gaze is within this angle of it, in radians.
const GAZE_ANGLE: f32 = 0.4;
/// The height at which a gaze meets the agent.
const AGENT_MIDDLE: f32 = 0.8;

/// Rounds away the digits that widening adds. Adding zero turns -0 into 0.
pub(crate) fn widen<const N: usize>(numbers: [f32; N]) -> [f64; N] {
    numbers.map(|number| (f64::from(number) * 1e5).round() / 1e5 + 0.0)
}

/// How a stage stood after a turn.
#[derive(Debug, Clone)]
pub(crate) struct Summary {
    world: Creations,
    agent: AgentContext,
    proximity: Proximity,
    /// Unless nobody watches.
    viewpoint: Option<Viewpoint>,
    may_capture: bool,
}

impl Summary {
    pub(crate) fn of(State { world, presence, audience, .. }: &State) -> Self {
        let (revision, count, paused) =
            (world.revision(), world.entity_count() as u64, world.is_paused());
        Self {
            world: Creations { protocol: PROTOCOL.into(), revision, count, paused },
            agent: presence.agent_context(),
            proximity: presence.proximity(),
            viewpoint: audience.is_present().then(|| audience.viewpoint()),
            may_capture: audience.permits_captures(),
        }
    }

    pub(crate) fn context(self) -> SpatialContext {
        spatial_context(self)
    }
}

fn spatial_context(summary: Summary) -> SpatialContext {
    let Summary { world, agent, proximity, viewpoint, may_capture } = summary;
    let Camera { position, rotation, .. } = viewpoint.unwrap_or_default().camera();
    let gaze = rotation * Vec3::NEG_Z;
    let Vector { x, z, .. } = agent.position.unwrap_or_default();
    let to_agent = Vec3::new(x as f32, AGENT_MIDDLE, z as f32) - position;
    let vector = |vector: Vec3| {
        let [x, y, z] = widen(vector.to_array());
        Some(Vector { x, y, z })
    };
    let [x, y, z, w] = widen(rotation.to_array());
    let capabilities = Capabilities {
        view_capture: Some(true),
        physical_camera: Some(false),
        ..viewpoint.unwrap_or_default().capabilities
    };
    let vision = Vision {
        enabled: may_capture,
        virtual_scene: true,
        physical_camera: false,
        inspection_camera: true,
    };
    SpatialContext {
        version: Some("1.0".into()),
        observed_at: Some(now()),
        surface: Some(SurfaceContext { mode: viewpoint.map(|it| it.mode.into()), capabilities }),
        user: Some(UserContext {
            position: vector(position),
            rotation: Some(Quaternion { x, y, z, w }),
            gaze_direction: vector(gaze),
            looking_at_agent: viewpoint.is_some() && gaze.angle_between(to_agent) < GAZE_ANGLE,
            ..UserContext::default()
        }),
        agent: Some(agent),
        proximity: Some(proximity),
        scene: Some(SceneContext {
            object_count: world.count,
            vision: Some(vision),
            creations: Some(world),
            ..SceneContext::default()
        }),
        ..SpatialContext::default()
    }
}
