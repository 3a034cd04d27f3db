//! The ways in which separate things customarily go through each other.

use super::ROOM;
use crate::Piece;

/// The thickest and the narrowest that a rug is.
const PILE: f32 = 0.03;
const MAT: f32 = 0.3;

/// Whether nobody would call it a mistake that they overlap.
pub(super) fn may_overlap(a: &Piece, b: &Piece) -> bool {
    let joins = match [a, b].map(|piece| piece.slab_normal(ROOM)) {
        // Walls, floors and roofs meet at an angle. In one plane they would flicker.
        [Some(own), Some(other)] => own.dot(other).abs() < 0.99,
        // A shape cannot be cut, so a door or a window is set into its wall.
        [Some(wall), None] => b.is_panel(wall),
        [None, Some(wall)] => a.is_panel(wall),
        [None, None] => false,
    };
    joins || stands_through(a, b) || stands_through(b, a)
}

/// Whether `piece` stands on the floor that `rug` lies on.
fn stands_through(piece: &Piece, rug: &Piece) -> bool {
    let (own, theirs) = (piece.bounds(), rug.bounds());
    theirs.max.y <= PILE
        && theirs.size().x.min(theirs.size().z) >= MAT
        && own.min.y >= -piece.tolerance()
        && own.max.y > PILE
}
