"""The conversation with the host, one JSON object a line, and the log that runs beside it."""

import contextlib
import ctypes
import io
import json
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO

Message = dict[str, Any]

_C_LIBRARY = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)


class Channel:
    def __init__(self, requests: BinaryIO, replies: BinaryIO, marker: str) -> None:
        self._requests = requests
        self._replies = replies
        self._marker = marker.encode()
        self._log = os.dup(2)
        self._process = os.getpid()
        self._thread = threading.get_ident()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)

    def receive(self) -> Message:
        line = self._requests.readline()
        if not line:
            os._exit(0)
        message: Message = json.loads(line)
        return message

    def ask(self, question: str, /, **fields: object) -> Any:
        """Put a question to the host in the middle of a job, and wait for the answer."""
        if threading.get_ident() != self._thread:
            raise ValueError("publish() and render_view() work only on the script's own thread")
        self._send({"question": {question: fields}})
        answer = self.receive()
        if "Err" in answer:
            raise ValueError(answer["Err"])
        return answer["Ok"]

    def conclude(self, outcome: str, /, **fields: object) -> None:
        """End a request. The marker tells the host that it has read the whole log."""
        _flush()
        self._send({"outcome": {outcome: fields}})
        os.write(self._log, self._marker)

    def _send(self, message: Message) -> None:
        if os.getpid() != self._process:
            os._exit(0)  # A child that a script forked does not speak for the worker.
        line = json.dumps(message, ensure_ascii=False, allow_nan=False)
        self._replies.write(line.encode(errors="replace") + b"\n")
        self._replies.flush()


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Keep Blender's progress lines out of the log. What goes to stderr still arrives."""
    _flush()
    log, sink = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 1)
    try:
        yield
    finally:
        _flush()
        os.dup2(log, 1)
        os.close(log)
        os.close(sink)


def _flush() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream is not None and not stream.closed:
            stream.flush()
    _C_LIBRARY.fflush(None)  # Blender's own printing has a buffer too.
