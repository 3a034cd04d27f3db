"""Describes a revision's scene to the host, in time that grows with the edit where it can."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from . import arrays, motion, roster, scene, stock
from .arrays import Sheet
from .baking import Oven
from .channel import Message
from .materials import Wardrobe
from .motion import Clip
from .paints import Paints
from .roster import Member
from .shapes import Attire, Key, Shape, Shapes
from .watch import Dirt


@dataclass
class Memory:
    """What the host has from the last revision, and what need not be worked out again."""

    wardrobe: Wardrobe = field(default_factory=Wardrobe)
    members: dict[int, Member] = field(default_factory=dict)
    shapes: dict[Key, Shape] = field(default_factory=dict)
    pictures: set[str] = field(default_factory=set)
    clips: object = None


class _Piece(NamedTuple):
    """A mesh that an object shows."""

    owner: Member
    key: Key
    attire: Attire
    # In the world, if it is an instance.
    matrix: Any | None = None


class Publication:
    """The work of one revision. Every change that it makes to the scene goes through `changes`."""

    def __init__(
        self, draft: Message, memory: Memory, dirt: Dirt, sheet: Sheet, changes: scene.Changes
    ) -> None:
        self._draft, self._memory, self._dirt = draft, memory, dirt
        self._sheet, self._changes = sheet, changes
        self._traffic = Shapes(sheet, changes)
        self._shapes: dict[Key, Shape] = {}
        self._attires: dict[tuple[Any, ...], Attire] = {}
        self._losses: dict[tuple[str, str, str], None] = {}

        shown, hidden = scene.reveal(changes)
        dirt.reshaped |= hidden  # The graph does not follow what is hidden.
        memory.wardrobe.forget(dirt)
        memory.members = roster.update(memory.members, dirt)
        self._shown = {item: memory.members[item.session_uid] for item in shown}
        for uid in memory.members.keys() - {member.uid for member in self._shown.values()}:
            memory.members[uid].materials = None  # The graph may not follow it from here on.
        self._parents = roster.family(self._shown)
        self._places = {joint: index for index, joint in enumerate(self._parents)}

    def describe(self) -> Message:
        animated = [item for item, member in self._shown.items() if member.is_animated]
        is_rigged = any(member.type == "ARMATURE" for member in self._shown.values())
        whole = motion.needs_stock(animated, is_rigged)
        self._match_render(at_once=whole)
        if whole:
            with scene.Changes() as changes:
                stock.export_scene(set(self._shown), changes, self._draft["stock"])
        clips = self._clips([] if whole else list(filter(motion.action_of, animated)))
        pieces = self._pieces()
        self._traffic.bake(Oven(Path(self._draft["bakes"]), self._draft["bake_limits"]))

        for member in self._shown.values():
            if member.type == "LIGHT":
                self._lose("light", "", member.name)

        paints = Paints(self._memory.wardrobe, self._sheet, self._memory.pictures)
        described = self._nodes(pieces, paints)
        described |= _listing(self._draft["listed_objects"], self._sheet)
        swatches = paints.export_swatches(self._changes, self._draft["swatches"])
        self._memory.shapes, self._memory.pictures = self._shapes, paints.used
        return described | {
            "stock": whole,
            "swatches": swatches,
            "shapes": list(self._traffic.sent.items()),
            "paints": paints.listed,
            "pictures": paints.pictures,
            "clips": clips,
            "losses": list(self._losses),
        }

    def _match_render(self, at_once: bool) -> None:
        """Evaluating an object at its render settings takes time. A mesh that no other object
        can read needs them only if it has changed, which is found out later."""
        at_once |= self._is_entangled()
        for member in self._memory.members.values():
            if member.renders_otherwise and (at_once or not member.is_simple):
                self._changes.set_all(scene.render_settings(member.item))

    def _is_entangled(self) -> bool:
        return any(member.reads_others for member in self._memory.members.values())

    def _armature(self, member: Member) -> Any | None:
        return member.armature if member.armature and member.armature in self._shown else None

    def _unbend(self, member: Member, changes: scene.Changes) -> None:
        if self._armature(member):
            changes.set(motion.armature_modifier(member.item), "show_viewport", False)

    def _clips(self, animated: list[Any]) -> list[Message] | None:
        """`None` if they are as in the last revision."""
        for item in filter(motion.changes_shape, animated):
            self._lose("frozen", "", item.name)
        wanted, most = motion.clips(self._parents, animated), self._draft["most_frames"]
        for clip in wanted:
            if len(clip.frames) > most:
                self._lose("long_clip", clip.name, str(most))

        def outline(clip: Clip) -> Message:
            nodes = [self._places[joint] for joint, _ in clip.tracks]
            return {"name": clip.name, "nodes": nodes, **motion.timing(clip)}

        known, self._memory.clips = self._memory.clips, [(it, outline(it)) for it in wanted]
        stirred = self._dirt.moved | self._dirt.reshaped | self._dirt.edited
        changed = "AC" in self._dirt.kinds or any(it.session_uid in stirred for it in animated)
        if known == self._memory.clips and not changed:
            return None
        if not wanted:
            return []
        with scene.Changes() as changes:
            scene.keep_frame(changes)
            for member in self._shown.values():  # Or each frame would bend every skin.
                self._unbend(member, changes)
            samples = motion.sample(wanted, most)
        return [
            outline(clip) | {"matrices": self._sheet.put(arrays.matrices(matrices))}
            for clip, matrices in zip(wanted, samples, strict=True)
        ]

    def _pieces(self) -> list[_Piece]:
        """Finds every mesh, and sends those that the host lacks."""
        graph = bpy.context.evaluated_depsgraph_get()
        seen = [member for member in self._shown.values() if member.is_seen]
        pieces = self._instances() if not all(member.is_simple for member in seen) else []
        unread = []
        for member in seen:
            if member.has_hair:
                self._lose("unsupported", member.name, "hair")
            if member.type != "MESH" or not (member.is_simple or scene.shows_itself(member.item)):
                continue
            if member.materials is None:
                member.materials = _materials(member.item.evaluated_get(graph))
            piece = _Piece(member, (member.uid, member.uid, -1), self._attire(member.materials))
            wanted = piece.attire.recipe(member.item, self._armature(member))
            if not self._reuse(piece.key, wanted):
                unread.append((piece, wanted))
            pieces.append(piece)

        for piece, _ in unread:
            if piece.owner.renders_otherwise:
                self._changes.set_all(scene.render_settings(piece.owner.item))
            self._unbend(piece.owner, self._changes)
        # Blender keeps what it has prepared for a mesh that was read before.
        new = [piece.owner.item for piece, _ in unread if piece.key not in self._memory.shapes]
        with scene.Changes() as changes:
            if new and not self._is_entangled():
                scene.subdivide_together(new, changes)
            graph = bpy.context.evaluated_depsgraph_get()
            self._traffic.forget_addresses()
            for (owner, key, attire, _), wanted in unread:
                item = owner.item.evaluated_get(graph)
                self._shapes[key] = self._traffic.send(
                    item, attire.looks, wanted, self._armature(owner)
                )
        return pieces

    def _instances(self) -> list[_Piece]:
        """Curves, text and metaballs are among them: each is an instance of its own mesh."""
        pieces = []
        instanced: dict[tuple[int, int], dict[int, _Piece]] = {}
        for item, found in scene.geometry():
            owner, shown = self._shown.get(item), found.object
            if owner is None or not owner.is_seen:
                continue
            if shown.type != "MESH":
                self._lose("unsupported", owner.name, shown.type.lower())
            elif found.is_instance:
                source = shown.original.session_uid
                meshes = instanced.setdefault((owner.uid, source), {})
                first = meshes.get(address := shown.data.as_pointer())
                if first is None:
                    key, attire = (owner.uid, source, len(meshes)), self._attire(_materials(shown))
                    first = meshes[address] = _Piece(owner, key, attire)
                    if not self._reuse(key, wanted := attire.recipe(shown, None)):
                        self._shapes[key] = self._traffic.send(shown, attire.looks, wanted, None)
                elif first.attire.is_placed:
                    self._lose("by_instance", owner.name, "")
                pieces.append(_Piece(owner, first.key, first.attire, found.matrix_world.copy()))
        return pieces

    def _attire(self, materials: tuple[Any, ...]) -> Attire:
        if materials not in self._attires:
            looks = list(map(self._memory.wardrobe.look, materials or [None]))
            self._attires[materials] = Attire(looks)
            for look in looks:
                for kind, detail in look.losses:
                    self._lose(kind, look.material.name, detail)
        return self._attires[materials]

    def _reuse(self, key: Key, recipe: object) -> bool:
        known, reshaped = self._memory.shapes.get(key), self._dirt.reshaped
        if known is None or known.recipe != recipe or key[0] in reshaped or key[1] in reshaped:
            return False
        self._shapes[key] = known
        return True

    def _nodes(self, pieces: list[_Piece], paints: Paints) -> Message:
        """Objects, then bones, then instances."""
        places, shown = self._places, self._shown
        nodes: list[list[Any]] = []
        for (item, bone), parent in self._parents.items():
            name, extras = (bone, None) if bone else (shown[item].name, shown[item].extras)
            nodes.append([name, parent and places[parent], None, extras])
        others = [
            motion.world_matrix(joint) for joint in itertools.islice(places, len(shown), None)
        ]

        outfits: dict[tuple[Shape, Attire], int] = {}
        skins, triangles = [], 0
        for owner, key, attire, matrix in pieces:
            shape, index = self._shapes[key], places[owner.item, ""]
            if not shape.triangles:
                continue
            triangles += shape.triangles
            outfit = outfits.setdefault((shape, attire), len(outfits))
            for name in shape.lacks:
                self._lose("no_attribute", owner.name, name)
            if shape.baked and shape.bake is None:
                self._lose("unbaked", "", owner.name)
            if matrix is None and (armature := self._armature(owner)):
                bones = ["", *(bone.name for bone in motion.deforming_bones(armature))]
                joints = [places[armature, bone] for bone in bones]
                unbinding = self._sheet.put(arrays.matrices(motion.unbinding(owner.item, armature)))
                skins.append({"node": index, "joints": joints, "unbinding": unbinding})
            is_own = (
                owner.type != "MESH"
                and key == (owner.uid, owner.uid, 0)
                and nodes[index][2] is None
            )
            if matrix is None or (is_own and matrix == owner.item.matrix_world):
                nodes[index][2] = outfit
            else:
                nodes.append([None, index, outfit, None])
                others.append(matrix)

        uids = arrays.read(bpy.data.objects, "session_uid", 1, np.int32).tolist()
        rows = {uid: row for row, uid in enumerate(uids)}
        everyone = arrays.read(bpy.data.objects, "matrix_world", 16).reshape(-1, 16)
        matrices = [everyone[[rows[it.uid] for it in shown.values()]], arrays.matrices(others)]
        return {
            "nodes": nodes,
            "matrices": self._sheet.put(np.concatenate(matrices)),
            "outfits": [(shape.id, paints.worn(shape, attire)) for shape, attire in outfits],
            "skins": skins,
            "triangles": triangles,
        }

    def _lose(self, kind: str, subject: str, detail: str) -> None:
        self._losses[kind, subject, detail] = None


def _materials(evaluated: Any) -> tuple[Any, ...]:
    return tuple(slot.material and slot.material.original for slot in evaluated.material_slots)


def _listing(most: int, sheet: Sheet) -> Message:
    objects = bpy.context.scene.objects
    listed = list(itertools.islice(objects, most))
    measures = [item.location[:] + item.dimensions[:] for item in listed]
    return {
        "object_count": len(objects),
        "objects": [(item.name, item.type) for item in listed],
        "measures": sheet.put(np.array(measures, np.float32)),
    }
