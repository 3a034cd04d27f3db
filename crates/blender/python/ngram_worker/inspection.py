"""Reads the scene for an agent, as a render has it."""

from collections import Counter
from typing import Any

import bpy

from . import materials, motion, scene
from .channel import Message
from .diagnosis import UnknownName

# The longest list in the detail of one object.
_LISTED = 48


def page(entries: list[Any], offset: int, limit: int) -> tuple[list[Any], Message]:
    """Some of `entries`, and how to get the rest."""
    end = offset + limit
    rest = {"next_offset": end} if end < len(entries) else {}
    return entries[offset:end], {"total": len(entries), **rest}


def summary(shown: set[Any], offset: int, limit: int) -> Message:
    current = bpy.context.scene
    objects, paging = page(sorted(current.objects, key=lambda it: it.name), offset, limit)
    triangles, bounds = _triangles(), _bounds(shown)
    return {
        "scene": current.name,
        "frames": [current.frame_start, current.frame_end],
        "frame": current.frame_current,
        "types": Counter(item.type for item in current.objects),
        "triangles": sum(triangles[item] for item in shown),
        "collections": _names(bpy.data.collections),
        "materials": _names(bpy.data.materials),
        "objects": [_brief(item, shown, triangles, bounds) for item in objects],
        **paging,
    }


def detail(name: str, shown: set[Any]) -> Message:
    objects = bpy.context.scene.objects
    if name not in objects:
        raise UnknownName(name, "The scene", objects.keys())
    item = objects[name]
    action = motion.action_of(item)
    worn = dict.fromkeys(slot.material for slot in item.material_slots if slot.material)
    facts = {
        **_brief(item, shown, _triangles(), _bounds(shown)),
        "rotation_euler": scene.finite(item.matrix_basis.to_euler()),
        "scale": scene.finite(item.scale),
        "children": _names(item.children),
        "collections": _names(item.users_collection),
        "properties": scene.extras(item),
        "data": _data(item),
        "modifiers": [_modifier(it) for it in item.modifiers[:_LISTED]],
        "constraints": [_part(it, bpy.types.Constraint) for it in item.constraints[:_LISTED]],
        "materials": [_material(it) for it in list(worn)[:_LISTED]],
        "vertex_groups": _names(item.vertex_groups),
        "action": action and {"name": action.name, "frames": scene.finite(action.frame_range)},
    }
    return _filled(facts)


def _triangles() -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for owner, piece in scene.geometry():
        if piece.object.type == "MESH":
            counts[owner] += len(piece.object.data.loop_triangles)
    return counts


def _bounds(shown: set[Any]) -> Message:
    return {found["name"]: found["bounds"] for found in scene.survey(shown)}


def _brief(item: Any, shown: set[Any], triangles: Counter[Any], bounds: Message) -> Message:
    return _filled({
        "name": item.name,
        "type": item.type,
        "parent": item.parent and item.parent.name,
        "hidden": item not in shown or None,
        "location": scene.finite(item.location),
        "world_bounds": bounds[item.name],
        "triangles": triangles[item] or None,
        "materials": _names(slot.material for slot in item.material_slots if slot.material),
        "modifiers": [modifier.type for modifier in item.modifiers[:_LISTED]],
    })  # fmt: skip


def _data(item: Any) -> Message | None:
    data = item.data
    if item.type == "MESH":
        return _filled({
            "name": data.name,
            "users": data.users,
            **{part: len(getattr(data, part)) for part in ("vertices", "edges", "polygons")},
            "uv_layers": _names(data.uv_layers),
            "attributes": _names(it for it in data.attributes if not it.is_internal),
            "shape_keys": _names(data.shape_keys.key_blocks if data.shape_keys else ()),
        })  # fmt: skip
    if item.type == "ARMATURE":
        return {"name": data.name, "bones": _names(data.bones)}
    return data and _filled({"name": data.name, **scene.settings(data, bpy.types.ID)})


def _modifier(modifier: Any) -> Message:
    facts = _part(modifier, bpy.types.Modifier)
    if modifier.type == "NODES" and modifier.node_group:
        sockets = modifier.node_group.interface.items_tree
        facts["inputs"] = [
            {"name": it.name, "key": it.identifier, "value": scene.plain(modifier[it.identifier])}
            for it in sockets
            if it.item_type == "SOCKET" and it.identifier in modifier
        ][:_LISTED]
    return facts


def _part(part: Any, base: Any) -> Message:
    return _filled({"name": part.name, "type": part.type, **scene.settings(part, base)})


def _material(material: Any) -> Message:
    tree = material.node_tree
    nodes = list(materials.reachable(tree and tree.get_output_node("CYCLES")))
    return {"name": material.name, "nodes": [_node(node) for node in nodes[:_LISTED]]}


def _node(node: Any) -> Message:
    def value(socket: Any) -> object:
        if source := materials.origin(socket):
            return {"from": source.node.name, "output": source.name}
        return scene.plain(getattr(socket, "default_value", None))

    inputs = {socket.name: value(socket) for socket in node.inputs if socket.enabled}
    return {"name": node.name, "type": node.bl_idname, "inputs": _filled(inputs)}


def _names(blocks: Any) -> list[str]:
    names = [block.name for block in blocks]
    more = len(names) - _LISTED
    return names[:_LISTED] + ([f"... and {more} more"] if more > 0 else [])


def _filled(facts: Message) -> Message:
    return {name: value for name, value in facts.items() if value not in (None, [], "")}
