//! Adding, changing, reading and removing bodies.

use glam::{BVec3, Vec3};
use ngram_protocol::{
    value::{Id, Size},
    world::{Body, BodyMode, Transform},
};
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, Collider, ColliderBuilder, ColliderHandle, Group,
    InteractionGroups, LockedAxes, RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};

use crate::{
    Error, Fault, Form, Physics, Pose, Side,
    pose::{placement, real, vector},
    shape::{self, Piece},
};

/// Slower than about twice this, in metres a second, a body counts as resting. The engine's own
/// threshold suits crates and barrels: it would freeze a drifting marble in the air.
const RESTING_SPEED: f32 = 0.01;

/// What is true of a body now.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// Where it is.
    pub pose: Pose,
    /// Of its centre of mass, in metres a second.
    pub velocity: Vec3,
    /// About the world's axes, in radians a second.
    pub angular_velocity: Vec3,
    /// Kilograms.
    pub mass: f64,
    /// Whether steps pass it over, as they always do a fixed or a stopped body.
    pub sleeping: bool,
    /// Whether it is held.
    pub held: bool,
    /// Why it was stopped, if it was.
    pub fault: Option<Fault>,
}

/// A rigid body, and what it was made from.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) handle: RigidBodyHandle,
    pub(crate) body: Body,
    scale: Size,
    form: Form,
    pub(crate) colliders: Vec<ColliderHandle>,
    /// The least half-thickness of its colliders.
    pub(crate) thickness: f32,
    /// The last pose that a step gave out or a call put in.
    pub(crate) known: Pose,
    /// While a dynamic body has no shape, the velocity that it will set off with.
    pub(crate) waiting: Option<Vec3>,
    pub(crate) held: bool,
    pub(crate) fault: Option<Fault>,
}

impl Entry {
    fn has_shape_of(&self, body: &Body, scale: Size, form: &Form) -> bool {
        let same_form = self.form == *form && self.body.mode == body.mode;
        self.scale == scale
            && self.body.colliders == body.colliders
            && (same_form || !body.colliders.is_empty())
    }

    pub(crate) fn mode(&self) -> BodyMode {
        if self.held { BodyMode::Kinematic } else { self.body.mode }
    }

    /// The engine counts a body that turns fixed as awake for ever. So one that has been anything
    /// else becomes a kinematic body that nothing moves. So does one that waits or was stopped,
    /// since the engine cannot solve a joint on a disabled body.
    fn body_type(&self, now: RigidBodyType) -> RigidBodyType {
        match self.mode() {
            BodyMode::Dynamic if self.waiting.is_none() && self.fault.is_none() => {
                RigidBodyType::Dynamic
            }
            BodyMode::Fixed if now.is_fixed() => now,
            _ => RigidBodyType::KinematicPositionBased,
        }
    }

    fn locked_axes(&self) -> LockedAxes {
        let free = self.body.translations.into_iter().chain(self.body.rotations);
        let axes = [
            LockedAxes::TRANSLATION_LOCKED_X,
            LockedAxes::TRANSLATION_LOCKED_Y,
            LockedAxes::TRANSLATION_LOCKED_Z,
            LockedAxes::ROTATION_LOCKED_X,
            LockedAxes::ROTATION_LOCKED_Y,
            LockedAxes::ROTATION_LOCKED_Z,
        ];
        axes.into_iter().zip(free).filter(|(_, free)| !free).map(|(axis, _)| axis).collect()
    }
}

/// `motion` without its part along the axes that are not `free`.
pub(crate) fn along(free: [bool; 3], motion: Vec3) -> Vec3 {
    Vec3::select(BVec3::from(free), motion, Vec3::ZERO)
}

impl Physics {
    /// Gives an entity a body, or brings the one that it has up to date.
    ///
    /// A new body starts at `transform`. An existing one takes only the scale, and keeps its pose,
    /// its velocity, its joints and its contacts: [`teleport`](Self::teleport) moves it. If nothing
    /// differs it is not even woken.
    ///
    /// `form` collides unless `body` lists colliders. A dynamic body with neither waits where it
    /// is, so that a model which is still loading does not fall through the floor.
    pub fn set_body(
        &mut self,
        id: &Id,
        body: &Body,
        transform: &Transform,
        form: &Form,
    ) -> Result<(), Error> {
        let scale = transform.scale;
        let same_shape = self.bodies.get(id).filter(|old| old.has_shape_of(body, scale, form));
        let pieces = match same_shape {
            Some(old) if old.body == *body => return Ok(()),
            Some(_) => None,
            None => Some(shape::pieces(body, vector(scale), form)?),
        };
        let index = self.bodies.get_index_of(id).unwrap_or_else(|| self.add_body(id, transform));
        let entry = &mut self.bodies[index];
        (entry.body, entry.scale, entry.form) = (body.clone(), scale, form.clone());
        if let Some(pieces) = pieces {
            self.reshape(id, index, pieces);
        }
        self.set_material(index);
        self.configure(index);
        Ok(())
    }

    /// Removes an entity's body, if it has one, and the joints on it. What rested on it wakes.
    pub fn remove_body(&mut self, id: &str) {
        let Some((index, _, entry)) = self.bodies.swap_remove_full(id) else { return };
        if let Some((_, swapped)) = self.bodies.get_index(index) {
            self.engine.bodies[swapped.handle].user_data = index as u128;
        }
        for (.., joint, _) in self.engine.impulse_joints_with(entry.handle) {
            self.joints.forget(joint);
        }
        for collider in &entry.colliders {
            self.names.remove(collider);
        }
        self.launched.swap_remove(&entry.handle);
        self.engine.remove_body(entry.handle);
        self.changed = true;
    }

    /// The state of an entity's body, if it has one. It shows each change at once.
    pub fn state(&self, id: &str) -> Option<BodyState> {
        let entry = self.bodies.get(id)?;
        let rigid = &self.engine.bodies[entry.handle];
        let still = entry.mode() == BodyMode::Fixed || entry.fault.is_some();
        Some(BodyState {
            pose: entry.known,
            velocity: along([!still; 3], entry.waiting.unwrap_or(rigid.linvel())),
            angular_velocity: along([!still; 3], rigid.angvel()),
            mass: entry.body.mass.get(),
            sleeping: still || rigid.is_sleeping(),
            held: entry.held,
            fault: entry.fault,
        })
    }

    fn add_body(&mut self, id: &Id, transform: &Transform) -> usize {
        let (index, pose) = (self.bodies.len(), placement(transform));
        let mut rigid = RigidBodyBuilder::fixed().pose(pose).user_data(index as u128).build();
        rigid.activation_mut().normalized_linear_threshold =
            if self.settings.sleep { RESTING_SPEED } else { -1.0 };
        let entry = Entry {
            handle: self.engine.insert_body(rigid),
            body: Body::default(),
            scale: transform.scale,
            form: Form::Nothing,
            colliders: Vec::new(),
            thickness: f32::INFINITY,
            known: Pose::of(&pose),
            waiting: None,
            held: false,
            fault: None,
        };
        self.bodies.insert(id.clone(), entry);
        index
    }

    /// Replaces the colliders. One that keeps its name, role and kind of shape keeps its contacts too.
    fn reshape(&mut self, id: &Id, index: usize, pieces: Vec<Piece>) {
        let Self { engine, names, bodies, .. } = self;
        let entry = &mut bodies[index];
        let mut old = std::mem::take(&mut entry.colliders);
        entry.thickness = f32::INFINITY;
        for Piece { name, pose, shape, sensor, groups } in pieces {
            entry.thickness = entry.thickness.min(shape.ccd_thickness());
            let same = |it: &ColliderHandle| {
                let old = &engine.colliders[*it];
                names[it].collider == name
                    && old.is_sensor() == sensor
                    && old.shape().shape_type() == shape.shape_type()
            };
            let handle = match old.iter().position(same) {
                Some(place) => old.remove(place),
                None => engine.insert_collider(blank(sensor), None),
            };
            // The engine learns how thin a body is only when a collider is attached.
            engine.colliders.set_parent(handle, None, &mut engine.bodies);
            engine.colliders[handle].set_shape(shape);
            engine.colliders.set_parent(handle, Some(entry.handle), &mut engine.bodies);
            let collider = &mut engine.colliders[handle];
            collider.set_position_wrt_parent(pose);
            collider.set_collision_groups(unpack(groups));
            names.insert(handle, Side { entity: id.clone(), collider: name });
            entry.colliders.push(handle);
        }
        for handle in old {
            names.remove(&handle);
            engine.remove_collider(handle);
        }
    }

    /// The solid colliders share the mass equally. With none, the sensors do.
    fn set_material(&mut self, index: usize) {
        let Entry { body, colliders: handles, .. } = &self.bodies[index];
        let colliders = &mut self.engine.colliders;
        let solids = handles.iter().filter(|it| !colliders[**it].is_sensor()).count();
        let share = real(body.mass) / if solids == 0 { handles.len() } else { solids } as f32;
        for handle in handles {
            let collider = &mut colliders[*handle];
            collider.set_friction(real(body.friction));
            collider.set_restitution(real(body.restitution));
            if body.mode == BodyMode::Dynamic && (solids == 0 || !collider.is_sensor()) {
                collider.set_mass(share);
            } else {
                collider.set_density(0.0);
            }
        }

        self.review_contacts(index);
    }

    /// Wakes whatever touches a body, and has the engine work those contacts out afresh.
    pub(crate) fn review_contacts(&mut self, index: usize) {
        for handle in &self.bodies[index].colliders {
            let collider = &mut self.engine.colliders[*handle];
            collider.set_shape(collider.shared_shape().clone());
        }
    }

    /// Makes the rigid body what its entry says, and wakes it.
    pub(crate) fn configure(&mut self, index: usize) {
        let entry = &mut self.bodies[index];
        let (rigid, colliders) =
            (&mut self.engine.bodies[entry.handle], &mut self.engine.colliders);
        let velocity = along(entry.body.translations, entry.waiting.unwrap_or(rigid.linvel()));
        let waits = entry.mode() == BodyMode::Dynamic && entry.colliders.is_empty();
        entry.waiting = waits.then_some(velocity);

        let body = &entry.body;
        let body_type = entry.body_type(rigid.body_type());
        if rigid.body_type() != body_type {
            let goal = rapier3d::math::Pose::from_parts(entry.known.position, entry.known.rotation);
            let glides = self.gliding.swap_remove(&entry.handle).is_some();
            rigid.set_position(if glides { goal } else { *rigid.next_position() }, true);
            rigid.set_body_type(body_type, true);
        }
        for handle in &entry.colliders {
            colliders[*handle].set_enabled(entry.fault.is_none());
        }
        rigid.set_enabled(true);
        rigid.recompute_mass_properties_from_colliders(colliders);
        rigid.set_linear_damping(real(body.linear_damping));
        rigid.set_angular_damping(real(body.angular_damping));
        rigid.set_locked_axes(entry.locked_axes(), true);
        rigid.set_linvel(velocity, true);
        rigid.set_angvel(along(body.rotations, rigid.angvel()), true);
        rigid.reset_forces(true);
        rigid.add_force(vector(body.gravity) * real(body.mass), true);
        rigid.wake_up(true);
        self.changed = true;
    }
}

/// A collider that has yet to be given its shape. A sensor also feels what is held or kinematic.
fn blank(sensor: bool) -> Collider {
    let mut pairs = ActiveCollisionTypes::default();
    if sensor {
        pairs |= ActiveCollisionTypes::KINEMATIC_FIXED | ActiveCollisionTypes::KINEMATIC_KINEMATIC;
    }
    ColliderBuilder::default()
        .density(0.0)
        .sensor(sensor)
        .active_collision_types(pairs)
        .active_events(ActiveEvents::COLLISION_EVENTS)
        .build()
}

fn unpack(groups: u32) -> InteractionGroups {
    InteractionGroups::all()
        .with_memberships(Group::from_bits_retain(groups >> 16))
        .with_filter(Group::from_bits_retain(groups & 0xffff))
}
