"""Skins and animation clips."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .arrays import Sheet, Span
from .channel import Message

# An object, and the name of one of its bones or else "".
Joint = tuple[Any, str]


def armature_modifier(item: Any) -> Any | None:
    """The modifier that makes `item` a skin, if glTF can do as it does."""
    found = [it for it in item.modifiers if it.type == "ARMATURE" and it.show_render and it.object]
    if len(found) != 1 or item.type != "MESH":
        return None
    (modifier,) = found
    plain = modifier.use_vertex_groups and not (
        modifier.use_bone_envelopes or modifier.vertex_group
    )
    return modifier if plain else None


def deforming_bones(armature: Any) -> list[Any]:
    return [bone for bone in armature.data.bones if bone.use_deform]


def weights(item: Any, mesh: Any, armature: Any, sheet: Sheet) -> Span:
    """Triples of a vertex, the place of a deforming bone among the joints, and its weight."""
    place = {bone.name: index for index, bone in enumerate(deforming_bones(armature), 1)}
    bone_of_group = [place.get(group.name, -1) for group in item.vertex_groups]
    triples = [
        (index, member.group, member.weight)
        for index, vertex in enumerate(mesh.vertices)
        for member in vertex.groups
    ]
    table = np.array(triples, np.float32).reshape(-1, 3)
    table[:, 1] = np.array([*bone_of_group, -1])[
        table[:, 1].astype(int).clip(0, len(bone_of_group))
    ]
    return sheet.put(table[(table[:, 1] >= 0) & (table[:, 2] > 0)])


def unbinding(item: Any, armature: Any) -> list[Any]:
    """From the skin to each joint at rest: the armature itself, then its deforming bones."""
    to_armature = armature.matrix_world.inverted_safe() @ item.matrix_world
    bones = deforming_bones(armature)
    return [to_armature, *(bone.matrix_local.inverted_safe() @ to_armature for bone in bones)]


def world_matrix(joint: Joint) -> Any:
    item, bone = joint
    return item.matrix_world @ item.pose.bones[bone].matrix if bone else item.matrix_world


def action_of(item: Any) -> Any | None:
    return item.animation_data and item.animation_data.action


def changes_shape(item: Any) -> bool:
    """Whether an object's action drives its modifiers or hides it."""
    action = action_of(item)
    layers = getattr(action, "layers", ())  # Since Blender 4.4.
    bags = [bag for layer in layers for strip in layer.strips for bag in strip.channelbags]
    curves = (curve for bag in bags or [action] for curve in getattr(bag, "fcurves", ()))
    return any(curve.data_path.startswith(("modifiers", "hide_render")) for curve in curves)


def needs_stock(animated: list[Any], is_rigged: bool) -> bool:
    """Whether something moves in a way that only the stock exporter follows."""
    if any(item.animation_data.nla_tracks for item in animated):
        return True
    if any(keys.animation_data for keys in bpy.data.shape_keys if keys.users):
        return True
    # It offers an armature every action that was put by.
    spare = any(action.use_fake_user and action.users == 1 for action in bpy.data.actions)
    return spare and is_rigged


@dataclass(frozen=True)
class Clip:
    name: str
    frames: range
    # What moves, and the parent that it moves against.
    tracks: tuple[tuple[Joint, Joint | None], ...]


def clips(parents: dict[Joint, Joint | None], animated: list[Any]) -> list[Clip]:
    """One for each action in use, which moves its objects and their bones."""
    users: dict[Any, set[Any]] = {}
    for item in animated:
        users.setdefault(action_of(item), set()).add(item)
    return [
        Clip(
            action.name,
            range(math.floor(action.frame_range[0]), math.ceil(action.frame_range[1]) + 1),
            tuple((joint, parent) for joint, parent in parents.items() if joint[0] in items),
        )
        for action, items in users.items()
    ]


def sample(wanted: list[Clip], most_frames: int) -> list[list[Any]]:
    """For each clip, the matrix of each track in its parent, frame by frame."""
    samples: list[list[Any]] = [[] for _ in wanted]
    for frame in sorted({frame for clip in wanted for frame in clip.frames[:most_frames]}):
        bpy.context.scene.frame_set(frame)
        for clip, matrices in zip(wanted, samples, strict=True):
            if frame in clip.frames[:most_frames]:
                matrices.extend(_local(*track) for track in clip.tracks)
    return samples


def _local(joint: Joint, parent: Joint | None) -> Any:
    item, bone = joint
    if bone and parent:  # Within one armature, whatever its own scale.
        bones = item.pose.bones
        above = bones[parent[1]].matrix if parent[1] else Matrix()
        return above.inverted_safe() @ bones[bone].matrix
    return (world_matrix(parent).inverted_safe() if parent else Matrix()) @ world_matrix(joint)


def timing(clip: Clip) -> Message:
    render = bpy.context.scene.render
    return {"first_frame": clip.frames.start, "frame_rate": render.fps / render.fps_base}
