// A shell's own body, and clips that play on any body.
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fbx, figure } from "./figures.mjs";
import { folder, serve, until } from "./harness.mjs";
import { act, distance, portrait, rehearse, take } from "./rehearsal.mjs";

const { NGRAM_SAMPLE_MODELS: samples, CI } = process.env;

/** A stage with this shell, whose folder `furnish` fills, and with clips in its workspace. */
async function dressed(t, shell, furnish) {
  const data = folder();
  writeFileSync(join(data, "shell.yaml"), JSON.stringify(shell));
  furnish((name) => join(data, name));
  const server = await serve({ data });
  writeFileSync(join(server.workspace, "salute.glb"), figure());
  writeFileSync(join(server.workspace, "salute.fbx"), fbx());
  return { server, page: await rehearse(t, server) };
}

const noticed = (page, words) =>
  until(page, (it) => [...notices].find((text) => text.includes(it)), words);

async function play(page, file) {
  const [clipUrl, format] = [`/workspace/${file}`, file.split(".").pop()];
  await act(page, {
    type: "action:play_motion_clip",
    requestId: file,
    clipUrl,
    format,
    name: file,
  });
  await until(page, (it) => spatial.state.body.value.animation?.name === it, file);
  await page.evaluate(async () => {
    pass(0.1);
    await spatial.view.settled(60_000);
    pass(1);
  });
}

/** The left arm is straight up, and the hips are a tenth lower than they are at rest. */
async function assertSalutes(page, names, hipHeight) {
  const [arm, hand, hips] = await page.evaluate((it) => it.map(at), names);
  assert(hand[1] - arm[1] > 0.999 * distance(hand, arm), `the arm is from ${arm} to ${hand}`);
  assert(hand[0] > 0 && Math.abs(hips[1] / hipHeight - 0.9) < 0.001, `the hips are at ${hips}`);
}

test("a body that fails to load says why, and the built-in one plays clips", async (t) => {
  const { page } = await dressed(t, { model: "body.glb", scale: 100 }, (path) =>
    writeFileSync(path("body.glb"), "not a model"),
  );
  assert.match(await noticed(page, "built-in body"), /not a glTF file/);
  for (const file of ["salute.glb", "salute.fbx"]) {
    await play(page, file);
    await assertSalutes(page, ["leftUpperArm", "leftHand", "hips"], 0.42);
  }
  await play(page, "absent.glb");
  assert.match(await noticed(page, "absent.glb"), /404/);
  assert((await page.evaluate(() => at("leftHand")))[1] < 0.5);
});

test("a VRM gestures, feels, looks and plays clips", async (t) => {
  const shell = { model: "body.vrm", scale: 0.5, animationPack: { greet: "salute.glb" } };
  const { server, page } = await dressed(t, shell, (path) => {
    writeFileSync(path("body.vrm"), figure({ vrm: true }));
    writeFileSync(path("salute.glb"), figure());
  });
  const [wave] = (await take(page, server, "ar_gesture", { gesture: "wave" })).poses;
  assert(wave.rightHand[1] > wave.head[1] && wave.leftHand[1] < wave.hips[1] + 0.05);
  await portrait(page, "vrm");
  const [greet] = (await take(page, server, "ar_gesture", { gesture: "greet" })).poses;
  assert(greet.leftHand[1] > greet.head[1] + 0.15, "the pack's clip replaces the gesture");
  await play(page, "salute.fbx");
  await assertSalutes(page, ["leftUpperArm", "leftHand", "hips"], 0.45);

  await server.call("ar_go_idle");
  await act(page, { type: "action:emote", emotion: "happy", intensity: 0.5, duration: 600_000 });
  await act(page, { type: "action:look_at", target: { x: 3, y: 0.8, z: 3 } });
  await until(page, () => spatial.state.body.value.look);
  const { smile, eye } = await page.evaluate(() => {
    pass(2);
    return { smile: node("head").morphTargetInfluences[0], eye: node("leftEye").rotation.y };
  });
  assert.equal(smile, 0.5);
  assert(eye > 0, "the eyes turn to its left");
});

test("a GLB with Mixamo's names takes the gestures that it has no clip for", async (t) => {
  const shell = { model: "body.glb", animationPack: { nod: "Salute", no: "Sulk" } };
  const { server, page } = await dressed(t, shell, (path) =>
    writeFileSync(path("body.glb"), figure()),
  );
  assert.match(await noticed(page, '"no"'), /no clip "Sulk", only: salute/);
  const gesture = async (name) =>
    (await take(page, server, "ar_gesture", { gesture: name })).poses[0];
  const point = await gesture("point");
  assert(point.mixamorigRightHand[2] > 0.4 && point.mixamorigLeftFoot[1] < 0.1);
  await portrait(page, "mixamo");
  assert((await gesture("nod")).mixamorigLeftHand[1] > 1.7);
});

test("a fox is a body too", { skip: !samples && !CI }, async (t) => {
  const animationPack = { idle: "Survey", dance: "Run" };
  const { server, page } = await dressed(
    t,
    { model: "fox.glb", scale: 0.01, animationPack },
    (path) => copyFileSync(join(samples, "Fox.glb"), path("fox.glb")),
  );
  assert(Math.abs((await page.evaluate(() => at("b_Head_05")))[1] - 0.6) < 0.1);
  await portrait(page, "fox");
  await page.evaluate(() => {
    const { quaternion } = node("b_LeftUpperArm_09");
    const still = quaternion.clone();
    spatial.state.body.subscribe(({ walk, animation }) => {
      if (!walk && !animation) pass(2);
      for (let step = 0; step < 20; step++) {
        pass(0.04);
        globalThis.swing = Math.max(globalThis.swing ?? 0, quaternion.angleTo(still));
      }
    });
  });
  for (const call of [
    ["ar_gesture", { gesture: "dance" }],
    ["ar_move_to", { target: "away" }],
  ]) {
    await page.evaluate(() => delete globalThis.swing);
    await server.call(...call);
    await until(page, () => globalThis.swing > 0.1);
    await server.call("ar_go_idle");
    await until(page, () => !spatial.state.body.value.walk && !spatial.state.body.value.animation);
  }
  await play(page, "salute.glb");
  assert.match(await noticed(page, "salute.glb"), /none of its bones/);
});
