"""Baseline: tool calls relayed from Python, through a Node gateway, to a surface and back.

`agent.py calls` prints the calls' times as JSON.
`agent.py idle <count>` prints the MiB that agent and gateway hold with that many surfaces.
"""

import asyncio
import contextlib
import itertools
import json
import os
import statistics
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path

from aiohttp import web

WARM_UP, IN_TURN, LANES, CALLS_PER_LANE = 3000, 5000, 64, 500


class Bridge:
    """Sends actions to the newest surface, and matches their receipts."""

    def __init__(self) -> None:
        self.socket = web.WebSocketResponse(compress=False)
        self.session = ""
        self.pending: dict[str, asyncio.Future[object]] = {}
        self.ids = itertools.count()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        await self.socket.prepare(request)
        async for message in self.socket:
            event = json.loads(message.data)
            if event["type"] == "event:shell_ready":
                self.session = event["sessionId"]
                await self.socket.send_json({"type": "action:spawn", "sessionId": self.session})
            else:
                self.pending.pop(event["completedActionId"]).set_result(event)
        return self.socket

    async def lane(self, count: int) -> float:
        """Makes `count` calls one after another, and returns their median time in microseconds."""
        times = []
        for _ in range(count):
            start = time.perf_counter()
            action_id = f"a{next(self.ids)}"
            receipt = self.pending[action_id] = asyncio.get_running_loop().create_future()
            action = {
                "type": "action:spawn_object",
                "timestamp": int(time.time() * 1000),
                "sessionId": self.session,
                "actionId": action_id,
                "objectId": "cube-1",
                "shape": "cube",
                "color": "#8899ff",
                "position": "front",
                "size": 0.3,
                "physics": True,
            }
            await self.socket.send_json(action)
            await receipt
            times.append((time.perf_counter() - start) * 1e6)
        return statistics.median(times)

    async def time_calls(self) -> dict[str, float]:
        await self.lane(WARM_UP)
        in_turn = await self.lane(IN_TURN)
        start = time.perf_counter()
        await asyncio.gather(*(self.lane(CALLS_PER_LANE) for _ in range(LANES)))
        at_once = (time.perf_counter() - start) * 1e6 / (LANES * CALLS_PER_LANE)
        return {"inTurnUs": in_turn, "atOnceUs": at_once}


@contextlib.asynccontextmanager
async def node(script: str, *arguments: object) -> AsyncIterator[tuple[int, int]]:
    """Runs a script of this folder. Gives its process id, and the number that it prints."""
    path = Path(__file__).with_name(script)
    child = await asyncio.create_subprocess_exec(
        "node", path, *map(str, arguments), stdout=asyncio.subprocess.PIPE
    )
    try:
        assert child.stdout
        yield child.pid, int(await child.stdout.readline())
    finally:
        with contextlib.suppress(ProcessLookupError):
            child.terminate()
        await child.wait()


def resident_mib(pid: int) -> float:
    _, rest = Path(f"/proc/{pid}/status").read_text().split("VmRSS:")
    return int(rest.split()[0]) / 1024


async def main(mode: str, surfaces: str = "1") -> None:
    bridge, app = Bridge(), web.Application()
    app.router.add_get("/", bridge.serve)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    async with (
        asyncio.timeout(300),
        node("gateway.mjs", runner.addresses[0][1]) as (gateway, port),
        node("surface.mjs", f"ws://127.0.0.1:{port}/", surfaces),
    ):
        if mode == "calls":
            print(json.dumps(await bridge.time_calls()))
        else:
            await asyncio.sleep(1)
            print(resident_mib(os.getpid()) + resident_mib(gateway))
    await runner.cleanup()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
