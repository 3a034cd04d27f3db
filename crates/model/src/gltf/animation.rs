//! A file's first animation, as tracks.

use std::collections::HashSet;

use super::file::File;
use super::tree::Tree;
use super::{Result, get, json, malformed, pose};
use crate::error::Budget;
use crate::limits;
use crate::rig::{Interpolation, Property, Track};

/// A spline becomes straight pieces: this many a second, and at most this many between two keys.
const PIECES_A_SECOND: f32 = 30.0;
const MOST_PIECES: usize = 64;

/// A track that cannot be read is left out, and so is one that moves nothing in the scene.
pub(super) fn tracks(file: &File, tree: &Tree) -> Result<Vec<Track>> {
    let Some(animation) = file.root.animations.first() else { return Ok(Vec::new()) };
    let mut budget = Budget::new(limits::KEYFRAME_VALUES, "values in its animation");
    let (mut tracks, mut seen) = (Vec::new(), HashSet::new());
    for json::Channel { sampler, target } in &animation.channels {
        let Some(node) = target.node.and_then(|index| tree.place_of(index)) else { continue };
        let mesh = tree.sources[node].mesh.and_then(|index| file.root.meshes.get(index));
        let (property, width) = match target.path.as_str() {
            "translation" => (Property::Translation, 3),
            "rotation" => (Property::Rotation, 4),
            "scale" => (Property::Scale, 3),
            "weights" => (Property::Weights, mesh.map_or(0, json::Mesh::target_count)),
            _ => continue,
        };
        if width > 0 && seen.insert((node, property)) {
            let track = get(&animation.samplers, *sampler, "animation sampler")
                .and_then(|keys| read(file, keys, node, property, width, &mut budget));
            tracks.extend(file.excuse("a track of the animation", track)?);
        }
    }
    Ok(tracks)
}

fn read(
    file: &File,
    keys: &json::Keys,
    node: usize,
    property: Property,
    width: usize,
    budget: &mut Budget,
) -> Result<Track> {
    let (count, is_spline) = (file.count(keys.input)?, keys.interpolation == "CUBICSPLINE");
    let stride = if is_spline { 3 * width } else { width };
    budget.spend(count, stride + 1)?;
    let (output, numbers) = (Some(keys.output), count * stride);
    let mut times = file.read(Some(keys.input), count, |[time]| time)?;
    let (mut values, elements) = match property {
        Property::Weights => (file.read(output, numbers, |[weight]| weight)?, numbers),
        Property::Rotation => {
            (file.read::<4, _>(output, numbers / 4, |v| v)?.concat(), numbers / 4)
        }
        _ => (file.read::<3, _>(output, numbers / 3, |v| v)?.concat(), numbers / 3),
    };
    if count == 0 || file.count(keys.output)? < elements {
        return Err(malformed("it lacks keys or values"));
    }
    if !times.iter().chain(&values).all(|it| it.is_finite()) || !times.is_sorted() {
        return Err(malformed("its keys are out of order or not finite"));
    }
    if is_spline {
        (times, values) = straighten(&times, &values, width, budget)?;
    }
    if property == Property::Rotation {
        values.as_chunks_mut().0.iter_mut().for_each(|it| *it = pose::rotation(Some(*it)).into());
    }
    let steps = keys.interpolation == "STEP";
    let interpolation = if steps { Interpolation::Step } else { Interpolation::Linear };
    Ok(Track { node, property, interpolation, times, values })
}

/// Samples a Hermite spline, each of whose keys is an incoming slope, a value and an outgoing one.
fn straighten(
    times: &[f32],
    keys: &[f32],
    width: usize,
    budget: &mut Budget,
) -> Result<(Vec<f32>, Vec<f32>)> {
    let part = |key: usize, part: usize| &keys[(3 * key + part) * width..][..width];
    let (mut at, mut values) = (vec![times[0]], part(0, 1).to_vec());
    for (key, ends) in times.windows(2).enumerate() {
        let span = ends[1] - ends[0];
        let pieces = ((span * PIECES_A_SECOND).ceil() as usize).clamp(1, MOST_PIECES);
        budget.spend(pieces, width + 1)?;
        let [from, leaving, to, arriving] =
            [part(key, 1), part(key, 2), part(key + 1, 1), part(key + 1, 0)];
        for t in (1..=pieces).map(|piece| piece as f32 / pieces as f32) {
            let (ease, bow) = (t * t * (3.0 - 2.0 * t), span * t * (1.0 - t));
            at.push((ends[0] + span * t).min(ends[1]));
            values.extend((0..width).map(|i| {
                from[i]
                    + (to[i] - from[i]) * ease
                    + bow * (leaving[i] * (1.0 - t) - arriving[i] * t)
            }));
        }
    }
    Ok((at, values))
}
