// The built-in body does what the tools ask, and shows what the agent is doing.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { beside, serve, until, watch } from "./harness.mjs";
import { act, distance, portrait, rehearse, take, unlike } from "./rehearsal.mjs";

const wire = readFileSync(beside("../src/wire.d.ts"), "utf8");
const valuesOf = (type) =>
  Array.from(wire.match(`export type ${type} =([^/]*)`)[1].matchAll(/"(\w+)"/g), (it) => it[1]);
const pairs = (list) => list.flatMap((a, index) => list.slice(0, index).map((b) => [a, b]));
/** The farthest that a hand, a foot, the hips or the head is from where it is in another pose. */
const apart = (a, b) => Math.max(...Object.keys(a).map((name) => distance(a[name], b[name])));

test("the body", async (t) => {
  const server = await serve();
  const page = await rehearse(t, server);
  const settle = () =>
    page.evaluate(() => {
      pass(2);
      const { x, y, z } = node("visor").getWorldDirection(spatial.view.focus.clone());
      return { pose: pose(), face: face(), facing: [x, y, z], badge: node("badge").visible };
    });
  const goIdle = async () => {
    await server.call("ar_go_idle");
    await until(page, () => {
      const { animation, feeling, look } = spatial.state.body.value;
      return !animation && !feeling && !look;
    });
    return settle();
  };
  const rest = await settle();

  await t.test("stands at the origin, in two draw calls, and casts a shadow", async () => {
    const seen = await page.evaluate(() => {
      const { renderer, scene, camera } = spatial.view;
      renderer.info.autoReset = false;
      const [without, within] = [false, true].map((visible) => {
        node("body").visible = visible;
        renderer.info.reset();
        renderer.render(scene, camera);
        return renderer.info.render.calls;
      });
      return within - without;
    });
    assert.equal(seen, 3, "the skin, its shadow and the visor");
    assert(distance(rest.pose.antenna, [0, 1.11, 0]) < 0.03);
    await portrait(page, "body");
  });

  await t.test("makes 23 gestures, each unlike every other", async () => {
    const takes = [{ gesture: "none", poses: [rest.pose, rest.pose, rest.pose] }];
    for (const gesture of valuesOf("Gesture")) {
      takes.push({ gesture, ...(await take(page, server, "ar_gesture", { gesture })) });
    }
    assert.equal(takes.length, 1 + 23);
    for (const [a, b] of pairs(takes)) {
      const most = Math.max(...a.poses.map((pose, index) => apart(pose, b.poses[index])));
      assert(most > 0.05, `${a.gesture} is within ${most} m of ${b.gesture}`);
    }
    const of = (name) => takes.find(({ gesture }) => gesture === name).poses[0];
    assert(of("wave").rightHand[1] > 0.7 && of("wave").leftHand[1] < 0.5);
    assert(of("point").rightHand[2] > 0.2);
    assert(of("breakdancing").leftFoot[1] > of("breakdancing").head[1]);
    assert.deepEqual(
      takes.filter(({ prop }) => prop).map(({ gesture }) => gesture),
      ["celebrate", "coding", "enteringCode", "texting"],
    );
  });

  await t.test(
    "shows 7 emotions, each in its own face and posture, until it goes idle",
    async () => {
      await goIdle();
      const takes = [{ emotion: "none", face: rest.face, poses: [rest.pose] }];
      for (const emotion of valuesOf("Emotion")) {
        takes.push({ emotion, ...(await take(page, server, "ar_emote", { emotion })) });
      }
      assert.equal(takes.length, 1 + 7);
      for (const [a, b] of pairs(takes)) {
        assert(apart(a.poses[0], b.poses[0]) > 0.04, `${a.emotion} stands like ${b.emotion}`);
        assert(unlike(a.face, b.face), `${a.emotion} looks like ${b.emotion}`);
      }
      const idle = await goIdle();
      assert(apart(idle.pose, rest.pose) < 1e-6);
      assert(!unlike(idle.face, rest.face));
      const faint = await take(page, server, "ar_emote", { emotion: "happy", intensity: 0 });
      assert(!unlike(faint.face, rest.face));
      await goIdle();
    },
  );

  await t.test("looks at the person, at a point even behind it, and away", async () => {
    const lookAt = async (asked, point) => {
      await asked;
      await until(page, (it) => `${spatial.state.body.value.look?.at}` === it, `${point ?? null}`);
      const { pose, facing } = await settle();
      const target = point ?? (await page.evaluate(() => spatial.view.camera.position.toArray()));
      const way = target.map((it, axis) => (it - pose.head[axis]) / distance(target, pose.head));
      assert(distance(facing, way) < 0.12, `it faces ${facing}, not ${way}`);
    };
    await lookAt(server.call("ar_look_at", { target: "user" }));
    const target = { x: -3, y: 0.2, z: -3 };
    await lookAt(act(page, { type: "action:look_at", target }), Object.values(target));
    await server.call("ar_look_at", { target: "away" });
    await until(page, () => !spatial.state.body.value.look);
    assert(distance((await settle()).facing, rest.facing) < 1e-6);
  });

  await t.test("shows each state of the agent in its own way, and sleeps", async () => {
    const shown = [rest];
    for (const state of valuesOf("AgentState").filter((it) => it !== "idle")) {
      await act(page, { type: "action:set_agent_state", state });
      await until(page, (it) => spatial.state.status.value.state === it, state);
      shown.push(await settle());
    }
    await act(page, { type: "action:set_agent_state", state: "idle" });
    await until(page, () => spatial.state.status.value.state === "idle");
    const calling = (state) =>
      page.evaluate((it) => {
        const call = {
          id: 0,
          at: 0,
          kind: "call",
          tool: "ar_blender",
          arguments: "",
          pictures: [],
        };
        spatial.state.hear({ type: "journal", entries: [{ ...call, state: it }] });
      }, state);
    await calling("running");
    shown.push(await settle());
    await calling("done");
    assert.equal((await settle()).badge, false);

    const become = async (mode) => {
      await act(page, { type: "action:set_mode", mode });
      await until(page, (it) => spatial.state.body.value.mode === it, mode);
      return settle();
    };
    const asleep = await become("sleep");
    assert(asleep.pose.hips[1] < 0.15, "it sits down");
    shown.push(asleep);
    await become("active");
    assert.equal(shown.filter(({ badge }) => badge).length, 8);
    for (const [a, b] of pairs(shown))
      assert(apart(a.pose, b.pose) > 0.04 && unlike(a.face, b.face));
  });

  await t.test("gives way to a camera that comes near", async () => {
    const opacities = await page.evaluate(() => {
      const { position } = spatial.view.camera;
      const before = position.clone();
      return [[0, 0.9, 0.1], [0, 0.9, 0.45], before.toArray()].map((place) => {
        position.fromArray(place);
        pass(0.1);
        return node("visor").material.opacity;
      });
    });
    assert.deepEqual(opacities.map(Math.ceil), [0, 1, 1]);
    assert.deepEqual(opacities.map(Math.floor), [0, 0, 1]);
  });

  await t.test("walks to where it is sent, and a foot on the floor stays put", async () => {
    await page.evaluate(() => {
      globalThis.news = [];
      spatial.state.body.subscribe((body) => body.walk && news.push(body));
    });
    const { destination } = await server.call("ar_move_to", { target: "left" });
    await until(page, () => news.length && !spatial.state.body.value.walk);
    // The walk is played again at an even pace, with news at every fourth frame.
    const frames = await page.evaluate(() => {
      const [{ body }, [walking]] = [spatial.state, news];
      const arrived = body.value;
      const frames = Array.from({ length: 88 }, (_, frame) => {
        const position = walking.walk.to.map((it) => (it * frame) / 90);
        if (frame % 4 === 0) body.value = { ...walking, position };
        pass(1 / 120);
        return { body: at("body"), feet: [at("leftFoot"), at("rightFoot")] };
      });
      body.value = arrived;
      return frames;
    });
    const steps = frames.slice(40).map((now, index) => [frames[39 + index], now]);
    for (const [a, b] of steps) assert(Math.abs(120 * distance(a.body, b.body) - 2) < 0.1);
    const planted = steps
      .flatMap(([a, b]) => a.feet.map((foot, side) => [foot, b.feet[side]]))
      .filter((places) => places.every(([, y]) => y < 0.0705));
    assert(planted.length > 15);
    for (const [a, b] of planted) assert(distance(a, b) < 0.003, `a foot slid ${distance(a, b)} m`);
    await settle();
    assert(distance(await page.evaluate(() => at("body")), destination) < 0.002);
  });

  await t.test(
    "is where it should be for a late viewer, and idles only if motion is welcome",
    async (t) => {
      const late = await watch(t, server, { viewport: { width: 200, height: 200 } });
      const place = (it) =>
        it.evaluate(() => spatial.view.scene.getObjectByName("body").position.toArray());
      assert.deepEqual(await place(late), await place(page));
      const draws = () =>
        late.evaluate(async () => {
          const { frames } = spatial.view;
          for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
          return spatial.view.frames - frames;
        });
      await until(undefined, async () => (await draws()) === 0);
      await late.emulateMedia({ reducedMotion: "no-preference" });
      await until(undefined, async () => (await draws()) >= 3);
    },
  );
});
