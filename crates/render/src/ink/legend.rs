//! Names on the things that a picture shows, and a bar that says how large they are.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3A};

use super::{DARK, LIGHT, Rect, line_height, one_line};
use crate::Picture;
use crate::raster::{Band, Lens, Samples};

/// More names than this hide what they name.
const MOST_TAGS: usize = 32;
/// The widest tag, and the longest bar, as shares of the picture's width.
const TAG_SHARE: f32 = 0.5;
const BAR_SHARE: f32 = 0.3;
/// Where a tag is tried: this many ways around its point, at each of these gaps in line heights.
const WAYS: u8 = 12;
const GAPS: [f32; 4] = [0.8, 2.0, 3.4, 5.0];
const ACCENT: [u8; 3] = [0xff, 0xd8, 0x4d];

/// What to write on a scene's pictures. Only a thing that shows is named, the largest first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Legend {
    /// The names that [`Item::name`](crate::Item::name) refers to.
    pub names: Vec<String>,
    /// A point at whose depth the scale bar is true.
    pub scale_at: Vec3,
}

/// The name of what a pixel shows in front, and of the opaque thing that may be behind that.
pub(crate) type Seen = [Option<u32>; 2];

impl Band<'_> {
    /// What each of its pixels shows.
    pub(crate) fn seen(&self) -> Vec<Seen> {
        let name = |samples: &Samples| {
            let covered = samples.covered().bitmask();
            (0..4)
                .filter(|i| covered >> i & 1 == 1)
                .find_map(|i| self.element(samples.ids()[i]).0.name)
        };
        let both = |(pixel, opaque)| {
            let (front, behind) =
                (self.layers.first().and_then(|it| name(&it[pixel])), name(opaque));
            [front.or(behind), behind]
        };
        self.opaque.iter().enumerate().map(both).collect()
    }
}

pub(crate) fn annotate(picture: &mut Picture, legend: &Legend, lens: &Lens, seen: &[Seen]) {
    let line = line_height(picture.width);
    let mut spots = spots(seen, 1, lens.width);
    spots.extend(self::spots(seen, 0, lens.width));
    let mut spots: Vec<_> = spots.into_iter().collect();
    spots.sort_by_key(|(name, spot)| (Reverse(spot.pixels), *name));
    spots.truncate(MOST_TAGS);

    let dots = spots.iter().map(|(_, spot)| Rect::around(spot.at, Vec2::splat(line / 2.0)));
    let mut taken: Vec<_> = dots.chain(scale_bar(picture, legend.scale_at, lens, line)).collect();
    let is_bare = |&Rect { min, max }: &Rect| {
        let last = max - 1.0;
        [min, last, min.with_x(last.x), min.with_y(last.y), min.midpoint(last)].iter().all(|at| {
            seen.get(at.y as usize * lens.width + at.x as usize).is_some_and(|it| it[0].is_none())
        })
    };
    let mut tags = Vec::new();
    for (name, Spot { at, .. }) in spots {
        let Some(name) = legend.names.get(name as usize) else { continue };
        let text = one_line(name, TAG_SHARE * picture.size().x / line);
        let size = (text.size() + Vec2::new(0.5, 0.1)) * line;
        let free = || places(at, size, line, picture.size(), &taken);
        let Some(area) = free().find(is_bare).or_else(|| free().next()) else { continue };
        taken.push(Rect { min: area.min - 2.0, max: area.max + 2.0 });
        for (color, rim) in [(DARK, 1.0), (ACCENT, 0.0)] {
            picture.stroke([at, at.clamp(area.min, area.max)], line / 24.0 + rim, color);
            picture.stroke([at, at], line / 7.0 + rim, color);
        }
        picture.named.push(name.clone());
        tags.push((area, text));
    }
    tags.iter().for_each(|(area, text)| picture.tag(*area, text, line));
}

/// Where to point at a thing.
#[derive(Default)]
struct Spot {
    /// The pixel that is deepest inside what shows of it.
    at: Vec2,
    depth: u16,
    pixels: usize,
}

fn spots(seen: &[Seen], layer: usize, width: usize) -> HashMap<u32, Spot> {
    // Each pixel's distance from the edge of its thing, in one sweep forwards and one back.
    let mut depths = vec![u16::MAX; seen.len()];
    let mut sweep = |pixel: usize, neighbours: [Option<usize>; 2]| {
        let same =
            |other: &usize| seen.get(*other).is_some_and(|it| it[layer] == seen[pixel][layer]);
        let [a, b] = neighbours.map(|other| other.filter(same).map_or(0, |other| depths[other]));
        depths[pixel] = depths[pixel].min(a.min(b).saturating_add(1));
    };
    for pixel in 0..seen.len() {
        sweep(pixel, [(pixel % width > 0).then(|| pixel - 1), pixel.checked_sub(width)]);
    }
    for pixel in (0..seen.len()).rev() {
        sweep(pixel, [(pixel % width + 1 < width).then_some(pixel + 1), Some(pixel + width)]);
    }
    let mut spots = HashMap::<u32, Spot>::new();
    let mut start = 0;
    for run in seen.chunk_by(|a, b| a[layer] == b[layer]) {
        let pixels = start..start + run.len();
        start = pixels.end;
        let Some(spot) = run[0][layer].map(|name| spots.entry(name).or_default()) else { continue };
        spot.pixels += run.len();
        for pixel in pixels {
            if depths[pixel] > spot.depth {
                spot.depth = depths[pixel];
                spot.at = Vec2::new((pixel % width) as f32, (pixel / width) as f32) + 0.5;
            }
        }
    }
    spots
}

/// The free places for a tag: nearest first, and by preference towards the edge of the picture.
fn places(
    at: Vec2,
    size: Vec2,
    line: f32,
    picture: Vec2,
    taken: &[Rect],
) -> impl Iterator<Item = Rect> {
    let outwards = (at - picture / 2.0).normalize_or(Vec2::NEG_Y);
    let turns =
        (0..WAYS).map(|way| f32::from(way.div_ceil(2)) * if way % 2 == 0 { 1.0 } else { -1.0 });
    let ways =
        turns.map(move |turn| Vec2::from_angle(turn * TAU / f32::from(WAYS)).rotate(outwards));
    let place = move |way: Vec2, gap: f32| {
        Rect::around(at + way * gap * line + way / way.abs().max_element() * size / 2.0, size)
    };
    GAPS.into_iter().flat_map(move |gap| ways.clone().map(move |way| place(way, gap))).filter(
        move |area| {
            (area.min.cmpge(Vec2::ZERO) & area.max.cmple(picture)).all()
                && !taken.iter().any(|other| other.overlaps(*area))
        },
    )
}

/// Draws a bar of a round length at the bottom left, and gives the room that it takes.
fn scale_bar(picture: &mut Picture, at: Vec3, lens: &Lens, line: f32) -> Option<Rect> {
    let depth = (Vec3A::from(at) - lens.eye).dot(lens.forward);
    let pixel = Some(lens.pixel_size(depth)).filter(|it| it.is_normal() && *it > 0.0)?;
    let longest = BAR_SHARE * picture.size().x * pixel;
    let decade = 10_f32.powf(longest.log10().floor());
    let length = [5.0, 2.0].map(|it| it * decade).into_iter().find(|it| *it <= longest);
    let length = length.unwrap_or(decade);
    let caption = match lens.perspective {
        true => format!("{} ({} from camera)", metres(length), metres(depth)),
        false => metres(length),
    };
    let text = one_line(&caption, picture.size().x / line);
    let (bar, inset) = ((length / pixel).round(), (line / 3.0).round());
    let size = Vec2::new(bar.max(text.size().x * line) + 2.0 * inset, line + 2.0 * inset);
    let min = Vec2::new(inset, picture.size().y - inset - size.y);
    let area = Rect { min, max: min + size.round() };
    let foot = min + Vec2::Y * (line + inset / 2.0).round();
    picture.tag(Rect { min, max: area.max.with_y(foot.y) }, &text, line);
    picture.paint(Rect { min: foot, ..area }, DARK, |_| 0.88);
    let middle = Vec2::new(min.x + size.x / 2.0, foot.y + inset / 2.0);
    picture.paint(Rect::around(middle, Vec2::new(bar, inset)), LIGHT, |_| 1.0);
    Some(area)
}

/// A length to about two figures, in the unit that suits it.
fn metres(length: f32) -> String {
    let (number, unit) = match length {
        ..0.0095 => (length * 1e3, "mm"),
        ..0.95 => (length * 1e2, "cm"),
        _ => (length, "m"),
    };
    let finest = if number < 0.95 { 1e3 } else { 10.0 };
    format!("{} {unit}", (number * finest).round() / finest)
}
