//! Where a person looks from.

use ngram_model::glam::{Quat, Vec3, Vec4};
use ngram_presence::{User, limits::REACH};
use ngram_protocol::wire::{Capabilities, DisplayMode};
use ngram_render::{Camera, Projection};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A person's eye, and the device that they look through.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Viewpoint {
    /// In metres.
    pub position: [f32; 3],
    /// `[x, y, z, w]`. Unturned, they look along −Z.
    pub rotation: [f32; 4],
    /// From the bottom of their view to the top, in degrees.
    pub field_of_view: f32,
    /// Its width over its height.
    pub aspect: f32,
    /// How they see the scene.
    pub mode: DisplayMode,
    /// What the device can do.
    pub capabilities: Capabilities,
}

impl Default for Viewpoint {
    fn default() -> Self {
        let User { position, gaze } = User::default();
        Self {
            position: position.as_vec3().into(),
            rotation: Quat::from_rotation_arc(Vec3::NEG_Z, gaze.as_vec3().normalize()).into(),
            field_of_view: 60.0,
            aspect: 16.0 / 9.0,
            mode: DisplayMode::Desktop,
            capabilities: Capabilities::default(),
        }
    }
}

impl Viewpoint {
    /// The nearest camera that can be drawn from.
    pub(crate) fn camera(&self) -> Camera {
        let position = Vec3::from(self.position).clamp_length_max(REACH as f32);
        let lens =
            Projection::Perspective { fov_y: self.field_of_view.clamp(1.0, 170.0).to_radians() };
        Camera {
            rotation: Quat::from_vec4(Vec4::from(self.rotation).normalize_or(Vec4::W)),
            ..Camera::look_at(
                if position.is_finite() { position } else { Vec3::ZERO },
                Vec3::ZERO,
                lens,
            )
        }
    }

    pub(crate) fn aspect(&self) -> f32 {
        self.aspect.clamp(0.1, 10.0)
    }

    pub(crate) fn user(&self) -> User {
        let Camera { position, rotation, .. } = self.camera();
        User { position: position.into(), gaze: (rotation * Vec3::NEG_Z).into() }
    }
}
