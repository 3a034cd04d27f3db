"""Blender's own glTF exporter, for what is not sent as arrays."""

from typing import Any

import bpy

from . import scene
from .materials import Look


def export_scene(shown: set[Any], changes: scene.Changes, path: str) -> None:
    hidden = set(bpy.context.scene.objects) - shown
    # Looking for instances costs a pass over the scene for every object. It also finds metaballs.
    instances = any(part.type == "NODES" for item in shown for part in item.modifiers)
    for item in shown:
        if item.type == "META" and not instances:
            _stand_in(item, changes)
    # The exporter heeds an object's own flag, but not a hidden or excluded collection above it.
    for item in hidden:
        changes.set(item, "hide_render", True)
    scene.keep_frame(changes)
    _export(
        path,
        use_renderable=True,
        export_apply=True,
        export_gn_mesh=instances,
        export_current_frame=True,
        export_rest_position_armature=False,
    )


def export_swatches(looks: list[Look], changes: scene.Changes, path: str) -> None:
    """One triangle in each material, with its fingerprint as a custom property."""
    swatches = changes.create(bpy.data.collections, bpy.data.collections.new("Swatches"))
    bpy.context.scene.collection.children.link(swatches)
    for look in looks:
        mesh = changes.create(bpy.data.meshes, bpy.data.meshes.new("Swatch"))
        mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
        mesh.uv_layers.new()
        mesh.materials.append(look.material)
        item = changes.create(bpy.data.objects, bpy.data.objects.new("Swatch", mesh))
        item["fingerprint"] = look.fingerprint
        swatches.objects.link(item)
    _export(path, collection=swatches.name, export_animations=False)


def _export(path: str, **options: object) -> None:
    bpy.ops.export_scene.gltf(
        filepath=path,
        export_format="GLB",
        use_active_scene=True,
        export_yup=True,
        export_extras=True,
        export_cameras=False,
        export_lights=False,
        **options,
    )


def _stand_in(metaball: Any, changes: scene.Changes) -> None:
    """The exporter skips metaballs, so give this one its surface as a child."""
    evaluated = metaball.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = changes.create(bpy.data.meshes, bpy.data.meshes.new_from_object(evaluated))
    if mesh.vertices:  # One ball of a family has the surface of them all.
        child = bpy.data.objects.new(f"{metaball.name} surface", mesh)
        changes.create(bpy.data.objects, child).parent = metaball
        bpy.context.scene.collection.objects.link(child)
