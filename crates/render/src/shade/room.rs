//! A photographer's room.
//!
//! Flat metal shows one small patch of its surroundings, and an upright face seen from above shows
//! the floor. So no direction is black, and light and dark alternate all the way round, below the
//! horizon too, to tell neighbouring facets apart.

use std::sync::LazyLock;

use glam::{Mat3, Vec2, Vec3};

use crate::{Camera, Projection, orbit_direction};

/// A softbox, a reflector or a dark flag.
struct Panel {
    local_from_world: Mat3,
    /// Half its width and height, a metre away.
    reach: Vec2,
    /// The share of the reach over which its edge fades.
    softness: f32,
    radiance: f32,
}

static PANELS: LazyLock<[Panel; 11]> = LazyLock::new(|| {
    let panel = |[azimuth, elevation]: [f64; 2], half_angles: [f32; 2], softness, radiance| {
        let lens = Projection::Orthographic { half_height: 1.0 };
        let facing = Camera::look_at(orbit_direction(azimuth, elevation), Vec3::ZERO, lens);
        let reach = half_angles.map(|degrees| degrees.to_radians().tan()).into();
        Panel {
            local_from_world: Mat3::from_quat(facing.rotation.inverse()),
            reach,
            softness,
            radiance,
        }
    };
    [
        // Flags.
        panel([30.0, -8.0], [14.0, 50.0], 0.7, 0.13),
        panel([-82.0, -8.0], [15.0, 50.0], 0.7, 0.13),
        panel([128.0, -8.0], [17.0, 50.0], 0.7, 0.13),
        // Reflectors.
        panel([-34.0, -33.0], [27.0, 20.0], 0.9, 3.2),
        panel([-165.0, -25.0], [28.0, 28.0], 0.9, 1.6),
        panel([-12.0, 7.0], [20.0, 19.0], 0.9, 3.0),
        // Softboxes: overhead, key, two strips and rim.
        panel([0.0, 90.0], [26.0, 20.0], 0.2, 5.0),
        panel([-42.0, 30.0], [16.0, 17.0], 0.2, 7.0),
        panel([68.0, 8.0], [8.0, 40.0], 0.35, 4.5),
        panel([-118.0, 10.0], [7.0, 38.0], 0.35, 4.0),
        panel([165.0, 32.0], [20.0, 12.0], 0.25, 4.5),
    ]
});

pub(super) fn radiance(direction: Vec3) -> Vec3 {
    let walls = 0.22 + 0.33 * smoothstep(0.45 + direction.y * 0.9);
    Vec3::splat(PANELS.iter().fold(walls, |behind, panel| {
        let local = panel.local_from_world * direction;
        if local.z <= 0.0 {
            return behind;
        }
        let inset = (1.0 - local.truncate().abs() / (panel.reach * local.z)) / panel.softness;
        behind + (panel.radiance - behind) * smoothstep(inset.x) * smoothstep(inset.y)
    }))
}

fn smoothstep(x: f32) -> f32 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}
