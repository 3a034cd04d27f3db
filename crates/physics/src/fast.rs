//! Keeps fast bodies from passing through other bodies.
//!
//! The engine sweeps every fast body against fixed ones. It sweeps a *bullet* against moving ones
//! too, but never against another bullet, so only bodies that are fast just now are bullets.
//!
//! That leaves two gaps: bullets that meet, and a hit so hard that it sinks through a thin wall.
//! Looking ahead for contacts closes both. It can also deflect a near miss, so a body looks ahead
//! only in a step in which it is about to hit something.

use glam::Vec3;
use rapier3d::{
    parry::query::ShapeCastOptions,
    prelude::{QueryFilter, RigidBodyHandle},
};

use crate::{Physics, body::Entry, step::DT};

/// The sphere around a fast body, and its way over the next step.
struct Flight {
    body: RigidBodyHandle,
    center: Vec3,
    radius: f32,
    travel: Vec3,
    will_hit: bool,
}

impl Flight {
    fn least_x(&self) -> f32 {
        self.center.x + self.travel.x.min(0.0) - self.radius
    }

    fn greatest_x(&self) -> f32 {
        self.center.x + self.travel.x.max(0.0) + self.radius
    }

    fn meets(&self, other: &Self) -> bool {
        let (apart, closing) = (other.center - self.center, self.travel - other.travel);
        let nearest_at = (apart.dot(closing) / closing.length_squared()).min(1.0);
        nearest_at > 0.0 && apart.distance(closing * nearest_at) < self.radius + other.radius
    }
}

impl Physics {
    /// Prepares those of `bodies` that are fast for the next step. Returns them.
    pub(crate) fn mark_fast(&mut self, bodies: &[RigidBodyHandle]) -> Vec<RigidBodyHandle> {
        let mut flights: Vec<_> = bodies.iter().filter_map(|body| self.flight(*body)).collect();
        flights.sort_by_key(|flight| flight.body.into_raw_parts());
        flights.dedup_by_key(|flight| flight.body);
        flights.sort_by(|a, b| a.least_x().total_cmp(&b.least_x()));

        let mut rest = &mut flights[..];
        while let [flight, later @ ..] = rest {
            let reach = flight.greatest_x();
            for other in later.iter_mut().take_while(|other| other.least_x() <= reach) {
                if flight.meets(other) {
                    (flight.will_hit, other.will_hit) = (true, true);
                }
            }
            let rigid = &mut self.engine.bodies[flight.body];
            rigid.enable_ccd(true);
            rigid.set_soft_ccd_prediction(if flight.will_hit {
                flight.travel.length()
            } else {
                0.0
            });
            if flight.will_hit {
                // Its box in the broad phase grows only when its colliders count as changed.
                let index = rigid.user_data as usize;
                self.review_contacts(index);
            }
            rest = later;
        }
        flights.into_iter().map(|flight| flight.body).collect()
    }

    pub(crate) fn unmark_fast(&mut self, bodies: Vec<RigidBodyHandle>) {
        for body in bodies {
            let rigid = &mut self.engine.bodies[body];
            rigid.enable_ccd(false);
            rigid.set_soft_ccd_prediction(0.0);
        }
    }

    fn flight(&self, body: RigidBodyHandle) -> Option<Flight> {
        let rigid = self.engine.bodies.get(body).filter(|it| it.is_dynamic())?;
        let (entry, travel) = (&self.bodies[rigid.user_data as usize], rigid.linvel() * DT);
        let distance = travel.length();
        (distance > entry.thickness / 2.0 && distance.is_finite()).then(|| Flight {
            body,
            center: rigid.center_of_mass(),
            radius: rigid.mass_properties().max_extent(),
            travel,
            will_hit: self.is_in_the_way(entry, travel),
        })
    }

    /// Whether `travel` would take a body well into something, as things stand.
    fn is_in_the_way(&self, entry: &Entry, travel: Vec3) -> bool {
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let others = QueryFilter::default().exclude_sensors().exclude_rigid_body(entry.handle);
        let body = self.engine.bodies[entry.handle].position();
        let colliders = entry.colliders.iter().map(|handle| &self.engine.colliders[*handle]);
        colliders.filter(|collider| !collider.is_sensor()).any(|collider| {
            let pose = collider.position_wrt_parent().map_or(*body, |local| body * local);
            let others = others.groups(collider.collision_groups());
            let hit = self.engine.cast_shape(&pose, travel, collider.shape(), options, others);
            hit.is_some_and(|(_, hit)| -travel.dot(hit.normal1) > entry.thickness / 2.0)
        })
    }
}
