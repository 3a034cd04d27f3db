//! Why a call was refused.

use ngram_protocol::value::Id;

/// A refused call. Nothing has changed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The entity has no body.
    #[error("\"{0}\" has no body. Give it physics first.")]
    NoBody(String),
    /// Only a free dynamic body takes impulses.
    #[error(
        "\"{0}\" cannot be pushed: it is fixed, kinematic or held. Make it dynamic and let go."
    )]
    NotDynamic(Id),
    /// The body has a [`Fault`](crate::Fault).
    #[error("\"{0}\" was stopped when its motion went out of range. Set its position to go on.")]
    Stopped(Id),
    /// Only a held body can be released.
    #[error("\"{0}\" is not held, so it cannot be released.")]
    NotHeld(Id),
    /// A joint has one body at both ends.
    #[error("Joint \"{0}\" links a body to itself. Name two different entities.")]
    SelfJoint(Id),
    /// A hinge or a slider has an axis of no length.
    #[error("The axis of joint \"{0}\" has no direction. Give one such as [0, 1, 0].")]
    NoAxis(Id),
    /// A convex collider has no points.
    #[error("Collider \"{0}\" is convex but has no vertices. Give at least four points.")]
    NoVertices(Id),
    /// The geometry is empty, or one point.
    #[error("The geometry has no extent, so nothing can collide with it. Give physics.colliders.")]
    NoExtent,
    /// The geometry could not be cut into convex pieces.
    #[error("The geometry is too irregular to make colliders from. Give physics.colliders.")]
    Irregular,
    /// The named input is infinite, not a number, or too large to compute with.
    #[error("The {0} is too large or is not a number. Give one at the scale of the world.")]
    OutOfRange(&'static str),
}
