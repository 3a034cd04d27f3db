//! Where the user is, and what directions mean to them.

use glam::DVec3;

/// The head of the person whom the agent attends to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct User {
    /// Where their eyes are.
    pub position: DVec3,
    /// Which way they look, at any length.
    pub gaze: DVec3,
}

/// A little back from the origin, and looking slightly down at it.
impl Default for User {
    fn default() -> Self {
        Self { position: DVec3::new(0.0, 1.2, 2.5), gaze: DVec3::new(0.0, -0.3, -2.5) }
    }
}

/// A place, and level unit directions from it as the user sees them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bearings {
    /// Where the body stands.
    pub origin: DVec3,
    /// To the user's right.
    pub right: DVec3,
    /// From the body to the user. This is `front` and `forward`, and the reverse of `away`.
    pub to_user: DVec3,
    /// How far the user is along that direction.
    pub distance: f64,
}

impl Bearings {
    /// The bearings of a body that stands at `origin`.
    pub fn new(origin: DVec3, user: &User) -> Self {
        let gap = (user.position - origin).with_y(0.0);
        // Someone who looks straight down still has a right: that of facing the body.
        let ahead = user.gaze.with_y(0.0).normalize_or((-gap).normalize_or(DVec3::NEG_Z));
        let (right, to_user) = (ahead.cross(DVec3::Y), gap.normalize_or(-ahead));
        Self { origin, right, to_user, distance: gap.length() }
    }
}
