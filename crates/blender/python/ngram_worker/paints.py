"""Lists one revision's materials for the host, and sends each picture once."""

from collections.abc import Callable

from . import baking, scene, stock
from .arrays import Sheet, Span
from .channel import Message
from .materials import Look, Wardrobe
from .shapes import Attire, Shape


class Paints:
    def __init__(self, wardrobe: Wardrobe, sheet: Sheet, known: set[str]) -> None:
        """`known` names the pictures and swatches of the last revision, which the host has."""
        self._wardrobe = wardrobe
        self._sheet = sheet
        self._known = known
        self._places: dict[tuple[Look, object], int] = {}
        self._unbaked: dict[Attire, list[int]] = {}
        self._swatches: list[Look] = []
        self.listed: list[Message] = []
        self.pictures: dict[str, Span] = {}
        self.used: set[str] = set()

    def worn(self, shape: Shape, attire: Attire) -> list[int]:
        """The place in `listed` of the paint of each slot."""
        if not shape.baked and attire in self._unbaked:
            return self._unbaked[attire]
        places = [] if shape.baked else self._unbaked.setdefault(attire, [])
        for slot, look in enumerate(attire.looks):
            baked = slot in shape.baked
            key = look, baked and (shape.bake and shape.bake.folder)
            if key not in self._places:
                self._places[key] = len(self.listed)
                self.listed.append(self._baked(look, shape) if baked else self._authored(look))
            places.append(self._places[key])
        return places

    def export_swatches(self, changes: scene.Changes, path: str) -> bool:
        """Returns whether there were any."""
        if self._swatches:
            stock.export_swatches(self._swatches, changes, path)
        return bool(self._swatches)

    def _authored(self, look: Look) -> Message:
        if look.way == "stock":
            if self._is_new(look.fingerprint):
                self._swatches.append(look)
            return {"stock": look.fingerprint}
        textures = {}
        if image := look.image:
            name = self._wardrobe.checksum(image)
            textures["color"] = self._picture(name, lambda: image.packed_file.data)
        return {"values": {**look.paint, "textures": textures}}

    def _baked(self, look: Look, shape: Shape) -> Message:
        if shape.bake is None:
            return {"values": {**look.paint, "color": scene.finite(look.material.diffuse_color)}}
        folder, paint = shape.bake.folder, shape.bake.paint
        textures = {
            name: self._picture(f"{folder.name}/{name}", (folder / f"{name}.png").read_bytes)
            for name in paint["textures"]
        }
        rest = {"textures": textures, "transmission": baking.transmission(look)}
        return {"values": {**look.paint, **paint, **rest}}

    def _picture(self, name: str, read: Callable[[], bytes]) -> str:
        if self._is_new(name):
            self.pictures[name] = self._sheet.put(read())
        return name

    def _is_new(self, name: str) -> bool:
        new = name not in self._known and name not in self.used
        self.used.add(name)
        return new
