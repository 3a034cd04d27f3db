"""The first code that a worker runs, given on its command line.

It separates the conversation with the host from the log, then loads the `ngram_worker` package
from the host's first message, so that no source file has to exist on disk.
"""

import json
import os
import sys
import traceback
import types


def bootstrap() -> None:
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # From here on, scripts read nothing on stdin, and both stdout and stderr are the log.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    boot = json.loads(requests.readline())
    # Whatever Blender printed while starting lies before this line, and the host skips it.
    replies.write(f"\n{boot['marker']}\n".encode())
    replies.flush()

    for name, source in boot["modules"]:
        module = sys.modules[name] = types.ModuleType(name)
        module.__package__ = "ngram_worker"
        exec(compile(source, f"<{name}>", "exec"), module.__dict__)
    sys.modules["ngram_worker.jobs"].serve(requests, replies, boot["marker"])


try:
    bootstrap()
except BaseException:
    traceback.print_exc()
finally:
    # An orderly shutdown of `bpy` can hang, and there is nothing left to save.
    os._exit(1)
