"""The part of the execution host that runs inside Blender.

It does only what needs `bpy`. Limits, defaults, geometry and the wording of errors are the host's,
which this package asks over its channel.
"""
