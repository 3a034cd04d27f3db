// A real server, a real Chromium and an agent that speaks MCP, for the tests and the benchmark.
//
// NGRAM_SPATIAL names the binary, and CHROMIUM the browser. With NGRAM_FRESH_PAGE=1 the page comes
// from its sources instead of from the binary. With NGRAM_SHOTS=<folder>, screenshots are kept.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { chromium } from "playwright-core";

export const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const { env } = process;
export const BINARY = env.NGRAM_SPATIAL ?? beside("../../../../target/debug/ngram-spatial");
/** Without a GPU, Mesa draws faster than Chromium's own software, and keeps its compiled shaders. */
const GRAPHICS = ["--use-gl=angle", "--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"];
const PATIENCE_MS = 90_000;

const scratch = mkdtempSync(join(tmpdir(), "ngram-page-"));
const servers = new Set();
let browser;
let freshPage;

/** Ends the browser and every server, and removes their folders. */
export async function tidy() {
  await (await browser)?.close();
  await Promise.all([...servers].map((server) => server.stop()));
  rmSync(scratch, { recursive: true, force: true });
}

/** A new, empty folder that goes when the tests end. */
export const folder = () => mkdtempSync(join(scratch, "data-"));

/** Runs `ngram-spatial serve` until `stop` or the end of the tests. */
export async function serve({ data = folder(), port = 0, flags = [], variables = {} } = {}) {
  const child = spawn(BINARY, ["serve", "--data-dir", data, "--port", `${port}`, ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...env, ...variables },
  });
  const exited = once(child, "exit");
  const printed = once(createInterface(child.stdout), "line");
  await Promise.race([printed, exited.then(() => assert.fail("the server did not start"))]);
  const { url, token, link } = JSON.parse(readFileSync(join(data, "instance.json"), "utf8"));
  let agent;
  let requests = 0;
  const server = {
    data,
    url,
    token,
    link,
    port: Number(new URL(url).port),
    workspace: join(data, "workspace"),
    /** A tool's whole answer: `{status, result, error}`, and its pictures as buffers. */
    async attempt(name, args = {}) {
      agent ??= connect(url, token);
      const { content } = await (await agent).callTool({ name, arguments: args });
      const pictures = content.filter(({ type }) => type === "image");
      const images = pictures.map(({ data }) => Buffer.from(data, "base64"));
      return { ...JSON.parse(content[0].text), images };
    },
    /** The result of a call that must not fail. */
    async call(name, args) {
      const { error, result } = await server.attempt(name, args);
      assert.equal(error, undefined);
      return result;
    },
    world: (command, payload = {}) => server.call("ar_world", { command, payload }),
    apply: (...operations) =>
      server.world("apply", { requestId: `r${++requests}.${child.pid}`, operations }),
    create: (...entities) =>
      server.apply(...entities.map((entity) => ({ op: "entity.create", entity }))),
    entity: async (id) => (await server.world("observe", { ids: [id] })).entities[0],
    /** `ar_blender`, waited out however long it takes. */
    async blender(command, payload) {
      let answer = await server.attempt("ar_blender", { command, payload });
      while (answer.status === "accepted") {
        const wait = { project_id: payload.project_id, wait: 25 };
        answer = await server.attempt("ar_blender", { command: "status", payload: wait });
      }
      assert.equal(answer.error, undefined);
      return answer.result;
    },
    async stop(signal = "SIGINT") {
      servers.delete(server);
      await (await agent)?.close();
      child.kill(signal);
      await exited;
    },
  };
  servers.add(server);
  return server;
}

async function connect(url, token) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  return client;
}

/**
 * Opens the server's link in a browser of its own, until the test `t` ends, and waits until the
 * world is drawn. The test fails if the page throws.
 *
 * No request leaves this machine: `page.elsewhere` lists those that tried to. `prepare` is given the
 * page before it loads, and the other options are Playwright's. Drawing without a GPU is slow, so
 * motion is reduced, and the screen gets only what a test draws on it unless the page `draws`.
 */
export async function watch(t, server, { prepare, draws, link = server.link, ...options } = {}) {
  browser ??= chromium.launch({
    executablePath:
      env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [...GRAPHICS, "--host-resolver-rules=MAP *.test 127.0.0.1"],
  });
  const context = await (await browser).newContext({
    viewport: { width: 960, height: 600 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = Object.assign(await context.newPage(), { elsewhere: [] });
  const thrown = [];
  page.on("pageerror", (error) => thrown.push(error));
  page.on("console", (line) => line.text().startsWith("THREE.") && thrown.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(
      thrown.filter((it) => !/KHR_parallel_shader_compile/.test(it)),
      [],
    );
  });
  const isLocal = ({ hostname }) => /^(127\.0\.0\.1|localhost|.*\.test)$/.test(hostname);
  await context.route(
    (url) => !isLocal(url),
    (route) => {
      page.elsewhere.push(route.request().url());
      return route.abort();
    },
  );
  if (env.NGRAM_FRESH_PAGE) await context.route("**/viewer/page/*", fromSources);
  if (!draws) await page.addInitScript(skipDrawing);
  await prepare?.(page);
  await page.goto(link);
  await drawn(page);
  return page;
}

/** Leaves out the drawing at the end of each frame on a screen. All else in a frame still runs. */
function skipDrawing() {
  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (frame) =>
    request((time) => {
      const renderer = globalThis.spatial?.view.renderer;
      if (!renderer || renderer.xr.isPresenting) return frame(time);
      const { render } = renderer;
      renderer.render = (scene) => scene.updateMatrixWorld();
      try {
        frame(time);
      } finally {
        renderer.render = render;
      }
    });
}

async function fromSources(route) {
  if (!freshPage) {
    freshPage = folder();
    execFileSync(process.execPath, [beside("../build.mjs"), beside("../src"), freshPage]);
  }
  const name = basename(new URL(route.request().url()).pathname);
  const body = gunzipSync(readFileSync(join(freshPage, `${name}.gz`)));
  const type = { js: "text/javascript", css: "text/css", svg: "image/svg+xml", html: "text/html" };
  return route.fulfill({ body, contentType: type[name.split(".").pop()] });
}

/** Waits until `check`, run in the page, gives something true, and returns that. */
export async function until(page, check, argument) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const outcome = await (page ? page.evaluate(check, argument) : check(argument));
    if (outcome) return outcome;
    assert(Date.now() < deadline, `never true: ${check}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** The same, for a check that runs here. */
export const eventually = (check) => until(undefined, check);

/** Waits until the page has loaded and drawn all that it has been sent. */
export async function drawn(page) {
  await until(page, () => globalThis.spatial?.state.surroundings.value !== undefined);
  await page.evaluate(async (patience) => {
    await spatial.view.settled(patience);
    if (spatial.view.mode.value !== "desktop") return;
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  }, PATIENCE_MS);
}

/** Waits until the page has drawn the world at the revision that the server has now. */
export async function inStep(page, server) {
  const { revision } = await server.world("observe", { limit: 1 });
  await until(page, (it) => spatial.state.world.value?.revision >= it, revision);
  await drawn(page);
}

/** Where the page draws a thing's origin, in the world. */
export const placeOf = (page, id) =>
  page.evaluate((it) => spatial.things.get(it)?.matrix.elements.slice(12, 15), id);

/** Where a point of the world is on the screen. */
export const onScreen = (page, point) =>
  page.evaluate((it) => {
    const { camera, focus, renderer } = spatial.view;
    const { x, y } = focus.clone().fromArray(it).project(camera);
    const { left, top, width, height } = renderer.domElement.getBoundingClientRect();
    return { x: left + ((x + 1) / 2) * width, y: top + ((1 - y) / 2) * height };
  }, point);

/** Keeps a screenshot, if screenshots are being kept. */
export async function shot(page, name) {
  if (!env.NGRAM_SHOTS) return;
  mkdirSync(env.NGRAM_SHOTS, { recursive: true });
  await page.evaluate(() => {
    const { renderer, scene, camera } = globalThis.spatial?.view ?? {};
    if (renderer && !renderer.xr.isPresenting) renderer.render(scene, camera);
  });
  await page.screenshot({ path: join(env.NGRAM_SHOTS, `${name}.png`) });
}
