//! Why there are no pictures.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Scene, View};

/// A render that was refused or stopped. It gives no picture, not even of the views it finished.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The cancel flag was set.
    #[error("the render was cancelled")]
    Cancelled,
    /// A view of this width and height is empty or too large.
    #[error("a picture of {0}x{1} cannot be made; each side takes 1 to {max} pixels", max = View::MAX_SIDE)]
    Size(u32, u32),
    /// The camera of the view at this index cannot see.
    #[error(
        "the camera of view {0} needs a finite pose, a lens wider than 0 and a near plane above 0"
    )]
    Camera(usize),
    /// The scene has this many point lights.
    #[error("the scene has {0} point lights; at most {max} can be drawn", max = Scene::MAX_POINT_LIGHTS)]
    TooManyLights(usize),
    /// The encoder failed.
    #[error("the picture could not be encoded as JPEG: {0}")]
    Jpeg(String),
}

/// The caller's flag, which every long loop watches.
#[derive(Clone, Copy)]
pub(crate) struct Cancel<'a>(pub &'a AtomicBool);

impl Cancel<'_> {
    #[inline]
    pub(crate) fn check(self) -> Result<(), RenderError> {
        if self.0.load(Ordering::Relaxed) { Err(RenderError::Cancelled) } else { Ok(()) }
    }
}
