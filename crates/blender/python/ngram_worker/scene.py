"""Opening a project, and seeing its scene as a render does."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from mathutils import Vector

from .channel import Message

# Curves, text and metaballs are absent: once evaluated, each yields a mesh.
_GEOMETRY = {"MESH", "CURVES", "POINTCLOUD", "VOLUME"}


class Changes(contextlib.ExitStack):
    """Changes to Blender's data that are undone when the block ends, however it ends."""

    def set(self, owner: Any, attribute: str, value: object) -> None:
        before = getattr(owner, attribute)
        if before != value:  # Even an equal value would make Blender evaluate the owner again.
            setattr(owner, attribute, value)
            self.callback(setattr, owner, attribute, before)

    def create(self, collection: Any, block: Any) -> Any:
        """Take charge of a new data-block of `collection`."""
        self.callback(collection.remove, block)
        return block


def load(blend: str | None, origin: str | None, working_copy: str) -> None:
    """Open a file, which may be a copy of one in `origin`, or else empty the factory scene."""
    if blend is None:
        data = bpy.data
        data.batch_remove([*data.objects, *data.meshes, *data.lights, *data.cameras])
    else:
        bpy.ops.wm.open_mainfile(filepath=blend, load_ui=False, use_scripts=False)
    if origin is not None:
        _rebase(origin)
    # A script that saves "the current file" must not overwrite the revision that it started from.
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=working_copy, check_existing=False, compress=False)


def _rebase(origin: str) -> None:
    """Make relative paths lead where they did before the file was copied."""
    data = bpy.data
    for library in [it for it in data.libraries if it.filepath.startswith("//") and not it.parent]:
        library.filepath = bpy.path.abspath(library.filepath, start=origin)
        library.reload()
    for block in [*data.images, *data.fonts, *data.sounds, *data.volumes, *data.cache_files]:
        if block.filepath.startswith("//") and not block.library:
            block.filepath = bpy.path.abspath(block.filepath, start=origin)


def set_mode(mode: str) -> str:
    """Put the active object, if there is one, in `mode`. Returns the mode that it was in."""
    active = bpy.context.view_layer.objects.active
    before: str = active.mode if active else mode
    if before != mode:
        bpy.ops.object.mode_set(mode=mode)
    return before


def as_rendered(changes: Changes) -> set[Any]:
    """Make the viewport, which is what gets exported and measured, agree with a render.

    Returns the objects that a render shows.
    """
    bpy.context.view_layer.update()
    shown: set[Any] = set()
    pending = [bpy.context.view_layer.layer_collection]
    while pending:
        layer = pending.pop()
        if layer.collection.hide_render:
            continue
        pending.extend(layer.children)
        if not layer.exclude:
            changes.set(layer, "hide_viewport", False)
            changes.set(layer.collection, "hide_viewport", False)
            shown.update(item for item in layer.collection.objects if not item.hide_render)

    for item in shown:
        changes.set(item, "hide_viewport", False)
        if item.hide_get():
            item.hide_set(False)
            changes.callback(item.hide_set, True)
        for modifier in item.modifiers:
            changes.set(modifier, "show_viewport", modifier.show_render)
            if modifier.type in {"SUBSURF", "MULTIRES"}:
                changes.set(modifier, "levels", modifier.render_levels)
    bpy.context.view_layer.update()
    return shown


def geometry() -> Iterator[tuple[Any, Any]]:
    """Each piece of evaluated geometry, after the object of the scene that it belongs to.

    A piece is valid only until the next one is taken.
    """
    for piece in bpy.context.evaluated_depsgraph_get().object_instances:
        item = piece.object
        if item.type in _GEOMETRY and (item.type != "MESH" or item.data.vertices):
            yield (piece.parent if piece.is_instance else item).original, piece


def survey(shown: set[Any]) -> list[Message]:
    """What the host needs to frame a picture: where every object is, in world space."""
    bounds: dict[Any, list[list[float]]] = {}
    for owner, piece in geometry():
        corners = [piece.matrix_world @ Vector(corner) for corner in piece.object.bound_box]
        axes = list(zip(*corners, *bounds.get(owner, []), strict=True))
        bounds[owner] = [finite(map(min, axes)), finite(map(max, axes))]
    return [
        {
            "name": item.name,
            "kind": item.type,
            "shown": item in shown,
            "position": finite(item.matrix_world.translation),
            "bounds": bounds.get(item),
        }
        for item in bpy.context.scene.objects
    ]


def finite(numbers: Iterable[float]) -> list[float]:
    """Blender's single-precision numbers as JSON can carry them, without their noise."""
    return [float(f"{number:.7g}") if math.isfinite(number) else 0.0 for number in numbers]
