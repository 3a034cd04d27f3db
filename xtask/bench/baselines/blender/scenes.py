"""The scenes that both sides build. Each has a mesh object "target" in the material "paint0"."""

import math
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

Colour = tuple[float, float, float, float]

PALETTE: tuple[Colour, ...] = (
    (0.80, 0.15, 0.10, 1.0),
    (0.10, 0.45, 0.80, 1.0),
    (0.90, 0.70, 0.25, 1.0),
    (0.15, 0.60, 0.25, 1.0),
    (0.75, 0.75, 0.78, 1.0),
)
TEXTURE_SIZE = 2048


def new_material(name: str, colour: Colour, metallic: float = 0.0) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = colour
    inputs["Metallic"].default_value = metallic
    inputs["Roughness"].default_value = 0.35
    return material


def new_paints() -> list[Any]:
    return [
        new_material(f"paint{index}", colour, metallic=float(index in (2, 4)))
        for index, colour in enumerate(PALETTE)
    ]


def new_textured_material() -> Any:
    """One packed PNG, which the exporter copies without re-encoding (its best case)."""
    y, x = np.mgrid[0:TEXTURE_SIZE, 0:TEXTURE_SIZE] / TEXTURE_SIZE
    grain = np.random.default_rng(1).random(x.shape) * 0.03
    tiles = (np.floor(x * 24) + np.floor(y * 24)) % 2
    shade = 0.35 + 0.2 * tiles + 0.1 * np.sin(x * 40) * np.cos(y * 31) + grain
    pixels = np.dstack([shade, shade * 0.95, shade * 0.8, np.ones_like(shade)])
    image = bpy.data.images.new("tiles", TEXTURE_SIZE, TEXTURE_SIZE)
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    image.pack()

    material = new_material("ground", PALETTE[4])
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def take_primitive(add: Callable[..., Any], *, smooth: bool, **options: Any) -> Any:
    """Run a primitive operator and keep only the mesh that it made."""
    add(**options)
    carrier = bpy.context.object
    mesh = carrier.data
    bpy.data.objects.remove(carrier)
    mesh.polygons.foreach_set("use_smooth", [smooth] * len(mesh.polygons))
    return mesh


def place(
    name: str,
    template: Any,
    material: Any,
    location: tuple[float, float, float],
) -> Any:
    """Add an object with a mesh of its own, as a script calling the operators would."""
    mesh = template.copy()
    mesh.materials.append(material)
    item = bpy.data.objects.new(name, mesh)
    item.location = location
    bpy.context.scene.collection.objects.link(item)
    return item


def subdivide(item: Any, levels: int) -> None:
    modifier = item.modifiers.new("subdivide", "SUBSURF")
    modifier.levels = modifier.render_levels = levels


def build_primitives(count: int) -> None:
    ops = bpy.ops.mesh
    templates = [
        take_primitive(
            ops.primitive_uv_sphere_add, smooth=True, segments=16, ring_count=8, radius=0.4
        ),
        take_primitive(ops.primitive_cube_add, smooth=False, size=0.7),
        take_primitive(
            ops.primitive_cylinder_add, smooth=False, vertices=16, radius=0.3, depth=0.8
        ),
    ]
    paints = new_paints()
    side = math.ceil(math.sqrt(count))
    for index in range(count):
        row, column = divmod(index, side)
        name = f"part{index}" if index else "target"
        place(name, templates[index % 3], paints[index % 5], (column, row, 0.4))


def build_heavy() -> None:
    ops = bpy.ops.mesh
    paints = new_paints()

    grid = take_primitive(
        ops.primitive_grid_add, smooth=True, x_subdivisions=64, y_subdivisions=64, size=9
    )
    terrain = place("terrain", grid, new_textured_material(), (0, 0, 0))
    subdivide(terrain, 2)
    displace = terrain.modifiers.new("displace", "DISPLACE")
    displace.texture = bpy.data.textures.new("hills", "CLOUDS")
    displace.texture.noise_scale = 1.5
    displace.strength = 0.5

    monkey = take_primitive(ops.primitive_monkey_add, smooth=True)
    for index, paint in enumerate(paints):
        angle = index * math.tau / len(paints)
        name = f"head{index}" if index else "target"
        subdivide(place(name, monkey, paint, (3 * math.sin(angle), -3 * math.cos(angle), 1.2)), 3)

    rings = place(
        "rings", take_primitive(ops.primitive_torus_add, smooth=True), paints[2], (0, 0, 0.5)
    )
    subdivide(rings, 2)
    array = rings.modifiers.new("array", "ARRAY")
    array.count = 3
    array.relative_offset_displace = (0, 0, 1.2)


def build_nodes() -> None:
    """Geometry nodes raise hills on a grid, and scatter about 1,500 rocks over them."""
    paints = new_paints()
    grid = take_primitive(
        bpy.ops.mesh.primitive_grid_add, smooth=True, x_subdivisions=96, y_subdivisions=96, size=10
    )
    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind: str, **inputs: Any) -> Any:
        made = tree.nodes.new(kind)
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, made.inputs[name])
            else:
                made.inputs[name].default_value = value
        return made.outputs

    height = node("ShaderNodeCombineXYZ", Z=node("ShaderNodeTexNoise", Scale=0.5)[0])[0]
    hills = node("GeometryNodeSetPosition", Geometry=node("NodeGroupInput")[0], Offset=height)[0]
    spots = node("GeometryNodeDistributePointsOnFaces", Mesh=hills, Density=15)
    rock = node("GeometryNodeMeshIcoSphere", Radius=0.07, Subdivisions=2)[0]
    rock = node("GeometryNodeSetMaterial", Geometry=rock, Material=paints[4])[0]
    rocks = node(
        "GeometryNodeInstanceOnPoints", Points=spots[0], Instance=rock, Rotation=spots["Rotation"]
    )[0]
    (joined,) = node("GeometryNodeJoinGeometry", Geometry=hills)
    tree.links.new(rocks, joined.node.inputs[0])
    node("NodeGroupOutput", Geometry=joined)
    place("target", grid, paints[0], (0, 0, 0)).modifiers.new("scatter", "NODES").node_group = tree


def build_rigged() -> None:
    """A figure of 21 bones and about 20,000 triangles, which waves its limbs for 48 frames."""
    paints = new_paints()
    limbs = [
        ((0, 0, 0.9), (0, 0, 0.17), 5),
        *(((side * 0.1, 0, 1.4), (side * 0.17, 0, -0.03), 4) for side in (-1, 1)),
        *(((side * 0.1, 0, 0.9), (side * 0.02, 0, -0.22), 4) for side in (-1, 1)),
    ]
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    bones = rig.data.edit_bones
    bones.remove(bones[0])
    for start, step, count in limbs:
        parent = bones[0] if bones else None
        for index in range(count):
            bone = bones.new("bone")
            bone.head, bone.tail = (np.add(start, np.multiply(step, index + n)) for n in (0, 1))
            bone.parent, parent = parent, bone
    bpy.ops.object.mode_set(mode="OBJECT")

    ball = take_primitive(bpy.ops.mesh.primitive_uv_sphere_add, smooth=True, radius=0.12)
    middles = np.array([(bone.head_local + bone.tail_local) / 2 for bone in rig.data.bones])
    parts = [place("part", ball, paints[0], middle) for middle in middles]
    with bpy.context.temp_override(active_object=parts[0], selected_editable_objects=parts):
        bpy.ops.object.join()
    body = parts[0]
    body.name, body.parent = "target", rig
    groups = [body.vertex_groups.new(name=bone.name) for bone in rig.data.bones]
    for vertex in body.data.vertices:
        distances = np.linalg.norm(middles - middles[0] - vertex.co, axis=1)
        for nearest in distances.argsort()[:3]:
            groups[nearest].add([vertex.index], min(0.05 / distances[nearest], 1), "REPLACE")
    body.modifiers.new("skin", "ARMATURE").object = rig

    for frame in range(1, 50, 8):
        for index, bone in enumerate(rig.pose.bones):
            bone.rotation_quaternion = (1, 0.08 * math.sin(frame / 8 + index), 0, 0)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    bpy.context.scene.frame_set(1)


SCENES: dict[str, Callable[[], None]] = {
    "small": lambda: build_primitives(10),
    "many": lambda: build_primitives(1000),
    "heavy": build_heavy,
    "nodes": build_nodes,
    "rigged": build_rigged,
}


def build(scene: str) -> None:
    """Fill an empty scene."""
    SCENES[scene]()
    for template in [mesh for mesh in bpy.data.meshes if mesh.users == 0]:
        bpy.data.meshes.remove(template)
    bpy.context.view_layer.update()
