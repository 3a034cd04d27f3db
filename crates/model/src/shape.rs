//! The primitives, each built once at unit size.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use crate::{Mesh, Topology, Vertices};

/// Segments in a full circle. A multiple of four, so that bounds are exact.
const AROUND: u32 = 32;

/// A primitive centred on the origin. Scale it by its full extents.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A cube of side 1.
    Box,
    /// A sphere of diameter 1.
    Sphere,
    /// A capped cylinder on Y, of diameter and height 1.
    Cylinder,
    /// A capped cone pointing up Y, of diameter and height 1.
    Cone,
    /// A ring in XY, of radius 0.35 with a tube of radius 0.15.
    Torus,
    /// A square of side 1 in XY, facing +Z.
    Plane,
}

impl Shape {
    /// Every primitive.
    pub const ALL: [Self; 6] =
        [Self::Box, Self::Sphere, Self::Cylinder, Self::Cone, Self::Torus, Self::Plane];

    /// The shared mesh, with normals and texture coordinates.
    pub fn mesh(self) -> Arc<Mesh> {
        static MESHES: [OnceLock<Arc<Mesh>>; Shape::ALL.len()] = [const { OnceLock::new() }; _];
        MESHES[self as usize].get_or_init(|| Arc::new(self.build())).clone()
    }

    fn build(self) -> Mesh {
        let mut patches = Patches::default();
        match self {
            Self::Box => {
                for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    patches.square(normal / 2.0, normal, Vec3::Y);
                }
                patches.square(Vec3::Y / 2.0, Vec3::Y, Vec3::NEG_Z);
                patches.square(Vec3::NEG_Y / 2.0, Vec3::NEG_Y, Vec3::Z);
            }
            Self::Sphere => patches.add(AROUND, AROUND / 2, |uv| {
                let normal = outward(uv.x) * (uv.y * PI).sin() + Vec3::Y * (uv.y * PI).cos();
                (normal / 2.0, normal)
            }),
            Self::Cylinder => {
                patches.lathe([0.0, 0.5], [0.5, 0.5]);
                patches.lathe([0.5, 0.5], [0.5, -0.5]);
                patches.lathe([0.5, -0.5], [0.0, -0.5]);
            }
            Self::Cone => {
                patches.lathe([0.0, 0.5], [0.5, -0.5]);
                patches.lathe([0.5, -0.5], [0.0, -0.5]);
            }
            Self::Torus => patches.add(AROUND * 3 / 2, AROUND / 2, |uv| {
                let ring = Vec2::from_angle(uv.x * TAU).extend(0.0);
                let normal = ring * (uv.y * TAU).cos() - Vec3::Z * (uv.y * TAU).sin();
                (ring * 0.35 + normal * 0.15, normal)
            }),
            Self::Plane => patches.square(Vec3::ZERO, Vec3::Z, Vec3::Y),
        }
        Mesh::trusted(Topology::Triangles, patches.vertices, patches.indices, self != Self::Plane)
    }
}

/// The level direction that lies `turns` around Y from +Z.
fn outward(turns: f32) -> Vec3 {
    let (sin, cos) = (turns * TAU).sin_cos();
    Vec3::new(sin, 0.0, cos)
}

/// Rounds away the error of sines, so that seams and poles close exactly.
fn snapped(position: Vec3) -> Vec3 {
    const STEPS: f32 = 100_000.0;
    (position * STEPS).round() / STEPS
}

#[derive(Default)]
struct Patches {
    vertices: Vertices,
    indices: Vec<u32>,
}

impl Patches {
    /// Adds a grid. `surface` gives the position and normal at a texture coordinate; seen from
    /// the front, u runs right and v down.
    fn add(&mut self, columns: u32, rows: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let Vertices { positions, normals, uvs: [uvs, _], .. } = &mut self.vertices;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |c| (row, c))) {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = surface(uv);
            let here = positions.len() as u32;
            positions.push(snapped(position));
            normals.push(normal);
            uvs.push(uv);
            if row > 0 && column > 0 {
                let above = here - columns - 1;
                for triangle in [[above - 1, here - 1, above], [here - 1, here, above]] {
                    let [a, b, c] = triangle.map(|index| positions[index as usize]);
                    if a != b && b != c && c != a {
                        self.indices.extend(triangle);
                    }
                }
            }
        }
    }

    fn square(&mut self, center: Vec3, normal: Vec3, up: Vec3) {
        let right = up.cross(normal);
        self.add(1, 1, |uv| (center + right * (uv.x - 0.5) + up * (0.5 - uv.y), normal));
    }

    /// Sweeps a segment, whose ends are `[radius, height]`, around Y.
    fn lathe(&mut self, from: [f32; 2], to: [f32; 2]) {
        let (from, to) = (Vec2::from(from), Vec2::from(to));
        let normal = (to - from).perp().normalize();
        self.add(AROUND, 1, |uv| {
            let turned = |v: Vec2| outward(uv.x) * v.x + Vec3::Y * v.y;
            (turned(from.lerp(to, uv.y)), turned(normal))
        });
    }
}
