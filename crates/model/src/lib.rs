//! Meshes and materials in memory: primitives, glTF and measuring.
