"""Writes a revision's files, for the host to check and commit."""

import itertools
from typing import Any

import bpy

from . import materials, scene
from .channel import Channel, Message, quiet


def publish(channel: Channel) -> Message:
    draft = channel.ask("draft")
    with quiet(), scene.Changes() as changes:
        changes.callback(scene.set_mode, scene.set_mode("OBJECT"))
        missing_files = save(draft["blend"])
        bpy.context.view_layer.update()
        visible = {item for item in bpy.context.view_layer.objects if item.visible_get()}
        rendered = scene.as_rendered(changes)
        summary = _summarise(rendered, visible, draft["listed_objects"])
        _export(rendered & visible, changes, draft["preview"])
    snapshot: Message = channel.ask("commit", missing_files=missing_files, **summary)
    return snapshot


def save(path: str) -> list[str]:
    """Write a `.blend` file that stands alone. Returns the paths of images that cannot be found."""
    missing_files = _pack()
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True, check_existing=False, compress=False)
    return missing_files


def _pack() -> list[str]:
    for image in bpy.data.images:
        # `pack_all` would keep the image and lose the pixels that were painted on it.
        if image.is_dirty and image.type not in {"RENDER_RESULT", "COMPOSITING"}:
            image.pack()
    try:
        bpy.ops.file.pack_all()
    except RuntimeError:  # It has packed everything else by then.
        files = (image for image in bpy.data.images if image.source in {"FILE", "TILED"})
        return [image.filepath for image in files if not image.packed_files]
    return []


def _summarise(rendered: set[Any], visible: set[Any], listed_objects: int) -> Message:
    empty = True
    worn: set[Any] = set()
    unsupported, half_hidden = set(), set()
    for owner, piece in scene.geometry():
        if owner not in rendered:
            continue
        if owner not in visible:
            half_hidden.add(owner.name)
        elif piece.object.type != "MESH":
            unsupported.add(owner.name)
        else:
            empty = False
            slots = piece.object.material_slots
            worn.update(slot.material.original for slot in slots if slot.material)
    objects = bpy.context.scene.objects
    return {
        "empty": empty,
        "object_count": len(objects),
        "objects": [
            {
                "name": item.name,
                "type": item.type,
                "location": scene.finite(item.location),
                "dimensions": scene.finite(item.dimensions),
            }
            for item in itertools.islice(objects, listed_objects)
        ],
        "unsupported": sorted(unsupported),
        "half_hidden": sorted(half_hidden),
        "losses": [
            loss
            for material in sorted(worn, key=lambda material: material.name)
            for loss in materials.losses(material)
        ],
    }


def _export(shown: set[Any], changes: scene.Changes, path: str) -> None:
    hidden = set(bpy.context.scene.objects) - shown
    # Looking for instances costs a pass over the scene for every object. It also finds metaballs.
    instances = any(part.type == "NODES" for item in shown for part in item.modifiers)
    for item in shown:
        if item.type == "META" and not instances:
            _stand_in(item, changes)
    # The exporter heeds an object's own flag, but not a hidden or excluded collection above it.
    for item in hidden:
        changes.set(item, "hide_render", True)
    bpy.ops.export_scene.gltf(
        filepath=path,
        export_format="GLB",
        use_active_scene=True,
        use_renderable=True,
        export_apply=True,
        export_gn_mesh=instances,
        export_yup=True,
        export_extras=True,
        export_animations=True,
        export_cameras=False,
        export_lights=False,
    )


def _stand_in(metaball: Any, changes: scene.Changes) -> None:
    """The exporter skips metaballs, so give this one its surface as a child."""
    evaluated = metaball.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = changes.create(bpy.data.meshes, bpy.data.meshes.new_from_object(evaluated))
    if mesh.vertices:  # One ball of a family has the surface of them all.
        child = bpy.data.objects.new(f"{metaball.name} surface", mesh)
        changes.create(bpy.data.objects, child).parent = metaball
        bpy.context.scene.collection.objects.link(child)
