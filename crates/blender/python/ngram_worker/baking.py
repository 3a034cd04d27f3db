"""Turns materials that glTF cannot express into textures, with Cycles.

Each pass replaces every shader of a copy of the material with an emitter of one channel, so groups
and mixed shaders blend as they do in a render. Results are kept on disk under their content.
"""

import hashlib
import json
import math
import os
import shutil
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import arrays, materials, scene
from .channel import Message
from .materials import Look

_KEPT_BAKES = 1024
_FLAT_SIZE = 8
_MARGIN = 4
# A channel that differs by less than this from its mean is a constant.
_EVEN = 1 / 512

_METALS = {"BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC"}
_GLASSES = {"BSDF_GLASS", "BSDF_REFRACTION"}
_HOLES = {"BSDF_TRANSPARENT", "HOLDOUT"}
_LAMPS = {"EMISSION", "BACKGROUND"}
_BLACK = (0, 0, 0, 1)

# For a shader node: the three channels of a pass, or its one colour; then its strength.
_Signal = Callable[[Any], tuple[list[Any], Any]]


@dataclass
class Bake:
    """A folder with `paint.json`, `uvs` and a PNG file for each channel that varies."""

    folder: Path
    paint: Message

    def dress(self, mesh: Any) -> str:
        """Give a copy of the mesh the UV map that the textures need, and return its name."""
        layer = _new_layer(mesh)
        layer.uv.foreach_set("vector", np.fromfile(self.folder / "uvs", np.float32))
        return str(layer.name)


class Oven:
    def __init__(self, folder: Path, limits: Message) -> None:
        self._folder = folder
        self._bakes_left: int = limits["count"]
        self._limits = limits

    def bake(self, item: Any, looks: list[Look | None], peers: int) -> Bake | None:
        """Bake the slots that have a look, for a throwaway object among `peers` that need it too.

        Returns `None` if this revision has had its share of baking.
        """
        worn = [look for look in looks if look]
        digest = hashlib.sha256(repr([look and look.fingerprint for look in looks]).encode())
        digest.update(repr([item.data.texspace_location[:], item.data.texspace_size[:]]).encode())
        if any(look.placed for look in worn):
            digest.update(repr(placement(item, worn)).encode())
        arrays.checksum(item.data, digest)
        folder = self._folder / digest.hexdigest()
        if not folder.exists():
            if not self._bakes_left:
                return None
            self._bakes_left -= 1
            draft = folder.with_suffix(".new")
            draft.mkdir(parents=True, exist_ok=True)
            paint = _bake(item, looks, self._size(item, peers), draft)
            _write(draft / "paint.json", json.dumps(paint).encode())
            draft.rename(folder)
            self._prune()
        os.utime(folder)
        return Bake(folder, json.loads((folder / "paint.json").read_bytes()))

    def _size(self, item: Any, peers: int) -> int:
        """Pixels across: more for a large surface, and fewer for one of many."""
        scale = abs(item.matrix_world.determinant()) ** (1 / 3)
        metres = math.sqrt(arrays.read(item.data.polygons, "area").sum()) * scale
        least, usual, most = self._limits["sizes"]
        size = most if metres > self._limits["large_metres"] else usual
        while size > least and size * size * peers > self._limits["pixels"]:
            size //= 2
        return int(size)

    def _prune(self) -> None:
        by_age = sorted(self._folder.iterdir(), key=lambda it: it.stat().st_mtime)
        for folder in by_age[:-_KEPT_BAKES]:
            shutil.rmtree(folder, ignore_errors=True)


def placement(item: Any, looks: list[Look]) -> object:
    """What a material that is `placed` can read of an object."""
    anchors = [anchor for look in looks for anchor in look.anchors]
    matrices = [scene.plain(it.matrix_world) for it in (item, *anchors)]
    return [matrices, item.color[:], item.pass_index, scene.extras(item)]


def transmission(look: Look) -> float:
    shares = [0.0]
    for node in materials.reachable(look.material.node_tree.get_output_node("CYCLES")):
        if node.type in _GLASSES:
            shares.append(1.0)
        elif node.type == "BSDF_PRINCIPLED":
            shares.append(node.inputs["Transmission Weight"].default_value)
    return max(shares)


def _bake(item: Any, looks: list[Look | None], size: int, folder: Path) -> Message:
    outputs = [look.material.node_tree.get_output_node("CYCLES") for look in looks if look]
    nodes = [node for output in outputs for node in materials.reachable(output)]
    shaders = [node for node in nodes if _is_shader(node)]
    mixed = len(outputs) > 1 or len(shaders) != 1 or any(map(_tints_a_shader, nodes))
    varies = len(outputs) > 1 or any(look and look.varies for look in looks)
    size = size if varies else _FLAT_SIZE
    paint: Message = {"textures": []}

    with scene.Changes() as changes:
        kitchen = changes.create(bpy.data.scenes, bpy.data.scenes.new("Bake"))
        kitchen.render.engine, kitchen.cycles.device, kitchen.cycles.samples = "CYCLES", "CPU", 1
        kitchen.collection.objects.link(item)
        layer = kitchen.view_layers[0]
        layer.objects.active = item
        item.select_set(True, view_layer=layer)
        chosen = {"selected_objects": [item], "selected_editable_objects": [item]}
        changes.enter_context(
            bpy.context.temp_override(
                scene=kitchen, view_layer=layer, active_object=item, object=item, **chosen
            )
        )
        _write(folder / "uvs", _unwrap(item.data, looks, size).tobytes())

        def sample(signal: _Signal) -> Any:
            """A lone shader's unlinked inputs need no pass."""
            parts, strength = signal(shaders[0]) if shaders else ([], 0)
            if mixed or any(getattr(part, "is_linked", False) for part in (*parts, strength)):
                return _pass(item, looks, size, signal)
            values = np.array([np.array(_value(part)) for part in parts]).ravel()[:3]
            return values.reshape(1, 1, 3) * _value(strength)

        def keep(name: str, pixels: Any, encode: Callable[[Any], Any]) -> list[float]:
            """Returns the factors that go with the texture, or stand in for it."""
            mean = pixels.mean(axis=(0, 1))
            if np.abs(pixels - mean).max() < _EVEN:
                return [float(part) for part in mean]
            _write(folder / f"{name}.png", _png(encode(pixels)))
            paint["textures"].append(name)
            return [1.0] * len(mean)

        surface = sample(_surface).clip(0, 1)
        alpha = surface[..., :1]
        # A transparent shader adds black to a mix, which is taken out again.
        share = np.maximum(alpha, 1e-3) if any(it.type in _HOLES for it in shaders) else 1
        color, alpha = np.broadcast_arrays((sample(_color) / share).clip(0, 1), alpha)
        paint["average"] = [*map(float, color.mean(axis=(0, 1))), 1.0]
        paint["blended"] = bool(alpha.min() < 1 - _EVEN)
        paint["color"] = keep("color", np.dstack([color, alpha[..., :1]]), _srgb)
        paint["alpha"] = paint["color"][3]
        finish = (surface / share).clip(0, 1) * (0, 1, 1)
        _, paint["roughness"], paint["metallic"] = keep("finish", finish, lambda it: it)

        glow = sample(_glow).clip(0, None)
        paint["emission_strength"] = strength = max(float(glow.max()), 1.0)
        paint["emission"] = [*keep("emission", glow / strength, _srgb), 1.0]

        sockets = [it.inputs.get("Normal") for it in shaders]
        sockets += [output.inputs["Displacement"] for output in outputs if output]
        if any(socket is not None and socket.is_linked for socket in sockets):
            keep("normal", _pass(item, looks, size, None), lambda it: it)
    return paint


def _new_layer(mesh: Any) -> Any:
    if len(mesh.uv_layers) == 8:  # The most that Blender allows.
        mesh.uv_layers.remove(next(it for it in reversed(mesh.uv_layers) if not it.active_render))
    layer = mesh.uv_layers.new(name="Baked", do_init=False)
    layer.uv.foreach_set("vector", np.zeros(len(mesh.loops) * 2, np.float32))
    return layer


def _unwrap(mesh: Any, looks: list[Look | None], size: int) -> Any:
    """Lay the faces that are baked side by side. The others stay at one point."""
    if not mesh.uv_layers:  # Or the shaders would read the new one as theirs.
        _new_layer(mesh).name = "UVMap"
    mesh.uv_layers.active = _new_layer(mesh)
    slots = arrays.read(mesh.polygons, "material_index", 1, np.int32).clip(0, len(looks) - 1)
    for elements in (mesh.vertices, mesh.edges, mesh.polygons):
        elements.foreach_set("hide", np.zeros(len(elements), bool))
        elements.foreach_set("select", np.zeros(len(elements), bool))
    mesh.polygons.foreach_set("select", np.array([it is not None for it in looks])[slots])
    bpy.context.scene.tool_settings.mesh_select_mode = (False, False, True)
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        margin = min(2 * _MARGIN / size, 0.02)
        with bpy.context.temp_override(edit_object=bpy.context.object):
            bpy.ops.uv.smart_project(
                island_margin=margin, correct_aspect=False, scale_to_bounds=True
            )
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
    return arrays.read(mesh.uv_layers.active.uv, "vector", 2)


def _pass(item: Any, looks: list[Look | None], size: int, signal: _Signal | None) -> Any:
    """Rows of pixels from the bottom up: of `signal`, or else of tangent-space normals."""
    with scene.Changes() as changes:
        image = bpy.data.images.new("Bake", size, size, alpha=True, float_buffer=True, is_data=True)
        changes.create(bpy.data.images, image).generated_color = (0, 0, 0, 0)
        for slot, look in enumerate(looks):
            copy = look.material.copy() if look else bpy.data.materials.new("Bake")
            item.data.materials[slot] = changes.create(bpy.data.materials, copy)
            copy.use_nodes = True
            tree = copy.node_tree
            if signal:
                _rewire(tree, signal, changes)
            target = tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
            target.image = image
        kind = "EMIT" if signal else "NORMAL"
        bpy.ops.object.bake(type=kind, margin=_MARGIN, margin_type="EXTEND", use_clear=False)
        pixels = np.empty((size, size, 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
    colors, covered = np.nan_to_num(pixels[..., :3]), pixels[..., 3] > 0.5
    if covered.any():  # So that what lies between the islands does not darken them from afar.
        colors[~covered] = colors[covered].mean(axis=0, dtype=np.float64)
    return colors.astype(np.float64)


def _rewire(tree: Any, signal: _Signal, changes: scene.Changes) -> None:
    links = tree.links
    for link in list(links):
        if link.to_socket.type == "SHADER" and link.from_socket.type != "SHADER":
            lamp, source, target = (
                tree.nodes.new("ShaderNodeEmission"),
                link.from_socket,
                link.to_socket,
            )
            links.new(source, lamp.inputs["Color"])
            links.new(lamp.outputs[0], target)

    def feed(socket: Any, part: Any) -> None:
        if source := hasattr(part, "is_linked") and materials.origin(part):
            links.new(source, socket)
        else:
            socket.default_value = _value(part)

    for node in list(tree.nodes):
        if node.type == "GROUP" and node.node_tree:
            node.node_tree = changes.create(bpy.data.node_groups, node.node_tree.copy())
            _rewire(node.node_tree, signal, changes)
        elif _is_shader(node):
            parts, strength = signal(node)
            lamp = tree.nodes.new("ShaderNodeEmission")
            sockets = lamp.inputs[:1]
            if len(parts) > 1:
                channels = tree.nodes.new("ShaderNodeCombineColor")
                links.new(channels.outputs[0], lamp.inputs["Color"])
                sockets = channels.inputs[:]
            for socket, part in zip(
                [*sockets, lamp.inputs["Strength"]], [*parts, strength], strict=True
            ):
                feed(socket, part)
            for target in [link.to_socket for link in node.outputs[0].links]:
                links.new(lamp.outputs[0], target)


def _is_shader(node: Any) -> bool:
    if node.mute or node.type in {"GROUP", "GROUP_INPUT", "REROUTE", "MIX_SHADER", "ADD_SHADER"}:
        return False
    return any(output.type == "SHADER" for output in node.outputs)


def _tints_a_shader(node: Any) -> bool:
    """Whether something other than a whole shader goes where one is expected."""
    sources = [materials.origin(socket) for socket in node.inputs if socket.type == "SHADER"]
    return node.type == "MIX_SHADER" or any(it and it.type != "SHADER" for it in sources)


def _value(part: Any) -> Any:
    return getattr(part, "default_value", part)


def _input(node: Any, *names: str, otherwise: object) -> Any:
    return next((node.inputs[name] for name in names if name in node.inputs), otherwise)


def _color(node: Any) -> tuple[list[Any], Any]:
    dark = node.type in _HOLES | _LAMPS
    return [_BLACK if dark else _input(node, "Base Color", "Color", otherwise=_BLACK)], 1


def _surface(node: Any) -> tuple[list[Any], Any]:
    """Alpha, roughness and metalness."""
    if node.type in _HOLES:
        return [0, 0, 0], 1
    matte = node.type not in _METALS | _GLASSES | {"BSDF_PRINCIPLED"}
    return [
        _input(node, "Alpha", otherwise=1),
        1 if matte else node.inputs["Roughness"],
        _input(node, "Metallic", otherwise=int(node.type in _METALS)),
    ], 1


def _glow(node: Any) -> tuple[list[Any], Any]:
    if node.type in _LAMPS:
        return [node.inputs["Color"]], node.inputs["Strength"]
    strength = _input(node, "Emission Strength", otherwise=0)
    return [_input(node, "Emission Color", otherwise=_BLACK)], strength


def _srgb(pixels: Any) -> Any:
    color = pixels[..., :3]
    encoded = np.where(color < 0.0031308, color * 12.92, 1.055 * color ** (1 / 2.4) - 0.055)
    return np.dstack([encoded, pixels[..., 3:]])


def _png(pixels: Any) -> bytes:
    """Saving through Blender would apply the scene's colour management."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, channels = pixels.shape
    rows = (pixels[::-1].clip(0, 1) * 255).round().astype(np.uint8).reshape(height, -1)
    # Filter 2: each row as its difference from the one above.
    filtered = np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, 2, axis=1)
    header = struct.pack(">IIBBBBB", width, height, 8, 6 if channels == 4 else 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(filtered.tobytes(), 3), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
