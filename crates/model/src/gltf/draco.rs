//! Primitives that are compressed with Draco.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::Component;
use super::file::File;
use super::{Result, get, json, malformed};

/// Bytes of a vertex with every attribute that a file might give it.
const LARGEST_VERTEX: u64 = 256;

/// A decoded primitive.
pub(super) struct Draco(draco_core::Mesh);

impl Draco {
    /// The limits were applied to what the accessors claim, so the stream may not be much larger.
    /// It may differ somewhat, as encoders split and merge vertices.
    pub(super) fn decode(
        file: &File,
        packed: &json::Draco,
        [vertices, triangles]: [usize; 2],
    ) -> Result<Self> {
        let [points, faces] = [vertices, triangles].map(|claimed| 2 * claimed as u64 + 16);
        let limits = DecodeLimits::default()
            .with_max_points(points)
            .with_max_faces(faces)
            .with_max_decoded_bytes(points * LARGEST_VERTEX);
        let bytes = file.view(packed.buffer_view)?.0;
        file.will_read(bytes.len(), 1)?;
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|e| malformed(format!("its Draco data cannot be decoded ({e})")))?;
        if mesh.num_points() as u64 > points {
            return Err(malformed("its Draco data has far more vertices than it declares"));
        }
        Ok(Self(mesh))
    }

    pub(super) fn vertices(&self) -> usize {
        self.0.num_points()
    }

    pub(super) fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flat_map(|face| face.map(|point| point.0)).collect()
    }

    /// The attribute with this id in the stream, which `accessor` describes.
    pub(super) fn read<const N: usize, T>(
        &self,
        file: &File,
        id: usize,
        accessor: usize,
        convert: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let accessor = get(&file.root.accessors, accessor, "accessor")?;
        let attribute = u32::try_from(id).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let attribute =
            attribute.ok_or_else(|| malformed(format!("its Draco data has no attribute {id}")))?;
        file.will_read(self.vertices(), N)?;
        let unit = match accessor.normalized && attribute.data_type() != DataType::Float32 {
            true => Component::from_code(accessor.component_type)?.unit(),
            false => 1.0,
        };
        let width = usize::from(attribute.num_components());
        let element = |stored: &[f32; N]| {
            convert(std::array::from_fn(|i| if i < width { stored[i] / unit } else { 1.0 }))
        };
        Ok(attribute.read_f32s(self.vertices(), N).as_chunks().0.iter().map(element).collect())
    }
}
