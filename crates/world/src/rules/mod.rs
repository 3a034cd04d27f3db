//! What makes an entity, a body, a joint and a whole graph valid.
//!
//! A refusal's path starts at the value that was given to the rule.

mod body;
pub(crate) mod entity;
pub(crate) mod geometry;
pub(crate) mod graph;
pub(crate) mod joint;
