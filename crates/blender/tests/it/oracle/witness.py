"""What Blender's exporter makes of a saved file, in a Blender that has seen none of its edits."""

import bpy


def export(blend: str, glb: str) -> None:
    bpy.ops.wm.open_mainfile(filepath=blend)
    for item in bpy.data.objects:
        for modifier in item.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type == "SUBSURF":
                modifier.levels = modifier.render_levels
    bpy.ops.export_scene.gltf(
        filepath=glb,
        use_renderable=True,
        export_apply=True,
        export_extras=True,
        export_current_frame=True,
        export_rest_position_armature=False,
    )
