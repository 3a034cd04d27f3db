"""The worker's main loop: one request at a time, until the host hangs up."""

import json
import linecache
import os
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

import bpy
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from . import diagnosis, files, inspection, reference, rendering, scene
from .arrays import Sheet
from .channel import Channel, Message, quiet
from .publishing import Memory, Publication
from .watch import Watch


class Worker:
    """Has one method for each kind of request. What it returns is the job's result."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._globals: dict[str, Any] = {}
        self._scripts_run = 0
        self._folder = Path.cwd()
        self._watch = Watch()
        self._memory = Memory()
        self._scene: object = None

    def open(
        self,
        blend: str | None,
        origin: str | None,
        folder: str,
        scratch: str,
        working_copy: str,
        workspace: str,
    ) -> None:
        self._memory = Memory()
        self._globals = {"workspace": Path(workspace)}
        self._folder = Path(folder)
        os.environ.update(dict.fromkeys(["TMPDIR", "TEMP", "TMP"], scratch))
        tempfile.tempdir = bpy.context.preferences.filepaths.temporary_directory = scratch
        with quiet():
            files.load(blend, origin, working_copy)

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
            files.pack()
            self._save(blend)

    def finish(self) -> None:
        """Make the revision that ends a job."""
        self._publish()

    def publish(self) -> Message:
        """Make a revision of the scene as it is now, and return its snapshot."""
        self._publish()
        snapshot: Message = self._channel.ask("snapshot")
        return snapshot

    def render_view(self, **options: object) -> Message:
        """Render the scene as it is now, and return the record of the picture."""
        plain = {name: _plain(name, value) for name, value in options.items()}
        with quiet():
            # The picture is framed by the viewport, which only a save proves to be up to date.
            self._save(self._channel.ask("spare_file"))
            with self._watch.aside() as changes:
                rendering.render_view(self._channel, plain, changes)
        record: Message = self._channel.ask("rendered")
        return record

    def inspect(self, name: str | None, offset: int, limit: int) -> Message:
        with self._watch.aside() as changes:
            shown = scene.as_rendered(changes)
            if name is None:
                return inspection.summary(shown, offset, limit)
            return inspection.detail(name, shown)

    def api(self, name: str, offset: int, limit: int) -> Message:
        with self._watch.aside() as changes:
            return reference.look_up(name, offset, limit, changes)

    def _save(self, blend: str) -> None:
        def save() -> Any:
            files.save(blend)
            return self._channel.ask("saved", blend=blend)

        self._watch.catch_up(save)

    def _publish(self) -> None:
        draft = self._channel.ask("draft")
        with quiet(), scene.Changes() as mode:
            mode.callback(scene.set_mode, scene.set_mode("OBJECT"))
            missing = [("missing_image", "", path) for path in files.pack()]
            self._save(draft["blend"])
            dirt = self._watch.take()
            # Unless the host takes this revision, neither side can count on what the other has.
            memory, self._memory = self._memory, Memory()
            view = bpy.context.scene.session_uid, bpy.context.view_layer.name
            if dirt.unknown or view != self._scene:
                memory, self._scene = Memory(), view
            with self._watch.aside() as changes, Path(draft["arrays"]).open("wb") as file:
                described = Publication(draft, memory, dirt, Sheet(file), changes).describe()
        described["losses"] = missing + described["losses"]
        self._channel.ask("commit", **described)
        self._memory = memory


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
