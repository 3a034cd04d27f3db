"""Describes a revision's scene to the host, in time that grows with the edit where it can."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from . import motion, scene, shapes, stock
from .arrays import Sheet
from .baking import Oven
from .channel import Message
from .materials import Look, Wardrobe
from .motion import Clip, Joint
from .paints import Paints
from .shapes import Key, Shape, Shapes
from .watch import Dirt

# Modifiers that read no other object's mesh.
_SELF_CONTAINED = {
    *("ARMATURE", "BEVEL", "CAST", "DECIMATE", "DISPLACE", "EDGE_SPLIT", "MASK", "MIRROR"),
    *("MULTIRES", "REMESH", "SCREW", "SIMPLE_DEFORM", "SKIN", "SMOOTH", "SOLIDIFY", "SUBSURF"),
    *("TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME"),
}


@dataclass
class Memory:
    """What the host has from the last revision, and what need not be worked out again."""

    wardrobe: Wardrobe = field(default_factory=Wardrobe)
    shapes: dict[Key, Shape] = field(default_factory=dict)
    pictures: set[str] = field(default_factory=set)
    clips: object = None


@dataclass
class _Piece:
    owner: Any
    key: Key
    looks: list[Look]
    # In the world, if it is an instance.
    matrix: Any | None


class Publication:
    """The work of one revision. Every change that it makes to the scene goes through `changes`."""

    def __init__(
        self, draft: Message, memory: Memory, dirt: Dirt, sheet: Sheet, changes: scene.Changes
    ) -> None:
        self._draft, self._memory, self._dirt = draft, memory, dirt
        self._sheet, self._changes = sheet, changes
        self._traffic = Shapes(sheet, changes)
        self._shapes: dict[Key, Shape] = {}
        self._losses: dict[tuple[str, str, str], None] = {}
        # Assignments that an object needs only if its mesh has to be read.
        self._postponed: dict[Any, list[tuple[Any, str, object]]] = {}
        self._armatures: dict[Any, Any] = {}
        self._shown, hidden = scene.reveal(changes)
        dirt.reshaped |= hidden  # The graph does not follow what is hidden.
        dirt.moved |= hidden
        self._parents = _family(self._shown)

    def describe(self) -> Message:
        self._memory.wardrobe.forget(self._dirt)
        whole = motion.needs_stock(self._shown)
        self._match_render(at_once=whole)
        if whole:
            with scene.Changes() as changes:
                stock.export_scene(set(self._shown), changes, self._draft["stock"])
        clips = [] if whole else self._clips()
        bpy.context.view_layer.update()
        pieces = self._pieces()
        self._traffic.bake(Oven(Path(self._draft["bakes"]), self._draft["bake_limits"]))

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
        """Evaluating an object at its render settings costs time, so put it off where possible."""
        shown = set(self._shown)
        for item in bpy.data.objects:
            modifiers = item.modifiers[:]
            at_once |= item.is_instancer or not all(map(_is_self_contained, modifiers))
            if not modifiers and item.type == "MESH" and not item.is_instancer:
                continue
            if settings := scene.render_settings(item):
                self._postponed[item] = settings
            if any(it.show_render and not it.show_viewport for it in modifiers):
                self._dirt.reshaped.add(item.session_uid)  # The graph does not follow those.
            if (skin := motion.armature_modifier(item)) and skin.object in shown:
                self._armatures[item] = skin.object
            if item in shown and any(
                it.settings.render_type == "PATH" for it in item.particle_systems
            ):
                self._lose("unsupported", item.name, "hair")
        for item in [item for item in self._postponed if at_once or item.type != "MESH"]:
            self._changes.set_all(self._postponed.pop(item))

    def _unbend(self, item: Any) -> None:
        if item in self._armatures:
            self._changes.set(motion.armature_modifier(item), "show_viewport", False)

    def _clips(self) -> list[Message] | None:
        """`None` if they are as in the last revision."""
        animated = [item for item in self._shown if motion.action_of(item)]
        for item in filter(motion.changes_shape, animated):
            self._lose("frozen", "", item.name)
        wanted, most = motion.clips(self._parents, animated), self._draft["most_frames"]
        for clip in wanted:
            if len(clip.frames) > most:
                self._lose("long_clip", clip.name, str(most))
        place = {joint: index for index, joint in enumerate(self._parents)} if wanted else {}

        def outline(clip: Clip) -> Message:
            nodes = [place[joint] for joint, _ in clip.tracks]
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
            for item in self._armatures:  # Or each frame would bend every skin.
                changes.set(motion.armature_modifier(item), "show_viewport", False)
            samples = motion.sample(wanted, most)
        return [
            outline(clip) | {"matrices": self._sheet.put_matrices(matrices)}
            for clip, matrices in zip(wanted, samples, strict=True)
        ]

    def _pieces(self) -> list[_Piece]:
        shown = {item for item in self._shown if item.visible_camera}
        look, bare = self._memory.wardrobe.look, [self._memory.wardrobe.bare]
        pieces, unread = [], []
        instanced: dict[tuple[int, int], dict[int, _Piece]] = {}
        for owner, found in scene.geometry():
            item = found.object
            if owner not in shown:
                continue
            if item.type != "MESH":
                self._lose("unsupported", owner.name, item.type.lower())
                continue
            uid = owner.session_uid
            if not found.is_instance:
                looks = [look(slot.material) for slot in item.material_slots] or bare
                piece = _Piece(owner, (uid, uid, -1), looks, None)
                wanted = shapes.recipe(item, looks, self._armatures.get(owner))
                if not self._reuse(piece.key, wanted):
                    unread.append((piece, wanted))
                pieces.append(piece)
                continue
            source = item.original.session_uid
            meshes = instanced.setdefault((uid, source), {})
            first = meshes.get(address := item.data.as_pointer())
            if first is None:
                looks = [look(slot.material) for slot in item.material_slots] or bare
                first = meshes[address] = _Piece(owner, (uid, source, len(meshes)), looks, None)
                if not self._reuse(first.key, wanted := shapes.recipe(item, looks, None)):
                    self._shapes[first.key] = self._traffic.send(item, looks, wanted, None)
            elif any(it.placed for it in first.looks):
                self._lose("by_instance", owner.name, "")
            pieces.append(_Piece(owner, first.key, first.looks, found.matrix_world.copy()))

        for piece, _ in unread:
            self._changes.set_all(self._postponed.get(piece.owner, ()))
            self._unbend(piece.owner)
        graph = bpy.context.evaluated_depsgraph_get()
        self._traffic.forget_addresses()
        for piece, wanted in unread:
            item, armature = piece.owner.evaluated_get(graph), self._armatures.get(piece.owner)
            self._shapes[piece.key] = self._traffic.send(item, piece.looks, wanted, armature)
        return pieces

    def _reuse(self, key: Key, recipe: object) -> bool:
        known, reshaped = self._memory.shapes.get(key), self._dirt.reshaped
        if known is None or known.recipe != recipe or key[0] in reshaped or key[1] in reshaped:
            return False
        self._shapes[key] = known
        return True

    def _nodes(self, pieces: list[_Piece], paints: Paints) -> Message:
        place = {joint: index for index, joint in enumerate(self._parents)}
        matrices = [motion.world_matrix(joint) for joint in self._parents]
        nodes: list[list[Any]] = [
            [
                bone or item.name,
                parent and place[parent],
                None,
                None if bone else scene.extras(item),
            ]
            for (item, bone), parent in self._parents.items()
        ]
        outfits: dict[tuple[object, ...], int] = {}
        listed: list[tuple[int, list[int]]] = []
        skins, triangles = [], 0
        for piece in pieces:
            shape, owner = self._shapes[piece.key], piece.owner
            if not shape.triangles:
                continue
            triangles += shape.triangles
            if (outfit := (shape, *piece.looks)) not in outfits:
                outfits[outfit] = len(listed)
                listed.append((shape.id, paints.worn(shape, piece.looks)))
                self._note_losses(owner, shape, piece.looks)
            index = place[owner, ""]
            if piece.matrix is None and owner in self._armatures:
                armature = self._armatures[owner]
                bones = ["", *(bone.name for bone in motion.deforming_bones(armature))]
                joints = [place[armature, bone] for bone in bones]
                unbinding = self._sheet.put_matrices(motion.unbinding(owner, armature))
                skins.append({"node": index, "joints": joints, "unbinding": unbinding})
            # The mesh of a curve or a text comes as an instance in its owner's own place.
            if piece.matrix is None or (
                owner.type != "MESH"
                and piece.key[0] == piece.key[1]
                and nodes[index][2] is None
                and piece.matrix == matrices[index]
            ):
                nodes[index][2] = outfits[outfit]
            else:
                nodes.append([None, index, outfits[outfit], None])
                matrices.append(piece.matrix)
        for item in self._shown:
            if item.type == "LIGHT":
                self._lose("light", "", item.name)
        return {
            "nodes": nodes,
            "matrices": self._sheet.put_matrices(matrices),
            "outfits": listed,
            "skins": skins,
            "triangles": triangles,
        }

    def _note_losses(self, owner: Any, shape: Shape, looks: list[Look]) -> None:
        for look in looks:
            for kind, detail in look.losses:
                self._lose(kind, look.material.name, detail)
        for name in shape.lacks:
            self._lose("no_attribute", owner.name, name)
        if shape.baked and shape.bake is None:
            self._lose("unbaked", "", owner.name)

    def _lose(self, kind: str, subject: str, detail: str) -> None:
        self._losses[kind, subject, detail] = None


def _is_self_contained(modifier: Any) -> bool:
    if modifier.type == "ARRAY":
        return not (modifier.start_cap or modifier.end_cap)
    return modifier.type in _SELF_CONTAINED


def _family(shown: list[Any]) -> dict[Joint, Joint | None]:
    """Every object and bone that becomes a node, with the nearest such above it."""
    members = set(shown)
    parents: dict[Joint, Joint | None] = {}
    for item in shown:
        child, parent = item, item.parent
        while parent and parent not in members:
            child, parent = parent, parent.parent
        on_bone = parent and child.parent_type == "BONE" and parent.pose
        bone = child.parent_bone if on_bone and child.parent_bone in parent.pose.bones else ""
        parents[item, ""] = parent and (parent, bone)
        for joint in item.pose.bones if item.pose else ():
            parents[item, joint.name] = item, joint.parent.name if joint.parent else ""
    return parents


def _listing(most: int, sheet: Sheet) -> Message:
    objects = bpy.context.scene.objects
    listed = list(itertools.islice(objects, most))
    return {
        "object_count": len(objects),
        "objects": [(item.name, item.type) for item in listed],
        "measures": sheet.put_matrices([(item.location, item.dimensions) for item in listed]),
    }
