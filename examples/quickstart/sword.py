"""A longsword, 1.1 m from pommel to point. Metres, Z up, with its flat towards -Y."""

from math import cos, pi, radians, sin, tau

import bpy
from mathutils import Vector

Point = tuple[float, float, float]
Ring = list[Point]


def material(name: str, color: Point, metallic: float, roughness: float) -> bpy.types.Material:
    """Plain values on a Principled BSDF look the same in the world as in Cycles."""
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Metallic"].default_value = metallic
    inputs["Roughness"].default_value = roughness
    return made


def loft(name: str, skin: bpy.types.Material, rings: list[Ring], crease: float = 35) -> None:
    """Stretch a surface over rings of points. Folds of over `crease` degrees stay sharp."""
    n, count = len(rings[0]), len(rings) * len(rings[0])
    edges = [(i, i - i % n + (i + 1) % n) for i in range(count - n)]
    sides = [(a, b, b + n, a + n) for a, b in edges]
    caps = [range(n)[::-1], range(count - n, count)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([point for ring in rings for point in ring], [], sides + caps)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=radians(crease))
    mesh.materials.append(skin)
    bpy.context.collection.objects.link(bpy.data.objects.new(name, mesh))


def circle(n: int) -> list[tuple[float, float]]:
    return [(cos(tau * i / n), sin(tau * i / n)) for i in range(n)]


def turned(profile: list[tuple[float, float]]) -> list[Ring]:
    """Rings around the sword's axis, from (radius, z) pairs."""
    return [[(r * c, r * s, z) for c, s in circle(24)] for r, z in profile]


def boss(z: float, profile: list[tuple[float, float]], n: int, tall: float = 1) -> list[Ring]:
    """Rings that face front and back alike, from (radius, depth) pairs."""
    both = [*profile, *((r, -y) for r, y in reversed(profile))]
    return [[(r * c, y, z + tall * r * s) for c, s in circle(n)] for r, y in both]


def blade(t: float) -> Ring:
    """The blade's section, from 0 at the guard to 1 at the point."""
    taper = min(1, (1.0005 - t) / 0.16)
    width = (0.040 - 0.008 * t + 0.010 * max(0, 1 - t / 0.07) ** 2) * sin(taper * pi / 2)
    depth = (0.009 - 0.003 * t) * taper
    groove = max(0.01, min(1, (0.8 - t) / 0.12))
    ridge, floor = 0.015 * groove * taper, depth * (1 - 0.5 * groove)
    half = [(width, 0), (0.72 * width, 0.65 * depth), (ridge, depth), (0.8 * ridge, floor)]
    half += [(-x, y) for x, y in half[:0:-1]]
    return [(side * x, side * y, 0.265 + 0.835 * t) for side in (1, -1) for x, y in half]


def guard(t: float) -> Ring:
    """The guard's section, from -1 to 1: swept up, waisted, and flared into two points."""
    u = abs(t)
    size = (0.020 - 0.020 * u + 0.026 * u**4) * min(1, (1.001 - u) / 0.16)
    centre = Vector((0.155 * t, 0, 0.252 + 0.05 * u**2.6))
    up = Vector((-0.8 * t * u, 0, 1)).normalized()
    depth = Vector((0, 0.017 * (1.001 - u) ** 0.5, 0))
    return [(centre + depth * c + up * size * s).to_tuple() for c, s in circle(6)]


def wire(t: float) -> Ring:
    """A wire that winds seven times up the grip."""
    radius, turn = 0.0152 + 0.003 * sin(pi * t), 7 * tau * t
    around = [(radius + 0.0013 * c, 0.088 + 0.132 * t - 0.0013 * s) for c, s in circle(6)]
    return [(r * cos(turn), r * sin(turn), z) for r, z in around]


steel = material("Steel", (0.50, 0.53, 0.58), metallic=1, roughness=0.4)
blued = material("Blued steel", (0.06, 0.08, 0.13), metallic=1, roughness=0.4)
gold = material("Gold", (0.95, 0.52, 0.16), metallic=1, roughness=0.3)
leather = material("Leather", (0.06, 0.016, 0.008), metallic=0, roughness=0.7)
ruby = material("Ruby", (0.45, 0.002, 0.012), metallic=0.7, roughness=0.2)

loft("Blade", steel, [blade(i / 160) for i in range(161)], crease=8)
loft("Guard", gold, [guard(i / 25) for i in range(-25, 26)])
loft("Shield", gold, boss(0.262, [(0.024, 0.019), (0.028, 0.021), (0.036, 0.012)], 4, 1.5))
loft("Gem", ruby, boss(0.262, [(0.007, 0.029), (0.013, 0.025), (0.016, 0.018)], 8, 1.4), 5)
grip = [(0.015 + 0.003 * sin(pi * i / 12), 0.088 + 0.011 * i) for i in range(13)]
loft("Grip", leather, turned(grip))
loft("Wire", gold, [wire(i / 168) for i in range(169)], crease=70)
band = [(0.015, -0.012), (0.019, -0.009), (0.017, -0.004), (0.017, 0.003), (0.02, 0.007)]
loft("Collar", gold, turned([(r, 0.226 + z) for r, z in [*band, (0.013, 0.014)]]))
loft("Ferrule", gold, turned([(0.009, 0.062), *((r, 0.082 - z) for r, z in reversed(band))]))
wheel = [(0.019, 0.011), (0.021, 0.015), (0.025, 0.015), (0.035, 0.006)]
loft("Pommel", gold, boss(0.035, wheel, 8), crease=20)
loft("Pommel gem", ruby, boss(0.035, [(0.008, 0.021), (0.014, 0.017), (0.018, 0.011)], 8), 5)

# The floor of the groove is the fourth of the seven strips on each side of the blade.
mesh = bpy.data.objects["Blade"].data
mesh.materials.append(blued)
for face in mesh.polygons:
    face.material_index = int(face.index % 7 == 3 and face.center.z < 0.93)

# For renders: a camera that sees the sword from corner to corner, and rich colours.
bpy.ops.object.camera_add(location=(0.25, -1.35, 0.42))
camera = bpy.context.object
camera.name, camera.data.lens = "Portrait", 55
camera.rotation_euler = (Vector((0, 0, 0.53)) - camera.location).to_track_quat("-Z", "Y").to_euler()
camera.rotation_euler.rotate_axis("Z", radians(45))
bpy.context.scene.view_settings.view_transform = "Khronos PBR Neutral"
