//! Moving bodies from outside: pushes, jumps and holding.

use glam::Vec3;
use ngram_protocol::world::{BodyMode, Transform};

use crate::{
    Error, Physics, Pose,
    body::along,
    limits::THROW_SPEED,
    pose::{placement, real},
};

impl Physics {
    /// Gives a dynamic body an impulse at its centre of mass, and an angular impulse, both in the
    /// world's space.
    pub fn push(&mut self, id: &str, impulse: Vec3, torque: Vec3) -> Result<(), Error> {
        let index = self.index_of(id)?;
        let (impulse, torque) = (finite("impulse", impulse)?, finite("torque", torque)?);
        let entry = &self.bodies[index];
        if entry.fault.is_some() {
            return Err(Error::Stopped(self.bodies.keys()[index].clone()));
        }
        if entry.mode() != BodyMode::Dynamic {
            return Err(Error::NotDynamic(self.bodies.keys()[index].clone()));
        }
        let rigid = &mut self.engine.bodies[entry.handle];
        rigid.apply_torque_impulse(torque, true);
        let velocity = entry.waiting.unwrap_or(rigid.linvel()) + impulse / real(entry.body.mass);
        let spin = rigid.angvel();
        self.launch(index, velocity, spin);
        Ok(())
    }

    /// Sets a dynamic body's velocity and spin, except on its locked axes. Others ignore it.
    pub fn set_velocity(&mut self, id: &str, velocity: Vec3, spin: Vec3) -> Result<(), Error> {
        self.launch(self.index_of(id)?, finite("velocity", velocity)?, finite("spin", spin)?);
        Ok(())
    }

    pub(crate) fn launch(&mut self, index: usize, velocity: Vec3, spin: Vec3) {
        let entry = &mut self.bodies[index];
        let (rigid, velocity) =
            (&mut self.engine.bodies[entry.handle], along(entry.body.translations, velocity));
        entry.waiting = entry.waiting.map(|_| velocity);
        rigid.set_linvel(velocity, true);
        rigid.set_angvel(along(entry.body.rotations, spin), true);
        self.launched.insert(entry.handle);
        self.changed = true;
    }

    /// Puts a body at a position and rotation, passing through nothing on the way. It keeps its
    /// velocity, and runs again if it had been stopped.
    pub fn teleport(&mut self, id: &str, to: &Transform) -> Result<(), Error> {
        let (index, pose) = (self.index_of(id)?, placement(to));
        let entry = &mut self.bodies[index];
        (entry.known, entry.fault) = (Pose::of(&pose), None);
        self.engine.bodies[entry.handle].set_position(pose, true);
        self.gliding.swap_remove(&entry.handle);
        self.configure(index);
        Ok(())
    }

    /// Moves a held or kinematic body over the next step, so that it pushes what is in its way and
    /// takes along what rests on it. Any other body is teleported.
    pub fn carry(&mut self, id: &str, to: &Transform) -> Result<(), Error> {
        self.carry_over(id, to, 1)
    }

    /// The same at an even pace over several steps. Its state has the new pose at once.
    pub fn carry_over(&mut self, id: &str, to: &Transform, steps: u32) -> Result<(), Error> {
        let index = self.index_of(id)?;
        let entry = &mut self.bodies[index];
        if entry.mode() != BodyMode::Kinematic || entry.fault.is_some() {
            return self.teleport(id, to);
        }
        entry.known = Pose::of(&placement(to));
        self.gliding.insert(entry.handle, steps.max(1));
        self.changed = true;
        Ok(())
    }

    /// Sends each body that is being carried on the next stretch of its way.
    pub(crate) fn glide(&mut self) {
        self.gliding.retain(|handle, steps| {
            let Some(rigid) = self.engine.bodies.get_mut(*handle) else { return false };
            let (from, to) = (*rigid.position(), self.bodies[rigid.user_data as usize].known);
            let to = rapier3d::math::Pose::from_parts(to.position, to.rotation);
            let next = if *steps == 1 { to } else { from.lerp(&to, 1.0 / *steps as f32) };
            rigid.set_next_kinematic_position(next);
            *steps -= 1;
            *steps > 0
        });
        self.changed |= !self.gliding.is_empty();
    }

    /// Takes hold of a body of any mode. Until it is released, it goes only where it is carried.
    pub fn hold(&mut self, id: &str) -> Result<(), Error> {
        let index = self.index_of(id)?;
        self.launch(index, Vec3::ZERO, Vec3::ZERO);
        let entry = &mut self.bodies[index];
        (entry.held, entry.fault) = (true, None);
        self.configure(index);
        Ok(())
    }

    /// Lets go of a held body, which takes its own mode again. A dynamic one flies off at `throw`,
    /// cut to [`THROW_SPEED`] along each axis.
    pub fn release(&mut self, id: &str, throw: Vec3) -> Result<(), Error> {
        let index = self.index_of(id)?;
        let throw = finite("throw", throw)?.map(|speed| speed.clamp(-THROW_SPEED, THROW_SPEED));
        if !std::mem::take(&mut self.bodies[index].held) {
            return Err(Error::NotHeld(self.bodies.keys()[index].clone()));
        }
        self.configure(index);
        self.set_velocity(id, throw, Vec3::ZERO)
    }
}

fn finite(name: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    if vector.is_finite() { Ok(vector) } else { Err(Error::OutOfRange(name)) }
}
