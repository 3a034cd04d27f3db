// In a headset, which iwer emulates.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, box, control, gap, worldOf } from "./handling.mjs";
import { beside, eventually, inStep, placeOf, serve, shot, until, watch } from "./harness.mjs";
import { inspect } from "./pixels.mjs";

const NEAR = [0.3, 1.2, 0.7];

function installHeadset() {
  globalThis.device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: false, ipd: 0 });
  device.installRuntime({ forceInstall: true });
  // iwer reads an offset as a matrix, where WebXR gives a transform.
  const { getOffsetReferenceSpace } = XRReferenceSpace.prototype;
  XRReferenceSpace.prototype.getOffsetReferenceSpace = function ({ matrix }) {
    return getOffsetReferenceSpace.call(this, matrix);
  };

  const vector = (array) => spatial.view.focus.clone().fromArray(array);
  /** Puts a hand or controller at a point of the world, aimed at another or straight ahead. */
  globalThis.putHand = (side, from, to) => {
    const { camera } = spatial.view;
    const [head, hand] = [camera.clone(), camera.clone()];
    head.position.copy(device.position);
    head.quaternion.fromArray(device.quaternion.quat);
    head.updateMatrixWorld();
    hand.position.copy(vector(from));
    if (to) hand.lookAt(vector(to));
    hand.applyMatrix4(head.matrixWorld.multiply(camera.matrixWorld.clone().invert()));
    const input = (device.primaryInputMode === "hand" ? device.hands : device.controllers)[side];
    input.position.set(...hand.position);
    input.quaternion.set(...hand.quaternion);
  };
  /** Where a spot of a board is in the world, some millimetres to the right of its middle. */
  globalThis.spotOf = (board, name, shift = 0) => {
    const mesh = spatial.view.scene.getObjectByName(board);
    const face = mesh?.userData.board.face.value;
    const middle = face?.spots.find((spot) => spot.name === name)?.middle;
    if (!middle) return undefined;
    const onFace = [(middle.x + shift) / face.size.x - 0.5, 0.5 - middle.y / face.size.y, 0];
    return mesh.localToWorld(vector(onFace)).toArray();
  };
}

test("in a headset", async (t) => {
  const server = await serve();
  const prepare = async (page) => {
    await page.addInitScript({ path: beside("../node_modules/iwer/build/iwer.js") });
    await page.addInitScript(installHeadset);
  };
  const viewport = process.env.NGRAM_SHOTS
    ? { width: 720, height: 520 }
    : { width: 360, height: 300 };
  const page = await watch(t, server, { viewport, prepare });
  const world = worldOf(server, page);

  // Drawing is slow without a GPU, so the eyes follow the head but only a screenshot is drawn.
  await page.evaluate(() => {
    const { renderer } = spatial.view;
    const { render, xr } = renderer;
    renderer.render = (scene, camera) => {
      if (globalThis.isShot || !xr.enabled) return render.call(renderer, scene, camera);
      scene.updateMatrixWorld();
      xr.updateCamera(camera);
    };
  });
  const look = async (name) => {
    if (!process.env.NGRAM_SHOTS) return;
    await does(() => (globalThis.isShot = true));
    await page.evaluate(() => ui.style.setProperty("visibility", "hidden"));
    await shot(page, name);
    await page.evaluate(() => ui.style.removeProperty("visibility"));
    await does(() => (globalThis.isShot = false));
  };
  const frames = () =>
    page.evaluate(async () => {
      const { view } = spatial;
      const goal = view.frames + 2;
      while (view.frames < goal && view.mode.value !== "desktop")
        await new Promise(requestAnimationFrame);
    });
  const does = (deed, argument) => page.evaluate(deed, argument).then(frames);
  const put = (side, from, to) => does((it) => putHand(...it), [side, from, to]);
  const set = (side, button, value) =>
    does(
      ([side, button, value]) => {
        if (button === "pinch") device.hands[side].updatePinchValue(value);
        else device.controllers[side].updateButtonValue(button, value);
      },
      [side, button, value],
    );
  const tap = (side, button) => set(side, button, 1).then(() => set(side, button, 0));
  const eye = () => page.evaluate(() => spatial.view.viewpoint());
  const hip = async () => (await eye()).position.map((it, axis) => it + [0.15, -0.25, -0.2][axis]);
  const aimAt = async (...spot) =>
    put("right", await hip(), await until(page, (it) => spotOf(...it), spot));
  const press = (...spot) => aimAt(...spot).then(() => tap("right", "trigger"));
  const choose = (entry) => tap("right", "b-button").then(() => press("menu", entry));
  const enter = async (mode) => {
    await page.evaluate(() => {
      const { camera, focus } = spatial.view;
      // iwer gives the canvas back on top of the rest of the page.
      document.body.prepend(spatial.view.renderer.domElement);
      camera.position.set(0, 1.5, 3);
      camera.lookAt(focus.set(0, 0.7, 0));
    });
    await page.getByRole("button", { name: `Enter ${mode.toUpperCase()}` }).click();
    await until(page, () => spatial.view.scene.getObjectByName("menu") !== undefined);
    await does(() => device.quaternion.set(-0.13, 0, 0, 0.9915) && undefined);
  };

  await enter("ar");
  t.beforeEach(() => does(() => (device.primaryInputMode = "controller")));

  await t.test("a session begins with the world in front of the person", async () => {
    const { mode, capabilities, position } = await eye();
    assert.deepEqual([mode, capabilities], ["ar", { ar: true, handTracking: true }]);
    assertNear(position, [0, 1.6, 1.3]);
  });

  await t.test("a controller grabs from afar; with a second, it resizes", async () => {
    await world.holds(box("crate", [0.6, 1.2, 0]));
    await put("right", [0.2, 1.3, 1], [0.6, 1.2, 0]);
    const revision = await world.revision();
    await world.hears("select", () => tap("right", "trigger"));
    assert.equal(await world.revision(), revision);

    await set("right", "trigger", 1);
    await put("right", [0, 1.5, 1], [0.4, 1.4, 0]);
    assertNear(await placeOf(page, "crate"), [0.4, 1.4, 0]);
    await look("xr-ray-grab");
    const { actor } = await world.hears("release", () => set("right", "trigger", 0));
    assert.match(actor, /^xr:right/);
    assertNear(await world.place("crate"), [0.4, 1.4, 0]);

    await world.holds(box("crate", [0, 1.3, 0.6]));
    for (const [side, x] of [
      ["left", -0.15],
      ["right", 0.15],
    ]) {
      await put(side, [x, 1.3, 0.6]);
      await set(side, "squeeze", 1);
    }
    await put("left", [-0.3, 1.3, 0.6]);
    await put("right", [0.3, 1.3, 0.6]);
    await look("xr-two-hands");
    await set("left", "squeeze", 0);
    const { data } = await world.hears("release", () => set("right", "squeeze", 0));
    assertNear(data.transform.scale, [2, 2, 2], 0.1);
    await put("left", [-0.3, 1.1, 0.9]);
  });

  await t.test("a tracked hand pinches a thing, and carries it", async () => {
    await world.holds(box("crate", NEAR, { geometry: { shape: "box", size: [0.15, 0.15, 0.15] } }));
    await does(() => (device.primaryInputMode = "hand"));
    // iwer tells of a pinch before its fingers have met, unless they begin that way.
    await does(() => (device.hands.right.poseId = "pinch"));
    await put("right", [0.3, 1.2, 0.8]);
    await set("right", "pinch", 1);
    await put("right", [0.1, 1.4, 0.8]);
    await look("xr-hand-grab");
    await world.hears("release", () => set("right", "pinch", 0));
    assertNear(await world.place("crate"), [0.1, 1.4, 0.7]);

    await put("right", [0.3, 1.4, 1], [3, 3, 0]);
    await set("right", "pinch", 1);
    await until(page, () => spotOf("menu", "Close"));
    await set("right", "pinch", 0);
    await aimAt("menu", "Close");
    await tap("right", "pinch");
    assert.equal(await page.evaluate(() => spotOf("menu", "Close")), undefined);
  });

  await t.test("a grip snaps to the hand, and a Figment's card works it", async () => {
    await world.holds(
      box("lamp", NEAR, { geometry: { shape: "cylinder", size: [0.12, 0.3, 0.12] } }),
    );
    await world.makeLamp("lamp");
    await put("right", [0.2, 1.45, 0.75]);
    await world.hears("grip", () => set("right", "squeeze", 1));
    await put("right", [0.1, 1.5, 0.7]);
    const anchor = async () => (await server.entity("lamp")).anchors.top.position;
    // A controller is held five centimetres behind where its ray begins.
    await eventually(async () => gap(await anchor(), [0.1, 1.5, 0.75]) < 0.03);
    await frames();
    assertNear(await placeOf(page, "lamp"), await world.place("lamp"));
    await look("xr-grip");
    await world.hears("action", () => tap("right", "a-button"));
    await set("right", "squeeze", 0);

    await does(() => spatial.select("lamp"));
    await world.hears("action", () => press("figment", "Flash"));
    await press("figment", "Lit: off");
    await press("figment", "Level", 100);
    const values = async () => {
      const { lit, level } = (await server.entity("lamp")).figment.properties;
      return `${lit.value} ${level.value}`;
    };
    await eventually(async () => (await values()) === "true 8");
    await server.call("ar_figment_library", { command: "publish", payload: { id: "lamp" } });
    await choose("Library");
    await aimAt("list", "Lamp 1.0.0");
    await look("xr-figment");
    await tap("right", "trigger");
    await until(page, () => spatial.things.count === 2);
    await press("list", "Close");
  });

  await t.test("controls, panels and captions", async () => {
    await world.holds(control("toggle", [-0.6, 1.2, 0.2]));
    await put("right", await hip(), [-0.6, 1.2, 0.2]);
    assert.equal((await world.hears("control", () => tap("right", "trigger"))).data.value, 1);

    const content =
      "Take the **lamp** by its handle.\n\n- Press A to light it\n- Let go to drop it";
    await server.call("ar_show_panel", { panel_id: "notes", title: "Notes", content });
    const card = await until(
      page,
      () => spatial.view.scene.children.find((it) => it.userData.board && it.visible)?.name,
    );
    const where = () =>
      page.evaluate((it) => spatial.view.scene.getObjectByName(it).position.toArray(), card);
    const [from, before] = [await hip(), await where()];
    await put("right", from, before);
    await server.call("ar_speak", {
      text: "This is the workshop, and here is how the lamp works, should you like to try it for yourself, with either of your two hands.",
    });
    await until(page, () => spatial.view.overlay.getObjectByName("caption").visible);
    await look("xr-panel");
    await set("right", "squeeze", 1);
    await put("right", ...[from, before].map(([x, y, z]) => [x, y + 0.3, z]));
    await set("right", "squeeze", 0);
    assertNear(await where(), [before[0], before[1] + 0.3, before[2]]);
    await press(card, "Close");
    await until(page, (it) => !spatial.view.scene.getObjectByName(it), card);
  });

  await t.test("the menu turns vision on and off, shares a view, and stops", async () => {
    await world.holds();
    const sharing = (on) => until(page, (it) => spatial.state.sharing.value.on === it, on);
    const shared = (count) =>
      until(
        page,
        (it) => spatial.state.journal.value.filter(({ kind }) => kind === "person").length === it,
        count,
      );
    await choose("Vision off");
    await Promise.all([sharing(true), shared(1)]);
    await tap("right", "b-button");
    await aimAt("menu", "Share view");
    await look("xr-menu");
    await press("menu", "Vision on");
    await sharing(false);
    await choose("Share view");
    await Promise.all([sharing(false), shared(2)]);
    await choose("Stop");
    await until(page, () => spatial.state.world.value.paused);
  });

  await t.test("the agent asks to see, and then sees the virtual scene from the eye", async () => {
    const green = { color: "#00ff00", metalness: 0, roughness: 1 };
    await world.holds(
      box("crate", [0, 1.33, 0.3]),
      box("lid", [0, 1.49, 0.3], {
        material: green,
        geometry: { shape: "box", size: [0.3, 0.01, 0.3] },
      }),
    );
    await server.attempt("ar_request_capture", { options: { target: "crate" } });
    await aimAt("notices", "Allow");
    await look("xr-request");
    await tap("right", "trigger");
    await until(page, () => spatial.state.sharing.value.on);

    const before = await eye();
    const own = await server.attempt("ar_request_capture");
    assert.equal(own.result.physicalCamera, false);
    assertNear(own.result.cameras[0].position, before.position);
    const [red, other] = (await inspect(page, own.images[0])).middle;
    assert(red > 1.5 * other, `${red}, ${other}`);

    const top = await server.attempt("ar_request_capture", {
      options: { target: "crate", views: ["top"], size: 256 },
    });
    const above = (await inspect(page, top.images[0])).middle;
    assert(above[1] > 1.2 * above[0], `${above}`);
    await frames();
    assert.deepEqual(await eye(), before);
  });

  await t.test("in VR one jumps, walks and turns, and leaving restores the screen", async () => {
    await world.holds();
    await choose("Exit");
    await until(page, () => spatial.view.mode.value === "desktop");
    assertNear((await eye()).position, [0, 1.5, 3]);

    await enter("vr");
    await inStep(page, server);
    await put("right", await hip(), [1, 0, -1]);
    await look("xr-vr");
    await tap("right", "trigger");
    assertNear((await eye()).position, [1, 1.6, -1]);
    const stick = (side, x, y) =>
      does(
        ([side, ...axes]) => device.controllers[side].updateAxes("thumbstick", ...axes),
        [side, x, y],
      );
    await stick("left", 0, -1).then(() => stick("left", 0, 0));
    assert((await eye()).position[2] < -1.01);
    await stick("right", 1, 0).then(() => stick("right", 0, 0));
    assert(Math.abs(Math.abs((await eye()).rotation[1]) - Math.sin(Math.PI / 12)) < 0.01);
    await choose("Recentre");
    assertNear((await eye()).position, [0, 1.6, 1.3]);
  });
});
