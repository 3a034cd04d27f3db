"""A brass lantern, 0.42 m high with its ring. Metres, Z up, standing on the origin."""

from math import cos, pi, sin, tau

import bpy

Color = tuple[float, float, float]
SIDES = 6


def material(name: str, color: Color, metallic: float, alpha: float = 1) -> bpy.types.Material:
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Metallic"].default_value = metallic
    inputs["Roughness"].default_value = 0.35
    inputs["Alpha"].default_value = alpha
    return made


def finish(name: str, skin: bpy.types.Material) -> None:
    """Name and paint the object that was just added."""
    bpy.context.object.name = name
    bpy.context.object.data.materials.append(skin)


def drum(
    name: str,
    skin: bpy.types.Material,
    heights: tuple[float, float],
    radii: tuple[float, float],
    sides: int = SIDES,
    at: tuple[float, float] = (0, 0),
) -> None:
    """A prism or a cone, with a flat side towards the front."""
    low, high = heights
    bpy.ops.mesh.primitive_cone_add(
        vertices=sides,
        radius1=radii[0],
        radius2=radii[1],
        depth=high - low,
        location=(*at, (low + high) / 2),
        rotation=(0, 0, pi / sides),
    )
    finish(name, skin)


def mark(name: str, height: float) -> None:
    """An empty object, for an anchor to find by its name."""
    empty = bpy.data.objects.new(name, None)
    empty.location = (0, 0, height)
    bpy.context.collection.objects.link(empty)


brass = material("Brass", (0.78, 0.5, 0.17), 1)
glass = material("Glass", (1, 0.85, 0.6), 0, alpha=0.18)
wax = material("Wax", (0.9, 0.84, 0.7), 0)

drum("Foot", brass, (0, 0.014), (0.105, 0.105))
drum("Base", brass, (0.014, 0.04), (0.098, 0.082))
drum("Panes", glass, (0.039, 0.231), (0.074, 0.074))
for side in range(SIDES):
    corner = (0.075 * cos(tau * side / SIDES), 0.075 * sin(tau * side / SIDES))
    drum(f"Post {side + 1}", brass, (0.04, 0.23), (0.005, 0.005), 10, corner)
drum("Eaves", brass, (0.23, 0.24), (0.1, 0.105))
drum("Roof", brass, (0.24, 0.3), (0.1, 0.03))
drum("Chimney", brass, (0.3, 0.32), (0.022, 0.022), 16)
drum("Cap", brass, (0.32, 0.336), (0.036, 0.008), 16)
drum("Candle", wax, (0.04, 0.115), (0.02, 0.02), 24)

bpy.ops.mesh.primitive_torus_add(
    major_radius=0.042, minor_radius=0.005, location=(0, 0, 0.373), rotation=(pi / 2, 0, 0)
)
bpy.ops.object.shade_smooth()
finish("Ring", brass)
mark("Ring top", 0.415)
