"""Looks up the running Blender's own description of a type, property, operator or node."""

import contextlib
import re
from typing import Any

import bmesh
import bpy

from . import scene
from .channel import Message
from .diagnosis import UnknownName
from .inspection import page

# The choices of an enum that are listed along with its type. Asked for by name, it has them all.
_CHOICES = 24


def look_up(name: str, offset: int, limit: int, changes: scene.Changes) -> Message:
    short = re.sub(r"^(bpy\.)?(ops\.|types\.)?|\(\)$", "", name.strip())
    owner, _, member = short.rpartition(".")
    operators = _operators()
    facts: Message
    entries: list[Any]
    if short in operators:
        rna = getattr(getattr(bpy.ops, owner), member).get_rna_type()
        facts = {"name": f"bpy.ops.{short}", "description": rna.description}
        entries = [_property(it) for it in rna.properties if it.identifier != "rna_type"]
    elif hasattr(getattr(bpy.types, short, None), "bl_rna"):
        facts, entries = _type(getattr(bpy.types, short), changes)
    elif hasattr(getattr(bpy.types, owner, None), "bl_rna"):
        facts, entries = _member(getattr(bpy.types, owner).bl_rna, member)
    elif owner == "bmesh.ops" and member in dir(bmesh.ops):
        facts, entries = {"name": short, "description": getattr(bmesh.ops, member).__doc__}, []
    else:
        types = [it for it in dir(bpy.types) if not re.search("_[A-Z]T_|_UL_", it)]
        names = [*types, *operators, *(f"bmesh.ops.{it}" for it in dir(bmesh.ops) if it[0] != "_")]
        words = short.lower().split()
        facts = {"matching": short}
        matches = [it for it in names if all(word in it.lower() for word in words)]
        if not matches:
            raise UnknownName(short, "bpy", names)
        entries = sorted(matches, key=len)
    listed, paging = page(entries, offset, limit)
    return {"blender": bpy.app.version_string, **facts, "entries": listed, **paging}


def _operators() -> list[str]:
    return [f"{group}.{it}" for group in dir(bpy.ops) for it in dir(getattr(bpy.ops, group))]


def _type(kind: Any, changes: scene.Changes) -> tuple[Message, list[Any]]:
    rna = kind.bl_rna
    facts = {"name": f"bpy.types.{rna.identifier}", "description": rna.description}
    inherited = set()
    if rna.base:
        facts["inherits"] = rna.base.identifier
        inherited = {*rna.base.properties.keys(), *rna.base.functions.keys()}
    if issubclass(kind, bpy.types.Node):
        facts |= _sockets(rna.identifier, changes)
    entries = [*map(_property, rna.properties), *map(_function, rna.functions)]
    return facts, [entry for entry in entries if entry["name"] not in inherited | {"rna_type"}]


def _member(rna: Any, name: str) -> tuple[Message, list[Any]]:
    if name in rna.functions:
        function = rna.functions[name]
        return _function(function), [_property(it) for it in function.parameters]
    if name not in rna.properties:
        names = [*rna.properties.keys(), *rna.functions.keys()]
        raise UnknownName(name, f"bpy.types.{rna.identifier}", names)
    found = rna.properties[name]
    choices = found.enum_items if found.type == "ENUM" else ()
    entries = [{"name": it.identifier, "description": it.description} for it in choices]
    return _property(found), entries


def _sockets(node_type: str, changes: scene.Changes) -> Message:
    """Only a node that exists has sockets, and each kind of tree takes only its own."""
    for kind in ("ShaderNodeTree", "GeometryNodeTree", "CompositorNodeTree"):
        tree = changes.create(bpy.data.node_groups, bpy.data.node_groups.new("Lookup", kind))
        with contextlib.suppress(RuntimeError):
            node = tree.nodes.new(node_type)
            return {side: list(map(_socket, getattr(node, side))) for side in ("inputs", "outputs")}
    return {}


def _socket(socket: Any) -> Message:
    facts = {"name": socket.name, "type": socket.type}
    if socket.identifier != socket.name:
        facts["identifier"] = socket.identifier
    if not socket.is_output and hasattr(socket, "default_value"):
        facts["default"] = scene.plain(socket.default_value)
    return facts if socket.enabled else facts | {"enabled": False}


def _property(it: Any) -> Message:
    facts = {"name": it.identifier, "type": it.type, "description": it.description}
    if it.type in {"POINTER", "COLLECTION"}:
        facts["of"] = (getattr(it, "srna", None) or it.fixed_type).identifier
    elif it.type == "ENUM":
        choices = it.enum_items.keys()
        facts["choices"] = choices[:_CHOICES] + ["..."] * (len(choices) > _CHOICES)
        facts["default"] = scene.plain(it.default_flag if it.is_enum_flag else it.default)
    else:
        facts["default"] = scene.plain(
            it.default_array if getattr(it, "is_array", 0) else it.default
        )
    return facts | {"read_only": True} if it.is_readonly else facts


def _function(it: Any) -> Message:
    parameters = [part.identifier for part in it.parameters if not part.is_output]
    return {"name": it.identifier, "parameters": parameters, "description": it.description}
