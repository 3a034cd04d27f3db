//! A 3D world, a headless Blender and eyes for an AI agent.
