"""Takes the picture that the host planned, on a throwaway copy of the scene."""

from typing import Any

import bpy

from . import scene
from .channel import Channel, Message


def render_view(channel: Channel, options: Message, changes: scene.Changes) -> None:
    if bpy.data.actions:  # A render follows the keyframes, whatever pose a script has left.
        now = bpy.context.scene
        now.frame_set(now.frame_current, subframe=now.frame_subframe)
    objects = scene.survey(scene.as_rendered(changes))
    _render(channel.ask("plan", options=options, objects=objects, spills=_spills()), changes)


def _spills() -> bool:
    """Whether a render may show something outside the bounds of the objects."""
    displaced = any(material.displacement_method != "BUMP" for material in bpy.data.materials)
    render = bpy.context.scene.render
    nodes = (node for group in bpy.data.node_groups for node in group.nodes)
    finer = render.use_simplify or any(node.type == "IS_VIEWPORT" for node in nodes)
    return bool(displaced or finer or bpy.data.particles or render.use_motion_blur)


def _render(plan: Message, changes: scene.Changes) -> None:
    # The copy shares its objects with the original, and has settings of its own.
    stage = changes.create(bpy.data.scenes, bpy.context.scene.copy())
    layer = stage.view_layers[bpy.context.view_layer.name]
    for other in stage.view_layers:
        other.use = other == layer
    stage.timeline_markers.clear()  # A marker can switch the camera.

    objects = {item.name: item for item in stage.objects}
    for name in plan["hide"]:
        changes.set(objects[name], "hide_render", True)
    for name in plan["reveal"]:
        changes.set(objects[name], "hide_render", False)
        if name not in stage.collection.objects:
            stage.collection.objects.link(objects[name])

    stage.camera = _camera(plan["camera"], objects, stage, changes)
    if plan["studio"]:
        _light(plan["studio"], stage, changes)
    if plan["clay"]:
        layer.material_override = _clay(plan["clay"], changes)
    _configure(plan, stage)

    images = set(bpy.data.images)
    changes.callback(lambda: bpy.data.batch_remove(set(bpy.data.images) - images))
    bpy.ops.render.render(scene=stage.name)
    # Unlike the scene's output path, this one is taken literally: `{` and `#` mean nothing.
    picture = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    picture.save_render(plan["path"], scene=stage)


def _place(data: Any, pose: Message | None, stage: Any, changes: scene.Changes) -> Any:
    item = changes.create(bpy.data.objects, bpy.data.objects.new(data.name, data))
    stage.collection.objects.link(item)
    if pose:
        item.location, item.rotation_euler = pose["position"], pose["euler"]
    return item


def _camera(plan: Message, objects: dict[str, Any], stage: Any, changes: scene.Changes) -> Any:
    authored = objects.get(plan["authored"])
    lens = authored.data.copy() if authored else bpy.data.cameras.new("Review camera")
    changes.create(bpy.data.cameras, lens).animation_data_clear()
    for name, value in plan["settings"].items():
        if value is not None:
            setattr(lens, name, value)
    camera = _place(lens, plan["pose"], stage, changes)
    if authored and not plan["pose"]:
        camera.matrix_world = authored.matrix_world
    return camera


def _light(studio: Message, stage: Any, changes: scene.Changes) -> None:
    stage.world = changes.create(bpy.data.worlds, bpy.data.worlds.new("Review world"))
    _shade(stage.world, "BACKGROUND", studio["backdrop"])
    for light in studio["lights"]:
        lamp = changes.create(bpy.data.lights, bpy.data.lights.new("Review light", "AREA"))
        lamp.shape, lamp.energy, lamp.size = "DISK", light["watts"], light["diameter"]
        _place(lamp, light["pose"], stage, changes)


def _clay(inputs: Message, changes: scene.Changes) -> Any:
    material = changes.create(bpy.data.materials, bpy.data.materials.new("Review clay"))
    _shade(material, "BSDF_PRINCIPLED", inputs)
    return material


def _shade(owner: Any, shader_type: str, inputs: Message) -> None:
    owner.use_nodes = True
    shader = next(node for node in owner.node_tree.nodes if node.type == shader_type)
    for name, value in inputs.items():
        shader.inputs[name].default_value = value


def _configure(plan: Message, stage: Any) -> None:
    import _cycles  # type: ignore[import-not-found]

    stage.animation_data_clear()  # Keyframes on the scene's settings would override these.
    render, cycles, output = stage.render, stage.cycles, stage.render.image_settings
    render.engine, cycles.device = "CYCLES", "CPU"
    render.resolution_x, render.resolution_y = plan["width"], plan["height"]
    render.resolution_percentage = 100
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    render.film_transparent = render.use_compositing = render.use_sequencer = False
    render.use_stamp = render.use_crop_to_border = render.use_multiview = False
    render.use_border = plan["border"] is not None
    for name, value in (plan["border"] or {}).items():
        setattr(render, f"border_{name}", value)
    render.use_persistent_data = False

    cycles.use_layer_samples, cycles.use_adaptive_sampling, cycles.time_limit = "IGNORE", True, 0
    for name, value in plan["cycles"].items():
        setattr(cycles, name, value)
    cycles.use_denoising = _cycles.with_openimagedenoise  # Some distributions build without it.
    if cycles.use_denoising:
        cycles.denoiser, cycles.denoising_use_gpu = "OPENIMAGEDENOISE", False

    if hasattr(output, "media_type"):  # Since Blender 5.0 it limits the choice of formats.
        output.media_type = "IMAGE"
    output.file_format, output.color_mode, output.color_depth = "PNG", "RGB", "8"
    output.compression = 0
