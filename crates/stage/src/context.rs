//! What the stage says about itself, and where its user is taken to stand.

use ngram_model::glam::Vec3;
use ngram_protocol::wire::{
    AgentContext, Capabilities, Creations, Proximity, Quaternion, SceneContext, SpatialContext,
    SurfaceContext, UserContext, Vector, Vision,
};
use ngram_protocol::world::PROTOCOL;
use ngram_render::{Camera, Projection};

use crate::shared::{State, now};

/// The user's eye: a little back from the origin, and looking slightly down at it.
pub(crate) fn user_camera() -> Camera {
    let lens = Projection::Perspective { fov_y: 60_f32.to_radians() };
    Camera::look_at(Vec3::new(0.0, 1.2, 2.5), Vec3::new(0.0, 0.9, 0.0), lens)
}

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
}

impl Summary {
    pub(crate) fn of(State { world, presence, .. }: &State) -> Self {
        let (revision, count, paused) =
            (world.revision(), world.entity_count() as u64, world.is_paused());
        Self {
            world: Creations { protocol: PROTOCOL.into(), revision, count, paused },
            agent: presence.agent_context(),
            proximity: presence.proximity(),
        }
    }

    pub(crate) fn context(self) -> SpatialContext {
        spatial_context(self)
    }
}

fn spatial_context(Summary { world, agent, proximity }: Summary) -> SpatialContext {
    let Camera { position, rotation, .. } = user_camera();
    let vector = |vector: Vec3| {
        let [x, y, z] = widen(vector.to_array());
        Some(Vector { x, y, z })
    };
    let [x, y, z, w] = widen(rotation.to_array());
    let capabilities = Capabilities {
        view_capture: Some(true),
        physical_camera: Some(false),
        ..Capabilities::default()
    };
    let vision = Vision {
        enabled: true,
        virtual_scene: true,
        physical_camera: false,
        inspection_camera: true,
    };
    SpatialContext {
        version: Some("1.0".into()),
        observed_at: Some(now()),
        surface: Some(SurfaceContext { mode: None, capabilities }),
        user: Some(UserContext {
            position: vector(position),
            rotation: Some(Quaternion { x, y, z, w }),
            gaze_direction: vector(rotation * Vec3::NEG_Z),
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
