//! What one model may cost.

/// Bytes in a file.
pub const FILE_BYTES: usize = 256 << 20;
/// Other files that a glTF document names.
pub const FILES: usize = 100_000;
/// Bytes of JSON in a glTF document.
pub const JSON_BYTES: usize = 64 << 20;
/// Objects and arrays in that JSON, each of which takes far more memory than text.
pub const JSON_CONTAINERS: usize = 2_000_000;
/// Vertices stored. A mesh that several nodes share counts once.
pub const VERTICES: usize = 5_000_000;
/// Vertices drawn, counting every instance and every reuse of a mesh.
pub const DRAWN_VERTICES: usize = 4 * VERTICES;
/// Triangles, segments and points drawn, counting every instance and every reuse of a mesh.
pub const DRAWN_ELEMENTS: usize = 4 * VERTICES;
/// Vertices of all the morph targets that are in use.
pub const MORPHED_VERTICES: usize = 2 * VERTICES;
/// Numbers in the keys of an animation.
pub const KEYFRAME_VALUES: usize = 16_000_000;
/// Parts: one for each material of each instance of a mesh.
pub const PARTS: usize = 250_000;
/// Numbers read from a file's buffers, however often they refer to the same bytes.
pub const NUMBERS: usize = FILE_BYTES;
/// Bytes of all images once decoded, at four a pixel.
pub const TEXTURE_BYTES: usize = 512 << 20;
/// Bytes in a panorama's file.
pub const PANORAMA_BYTES: usize = 128 << 20;
/// Pixels across a panorama, which is half as high.
pub const PANORAMA_WIDTH: u32 = 8192;
