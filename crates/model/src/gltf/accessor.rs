//! Typed arrays out of buffers: strided, quantised or sparse.

use super::file::File;
use super::{Result, get, malformed};

#[derive(Clone, Copy)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub(super) fn from_code(code: usize) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(malformed(format!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 when normalised.
    pub(super) fn unit(self) -> f32 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 | Self::F32 => 1.0,
        }
    }

    /// Every integer within the vertex limit is exact as an `f32`, so indices pass through too.
    #[inline]
    fn read(self, b: &[u8]) -> f32 {
        match self {
            Self::I8 => b[0].cast_signed().into(),
            Self::U8 => b[0].into(),
            Self::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32,
            Self::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]),
        }
    }
}

/// How one element is stored.
#[derive(Clone, Copy)]
struct Layout {
    component: Component,
    width: usize,
    normalized: bool,
}

impl Layout {
    /// Components that are not stored are 1, which makes an RGB colour opaque.
    #[inline]
    fn read<const N: usize>(self, bytes: &[u8]) -> [f32; N] {
        let mut element = [1.0; N];
        for (i, value) in element.iter_mut().enumerate().take(self.width) {
            *value = self.component.read(&bytes[i * self.component.size()..]);
            if self.normalized {
                *value = (*value / self.component.unit()).max(-1.0);
            }
        }
        element
    }
}

impl File<'_> {
    /// How many elements an accessor claims to have.
    pub(super) fn count(&self, accessor: usize) -> Result<usize> {
        Ok(get(&self.root.accessors, accessor, "accessor")?.count)
    }

    /// Reads `count` elements, with zeros for any that are lacking. No accessor reads as empty.
    pub(super) fn read<const N: usize, T: Clone>(
        &self,
        index: Option<usize>,
        count: usize,
        convert: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let Some(index) = index else { return Ok(Vec::new()) };
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let width = match (accessor.shape.as_str(), N) {
            ("SCALAR", 1) | ("VEC2", 2) | ("VEC3", 3) | ("VEC4", 4) | ("MAT4", 16) => N,
            ("VEC3", 4) => 3,
            ("VEC3", 2) | ("VEC4", 3) => N + 1,
            _ => return Err(malformed(format!("accessor {index} has the wrong type for its use"))),
        };
        self.will_read(count, N)?;
        let component = Component::from_code(accessor.component_type)?;
        let layout = Layout { component, width, normalized: accessor.normalized };
        let mut elements: Vec<T> = match accessor.buffer_view {
            Some(view) => {
                let stored = count.min(accessor.count);
                self.run(view, accessor.byte_offset, stored, layout)?.map(&convert).collect()
            }
            None => Vec::new(),
        };
        elements.resize(count, convert([0.0; N]));
        if let Some(sparse) = &accessor.sparse {
            self.will_read(sparse.count, N)?;
            let (places, values) = (&sparse.indices, &sparse.values);
            let component = Component::from_code(places.component_type)?;
            let scalar = Layout { component, width: 1, normalized: false };
            let places = self.run(places.buffer_view, places.byte_offset, sparse.count, scalar)?;
            let values = self.run(values.buffer_view, values.byte_offset, sparse.count, layout)?;
            for ([place], value) in places.zip(values) {
                if let Some(element) = elements.get_mut(place as usize) {
                    *element = convert(value);
                }
            }
        }
        Ok(elements)
    }

    fn run<const N: usize>(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        layout: Layout,
    ) -> Result<impl Iterator<Item = [f32; N]>> {
        let (bytes, stride) = self.view(view)?;
        let size = layout.component.size() * layout.width;
        let stride = stride.max(size);
        let span =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset..offset.saturating_add(span)).ok_or_else(|| {
            malformed(format!("an accessor runs past the end of buffer view {view}"))
        })?;
        Ok(bytes.chunks(stride).map(move |element| layout.read(element)))
    }
}
