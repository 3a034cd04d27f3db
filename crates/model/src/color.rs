//! Conversions between sRGB, which people write, and linear light, which materials hold.

use glam::Vec3;

/// The linear colour of an sRGB `0xRRGGBB`.
pub fn hex(rgb: u32) -> Vec3 {
    let [_, r, g, b] = rgb.to_be_bytes();
    srgb([r, g, b])
}

/// The linear colour of three sRGB bytes.
pub fn srgb(rgb: [u8; 3]) -> Vec3 {
    Vec3::from(rgb.map(|byte| to_linear(f32::from(byte) / 255.0)))
}

/// Decodes one sRGB channel, from 0 to 1.
pub fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

/// Encodes one linear channel, from 0 to 1.
pub fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
