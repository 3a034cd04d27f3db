"""Writes a revision's files, for the host to check and commit."""

import itertools
from typing import Any

import bpy

from . import materials, scene
from .channel import Channel, Message, quiet


def publish(channel: Channel) -> Message:
    draft = channel.ask("draft")
    with quiet():
        missing_files = _pack()
        with scene.Changes() as changes:
            shown = scene.as_rendered(changes)
            summary = _summarise(shown, draft["listed_objects"])
            _export(shown, changes, draft["preview"])
        bpy.ops.wm.save_as_mainfile(
            filepath=draft["blend"], copy=True, check_existing=False, compress=False
        )
    snapshot: Message = channel.ask("commit", missing_files=missing_files, **summary)
    return snapshot


def _pack() -> list[str]:
    """Bring outside files into the project. Returns the paths of images that cannot be found."""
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


def _summarise(shown: set[Any], listed_objects: int) -> Message:
    empty = True
    worn: set[Any] = set()
    for owner, piece in scene.geometry():
        if owner in shown:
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
        "losses": [
            loss
            for material in sorted(worn, key=lambda material: material.name)
            for loss in materials.losses(material)
        ],
    }


def _export(shown: set[Any], changes: scene.Changes, path: str) -> None:
    # The exporter heeds an object's own flag, but not a hidden or excluded collection above it.
    for item in list(bpy.context.scene.objects):
        if item not in shown:
            changes.set(item, "hide_render", True)
    bpy.ops.export_scene.gltf(
        filepath=path,
        export_format="GLB",
        use_active_scene=True,
        use_renderable=True,
        export_apply=True,
        # Looking for instances costs a pass over the scene for every object.
        export_gn_mesh=any(part.type == "NODES" for item in shown for part in item.modifiers),
        export_yup=True,
        export_extras=True,
        export_animations=True,
        export_cameras=False,
        export_lights=False,
    )
