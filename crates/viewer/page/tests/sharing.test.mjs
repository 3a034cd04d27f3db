// Each rule of view sharing, as the person and the agent meet it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, inStep, serve, shot, until, watch } from "./harness.mjs";
import { inspect } from "./pixels.mjs";

const SMALL = { viewport: { width: 800, height: 400 } };
const BALL = {
  id: "ball",
  geometry: { shape: "sphere", size: [0.6, 0.6, 0.6] },
  material: { color: "#ff0000", metalness: 0, roughness: 1 },
  transform: { position: [4, 1, 0] },
};
const TARGETED = { options: { target: "ball", size: 256 } };

const capture = (server, args = {}) => server.attempt("ar_request_capture", args);
const button = (page) => page.getByRole("button", { name: "View sharing", exact: true });
const context = async (server) => (await server.call("ar_inspect_surface")).liveContext;

async function toggle(page, on) {
  await button(page).click();
  await until(page, (it) => spatial.state.sharing.value.on === it, on);
}

async function lookAtBall(page, server) {
  await inStep(page, server);
  await page.evaluate(() => {
    const { camera, focus } = spatial.view;
    camera.position.set(4, 1, 2);
    camera.lookAt(focus.set(4, 1, 0));
    spatial.view.invalidate();
  });
}

test("sharing is off while someone watches, until they turn it on, and is remembered", async (t) => {
  const server = await serve();
  await server.create(BALL);
  assert.equal((await capture(server, TARGETED)).images.length, 1, "with nobody there");

  const page = await watch(t, server, SMALL);
  for (const args of [{}, TARGETED]) {
    const { error, images } = await capture(server, args);
    assert.match(error.message, /view sharing is off/);
    assert.deepEqual(images, []);
  }
  await until(page, () => spatial.state.sharing.value.requested);
  await shot(page, "sharing-requested");
  assert.equal((await context(server)).scene.vision.enabled, false);

  await toggle(page, true);
  assert.equal(await page.evaluate(() => spatial.state.sharing.value.requested), false);
  assert.equal((await capture(server, TARGETED)).images.length, 1);
  await server.stop();
  const again = await serve({ data: server.data, port: server.port });
  await eventually(async () => (await context(again)).surface.mode === "desktop");
  assert.equal((await capture(again, TARGETED)).images.length, 1);

  await toggle(page, false);
  await page.close();
  await again.stop();
  const alone = await serve({ data: server.data });
  assert.match((await capture(alone, TARGETED)).error.message, /open the viewer/);
});

test("a capture with no options is the person's own view, which the context tells of", async (t) => {
  const server = await serve();
  await server.create(BALL);
  const page = await watch(t, server, SMALL);
  await toggle(page, true);
  await lookAtBall(page, server);

  const { result, images } = await capture(server);
  assert.equal(result.physicalCamera, false);
  assert.deepEqual(result.cameras[0].position, [4, 1, 2]);
  const { width, height, middle } = await inspect(page, images[0]);
  assert.deepEqual([width, height], [1024, 512]);
  assert(middle[0] > middle[1] + 60, `${middle} is red`);
  await until(page, () => spatial.state.journal.value.some(({ pictures }) => pictures.length));
  await shot(page, "sharing-on");

  await eventually(async () => (await context(server)).user.position.x === 4);
  const clay = await capture(server, { options: { style: "clay", size: 256 } });
  assert.deepEqual(clay.result.cameras[0].position, [4, 1, 2]);
  await capture(server, { options: { target: "ball", views: ["top"], size: 256 } });
  const after = await page.evaluate(() => spatial.view.viewpoint().position);
  assert(Math.hypot(after[0] - 4, after[1] - 1, after[2] - 2) < 1e-6);
});

test("turning sharing off, or Stop, cancels a capture that is pending", async (t) => {
  const server = await serve();
  const page = await watch(t, server, SMALL);
  await page.evaluate(() => {
    spatial.view.track(new Promise(() => {}));
  });
  const enders = [() => page.keyboard.press("Escape"), () => toggle(page, false)];
  await toggle(page, true);
  for (const [begun, end] of enders.entries()) {
    const pending = capture(server);
    await until(page, (it) => spatial.state.sharing.value.captures > it, begun);
    await end();
    const { error, images } = await pending;
    assert.equal(error.code, "cancelled");
    assert.deepEqual(images, []);
  }
});

test("Share view gives the agent one view while sharing is off", async (t) => {
  const server = await serve();
  await server.create(BALL);
  const page = await watch(t, server, SMALL);
  await lookAtBall(page, server);
  await page.getByRole("button", { name: "Share view", exact: true }).click();
  await until(page, () => spatial.state.notices.value.length);
  await shot(page, "sharing-once");

  assert.equal((await capture(server, TARGETED)).status, "failed");
  const { middle } = await inspect(page, (await capture(server)).images[0]);
  assert(middle[0] > middle[1] + 60, `${middle} is red`);
  assert.equal((await capture(server)).status, "failed");
});
