"""Finds the parts of a material that a glTF export drops without a word."""

from collections.abc import Iterator
from typing import Any

from .channel import Message

# The group nodes that were entered on the way to a socket, outermost first.
Groups = tuple[Any, ...]

_CONSTANTS = {"RGB", "VALUE"}
# Nodes whose varying value the exporter can store.
_MAPS = {"TEX_IMAGE", "VERTEX_COLOR", "ATTRIBUTE"}
# Nodes that it looks through to find one of those. It never does their arithmetic.
_ADAPTERS = {"NORMAL_MAP", "SEPARATE_COLOR", "SEPRGB", "MIX", "MIX_RGB", "MATH", "VECT_MATH"}
_SHADERS = {"BSDF_PRINCIPLED", "EMISSION", "BACKGROUND", "BSDF_TRANSPARENT"}
_SHADER_MIXERS = {"MIX_SHADER", "ADD_SHADER"}


def losses(material: Any) -> Iterator[Message]:
    """Each input of `material` that depends on a node with no equivalent in glTF."""
    tree = material.node_tree if material.use_nodes else None
    output = tree and tree.get_output_node("CYCLES")
    if not output:
        return
    for socket in output.inputs:
        for name, node in _lost_shading(socket.name, socket, ()):
            yield {"material": material.name, "input": name, "node": node.bl_label}


def _lost_shading(name: str, socket: Any, groups: Groups) -> Iterator[tuple[str, Any]]:
    for node, inside in _feeders(socket, groups):
        if node.type in _SHADER_MIXERS:
            parts = [part for part in node.inputs if part.type == "SHADER"]
            mixed = [shader.type for part in parts for shader, _ in _feeders(part, inside)]
            if mixed.count("BSDF_PRINCIPLED") > 1:  # A glTF material has only one.
                yield name, node
            for part in parts:
                yield from _lost_shading(name, part, inside)
        elif node.type in _SHADERS:
            for part in node.inputs:
                if (lost := _lost_value(part, inside)) is not None:
                    yield part.name, lost
        elif node.type not in _CONSTANTS | _MAPS:
            yield name, node


def _lost_value(socket: Any, groups: Groups) -> Any | None:
    pending, seen = list(_feeders(socket, groups)), set()
    adapter, mapped = None, False
    while pending:
        node, inside = feeder = pending.pop()
        if feeder in seen or node.type in _CONSTANTS:
            continue
        seen.add(feeder)
        if node.type in _ADAPTERS:
            adapter = adapter or node
            for part in node.inputs:
                pending.extend(_feeders(part, inside))
        elif node.type not in _MAPS:
            return node
        elif (lost := _lost_coordinates(node, inside)) is not None:
            return lost
        else:
            mapped = True
    return None if mapped else adapter


def _lost_coordinates(user: Any, groups: Groups) -> Any | None:
    """In glTF an image is placed by a UV map, and by nothing else."""
    if "Vector" in user.inputs:
        for node, inside in _feeders(user.inputs["Vector"], groups):
            if node.type == "MAPPING":
                return _lost_coordinates(node, inside)
            used = {output.name for output in node.outputs if output.is_linked}
            if node.type != "ATTRIBUTE" and "UV" not in used:
                return node
    return None


def _feeders(socket: Any, groups: Groups) -> Iterator[tuple[Any, Groups]]:
    """The nodes that feed `socket`, seen through reroutes and the walls of groups."""
    if not (socket.is_linked and socket.enabled):
        return
    for link in socket.links:
        if link.is_muted or not link.is_valid:
            continue
        node, origin = link.from_node, link.from_socket
        if node.type == "REROUTE":
            onward, inside = list(node.inputs), groups
        elif node.type == "GROUP" and node.node_tree:
            exits = (inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT")
            sockets = [part for inner in exits if inner.is_active_output for part in inner.inputs]
            onward, inside = _matching(origin, sockets), (*groups, node)
        elif node.type == "GROUP_INPUT" and groups:
            onward, inside = _matching(origin, groups[-1].inputs), groups[:-1]
        else:
            yield node, groups
            continue
        for part in onward:
            yield from _feeders(part, inside)


def _matching(origin: Any, sockets: Any) -> list[Any]:
    return [socket for socket in sockets if socket.identifier == origin.identifier]
