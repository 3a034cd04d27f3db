"""Opening and saving a project."""

import itertools
from collections.abc import Iterator
from typing import Any

import bpy

from . import scene

# Marks a data-block that has a fake user only so that it is saved.
_KEPT = "ngram_kept"


def load(blend: str | None, origin: str | None, working_copy: str) -> None:
    """Open a file, which may be a copy of one in `origin`, or else empty the factory scene."""
    if blend is None:
        data = bpy.data
        data.batch_remove([*data.objects, *data.meshes, *data.lights, *data.cameras])
    else:
        bpy.ops.wm.open_mainfile(filepath=blend, load_ui=False, use_scripts=False)
    if origin is not None:
        _rebase(origin)
    for block in _worth_keeping():
        if _KEPT in block:
            _release(block)
    # A script that saves "the current file" must not overwrite the revision that it started from.
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=working_copy, check_existing=False, compress=False)


def _rebase(origin: str) -> None:
    """Make relative paths lead where they did before the file was copied."""
    data = bpy.data
    for library in [it for it in data.libraries if it.filepath.startswith("//") and not it.parent]:
        library.filepath = bpy.path.abspath(library.filepath, start=origin)
        library.reload()
    for block in [*data.images, *data.fonts, *data.sounds, *data.volumes, *data.cache_files]:
        if block.filepath.startswith("//") and not block.library:
            block.filepath = bpy.path.abspath(block.filepath, start=origin)


def pack() -> list[str]:
    """Take every outside file in. Returns the paths of images that cannot be found."""
    for image in bpy.data.images:
        # `pack_all` would keep the image and lose the pixels that were painted on it.
        if image.is_dirty and image.type not in {"RENDER_RESULT", "COMPOSITING"}:
            image.pack()
    data = bpy.data
    blocks = itertools.chain(data.images, data.fonts, data.sounds, data.volumes)
    if all(block.packed_file or not block.filepath for block in blocks):
        return []
    try:
        bpy.ops.file.pack_all()
    except RuntimeError:  # It has packed everything else by then.
        files = (image for image in bpy.data.images if image.source in {"FILE", "TILED"})
        return [image.filepath for image in files if not image.packed_files]
    return []


def save(path: str) -> None:
    """Write a copy of the project, with the unused materials and such that Blender would drop."""
    with scene.Changes() as changes:
        for block in _worth_keeping():
            if not block.users and not block.library:
                block[_KEPT] = block.use_fake_user = True
                changes.callback(_release, block)
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True, check_existing=False, compress=False)


def _worth_keeping() -> Iterator[Any]:
    """Not meshes: each deleted object would leave its own in the file for ever."""
    data = bpy.data
    images = (image for image in data.images if image.source != "VIEWER")
    return itertools.chain(
        data.materials, images, data.node_groups, data.textures, data.actions, data.worlds
    )


def _release(block: Any) -> None:
    block.use_fake_user = False
    del block[_KEPT]
