//! The simulation and what it holds.

use std::{collections::HashMap, fmt};

use glam::Vec3;
use indexmap::{IndexMap, IndexSet};
use ngram_protocol::value::Id;
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyHandle,
};

use crate::{
    Error, Side, body::Entry, contact::Touches, joint::Joints, limits::FLOOR_SIDE, step::DT,
};

/// A contact is worked out again once its bodies have shifted this many metres. With the engine's
/// own five centimetres, small things bounce off edges that they have already cleared.
const STALE_CONTACT: f32 = 0.005;

/// What is the same for every body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// Whether there is a floor. Contacts name it `ground`.
    pub floor: bool,
    /// Whether bodies at rest fall asleep. A benchmark turns this off.
    pub sleep: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { floor: true, sleep: true }
    }
}

/// Bodies and joints, by the ids that the world gives them.
pub struct Physics {
    pub(crate) engine: PhysicsWorld,
    pub(crate) settings: Settings,
    /// Each rigid body's `user_data` is its index here.
    pub(crate) bodies: IndexMap<Id, Entry>,
    pub(crate) joints: Joints,
    pub(crate) names: HashMap<ColliderHandle, Side>,
    pub(crate) touches: Touches,
    /// Bodies given a velocity since the last step, which the engine may not yet count as awake.
    pub(crate) launched: IndexSet<RigidBodyHandle>,
    /// Bodies that are being carried to their `known` pose, each with the steps that are left.
    pub(crate) gliding: IndexMap<RigidBodyHandle, u32>,
    /// Whether something has changed that the engine only acts on in a step.
    pub(crate) changed: bool,
}

/// The copy goes on exactly as this would.
impl Clone for Physics {
    fn clone(&self) -> Self {
        let Self { engine, settings, bodies, joints, names, touches, launched, gliding, changed } =
            self;
        Self {
            // The pipelines hold only scratch space.
            engine: PhysicsWorld {
                gravity: engine.gravity,
                integration_parameters: engine.integration_parameters,
                islands: engine.islands.clone(),
                broad_phase: engine.broad_phase.clone(),
                narrow_phase: engine.narrow_phase.clone(),
                bodies: engine.bodies.clone(),
                colliders: engine.colliders.clone(),
                impulse_joints: engine.impulse_joints.clone(),
                ..PhysicsWorld::default()
            },
            settings: *settings,
            bodies: bodies.clone(),
            joints: joints.clone(),
            names: names.clone(),
            touches: touches.clone(),
            launched: launched.clone(),
            gliding: gliding.clone(),
            changed: *changed,
        }
    }
}

impl Physics {
    /// A simulation with no bodies.
    pub fn new(settings: Settings) -> Self {
        // Each body has its own gravity, as a force.
        let mut engine = PhysicsWorld { gravity: Vec3::ZERO, ..PhysicsWorld::default() };
        engine.integration_parameters.dt = DT;
        engine.integration_parameters.normalized_contact_recycle_distance = STALE_CONTACT;
        // With its contacts merged, a body of many pieces creeps about and never sleeps.
        engine.integration_parameters.contact_clustering = false;
        let mut names = HashMap::new();
        if settings.floor {
            names.insert(engine.insert_collider(floor(), None), Side::ground());
        }
        Self {
            engine,
            settings,
            names,
            bodies: IndexMap::new(),
            joints: Joints::default(),
            touches: Touches::default(),
            launched: IndexSet::new(),
            gliding: IndexMap::new(),
            changed: false,
        }
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// Whether a step would do nothing, until the next change.
    pub fn is_asleep(&self) -> bool {
        !self.changed && self.engine.islands.num_active_bodies() == 0
    }

    pub(crate) fn index_of(&self, id: &str) -> Result<usize, Error> {
        self.bodies.get_index_of(id).ok_or_else(|| Error::NoBody(id.to_owned()))
    }
}

impl Default for Physics {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl fmt::Debug for Physics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.bodies.keys().filter_map(|id| Some((id, self.state(id)?))))
            .finish()
    }
}

/// Multiplying by one leaves each body the bounce and the grip that it was given.
fn floor() -> ColliderBuilder {
    ColliderBuilder::cuboid(FLOOR_SIDE / 2.0, 0.5, FLOOR_SIDE / 2.0)
        .translation(Vec3::NEG_Y / 2.0)
        .friction(1.0)
        .friction_combine_rule(CoefficientCombineRule::Multiply)
        .restitution(1.0)
        .restitution_combine_rule(CoefficientCombineRule::Multiply)
}
