"""What is known of each object, so that a revision asks Blender only about those that changed."""

from typing import Any

import bpy

from . import motion, scene
from .motion import Joint
from .watch import Dirt

# Modifiers that read no other object's mesh, and make no instances.
_SELF_CONTAINED = {
    *("ARMATURE", "BEVEL", "CAST", "DECIMATE", "DISPLACE", "EDGE_SPLIT", "MASK", "MIRROR"),
    *("MULTIRES", "REMESH", "SCREW", "SIMPLE_DEFORM", "SKIN", "SMOOTH", "SOLIDIFY", "SUBSURF"),
    *("TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME"),
}


class Member:
    """One object, until it is edited or its shape changes."""

    def __init__(self, item: Any) -> None:
        modifiers = item.modifiers[:]
        self.item = item
        self.uid: int = item.session_uid
        self.name: str = item.name
        self.type: str = item.type
        self.extras = scene.extras(item)
        self.parent = item.parent
        self.is_seen: bool = item.visible_camera
        self.is_animated = item.animation_data is not None
        self.has_hair = any(it.settings.render_type == "PATH" for it in item.particle_systems)
        self.armature = getattr(motion.armature_modifier(item), "object", None)
        instances = item.instance_type != "NONE" or any(
            it.type in {"NODES", "PARTICLE_SYSTEM"} for it in modifiers
        )
        # All that it shows is its own mesh, if it has one.
        self.is_simple = not instances and self.type in {
            "MESH",
            "EMPTY",
            "ARMATURE",
            "LIGHT",
            "CAMERA",
        }
        self.reads_others = instances or not all(map(_is_self_contained, modifiers))
        self.renders_otherwise = bool(scene.render_settings(item))
        # The graph does not follow a modifier that is off in the viewport.
        self.is_unwatched = any(it.show_render and not it.show_viewport for it in modifiers)
        # Those of its evaluated mesh, once that has been seen.
        self.materials: tuple[Any, ...] | None = None


def update(known: dict[int, Member], dirt: Dirt) -> dict[int, Member]:
    """Every object of the file by `session_uid`."""
    stale = dirt.edited | dirt.reshaped
    members = {}
    for item in bpy.data.objects:
        uid = item.session_uid
        members[uid] = member = known[uid] if uid in known and uid not in stale else Member(item)
        if member.is_unwatched:
            dirt.reshaped.add(uid)
    return members


def family(shown: dict[Any, Member]) -> dict[Joint, Joint | None]:
    """Every object and bone that becomes a node, with the nearest such above it."""
    parents: dict[Joint, Joint | None] = {}
    for item, member in shown.items():
        parents[item, ""] = member.parent and _above(item, shown)
    for item in (item for item, member in shown.items() if member.type == "ARMATURE"):
        for bone in item.pose.bones:
            parents[item, bone.name] = item, bone.parent.name if bone.parent else ""
    return parents


def _above(item: Any, shown: dict[Any, Member]) -> Joint | None:
    while item.parent and item.parent not in shown:
        item = item.parent
    parent = item.parent
    on_bone = parent and item.parent_type == "BONE" and parent.pose
    bone = item.parent_bone if on_bone and item.parent_bone in parent.pose.bones else ""
    return (parent, bone) if parent else None


def _is_self_contained(modifier: Any) -> bool:
    if modifier.type == "ARRAY":
        return not (modifier.start_cap or modifier.end_cap)
    return modifier.type in _SELF_CONTAINED
