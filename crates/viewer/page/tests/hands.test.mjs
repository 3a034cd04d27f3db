// Hands on, with a mouse, a keyboard and fingers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, box, control, gap, worldOf } from "./handling.mjs";
import {
  drawn,
  eventually,
  inStep,
  onScreen,
  placeOf,
  serve,
  shot,
  until,
  watch,
} from "./harness.mjs";

const SMALL = { viewport: { width: 720, height: 480 }, hasTouch: true };
const START = [-0.8, 0.15, 0.6];

test("hands on", async (t) => {
  const server = await serve();
  await server.create(box("far", [6, 0.15, -2]));
  const prepare = (page) =>
    page.addInitScript(() => {
      const { send } = WebSocket.prototype;
      WebSocket.prototype.send = function (text) {
        globalThis.socket = this;
        if (globalThis.delayed) delayed.push(text);
        else send.call(this, text);
      };
    });
  const page = await watch(t, server, { ...SMALL, prepare });
  const [world, { mouse, keyboard }] = [worldOf(server, page), page];
  const devtools = await page.context().newCDPSession(page);

  const camera = () => page.evaluate(() => spatial.view.camera.position.toArray());
  const selected = () => page.evaluate(() => spatial.state.selected.value);
  const fresh = async (...entities) => {
    await page.evaluate(() => {
      const { camera, focus } = spatial.view;
      camera.position.set(0, 1.8, 3);
      camera.lookAt(focus.set(0, 0.4, 0));
    });
    await world.holds(...entities);
  };
  const moveTo = async (point) => mouse.move(...Object.values(await onScreen(page, point)));
  const click = async (point) => {
    await moveTo(point);
    await mouse.down();
    await mouse.up();
  };
  /** Takes a box by the middle of its top, and leaves the button down. */
  const top = ([x, y, z]) => [x, y + 0.15, z];
  const carry = async (from, to) => {
    await moveTo(top(from));
    await mouse.down();
    await moveTo(top(to));
  };
  const letGo = () => world.hears("release", () => mouse.up());
  const isSteered = (id) => page.evaluate((it) => !!spatial.things.get(it).steered, id);

  await t.test("a first visit shows everything, and a reload keeps the camera", async () => {
    for (const point of [
      [6, 0.15, -2],
      [0, 0.9, 0],
    ]) {
      const { x, y } = await onScreen(page, point);
      assert(x > 0 && x < 720 && y > 0 && y < 480, `${point} is at ${x}, ${y}`);
    }
    await shot(page, "hands-first-visit");
    const stances = [await camera()];
    for (const button of ["left", "right"]) {
      await mouse.move(300, 130);
      await mouse.down({ button });
      await mouse.move(360, 150);
      await mouse.up({ button });
      stances.push(await camera());
    }
    await mouse.wheel(0, -300);
    await eventually(async () => gap(await camera(), stances[2]) > 0.5);
    assert(gap(stances[0], stances[1]) > 0.5 && gap(stances[1], stances[2]) > 0.2);
    const before = await camera();
    await page.reload();
    await drawn(page);
    assertNear(await camera(), before, 1e-6);
  });

  await t.test("a click selects and edits nothing; F frames; Delete removes", async () => {
    await fresh(box("crate", START));
    const revision = await world.revision();
    await moveTo(START);
    await until(page, () => spatial.view.renderer.domElement.style.cursor === "grab");
    await world.hears("select", () => click(START));
    assert.deepEqual([await selected(), await world.revision()], ["crate", revision]);
    await keyboard.press("f");
    assertNear(await page.evaluate(() => spatial.view.focus.toArray()), START);
    await shot(page, "hands-framed");
    await keyboard.press("Delete");
    await until(page, () => !spatial.things.count);
    await server.world("undo");
    assertNear(await world.place("crate"), START);
  });

  await t.test("a drag is seen in a second viewer, and undone by the agent", async (t) => {
    await fresh(box("crate", START));
    const other = await watch(t, server, { viewport: { width: 400, height: 300 } });
    const end = [0.8, 0.15, 0.2];
    await carry(START, end);
    await eventually(async () => gap(await placeOf(other, "crate"), end) < 0.02);
    await shot(page, "hands-drag");
    await shot(other, "hands-drag-elsewhere");
    await letGo();
    await eventually(async () => !(await isSteered("crate")));
    assertNear(await placeOf(page, "crate"), end);
    await server.world("undo");
    for (const viewer of [page, other]) {
      await eventually(async () => gap(await placeOf(viewer, "crate"), START) < 1e-3);
    }
  });

  await t.test("a drag waits for no answer, piles up no moves, and outlives no link", async () => {
    await fresh(box("crate", START));
    await world.hears("grab", () => carry(START, [-0.5, 0.15, 0.6]));
    await page.evaluate(() => Object.assign(globalThis, { delayed: [] }) && undefined);
    for (const x of [0, 0.4, 0.8]) {
      await moveTo(top([x, 0.15, 0.6]));
      await drawn(page);
      assertNear(await placeOf(page, "crate"), [x, 0.15, 0.6]);
    }
    assert((await page.evaluate(() => delayed.filter((it) => it.includes('"move"')).length)) <= 1);
    await page.evaluate(() => {
      globalThis.delayed = undefined;
      socket.close();
    });
    await eventually(async () => !(await isSteered("crate")));
    await mouse.up();
    await eventually(async () => !(await server.entity("crate")).heldBy);
    await inStep(page, server);
    assertNear(await placeOf(page, "crate"), await world.place("crate"));
  });

  await t.test("a grab that is refused is taken back, with the reason", async () => {
    await fresh(box("crate", START));
    const pose = { position: START, rotation: [0, 0, 0, 1] };
    const ask = (request) => page.evaluate((it) => spatial.link.ask(it), request);
    await ask({ type: "grab", hand: "left", id: "crate", pose });
    await ask({ type: "grab", hand: "right", id: "crate", pose });
    await carry(START, [0.8, 0.15, 0.6]);
    await page.getByText('Two hands hold "crate"').waitFor();
    await eventually(async () => gap(await placeOf(page, "crate"), START) < 1e-3);
    await mouse.up();
    for (const hand of ["left", "right"]) await ask({ type: "release", hand, throw: [0, 0, 0] });
  });

  await t.test("Shift lifts, R turns and the wheel pulls", async () => {
    await fresh(box("crate", START));
    await keyboard.down("Shift");
    await carry(START, [-0.8, 0.8, 0.6]);
    await keyboard.up("Shift");
    await keyboard.down("r");
    await moveTo(top([-0.5, 0.8, 0.6]));
    await keyboard.up("r");
    await drawn(page);
    const lifted = await placeOf(page, "crate");
    assertNear(lifted, [-0.8, 0.8, 0.6], 0.15);
    await mouse.wheel(0, 200);
    await eventually(async () => (await placeOf(page, "crate"))[2] > lifted[2] + 0.3);
    const { rotation } = (await letGo()).data.transform;
    assert(rotation[1] > 0.3, `${rotation}`);
  });

  await t.test("what is let go in motion flies on", async () => {
    await fresh(box("ball", START, { physics: { mode: "dynamic" } }));
    // The events carry their own times, so that the speed is the same on any machine.
    const began = Date.now() / 1000;
    const steps = ["mousePressed", "mouseMoved", "mouseMoved", "mouseMoved", "mouseReleased"];
    const { data } = await world.hears("release", async () => {
      for (const [index, type] of steps.entries()) {
        const at = await onScreen(page, top([-0.8 + 0.1 * index, 0.15, 0.6]));
        const event = { type, ...at, button: "left", timestamp: began + 0.025 * index };
        await devtools.send("Input.dispatchMouseEvent", event);
      }
    });
    assertNear(data.velocity, [4, 0, 0], 0.3);
    await eventually(async () => (await placeOf(page, "ball"))[0] > 0.2);
    await shot(page, "hands-thrown");
  });

  await t.test(
    "Alt with the wheel resizes a thing where it stands, and so does a pinch",
    async () => {
      await fresh(box("crate", START));
      await click(START);
      await keyboard.down("Alt");
      const grown = await world.hears("release", () => mouse.wheel(0, -Math.LN2 / 0.0012));
      await keyboard.up("Alt");
      assertNear(grown.data.transform.scale, [2, 2, 2]);
      assertNear(grown.data.transform.position, [-0.8, 0.3, 0.6]);
      await inStep(page, server);
      await shot(page, "hands-resized");

      const { x, y } = await onScreen(page, [-0.8, 0.3, 0.6]);
      const touch = (type, ...shifts) => {
        const touchPoints = shifts.map((shift, id) => ({ x: x + shift, y, id }));
        return devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
      };
      const pinched = await world.hears("release", async () => {
        await touch("touchStart", 0);
        await touch("touchStart", 0, 120);
        await touch("touchMove", 30, 90);
        await touch("touchEnd");
      });
      assertNear(pinched.data.transform.scale, [1, 1, 1], 0.05);
    },
  );

  await t.test("the keyboard alone selects, moves, turns and orbits", async () => {
    await fresh(box("crate", START));
    await page.locator("#scene").focus();
    await keyboard.press("]");
    for (const key of ["Alt+ArrowRight", "PageUp", ","]) await keyboard.press(key);
    await eventually(async () => {
      const { heldBy, worldPosition, transform } = await server.entity("crate");
      return !heldBy && gap(worldPosition, [-0.75, 0.2, 0.6]) < 1e-3 && transform.rotation[1] > 0.1;
    });
    await keyboard.press("ArrowRight");
    assert((await camera())[0] > 0.3);
  });

  await t.test("a button, a toggle and a slider", async () => {
    const slider = control("slider", [0.8, 0.5, 0.8], { min: 0, max: 10, step: 1 });
    await fresh(control("button", [-0.8, 0.5, 0.8]), control("toggle", [0, 0.5, 0.8]), slider);
    for (const [id, x] of [
      ["button", -0.8],
      ["toggle", 0],
    ]) {
      const { target, data } = await world.hears("control", () => click([x, 0.5, 0.8]));
      assert.deepEqual([target, data.value], [id, 1]);
    }
    await moveTo([0.8 - 0.24, 0.45, 0.8]);
    await mouse.down();
    await moveTo([0.8 + 0.096, 0.3, 0.8]);
    await mouse.up();
    await until(page, () => spatial.things.get("slider").facts.control.value === 7);
    await drawn(page);
    await shot(page, "hands-controls");
  });

  await t.test(
    "a Figment shows its grips, and a double click or E sets off its action",
    async () => {
      await fresh(box("lamp", START));
      await world.makeLamp("lamp");
      const { x, y } = await onScreen(page, START);
      const timestamp = Date.now() / 1000;
      await world.hears("action", async () => {
        for (const type of ["mousePressed", "mouseReleased", "mousePressed", "mouseReleased"]) {
          await devtools.send("Input.dispatchMouseEvent", {
            type,
            x,
            y,
            button: "left",
            timestamp,
          });
        }
      });
      await world.hears("action", () => keyboard.press("e"));
      const ring = () =>
        spatial.view.overlay.getObjectByName("grips").children[0]?.position.toArray();
      await until(page, ring);
      await drawn(page);
      assertNear(await page.evaluate(ring), [-0.8, 0.35, 0.6]);
      await shot(page, "hands-grips");
    },
  );

  await t.test("a Blender revision keeps a person's placement", async () => {
    await fresh();
    const project_id = "vase";
    const build = (source) => server.blender("execute", { project_id, source });
    await server.blender("create", { project_id, name: "Vase" });
    await build("bpy.ops.mesh.primitive_cube_add(size=0.3, location=(0, 0, 0.15))");
    const id = await until(
      page,
      () =>
        [...spatial.things.all()].find((it) => it.figure?.pieces.length && !it.facts.loading)?.id,
    );
    await inStep(page, server);
    const middle = () =>
      page.evaluate(
        (it) => spatial.things.get(it).bounds().getCenter(spatial.view.focus.clone()).toArray(),
        id,
      );
    await carry(await middle(), START);
    await letGo();
    const placed = await world.place(id);
    assertNear(placed, [-0.8, 0, 0.6], 0.05);
    await build("bpy.ops.mesh.primitive_cone_add(radius1=0.15, depth=0.4, location=(0, 0, 0.5))");
    await eventually(async () => (await middle())[1] > 0.3);
    assertNear(await placeOf(page, id), placed, 1e-3);
    await shot(page, "hands-blender-revision");
  });
});
