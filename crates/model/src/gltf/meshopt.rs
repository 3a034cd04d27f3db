//! Buffer views that are compressed with meshoptimizer. Its C++ aborts on a size that it does not
//! expect, so each is checked here first.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::json::Meshopt;

pub(super) fn decode(view: &Meshopt, bytes: &[u8]) -> Option<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *view;
    let whole = count.is_multiple_of(3);
    match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2) if whole => flat(meshopt::decode_index_buffer::<u16>(bytes, count)),
        ("TRIANGLES", 4) if whole => flat(meshopt::decode_index_buffer::<u32>(bytes, count)),
        ("INDICES", 2) => flat(meshopt::decode_index_sequence::<u16>(bytes, count)),
        ("INDICES", 4) => flat(meshopt::decode_index_sequence::<u32>(bytes, count)),
        ("ATTRIBUTES", _) if stride.is_multiple_of(4) => {
            let mut words = ATTRIBUTES.get((stride / 4).checked_sub(1)?)?(bytes, count)?;
            unfilter(&view.filter, stride, &mut words)?;
            Some(cast_slice(&words).to_vec())
        }
        _ => None,
    }
}

fn flat<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> Option<Vec<u8>> {
    Some(cast_slice(&decoded.ok()?).to_vec())
}

fn unfilter(filter: &str, stride: usize, words: &mut [u32]) -> Option<()> {
    match (filter, stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => return None,
    }
    Some(())
}

/// The library takes a vertex's size from its type.
#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn attributes<const WORDS: usize>(bytes: &[u8], count: usize) -> Option<Vec<u32>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(bytes, count).ok()?;
    Some(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
}

type Decoder = fn(&[u8], usize) -> Option<Vec<u32>>;

macro_rules! decoders {
    ($($words:literal)*) => { [$(attributes::<$words>),*] };
}

/// One decoder for each size of vertex that the format allows.
const ATTRIBUTES: [Decoder; 64] = decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35
    36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
