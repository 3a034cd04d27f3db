"""Finds the parts of a material that a glTF export drops without a word."""

from collections.abc import Iterator
from typing import Any

from .channel import Message

# The group nodes that were entered on the way to a socket, outermost first.
Groups = tuple[Any, ...]

# Nodes whose value the exporter can store, whatever feeds them.
_SOURCES = {"TEX_IMAGE", "VERTEX_COLOR", "ATTRIBUTE", "RGB", "VALUE"}
# Nodes that it looks through, to find an image or a colour attribute.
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
            for part in node.inputs:
                if part.type == "SHADER":
                    yield from _lost_shading(name, part, inside)
        elif node.type in _SHADERS:
            for part in node.inputs:
                if (lost := _lost_value(part, inside)) is not None:
                    yield part.name, lost
        elif node.type not in _SOURCES:
            yield name, node


def _lost_value(socket: Any, groups: Groups) -> Any | None:
    pending, seen = list(_feeders(socket, groups)), set()
    while pending:
        node, inside = feeder = pending.pop()
        if feeder in seen or node.type in _SOURCES:
            continue
        if node.type not in _ADAPTERS:
            return node
        seen.add(feeder)
        for part in node.inputs:
            pending.extend(_feeders(part, inside))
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
