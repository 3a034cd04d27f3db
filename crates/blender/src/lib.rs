//! Persistent projects on a headless Blender.
