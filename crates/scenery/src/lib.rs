//! Ready-made things: skies, lighting presets, toys and scenes.
