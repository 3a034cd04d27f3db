"""Knows what has changed since the last revision.

The dependency graph reports most edits, and what follows from them. It misses `foreach_set`,
custom properties, pixels and many more, so the host also compares each saved file with the one
before, and whatever differs there is tagged for the graph to evaluate again.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from . import scene
from .channel import Message

# The kinds of data-block that geometry can depend on, by their code in a `.blend` file.
_COLLECTIONS = {
    "AC": "actions",
    "AR": "armatures",
    "CU": "curves",
    "CV": "hair_curves",
    "IM": "images",
    "KE": "shape_keys",
    "LT": "lattices",
    "MA": "materials",
    "MB": "metaballs",
    "ME": "meshes",
    "NT": "node_groups",
    "OB": "objects",
    "PA": "particles",
    "PT": "pointclouds",
    "TE": "textures",
}


@dataclass
class Dirt:
    """Data-blocks, by `session_uid`."""

    # Nobody was listening, so anything may have changed.
    unknown: bool = False
    reshaped: set[int] = field(default_factory=set)
    moved: set[int] = field(default_factory=set)
    # Those that differ in the saved file, and their codes.
    edited: set[int] = field(default_factory=set)
    kinds: set[str] = field(default_factory=set)


class Watch:
    def __init__(self) -> None:
        self._dirt = Dirt()
        self._deaf = False
        self._scene_properties: object = None

        def hear(_scene: Any, graph: Any) -> None:
            for update in () if self._deaf else graph.updates:
                if update.is_updated_geometry:
                    self._dirt.reshaped.add(update.id.original.session_uid)
                if update.is_updated_transform:
                    self._dirt.moved.add(update.id.original.session_uid)

        self._hear = bpy.app.handlers.persistent(hear)
        self._listen()

    def catch_up(self, save: Callable[[], list[Message] | None]) -> None:
        """Evaluate again what `save` finds to differ from the last file. `None` is everything."""
        self._listen()
        earlier, self._dirt.reshaped = self._dirt.reshaped, set()
        bpy.context.view_layer.update()
        just_evaluated, self._dirt.reshaped = self._dirt.reshaped, earlier | self._dirt.reshaped
        edits = save()

        inside: dict[str, dict[str, bool]] = {}
        for edit in edits or ():
            inside.setdefault(edit["code"], {})[edit["name"]] = edit["inside"]
        edited = []
        for code, collection in _COLLECTIONS.items():
            if edits is not None and code not in inside:
                continue
            self._dirt.kinds.add(code)
            for block in getattr(bpy.data, collection):
                deep = True if edits is None else inside[code].get(block.name)
                if deep is not None:
                    edited.append((code, block, deep))
        # If nothing that a mesh depends on has changed, the graph has just copied it afresh.
        # What nothing uses does not count: it differs in every file, by the mark that keeps it.
        used = {code for code, block, _ in edited if block.users}
        is_local = edits is not None and "SC" not in inside and used <= {"ME", "OB"}
        for code, block, deep in edited:
            self._dirt.edited.add(block.session_uid)
            if not (is_local and code == "ME" and block.session_uid in just_evaluated):
                _tag(block, deep)
        # Drivers can read these. The scene itself differs after every change of selection.
        properties = scene.extras(bpy.context.scene)
        if properties != self._scene_properties:
            self._scene_properties = properties
            bpy.context.scene.update_tag()
        bpy.context.view_layer.update()

    def take(self) -> Dirt:
        dirt, self._dirt = self._dirt, Dirt()
        return dirt

    @contextlib.contextmanager
    def aside(self) -> Iterator[scene.Changes]:
        """For changes that are undone when the block ends, and so are no edits."""
        bpy.context.view_layer.update()
        self._deaf = True
        try:
            with scene.Changes() as changes:
                yield changes
        finally:
            bpy.context.view_layer.update()
            self._deaf = False

    def _listen(self) -> None:
        handlers = bpy.app.handlers
        for listeners in (handlers.depsgraph_update_post, handlers.frame_change_post):
            if self._hear not in listeners:
                listeners.append(self._hear)
                self._dirt.unknown = True


def _tag(block: Any, deep: bool) -> None:
    if isinstance(block, bpy.types.Object):
        if deep or _own_fields(block) != _own_fields(_evaluated(block)):
            block.update_tag(refresh={"OBJECT", "DATA"} if deep else {"OBJECT"})
    elif not isinstance(block, bpy.types.Material):  # Materials are read as authored.
        block.update_tag()


def _evaluated(block: Any) -> Any:
    return block.evaluated_get(bpy.context.view_layer.depsgraph)


def _own_fields(item: Any) -> object:
    """Those that `foreach_set` can change unreported, and that evaluation depends on."""
    return item.matrix_basis, item.matrix_parent_inverse, item.hide_viewport, item.hide_render
