// One round of the page's benchmark. Prints its figures as a JSON array.
import { setTimeout as sleep } from "node:timers/promises";
import { drawn, serve, tidy, until, watch } from "./drive.mjs";

const EDITS = 15;
const SECONDS = 3;
const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];
const now = () => performance.timeOrigin + performance.now();

const grid = (count, more) =>
  Array.from({ length: count }, (_, index) => ({
    id: `box${index}`,
    geometry: { size: [0.05, 0.05, 0.05] },
    transform: { position: [(index % 100) * 0.1 - 5, 0.5, Math.floor(index / 100) * -0.1] },
    ...more,
  }));

/** Notes, in the page, when news comes and when the GPU has finished each frame. */
function instrument() {
  globalThis.times = { frames: [] };
  const now = () => performance.timeOrigin + performance.now();
  const hook = ({ view, link }) => {
    link.listen(({ type }) => {
      if (type === "update") times.news ??= now();
    });
    view.scene.onAfterRender = () => {
      const [gl, pixel] = [view.renderer.getContext(), new Uint8Array(4)];
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      if (view.scene.visible && !view.loading.value) times.frames.push(now());
    };
  };
  Object.defineProperty(globalThis, "spatial", {
    configurable: true,
    set(value) {
      Object.defineProperty(globalThis, "spatial", { value });
      hook(value);
    },
  });
}

async function open(entities) {
  const server = await serve();
  for (let at = 0; at < entities.length; at += 4000) {
    await server.create(...entities.slice(at, at + 4000));
  }
  const [sizes, endings] = [[], []];
  const prepare = (page) => {
    page.on("requestfinished", (request) => sizes.push(request.sizes()));
    return page.addInitScript(instrument);
  };
  const page = await watch({ after: (end) => endings.push(end) }, server, { prepare, draws: true });
  return {
    server,
    page,
    bytes: (await Promise.all(sizes)).reduce((sum, it) => sum + it.responseBodySize, 0),
    first: await until(page, () => times.frames[0] - performance.timeOrigin),
    calls: await page.evaluate(() => spatial.view.renderer.info.render.calls),
    close: () => Promise.all([server.stop(), ...endings.map((end) => end())]),
  };
}

/** The medians of the time from calling `apply` to the page's hearing of it, and to its frame. */
async function edit({ server, page }, count) {
  const [heard, shown] = [[], []];
  for (let index = 0; index < count; index++) {
    await sleep(300);
    await drawn(page);
    await page.evaluate(() => Object.assign(times, { news: undefined, frames: [] }));
    const began = now();
    const material = { color: index % 2 ? "#ff0000" : "#00ff00" };
    await server.apply({ op: "entity.patch", id: "box0", patch: { material } });
    shown.push((await until(page, () => times.frames.find((it) => it > times.news))) - began);
    heard.push((await page.evaluate(() => times.news)) - began);
  }
  return [median(heard), median(shown)];
}

const frameTime = (page) =>
  page.evaluate(() => {
    const began = performance.now();
    for (let count = 0; count < 5; count++) {
      spatial.view.renderer.render(spatial.view.scene, spatial.view.camera);
    }
    return (performance.now() - began) / 5;
  });

/** With drawing stopped, so that the stage sends all that it would to a page that keeps up. */
async function traffic({ server, page }) {
  await page.evaluate(() => spatial.view.renderer.setAnimationLoop(null));
  await server.world("clear");
  await server.create(...grid(500, { physics: { gravity: [0, 1, 0] } }));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await sleep(500);
  let bytes = 0;
  devtools.on("Network.webSocketFrameReceived", ({ response: { opcode, payloadData } }) => {
    bytes += Buffer.byteLength(payloadData, opcode === 2 ? "base64" : "utf8");
  });
  await sleep(1000 * SECONDS);
  return bytes / SECONDS;
}

try {
  const small = await open(grid(20));
  const figures = [small.bytes / 1000, small.first, await frameTime(small.page)];
  figures.push(...(await edit(small, EDITS)), (await traffic(small)) / 1000);
  await small.close();
  const large = await open(grid(20_000));
  figures.push(large.first, (await edit(large, 5))[0], large.calls - small.calls);
  console.log(JSON.stringify(figures));
} finally {
  await tidy();
}
