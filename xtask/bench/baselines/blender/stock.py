"""Baseline: every edit exports and saves the whole scene, and renders use Cycles as it comes.

Reads one JSON request a line, and answers each with the milliseconds that it took inside Blender.
Starting up, transport, syncing to disk and loading the result are not timed, which favours it.
"""

import json
import math
import os
import sys
import time
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

# The studio of ngram-blender: offset in radii, watts at a radius of one metre, diameter in radii.
LIGHTS = [((2, -3, 3), 240, 3), ((-3, -1, 1), 90, 2), ((0, 3, 2), 260, 2)]
BACKDROP, BACKDROP_STRENGTH = (0.18, 0.20, 0.25, 1), 0.35
AZIMUTH, ELEVATION = math.radians(35), math.radians(20)


def run(source: str) -> None:
    exec(source, {"bpy": bpy})


def publish(source: str, stem: str) -> None:
    run(source)
    bpy.context.view_layer.update()
    bpy.ops.export_scene.gltf(
        filepath=f"{stem}.glb",
        export_format="GLB",
        use_visible=True,
        export_apply=True,
        # Without this it would leave the instances of geometry nodes out.
        export_gn_mesh=bool(bpy.data.node_groups),
        export_yup=True,
        export_animations=True,
        export_extras=True,
        export_lights=False,
        export_cameras=False,
    )
    bpy.ops.file.pack_all()
    bpy.ops.wm.save_as_mainfile(filepath=f"{stem}.blend", check_existing=False, compress=False)


def bounding_sphere() -> tuple[Any, float]:
    corners = [
        piece.matrix_world @ Vector(corner)
        for piece in bpy.context.evaluated_depsgraph_get().object_instances
        if piece.object.type == "MESH" and piece.object.data.vertices
        for corner in piece.object.bound_box
    ]
    least, greatest = (Vector(map(pick, zip(*corners, strict=True))) for pick in (min, max))
    return (least + greatest) / 2, (greatest - least).length / 2


def aim(data: Any, target: Any, offset: Any) -> Any:
    item = bpy.data.objects.new(data.name, data)
    item.location, item.rotation_euler = target + offset, offset.to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(item)
    return item


def render(path: str, size: int, samples: int) -> None:
    scene = bpy.context.scene
    centre, radius = bounding_sphere()
    for offset, watts, diameter in LIGHTS:
        lamp = bpy.data.lights.new("Lamp", "AREA")
        lamp.shape, lamp.energy, lamp.size = "DISK", watts * radius**2, diameter * radius
        aim(lamp, centre, Vector(offset) * radius)
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.use_nodes = True
    color, strength, *_ = scene.world.node_tree.nodes["Background"].inputs
    color.default_value, strength.default_value = BACKDROP, BACKDROP_STRENGTH

    lens = bpy.data.cameras.new("Camera")
    lens.lens, lens.clip_start, lens.clip_end = 45, 0.001, max(100, 8 * radius)
    level = Vector((math.sin(AZIMUTH), -math.cos(AZIMUTH), 0))
    back = level * math.cos(ELEVATION) + Vector((0, 0, math.sin(ELEVATION)))
    scene.camera = aim(lens, centre, back * 1.15 * radius / math.sin(math.radians(20)))

    scene.render.engine, scene.cycles.device = "CYCLES", "CPU"
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.cycles.samples, scene.cycles.use_denoising = samples, True
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 90
    scene.render.filepath = path
    bpy.ops.render.render(write_still=True)


def main() -> None:
    # Blender logs to descriptor 1, from both C and Python.
    answers = os.fdopen(os.dup(1), "w")
    with Path(os.devnull).open("w") as sink:
        os.dup2(sink.fileno(), 1)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    for line in sys.stdin:
        ((request, arguments),) = json.loads(line).items()
        start = time.perf_counter()
        globals()[request](**arguments)
        print((time.perf_counter() - start) * 1000, file=answers, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
