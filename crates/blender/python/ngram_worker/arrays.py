"""Hands bulk data to the host as it lies in Blender, in a file of raw arrays."""

import array
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from .channel import Message

# Where an array lies in the file: its first byte, and its length in bytes.
Span = tuple[int, int]


class Sheet:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._length = 0

    def put(self, data: Any) -> Span:
        """Every array starts at a multiple of four bytes."""
        span = self._length, self._file.write(data)
        self._length += span[1] + self._file.write(bytes(-span[1] % 4))
        return span


def matrices(items: list[Any]) -> Any:
    """Sixteen numbers each, column by column, as `foreach_get` gives them."""
    numbers = array.array("f")
    for matrix in items:
        for row in matrix[:]:
            numbers.extend(row[:])
    return np.frombuffer(numbers, np.float32).reshape(-1, 4, 4).transpose(0, 2, 1).reshape(-1, 16)


def read(collection: Any, field: str, width: int = 1, kind: Any = np.float32) -> Any:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(field, values)
    return values


@dataclass(frozen=True)
class Layers:
    """What one material reads of a mesh. An empty name stands for the mesh's default layer."""

    uv: str = ""
    color: str | None = None


def uv_layer(mesh: Any, name: str) -> Any | None:
    rendered = (layer for layer in mesh.uv_layers if layer.active_render)
    return mesh.uv_layers.get(name) or next(rendered, None)


def dump(mesh: Any, slots: list[Layers], sheet: Sheet) -> Message:
    """A mesh's triangles, corner by corner. The host welds them, and splits them by material."""
    attributes = mesh.attributes
    smooth = mesh.normals_domain == "POINT"
    normals = mesh.vertex_normals if smooth else mesh.corner_normals
    slot_of_triangle = None
    if len(slots) > 1 and "material_index" in attributes:
        slot_of_face = read(attributes["material_index"].data, "value", 1, np.int32)
        faces = read(mesh.loop_triangle_polygons, "value", 1, np.int32)
        slot_of_triangle = sheet.put(slot_of_face[faces].clip(0, len(slots) - 1))

    written: dict[Any, Message] = {}

    def layer(attribute: Any | None, field: str, width: int) -> Message | None:
        if attribute is not None and attribute not in written:
            values = sheet.put(read(attribute.data, field, width))
            written[attribute] = {"values": values, "by_corner": attribute.domain == "CORNER"}
        return written.get(attribute)

    def layers(slot: Layers) -> Message:
        uv, colors = uv_layer(mesh, slot.uv), mesh.color_attributes
        color = None if slot.color is None else colors.get(slot.color or colors.default_color_name)
        return {
            "uvs": layer(uv and attributes[uv.name], "vector", 2),
            "colors": layer(color, "color", 4),
        }

    return {
        "positions": sheet.put(read(attributes["position"].data, "vector", 3)),
        "vertex_of_corner": sheet.put(read(attributes[".corner_vert"].data, "value", 1, np.int32)),
        "triangles": sheet.put(read(mesh.loop_triangles, "loops", 3, np.uint32)),
        "slot_of_triangle": slot_of_triangle,
        "normals": {"values": sheet.put(read(normals, "vector", 3)), "by_corner": not smooth},
        "slots": [layers(slot) for slot in slots],
    }


def checksum(mesh: Any, digest: Any) -> None:
    """Feed all of a mesh that a shader can read to a `hashlib` object."""
    fields = {
        "FLOAT2": ("vector", 2),
        "FLOAT_VECTOR": ("vector", 3),
        "FLOAT_COLOR": ("color", 4),
        "BYTE_COLOR": ("color", 4),
        **dict.fromkeys(["FLOAT", "INT", "INT8", "BOOLEAN"], ("value", 1)),
    }
    for attribute in sorted(mesh.attributes, key=lambda it: it.name):
        if attribute.data_type in fields and not attribute.name.startswith("."):
            digest.update(attribute.name.encode())
            digest.update(read(attribute.data, *fields[attribute.data_type]))
    digest.update(read(mesh.loops, "vertex_index", 1, np.int32))
    digest.update(read(mesh.polygons, "loop_start", 1, np.int32))
    digest.update(read(mesh.corner_normals, "vector", 3))
    default_uv = uv_layer(mesh, "")
    defaults = default_uv and default_uv.name, mesh.color_attributes.default_color_name
    digest.update(repr(defaults).encode())
