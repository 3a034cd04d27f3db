"""Sends the host each evaluated mesh once, and again only when it has changed."""

import itertools
from dataclasses import dataclass, field
from typing import Any

import bpy

from . import arrays, baking, motion, scene
from .arrays import Layers, Sheet
from .baking import Bake, Oven
from .channel import Message
from .materials import Look

# The object of the scene, the object that it shows, and which of that one's meshes.
Key = tuple[int, int, int]


@dataclass(eq=False)
class Shape:
    """A mesh as the host has it."""

    id: int
    # All that went into it besides the evaluated mesh.
    recipe: object
    triangles: int = 0
    # The slots that had to be baked, and what came of that.
    baked: frozenset[int] = frozenset()
    bake: Bake | None = None
    # Colour attributes that a material reads, and that the mesh lacks.
    lacks: list[str] = field(default_factory=list)


class Attire:
    """The looks of a mesh's material slots."""

    def __init__(self, looks: list[Look]) -> None:
        self.looks = looks
        self.is_placed = any(look.placed for look in looks)
        self._reads = [
            look.fingerprint if look.way == "baked" or len(look.uvs) > 1 else (look.uvs, look.color)
            for look in looks
        ]

    def recipe(self, item: Any, armature: Any | None) -> object:
        """What a shape depends on, besides the evaluated mesh."""
        place = self.is_placed and baking.placement(item, self.looks)
        bones = armature and [bone.name for bone in motion.deforming_bones(armature)]
        return self._reads, place, bones


class Shapes:
    """One revision's traffic in meshes."""

    _ids = itertools.count()

    def __init__(self, sheet: Sheet, changes: scene.Changes) -> None:
        self._sheet = sheet
        self._changes = changes
        self._by_address: dict[tuple[int, str], Shape] = {}
        self._unbaked: list[tuple[Shape, Any, list[Look], Message]] = []
        self.sent: dict[int, Message] = {}

    def send(self, item: Any, looks: list[Look], wanted: object, armature: Any | None) -> Shape:
        """`item` is evaluated, and need not outlive this call."""
        mesh = item.data
        address = mesh.as_pointer(), repr(wanted)  # Objects can share a mesh.
        if address in self._by_address and not armature:
            return self._by_address[address]
        shape = self._by_address[address] = Shape(next(self._ids), wanted, len(mesh.loop_triangles))
        if not shape.triangles:
            return shape
        colors = mesh.color_attributes
        names = (look.color for look in looks if look.color is not None)
        shape.lacks = [name for name in names if (name or colors.default_color_name) not in colors]
        skin = {"weights": armature and motion.weights(item, mesh, armature, self._sheet)}
        shape.baked = frozenset(slot for slot, look in enumerate(looks) if _is_baked(look, mesh))
        if shape.baked:  # Later: baking would end the walk over the scene that this is part of.
            self._unbaked.append((shape, self._twin(item, len(looks)), looks, skin))
        else:
            layers = [look.layers for look in looks]
            self.sent[shape.id] = arrays.dump(mesh, layers, self._sheet) | skin
        return shape

    def forget_addresses(self) -> None:
        """After an evaluation, another mesh may lie where one that was sent did."""
        self._by_address.clear()

    def bake(self, oven: Oven) -> None:
        for shape, twin, looks, skin in self._unbaked:
            chosen = [look if slot in shape.baked else None for slot, look in enumerate(looks)]
            mesh = self._changes.create(bpy.data.meshes, twin.data.copy())
            shape.bake = oven.bake(twin, chosen, len(self._unbaked))
            layers = [look.layers for look in looks]
            if shape.bake is None:
                shape.recipe = None  # The next revision tries again.
            elif shape.bake.paint["textures"]:
                baked = Layers(shape.bake.dress(mesh))
                layers = [baked if look else it for look, it in zip(chosen, layers, strict=True)]
            self.sent[shape.id] = arrays.dump(mesh, layers, self._sheet) | skin

    def _twin(self, item: Any, slots: int) -> Any:
        """An object outside the scene, which a shader cannot tell from `item`."""
        mesh = self._changes.create(bpy.data.meshes, item.data.copy())
        twin = self._changes.create(bpy.data.objects, bpy.data.objects.new("Bake", mesh))
        twin.matrix_world, twin.color = item.matrix_world, item.color
        twin.pass_index = item.pass_index
        for name, value in (scene.extras(item) or {}).items():
            if isinstance(value, int | float | list) and value != []:
                twin[name] = item[name]
        authored = item.original.data
        source = authored if isinstance(authored, bpy.types.Mesh) and authored.vertices else mesh
        place, size = source.texspace_location.copy(), source.texspace_size.copy()
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = place, size
        while len(mesh.materials) < slots:
            mesh.materials.append(None)
        return twin


def _is_baked(look: Look, mesh: Any) -> bool:
    """A part of the preview has one UV map, so a material that reads two is baked too."""
    return look.way == "baked" or len({arrays.uv_layer(mesh, name) for name in look.uvs}) > 1
