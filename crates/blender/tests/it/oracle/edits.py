"""A scene with one of everything, and edits to it. Each edit can follow any other."""

import random
from collections.abc import Callable
from typing import Any

import bmesh
import bpy
from mathutils import Matrix

dice = random.Random()
objects, materials = bpy.data.objects, bpy.data.materials
EDITS: dict[str, Callable[[], object]] = {}


def some() -> float:
    return dice.uniform(0.2, 0.8)


def add(name: str, primitive: str, **options: object) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(location=(some() * 9, 0, 0), **options)
    item = bpy.context.object
    item.name = name
    item.data.materials.append(materials["Red"])
    return item


def shader(name: str) -> Any:
    return materials[name].node_tree.nodes["Principled BSDF"]


def feed(name: str, socket: Any, kind: str) -> Any:
    tree = materials[name].node_tree
    node = tree.nodes.new(kind)
    tree.links.new(node.outputs[0], socket)
    return node


def start(seed: int) -> list[str]:
    """Builds the scene, and returns every edit's name in a random order."""
    dice.seed(seed)
    for name in ("Red", "Blue", "Label", "Tiled", "Daubed"):
        materials.new(name).use_nodes = True
    image = bpy.data.images.new("Pixels", 2, 2)
    image.pixels = [some() for _ in range(16)]
    feed("Label", shader("Label").inputs["Base Color"], "ShaderNodeTexImage").image = image
    tiles = feed("Tiled", shader("Tiled").inputs["Base Color"], "ShaderNodeTexImage")
    tiles.image = image
    mapping = feed("Tiled", tiles.inputs["Vector"], "ShaderNodeMapping")
    feed("Tiled", mapping.inputs["Vector"], "ShaderNodeUVMap")
    colors = feed("Daubed", shader("Daubed").inputs["Base Color"], "ShaderNodeVertexColor")
    colors.layer_name = "Daub"

    box, ball = add("Box", "cube"), add("Ball", "uv_sphere", segments=6, ring_count=4)
    box.data.materials.append(materials["Label"])
    box.data.polygons[0].material_index = 1
    box.data.uv_layers.new(name="Second")
    ball.data.shade_smooth()
    ball.parent = box
    bpy.context.scene.collection.objects.link(objects.new("Twin", ball.data))
    cone = add("Cone", "cone", vertices=5)
    cone.active_material = materials["Daubed"]
    cone.data.color_attributes.new("Daub", "FLOAT_COLOR", "POINT")
    soft = add("Soft", "cube")
    soft.active_material = materials["Tiled"]
    soft.modifiers.new("Smooth", "SUBSURF")
    hills = soft.modifiers.new("Hills", "DISPLACE").texture = bpy.data.textures.new("T", "BLEND")
    hills.use_color_ramp = True
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.context.object.name, bpy.context.object.data.bevel_depth = "Wire", 0.1
    bpy.context.object.data.materials.append(materials["Blue"])
    driver = add("Driven", "plane").driver_add("location", 2).driver
    objects["Driven"]["lift"] = 1.0
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = objects["Driven"], '["lift"]'
    _rig()
    return dice.sample(sorted(EDITS), len(EDITS))


def _rig() -> None:
    bpy.ops.object.armature_add(location=(0, 3, 0))
    rig = bpy.context.object
    rig.name, bone = "Rig", rig.pose.bones["Bone"]
    for frame in (1, 6):
        bone.rotation_quaternion = (1, some(), 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    arm = add("Arm", "cube")
    arm.parent = rig
    arm.vertex_groups.new(name="Bone").add([0, 1, 2, 3], 1, "REPLACE")
    arm.modifiers.new("Bend", "ARMATURE").object = rig


def soften() -> None:
    """Adds objects with enough faces to be subdivided together."""
    for name in ("Head", "Other head"):
        add(name, "monkey").modifiers.new("Smooth", "SUBSURF").render_levels = 1


def entangle() -> None:
    """Adds objects that read others, after which no object can be evaluated alone."""
    cutter = add("Cutter", "cube", size=1)
    cutter.location, cutter.hide_render = (0.9, 0.8, 0.7), True
    cutter.modifiers.new("Round", "SUBSURF").levels = 0
    cut = add("Cut", "cube")
    cut.location = 0, 0, 0
    cut.modifiers.new("Hole", "BOOLEAN").object = cutter

    tree = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    for side, kind in (("OUTPUT", "Geometry"), ("INPUT", "Geometry"), ("INPUT", "Vector")):
        tree.interface.new_socket(kind, in_out=side, socket_type=f"NodeSocket{kind}")
    given, lift, done = map(
        tree.nodes.new, ("NodeGroupInput", "GeometryNodeSetPosition", "NodeGroupOutput")
    )
    tree.links.new(given.outputs[0], lift.inputs[0])
    tree.links.new(given.outputs[1], lift.inputs["Offset"])
    tree.links.new(lift.outputs[0], done.inputs[0])
    add("Lifted", "plane").modifiers.new("Lift", "NODES").node_group = tree

    kit = bpy.data.collections.new("Kit")
    kit.objects.link(objects["Soft"])
    bpy.ops.object.collection_instance_add(collection="Kit", location=(0, -4, 0))


def mesh(name: str = "Box") -> Any:
    return objects[name].data


def jiggle(collection: Any, field: str, width: int) -> None:
    values = [0.0] * (len(collection) * width)
    collection.foreach_get(field, values)
    collection.foreach_set(field, [value + some() / 20 for value in values])


def toggle(owner: Any, field: str) -> None:
    setattr(owner, field, not getattr(owner, field))


def poke() -> None:
    edited = bmesh.new()
    edited.from_mesh(mesh("Ball"))
    bmesh.ops.poke(edited, faces=edited.faces[:1])
    edited.to_mesh(mesh("Ball"))


def extrude_in_edit_mode() -> None:
    bpy.context.view_layer.objects.active = objects["Cone"]
    bpy.ops.object.mode_set(mode="EDIT")
    next(iter(bmesh.from_edit_mesh(mesh("Cone")).verts)).co.z -= some()


def come_and_go() -> None:
    if "Guest" in objects:
        objects.remove(objects["Guest"])
    else:
        add("Guest", "ico_sphere", subdivisions=1).parent = objects["Ball"]


def repaint_and_pack() -> None:
    bpy.data.images["Pixels"].pixels[4] = some()
    bpy.data.images["Pixels"].pack()


def behind_a_frame_change() -> None:
    mesh().vertices[1].co.x += some()
    bpy.context.scene.frame_set(dice.randint(1, 6))


def behind_cleared_handlers() -> None:
    bpy.app.handlers.depsgraph_update_post.clear()
    objects["Soft"].modifiers["Hills"].strength = some()
    bpy.context.view_layer.update()


def while_hidden() -> None:
    toggle(objects["Cone"], "hide_viewport")
    bpy.context.view_layer.update()
    mesh("Cone").vertices[0].co.y += some()
    objects["Cone"].hide_viewport = False


def behind_an_evaluation() -> None:
    objects["Ball"].location.y += some()
    mesh("Ball").update()
    bpy.context.view_layer.update()
    jiggle(mesh("Ball").vertices, "co", 3)


def key_a_bone() -> None:
    bone = objects["Rig"].pose.bones["Bone"]
    bone.rotation_quaternion = (1, 0, some(), 0)
    bone.keyframe_insert("rotation_quaternion", frame=3)


def set_node_input() -> None:
    if "Lifted" in objects:
        objects["Lifted"].modifiers["Lift"]["Socket_2"] = (0.0, 0.0, some())


def move_the_cutter() -> None:
    if "Cutter" in objects:
        objects["Cutter"].location.x = 0.5 + some() / 2


def put(owner: Callable[[], Any], field: str, value: Callable[[], object] = some) -> Any:
    return lambda: setattr(owner(), field, value())


def triple() -> list[float]:
    return [some(), some(), some()]


def red(name: str) -> Callable[[], Any]:
    return lambda: shader("Red").inputs[name]


EDITS |= {
    edit.__name__: edit
    for edit in (
        *(poke, extrude_in_edit_mode, come_and_go, repaint_and_pack, key_a_bone, set_node_input),
        *(behind_a_frame_change, behind_cleared_handlers, behind_an_evaluation, while_hidden),
        move_the_cutter,
    )
}
# Those that the dependency graph reports.
EDITS |= {
    "move a parent": put(lambda: objects["Box"], "rotation_euler", triple),
    "move the rig": put(lambda: objects["Rig"], "location", triple),
    "mirror": put(lambda: objects["Twin"], "scale", lambda: (-some(), 1, 2)),
    "rename": put(lambda: mesh("Ball"), "name", lambda: str(some())),
    "move a vertex": put(lambda: mesh("Soft").vertices[2], "co", triple),
    "move a UV": put(lambda: mesh().uv_layers[0].uv[0], "vector", lambda: triple()[:2]),
    "transform a mesh": lambda: mesh("Cone").transform(Matrix.Rotation(some(), 4, "X")),
    "render level": put(lambda: objects["Soft"].modifiers[0], "render_levels", lambda: 3),
    "render only": lambda: toggle(objects["Soft"].modifiers["Hills"], "show_viewport"),
    "hide": lambda: toggle(objects["Twin"], "hide_render"),
    "assign": put(lambda: objects["Ball"], "active_material", lambda: materials["Blue"]),
    "colour": put(red("Base Color"), "default_value", lambda: [*triple(), 1]),
    "alpha": put(red("Alpha"), "default_value"),
    "metal": put(red("Metallic"), "default_value"),
    "glow": put(red("Emission Strength"), "default_value", lambda: some() * 9),
    "glass": put(red("Transmission Weight"), "default_value"),
    "coat": put(lambda: shader("Blue").inputs["Coat Weight"], "default_value"),
    "cull": lambda: toggle(materials["Red"], "use_backface_culling"),
    "tile": put(
        lambda: materials["Tiled"].node_tree.nodes["Mapping"].inputs[3], "default_value", triple
    ),
    "weigh": lambda: objects["Arm"].vertex_groups[0].add([4], some(), "REPLACE"),
}
# Those that it misses.
EDITS |= {
    "pixels": put(lambda: bpy.data.images["Pixels"], "pixels", lambda: triple()[:1] * 16),
    "driving property": lambda: objects["Driven"].__setitem__("lift", some()),
    "intend": lambda: objects["Box"].__setitem__("intended", True),
    "shade flat": lambda: [mesh("Ball").shade_flat(), mesh("Soft").shade_smooth()],
    "sharpen": lambda: [it.data.shade_flat() for it in objects if it.type == "MESH"],
    "set all locations": lambda: jiggle(objects, "location", 3),
    "set all vertices": lambda: jiggle(mesh().vertices, "co", 3),
    "set all colours": lambda: (
        mesh("Cone")
        .color_attributes[0]
        .data.foreach_set("color", [some(), some(), some(), 1] * len(mesh("Cone").vertices))
    ),
    "set all points": lambda: jiggle(mesh("Wire").splines[0].bezier_points, "co", 3),
    "set all slots": lambda: mesh().polygons.foreach_set("material_index", [1, 1, 0, 1, 0, 0]),
    "flip a face": lambda: mesh().polygons[2].flip(),
    "render another UV map": put(lambda: mesh().uv_layers[1], "active_render", lambda: True),
    "ramp": put(
        lambda: bpy.data.textures["T"].color_ramp.elements.new(0.5), "color", lambda: [0] * 4
    ),
}
