"""The worker's main loop: one request at a time, until the host hangs up."""

import json
import linecache
import os
from pathlib import Path
from typing import Any, BinaryIO

import bpy
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from . import diagnosis, publishing, rendering, scene
from .channel import Channel, Message, quiet


class Worker:
    """Has one method for each kind of request. What it returns is the job's result."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._globals: dict[str, Any] = {}
        self._scripts_run = 0
        self._folder = Path.cwd()

    def open(
        self, blend: str | None, origin: str | None, working_copy: str, workspace: str
    ) -> None:
        self._globals["workspace"] = Path(workspace)
        with quiet():
            scene.load(blend, origin, working_copy)

    def run(self, source: str) -> object:
        self._scripts_run += 1
        name = f"{diagnosis.SCRIPT_PREFIX}{self._scripts_run}>"
        # Split as the compiler does: `splitlines` would also break at form feeds and the like.
        lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[name] = (len(source), None, lines, name)
        self._globals.update(
            __name__="__main__",
            bpy=bpy,
            publish=self.publish,
            render_view=self.render_view,
            result=None,
        )
        os.chdir(self._folder)
        exec(compile(source, name, "exec"), self._globals)
        scene.set_mode("OBJECT")  # So that every script starts alike.
        return self._globals.get("result")

    def save(self, blend: str) -> None:
        with quiet():
            publishing.save(blend)

    def publish(self) -> Message:
        """Make a revision of the scene as it is now, and return its snapshot."""
        return publishing.publish(self._channel)

    def render_view(self, **options: object) -> Message:
        """Render the scene as it is now, and return the record of the picture."""
        plain = {name: _plain(name, value) for name, value in options.items()}
        return rendering.render_view(self._channel, plain)


def _plain(name: str, option: object) -> object:
    """An option as JSON data, so that `look_at=cube.location` works."""
    try:
        return json.loads(_encode(option))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name}: {error}") from None


def _encode(value: object) -> str:
    return json.dumps(value, allow_nan=False, separators=(",", ":"), default=_as_data)


def _as_data(value: Any) -> object:
    """The values that measuring a scene gives, as the lists that they stand for."""
    if isinstance(value, Vector | Euler | Quaternion | Color | Matrix | bpy.types.bpy_prop_array):
        return list(value)
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers.
        return value.tolist()
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


def serve(requests: BinaryIO, replies: BinaryIO, marker: str) -> None:
    channel = Channel(requests, replies, marker)
    worker = Worker(channel)
    while True:
        ((method, arguments),) = channel.receive().items()
        try:
            result = getattr(worker, method)(**arguments)
        except BaseException as error:
            channel.conclude("raised", **diagnosis.describe(error))
            continue
        try:
            channel.conclude("done", json=_encode(result))
        except (TypeError, ValueError, RecursionError) as error:
            channel.conclude("unencodable", reason=str(error))
