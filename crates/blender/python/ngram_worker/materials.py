"""Decides how each material reaches the preview.

Values, a colour attribute or one plain image on a Principled BSDF are sent as they are. Other
wiring that glTF can express goes through the stock exporter. All the rest is baked.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import bpy

from . import scene
from .arrays import Layers
from .channel import Message
from .watch import Dirt

# The inputs of a Principled BSDF that are sent as they are, by the host's names for them.
_SENT = {
    "color": "Base Color",
    "alpha": "Alpha",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "emission": "Emission Color",
    "emission_strength": "Emission Strength",
    "transmission": "Transmission Weight",
    "ior": "IOR",
}
# Inputs that change a render, and that the world does not draw.
_UNDRAWN = ("Subsurface Weight", "Coat Weight", "Sheen Weight", "Anisotropic")
_CONSTANTS = {"RGB", "VALUE"}
_COLOR_ATTRIBUTES = {"VERTEX_COLOR", "ATTRIBUTE"}
# Nodes whose output is the same everywhere if their inputs are.
_UNIFORM = {"RGB", "VALUE", "MATH", "MIX", "MIX_RGB", "VALTORGB", "HUE_SAT", "BLACKBODY", "REROUTE"}
_STRUCTURE = {"GROUP", "GROUP_INPUT", "GROUP_OUTPUT", "OUTPUT_MATERIAL"}
_BY_VIEW = {"FRESNEL", "LAYER_WEIGHT", "LIGHT_PATH", "CAMERA", "AMBIENT_OCCLUSION"}
_BY_VIEW_OUTPUTS = {"Camera", "Window", "Reflection", "Incoming", "Backfacing"}


@dataclass(eq=False)
class Look:
    """What is known of one material, until it changes."""

    material: Any
    way: Literal["plain", "stock", "baked"]
    # The same for materials that look the same, in any session. Plain ones need none.
    fingerprint: str = ""
    paint: Message = field(default_factory=dict)
    image: Any = None
    uvs: frozenset[str] = frozenset()
    color: str | None = None
    # Whether it differs from point to point, and with the object's place or identity.
    varies: bool = False
    placed: bool = False
    # Other objects whose transforms it reads.
    anchors: list[Any] = field(default_factory=list)
    # Pairs of the host's word for what the preview lacks, and the input or node at fault.
    losses: list[tuple[str, str]] = field(default_factory=list)

    @property
    def layers(self) -> Layers:
        return Layers(max(self.uvs, default=""), self.color)


class Wardrobe:
    """Remembers the looks of materials, and the checksums of images."""

    def __init__(self) -> None:
        self._looks: dict[int, Look] = {}
        self._checksums: dict[int, str] = {}
        self.bare = Look(
            None,
            "plain",
        )

    def forget(self, dirt: Dirt) -> None:
        shared = dirt.kinds & {"NT", "IM"}
        self._looks = {
            uid: look
            for uid, look in self._looks.items()
            if uid not in dirt.edited and not (shared and (look.fingerprint or look.image))
        }
        self._checksums = {uid: it for uid, it in self._checksums.items() if uid not in dirt.edited}

    def look(self, material: Any | None) -> Look:
        if material is None:
            return self.bare
        uid = material.original.session_uid  # An evaluated copy has none.
        if uid not in self._looks:
            self._looks[uid] = self._study(material.original)
        return self._looks[uid]

    def checksum(self, image: Any) -> str:
        uid = image.session_uid
        if uid not in self._checksums:
            digest = hashlib.sha256()
            for part in image.packed_files:
                digest.update(part.packed_file.data)
            facts = [image.colorspace_settings.name, image.alpha_mode]
            if not image.packed_files:
                facts += [image.filepath, image.generated_type, image.generated_color[:]]
            digest.update(repr(facts).encode())
            self._checksums[uid] = digest.hexdigest()
        return self._checksums[uid]

    def _study(self, material: Any) -> Look:
        common = {
            "name": material.name,
            "one_sided": material.use_backface_culling,
            "extras": scene.extras(material),
        }
        tree = material.node_tree if material.use_nodes else None
        if not tree:
            values = {"metallic": material.metallic, "roughness": material.roughness}
            color = scene.finite(material.diffuse_color)
            return Look(material, "plain", paint={**common, **values, "color": color})
        output = tree.get_output_node("CYCLES")
        nodes = list(reachable(output))
        shader = output and feeder(output.inputs["Surface"])
        look = _plain(material, shader) if shader else _unshaded(material, output)
        if look is None:
            look = Look(material, "stock" if _is_stock(shader, nodes) else "baked")
            facts = repr([common, *map(self._facts, nodes)])
            look.fingerprint = hashlib.sha256(facts.encode()).hexdigest()
            _note_dependencies(look, nodes)
        look.paint.update(common)
        look.losses = list(dict.fromkeys(_losses(material, output, nodes)))
        return look

    def _facts(self, node: Any) -> object:
        sockets = [*node.inputs, *node.outputs]
        facts: list[object] = [node.bl_idname, node.name, node.mute]
        facts += [scene.settings(node, bpy.types.Node)]
        facts += [scene.plain(getattr(socket, "default_value", None)) for socket in sockets]
        for socket in node.inputs:
            facts.append([(it.from_node.name, it.from_socket.identifier) for it in _links(socket)])
        if image := getattr(node, "image", None):
            facts.append(self.checksum(image))
        if ramp := getattr(node, "color_ramp", None):
            facts += [ramp.interpolation, ramp.color_mode, ramp.hue_interpolation]
            facts += [(stop.position, stop.color[:]) for stop in ramp.elements]
        for curve in getattr(getattr(node, "mapping", None), "curves", ()):
            facts.append([(point.location[:], point.handle_type) for point in curve.points])
        return facts


def _links(socket: Any) -> list[Any]:
    links = socket.links if socket.is_linked and socket.enabled else ()
    return [link for link in links if link.is_valid and not link.is_muted]


def origin(socket: Any) -> Any | None:
    """The output that feeds an input, seen through reroutes."""
    for link in _links(socket):
        node = link.from_node
        return origin(node.inputs[0]) if node.type == "REROUTE" else link.from_socket
    return None


def feeder(socket: Any) -> Any | None:
    source = origin(socket)
    return source and source.node


def reachable(output: Any | None) -> Iterator[Any]:
    """`output`, and every node that it depends on, inside groups too."""
    pending, seen = [output] if output else [], set()
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            pending.extend(link.from_node for socket in node.inputs for link in _links(socket))
            if node.type == "GROUP" and node.node_tree:
                pending.extend(it for it in node.node_tree.nodes if it.type == "GROUP_OUTPUT")


def _unshaded(material: Any, output: Any | None) -> Look:
    """Black, unless it is only the skin of a volume."""
    is_clear = output is not None and output.inputs["Volume"].is_linked
    return Look(material, "plain", paint={"color": [0, 0, 0, 1], "alpha": float(not is_clear)})


def _plain(material: Any, shader: Any) -> Look | None:
    if shader.type != "BSDF_PRINCIPLED" or shader.mute:
        return None
    inputs = shader.inputs
    if any(socket.is_linked for socket in inputs if socket.name != "Base Color"):
        return None
    values = {key: _numbers(inputs[name].default_value) for key, name in _SENT.items()}
    look = Look(material, "plain", paint=values)
    if source := origin(inputs["Base Color"]):
        node = source.node
        if node.mute or source.name != "Color":
            return None
        if (
            node.type in _COLOR_ATTRIBUTES
            and getattr(node, "attribute_type", "GEOMETRY") == "GEOMETRY"
        ):
            look.color = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
        elif _is_plain_image(node):
            look.image = node.image
        else:
            return None
        values["color"] = [1, 1, 1, 1]
    # The stock exporter keeps these in the file, for surfaces that draw them.
    special = any(inputs[name].default_value for name in _UNDRAWN)
    special |= inputs["Specular IOR Level"].default_value != 0.5
    return None if special and look.color is None else look


def _numbers(value: Any) -> object:
    return scene.finite([value])[0] if isinstance(value, float) else scene.finite(value)


def _is_plain_image(node: Any) -> bool:
    if node.type != "TEX_IMAGE" or node.inputs["Vector"].is_linked or not node.image:
        return False
    image, manner = node.image, (node.projection, node.extension, node.interpolation)
    return (
        manner == ("FLAT", "REPEAT", "Linear")
        and (image.source, image.colorspace_settings.name) == ("FILE", "sRGB")
        and image.packed_file is not None
        and image.packed_file.data.startswith((b"\x89PNG", b"\xff\xd8\xff"))
    )


def _is_stock(shader: Any, nodes: list[Any]) -> bool:
    """Whether the exporter keeps all of it. It drops what it does not know without a word."""
    if any(node.mute or node.type == "GROUP" for node in nodes):
        return False
    if shader.type not in {"BSDF_PRINCIPLED", "EMISSION"}:
        return False
    displaced = nodes[0].inputs["Displacement"].is_linked
    return not displaced and all(map(_is_stock_input, shader.inputs))


def _is_stock_input(socket: Any) -> bool:
    source = origin(socket)
    if source is None or (source.node.type in _CONSTANTS and socket.type != "VECTOR"):
        return True
    node = source.node
    if socket.type == "VECTOR":
        if node.type != "NORMAL_MAP" or node.space != "TANGENT" or origin(node.inputs["Strength"]):
            return False
        return _is_uv_image(origin(node.inputs["Color"]), "Color")
    if socket.name.endswith("Strength"):
        return False
    if _is_product(node):
        factors = [it for it in node.inputs if it.name in {"A", "B", "Value"} and origin(it)]
        source = origin(factors[0]) if len(factors) == 1 else None
    if socket.type == "RGBA":
        return _is_uv_image(source, "Color")
    if source and source.node.type == "SEPARATE_COLOR" and source.node.mode == "RGB":
        return _is_uv_image(origin(source.node.inputs[0]), "Color")
    return _is_uv_image(source, "Alpha" if socket.name == "Alpha" else "Color")


def _is_product(node: Any) -> bool:
    if node.type == "MIX":
        share = node.inputs[0]
        whole = not share.is_linked and share.default_value == 1
        return whole and (node.data_type, node.blend_type) == ("RGBA", "MULTIPLY")
    return bool(node.type == "MATH" and node.operation == "MULTIPLY")


def _is_uv_image(source: Any | None, output: str) -> bool:
    if source is None or source.node.type != "TEX_IMAGE" or source.name != output:
        return False
    node = source.node
    if not node.image or node.image.source == "TILED" or node.projection != "FLAT":
        return False
    place = origin(node.inputs["Vector"])
    if place and place.node.type == "MAPPING":
        mapping = place.node
        tilted = any(mapping.inputs["Rotation"].default_value[:2])
        if mapping.vector_type != "POINT" or tilted or any(map(origin, mapping.inputs[1:])):
            return False
        return getattr(origin(mapping.inputs[0]), "name", None) == "UV"
    return node.extension != "CLIP" and (place is None or place.name == "UV")


def _note_dependencies(look: Look, nodes: list[Any]) -> None:
    uvs = set()
    for node in nodes:
        used = {output.name for output in node.outputs if output.is_linked}
        is_shader = any(output.type == "SHADER" for output in node.outputs)
        look.varies |= not is_shader and node.type not in _UNIFORM | _STRUCTURE
        look.placed |= node.type in {"OBJECT_INFO", "VECT_TRANSFORM", "PARTICLE_INFO"}
        look.placed |= getattr(node, "attribute_type", "GEOMETRY") != "GEOMETRY"
        if node.type in {"TEX_COORD", "NEW_GEOMETRY"}:
            look.placed |= node.type == "NEW_GEOMETRY" and bool(used & {"Position", "Normal"})
            if getattr(node, "object", None):
                look.placed = True
                look.anchors.append(node.object)
        if node.type == "TEX_IMAGE":
            place = feeder(node.inputs["Vector"])
            place = feeder(place.inputs[0]) if place and place.type == "MAPPING" else place
            uvs.add(getattr(place, "uv_map", ""))
    look.uvs = frozenset(uvs)


def _losses(material: Any, output: Any | None, nodes: list[Any]) -> Iterator[tuple[str, str]]:
    if output and output.inputs["Volume"].is_linked:
        yield "undrawn", "Volume"
    elif output is None or not feeder(output.inputs["Surface"]):
        yield "unshaded", "Surface"
    if (
        output
        and output.inputs["Displacement"].is_linked
        and material.displacement_method != "BUMP"
    ):
        yield "undrawn", "Displacement"
    if material.node_tree.animation_data and material.node_tree.animation_data.action:
        yield "undrawn", "Animation"
    for node in nodes:
        used = {output.name for output in node.outputs if output.is_linked}
        if node.type in _BY_VIEW or used & _BY_VIEW_OUTPUTS:
            yield "by_view", node.bl_label
        elif node.type == "TEX_IMAGE" and not node.image:
            yield "imageless", node.name
        elif node.type == "BSDF_PRINCIPLED":
            for socket in map(node.inputs.get, _UNDRAWN):
                if socket.is_linked or socket.default_value:
                    yield "undrawn", socket.name
