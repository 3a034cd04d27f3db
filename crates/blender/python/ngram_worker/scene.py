"""Seeing the scene as a render does."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from mathutils import Vector

from .channel import Message

# Curves, text and metaballs are absent: once evaluated, each yields a mesh.
_GEOMETRY = {"MESH", "CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"}
# Where add-ons keep their settings, among the custom properties.
_SETTINGS = {"cycles", "cycles_curves", "cycles_visibility", "glTF2ExportSettings", "_RNA_UI"}
_DEEPEST = 16
# A new modifier has the graph built again. This many subdivided faces repay that for one object.
_FACES_AN_OBJECT = 16


class Changes(contextlib.ExitStack):
    """Changes to Blender's data that are undone when the block ends, however it ends."""

    def set(self, owner: Any, attribute: str, value: object) -> bool:
        """Returns whether that was a change."""
        before = getattr(owner, attribute)
        if before == value:  # Even an equal value would make Blender evaluate the owner again.
            return False
        setattr(owner, attribute, value)
        self.callback(setattr, owner, attribute, before)
        return True

    def set_all(self, assignments: Iterable[tuple[Any, str, object]]) -> None:
        for assignment in assignments:
            self.set(*assignment)

    def create(self, collection: Any, block: Any) -> Any:
        """Take charge of a new data-block of `collection`."""
        self.callback(collection.remove, block)
        return block


def set_mode(mode: str) -> str:
    """Put the active object, if there is one, in `mode`. Returns the mode that it was in."""
    active = bpy.context.view_layer.objects.active
    before: str = active.mode if active else mode
    if before != mode:
        bpy.ops.object.mode_set(mode=mode)
    return before


def keep_frame(changes: Changes) -> None:
    """Have the scene return to its current frame."""
    now = bpy.context.scene
    changes.callback(now.frame_set, now.frame_current, subframe=now.frame_subframe)


def reveal(changes: Changes) -> tuple[list[Any], set[int]]:
    """Make the viewport, which is what can be read and measured, show all that a render does.

    Returns the objects of a render, and the `session_uid` of each object that was hidden.
    """
    shown: dict[Any, None] = {}
    hidden: set[int] = set()
    pending = [(bpy.context.view_layer.layer_collection, False)]
    while pending:
        layer, covered = pending.pop()
        collection = layer.collection
        if collection.hide_render:
            continue
        if not layer.exclude:
            covered |= changes.set(layer, "hide_viewport", False)
            covered |= changes.set(collection, "hide_viewport", False)
            members = [item for item in collection.objects if not item.hide_render]
            shown.update(dict.fromkeys(members))
            hidden.update(item.session_uid for item in (members if covered else ()))
        pending.extend((child, covered) for child in layer.children)

    for item in bpy.data.objects:  # Also those that are seen only as instances.
        if item.hide_viewport and not item.hide_render:
            changes.set(item, "hide_viewport", False)
            hidden.add(item.session_uid)
    for item in shown:
        if item.hide_get():
            item.hide_set(False)
            changes.callback(item.hide_set, True)
            hidden.add(item.session_uid)
    return list(shown), hidden


def render_settings(item: Any) -> list[tuple[Any, str, object]]:
    """The assignments that give an object in the viewport the shape that it has in a render."""
    wanted = []
    for modifier in item.modifiers:
        wanted.append((modifier, "show_viewport", modifier.show_render))
        if modifier.type in {"SUBSURF", "MULTIRES"}:
            wanted.append((modifier, "levels", modifier.render_levels))
        elif modifier.type == "SCREW":
            wanted.append((modifier, "steps", modifier.render_steps))
    kind = item.type
    if kind in {"CURVE", "FONT", "SURFACE"} and item.data.render_resolution_u:
        wanted.append((item.data, "resolution_u", item.data.render_resolution_u))
    elif kind == "META":
        wanted.append((item.data, "resolution", item.data.render_resolution))
    if item.is_instancer:
        wanted.append((item, "show_instancer_for_viewport", item.show_instancer_for_render))
    return [(owner, name, value) for owner, name, value in wanted if getattr(owner, name) != value]


def subdivide_together(items: list[Any], changes: Changes) -> None:
    """Have the next evaluation subdivide these mesh objects on all cores, if that pays.

    Without a window, Blender puts off a last subdivision until the mesh is read, and so prepares
    one at a time. A further modifier that changes nothing prevents that.
    """
    late = list(filter(_is_only_subdivided, items))
    faces = sorted(len(item.data.polygons) for item in late)
    if sum(faces[:-1]) <= _FACES_AN_OBJECT * len(bpy.data.objects):
        return
    for item in late:
        changes.callback(setattr, item.modifiers, "active", item.modifiers.active)
        changes.create(item.modifiers, item.modifiers.new("", "DECIMATE"))


def _is_only_subdivided(item: Any) -> bool:
    shown = [it.type for it in item.modifiers if it.show_viewport]
    return shown == ["SUBSURF"] and not (item.library or item.override_library)


def as_rendered(changes: Changes) -> set[Any]:
    """Make the whole viewport agree with a render. Returns the objects that a render shows."""
    shown, _ = reveal(changes)
    for item in bpy.data.objects:
        changes.set_all(render_settings(item))
    bpy.context.view_layer.update()
    return set(shown)


def shows_itself(item: Any) -> bool:
    """An object may show only its instances."""
    instances = item.instance_type != "NONE" or item.particle_systems
    return bool(item.show_instancer_for_render or not instances)


def geometry() -> Iterator[tuple[Any, Any]]:
    """Each piece of evaluated geometry, after the object of the scene that it belongs to.

    A piece is valid only until the next one is taken.
    """
    for piece in bpy.context.evaluated_depsgraph_get().object_instances:
        item = piece.object
        if item.type not in _GEOMETRY or not piece.show_self:
            continue
        owner = (piece.parent if piece.is_instance else item).original
        if owner.instance_type != "COLLECTION" or not item.hide_render:
            yield owner, piece


def survey(shown: set[Any]) -> list[Message]:
    """What the host needs to frame a picture: where every object is, in world space."""
    bounds: dict[Any, list[list[float]]] = {}
    for owner, piece in geometry():
        if piece.object.type == "MESH" and not piece.object.data.vertices:
            continue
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


def extras(owner: Any) -> Message | None:
    """The custom properties of a data-block or a bone."""
    names = owner.keys()
    return {name: plain(owner[name]) for name in names if name not in _SETTINGS} or None


def plain(value: Any, depth: int = 0) -> object:
    """The value of any property as JSON data. A data-block stands as its name."""
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if depth == _DEEPEST or isinstance(value, bytes):
        return None
    if isinstance(value, bpy.types.bpy_struct):
        return getattr(value, "name", None)
    if isinstance(value, dict) or hasattr(value, "to_dict"):
        return {name: plain(part, depth + 1) for name, part in value.items()}
    return [plain(part, depth + 1) for part in (sorted(value) if isinstance(value, set) else value)]


def settings(owner: Any, base: Any) -> Message:
    """The properties that `owner` has beyond those of its `base` type."""
    inherited = base.bl_rna.properties
    own = (it for it in owner.bl_rna.properties if it.identifier not in inherited)
    return {
        it.identifier: plain(getattr(owner, it.identifier)) for it in own if it.type != "COLLECTION"
    }
