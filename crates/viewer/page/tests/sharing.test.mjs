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

test("a person who looks at a ball", async (t) => {
  const server = await serve();
  await server.create(BALL);
  const page = await watch(t, server, SMALL);
  await inStep(page, server);
  await page.evaluate(() => {
    const { camera, focus } = spatial.view;
    camera.position.set(4, 1, 2);
    camera.lookAt(focus.set(4, 1, 0));
    spatial.view.invalidate();
  });

  await t.test("Share view gives the agent one view while sharing is off", async () => {
    await page.getByRole("button", { name: "Share view", exact: true }).click();
    await until(page, () => spatial.state.notices.value.length);
    await shot(page, "sharing-once");

    assert.equal((await capture(server, TARGETED)).status, "failed");
    const { middle } = await inspect(page, (await capture(server)).images[0]);
    assert(middle[0] > middle[1] + 60, `${middle} is red`);
    assert.equal((await capture(server)).status, "failed");
  });

  await t.test(
    "a capture with no options is the person's own view, which the context tells of",
    async () => {
      await toggle(page, true);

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
    },
  );

  await t.test("their view has the edit that was made just before", async () => {
    await server.apply({
      op: "entity.patch",
      id: "ball",
      patch: { material: { color: "#0000ff" } },
    });
    const { middle } = await inspect(page, (await capture(server)).images[0]);
    assert(middle[2] > middle[0] + 60, `${middle} is blue`);
  });

  await t.test("turning sharing off, or Stop, cancels a capture that is pending", async () => {
    await page.evaluate(() => {
      spatial.view.track(new Promise(() => {}));
    });
    const stop = () => page.keyboard.press("Escape");
    // The second Stop finds the world paused already.
    for (const end of [stop, stop, () => toggle(page, false)]) {
      const begun = await page.evaluate(() => spatial.state.sharing.value.captures);
      const pending = capture(server);
      await until(page, (it) => spatial.state.sharing.value.captures > it, begun);
      await end();
      const { error, images } = await pending;
      assert.equal(error.code, "cancelled");
      assert.deepEqual(images, []);
    }
  });
});
