//! Shadow maps: one of everything, and a sharper one around the focus if that is much smaller.

use std::iter::zip;

use glam::{Mat4, Vec2, Vec3, Vec3A, Vec4};
use ngram_model::Bounds;
use rayon::prelude::*;

use crate::error::{Cancel, RenderError};
use crate::raster::{BAND_ROWS, Band, Bins, Draw, Lens, Pattern};
use crate::{Camera, Projection, View};

/// Blocks of two by two texels along a map's longer side.
const BLOCKS: f32 = 1024.0;
/// Blocks along a tile, and tiles along a map.
const TILE: usize = 8;
const TILES: usize = BLOCKS as usize / TILE + 1;
/// The radius of the tent filter, in blocks: the most that three blocks always hold.
const FILTER: f32 = 1.25;
/// Empty blocks around the casters, so that the filter fades out inside the map.
const MARGIN: f32 = 4.0;
/// How many of the focus's radii the sharp map reaches.
const FOCUS_REACH: f32 = 2.0;
/// How far a point is lifted off its surface before the test, in blocks.
const LIFT: f32 = 0.75;
/// The steepest tangent, between a surface and the map, that the filter follows.
const STEEPEST: f32 = 8.0;

/// What one directional light cannot reach.
pub(super) struct Shadow {
    /// Sharpest first.
    maps: Vec<Map>,
}

impl Shadow {
    pub(super) fn new(
        draws: &[Draw],
        towards_light: Vec3,
        focus: Option<Bounds>,
        cancel: Cancel,
    ) -> Result<Self, RenderError> {
        let casters: Vec<_> = draws.iter().filter_map(Draw::as_caster).collect();
        let light = Camera::look_at(
            towards_light,
            Vec3::ZERO,
            Projection::Orthographic { half_height: 1.0 },
        );
        let light_from_world = Mat4::from_quat(light.rotation.inverse());
        let seen = |draw: &Draw| draw.mesh.bounds().transformed(light_from_world * draw.matrix);
        let Some(all) = Bounds::of_all(casters.iter().map(seen)) else {
            return Ok(Self { maps: Vec::new() });
        };
        let around = |focus: Bounds| {
            let size = Vec3::splat(2.0 * FOCUS_REACH * focus.radius());
            Bounds::from_center_size(light_from_world.transform_point3(focus.center()), size)
        };
        let sharp = focus.map(around).filter(|&sharp| 2.0 * span(sharp) < span(all));
        let regions =
            sharp.into_iter().chain([all]).filter(|&region| (span(region) / BLOCKS).is_normal());
        let maps = regions.map(|region| Map::new(&casters, light, region, cancel));
        Ok(Self { maps: maps.collect::<Result<_, _>>()? })
    }

    /// The share of the light that reaches a point, given relative to `eye`, on a face that is
    /// turned to it.
    #[inline]
    pub(super) fn light_at(&self, eye: Vec3A, point: Vec3A, normal: Vec3A) -> f32 {
        self.maps
            .iter()
            .find_map(|map| map.light_at(eye - map.lens.eye + point, normal))
            .unwrap_or(1.0)
    }
}

/// The longer side of a region, as the light sees it.
fn span(region: Bounds) -> f32 {
    region.size().truncate().max_element()
}

struct Map {
    lens: Lens,
    /// The nearness to the light of the four texels of each block.
    blocks: Vec<Vec4>,
    /// The greatest of those in each tile. Unlike the blocks, this stays in the processor's cache.
    peaks: Vec<f32>,
}

/// The tile that a column or row of blocks is in.
#[inline]
fn tile(block: u16) -> usize {
    usize::from(block) / TILE
}

impl Map {
    /// Maps `region`, which is in the light's axes. Casters count at any depth.
    fn new(
        casters: &[Draw],
        light: Camera,
        region: Bounds,
        cancel: Cancel,
    ) -> Result<Self, RenderError> {
        let block = span(region) / (BLOCKS - 2.0 * MARGIN);
        let size = (region.size().truncate() / block + 2.0 * MARGIN).round();
        let camera = Camera {
            position: light.rotation * region.center(),
            projection: Projection::Orthographic { half_height: size.y * block / 2.0 },
            near: -1e30,
            ..light
        };
        let lens = Lens::new(&View { camera, width: size.x as u32, height: size.y as u32 });
        let bins = Bins::new(casters, &lens, true, cancel)?;
        let mut blocks = vec![Vec4::ZERO; lens.width * lens.height];
        let mut peaks = vec![f32::NEG_INFINITY; TILES * (TILES + BAND_ROWS / TILE)];
        let bands = blocks.par_chunks_mut(lens.width * BAND_ROWS);
        let bands = bands.zip(peaks.par_chunks_mut(TILES * BAND_ROWS / TILE)).enumerate();
        bands.try_for_each(|(index, (blocks, peaks))| {
            let band = Band::new(&bins, index, Pattern::SQUARE, cancel)?;
            zip(&mut *blocks, &band.opaque).for_each(|(block, seen)| *block = seen.nearness);
            for (y, row) in blocks.chunks(lens.width).enumerate() {
                for (peak, run) in zip(&mut peaks[y / TILE * TILES..], row.chunks(TILE)) {
                    *peak = run.iter().fold(Vec4::splat(*peak), |a, b| a.max(*b)).max_element();
                }
            }
            Ok(())
        })?;
        Ok(Self { lens, blocks, peaks })
    }

    /// `None` outside the map.
    #[inline]
    fn light_at(&self, point: Vec3A, normal: Vec3A) -> Option<f32> {
        let block = self.lens.pixel_size(1.0);
        let at = self.lens.flatten(point + normal * (LIFT * block));
        let corner = at.truncate() - 1.0;
        let size = Vec2::new(self.lens.width as i32 as f32, self.lens.height as i32 as f32);
        if !(corner.cmpge(Vec2::ZERO) & corner.cmplt(size - 2.0)).all() {
            return None;
        }
        let (left, top) = (corner.x as u16, corner.y as u16);
        let ([x0, x1], [y0, y1]) = ([left, left + 2].map(tile), [top, top + 2].map(tile));
        let peak = |x: usize, y: usize| self.peaks[y * TILES + x];
        let peaks = Vec4::new(peak(x0, y0), peak(x1, y0), peak(x0, y1), peak(x1, y1));
        // Nothing here reaches up to even the steepest plane through the point.
        if peaks.cmplt(Vec4::splat(at.z - 2.0 * STEEPEST * block)).all() {
            return Some(1.0);
        }
        // Each texel is compared with the surface's own plane there, so that none shades itself.
        let tilt = self.lens.flatten(normal) - (size / 2.0).extend(0.0).to_vec3a();
        let slope = tilt.truncate() * (-block * block / tilt.z.max(STEEPEST.recip()));
        let tent = |offset: Vec4| (FILTER - offset.abs()).max(Vec4::ZERO);
        let across = Pattern::SQUARE.x + (f32::from(left) - at.x);
        let columns = [across, across + 1.0, across + 2.0].map(|x| (tent(x), x * slope.x));
        let mut down = Pattern::SQUARE.y + (f32::from(top) - at.y);
        let (mut lit, mut total) = (Vec4::ZERO, Vec4::ZERO);
        let start = usize::from(top) * self.lens.width + usize::from(left);
        for row in 0..3 {
            let (row_weight, level) = (tent(down), down * slope.y + (at.z + block));
            for (nearest, (weight, rise)) in
                self.blocks[start + row * self.lens.width..][..3].iter().zip(columns)
            {
                lit +=
                    Vec4::select((level + rise).cmpge(*nearest), weight * row_weight, Vec4::ZERO);
                total += weight * row_weight;
            }
            down += Vec4::ONE;
        }
        Some(if lit == total { 1.0 } else { lit.element_sum() / total.element_sum() })
    }
}
