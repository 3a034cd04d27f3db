"""Reforges the sword's blade: an edge that waves like a flame, and runes that glow."""

from itertools import pairwise
from math import copysign, sin, tau

import bpy

# Each rune is a few strokes through (x, y) points, in a cell from (-1, -2) to (1, 2).
RUNES: list[list[list[tuple[float, float]]]] = [
    [[(-1, -2), (-1, 2)], [(-1, -0.5), (1, 1)], [(-1, 0.8), (0.6, 2)]],
    [[(-1, -2), (-1, 2), (1, 1), (-1, 0), (1, -2)]],
    [[(-1, -2), (-1, 2), (1, -2), (1, 2), (-1, -2)]],
    [[(-1, -2), (-1, 2), (1, 1)], [(-1, 0.6), (1, -0.4)]],
    [[(-1, -2), (-1, 2), (0, 0.8), (1, 2), (1, -2)]],
    [[(-1, -2), (-1, 2), (1, 1), (-1, 0), (1, -1), (-1, -2)]],
    [[(-1, -2), (-1, 2)], [(-1, 1), (1, 0), (-1, -1)]],
    [[(-1, -2), (1, 2)], [(1, -2), (-1, 2)]],
]

blade = bpy.data.objects["Blade"]

# Push the edges in and out, and leave the groove straight.
for vertex in blade.data.vertices:
    x, _, z = vertex.co
    swell = min(0.007, max(0, abs(x) - 0.015) * 0.5) * min(1, (z - 0.265) / 0.1)
    vertex.co.x += swell * (sin(tau * z / 0.12) + copysign(0.4, x))
blade.data.update()

ember = bpy.data.materials.new("Ember")
ember.use_nodes = True
inputs = ember.node_tree.nodes["Principled BSDF"].inputs
inputs["Base Color"].default_value = (0, 0, 0, 1)
inputs["Emission Color"].default_value = (1, 0.3, 0.02, 1)
inputs["Emission Strength"].default_value = 2

# Lay the runes in the groove, on both sides.
strokes = bpy.data.curves.new("Runes", "CURVE")
strokes.dimensions, strokes.bevel_depth, strokes.use_fill_caps = "3D", 0.0016, True
strokes.materials.append(ember)
for side in (1, -1):
    for row, rune in enumerate(RUNES):
        for stroke in rune:
            for start, end in pairwise(stroke):
                line = strokes.splines.new("POLY")
                line.points.add(1)
                for point, (x, y) in zip(line.points, (start, end), strict=True):
                    point.co = (side * 0.007 * x, side * -0.0045, 0.36 + 0.062 * row + 0.01 * y, 1)

runes = bpy.data.objects.new("Runes", strokes)
runes.parent = blade
bpy.context.collection.objects.link(runes)
