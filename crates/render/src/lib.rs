//! Draws models, lights and a camera to pixels on the CPU.
