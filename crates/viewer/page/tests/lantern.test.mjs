// The example's lantern travels as a file, and a person switches one of two copies on.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { beside, inStep, onScreen, serve, shot, until, watch } from "./harness.mjs";

const example = (name) => readFileSync(beside(`../../../../examples/lantern/${name}`), "utf8");
const SOURCES = {
  "lantern.py": example("lantern.py"),
  "flicker.js": example("flicker.js").replace(/^export default.*?\n(.*)\}\n$/s, "$1"),
};

async function packagedLantern() {
  const maker = await serve();
  const calls = JSON.parse(example("make.json"), (key, it) =>
    key === "source" ? SOURCES[it] : it,
  );
  let result;
  for (const { name, arguments: args } of calls) {
    result = await (name === "ar_blender"
      ? maker.blender(args.command, args.payload)
      : maker.call(name, args));
  }
  const payload = { packageId: result.id };
  const { path } = await maker.call("ar_figment_library", { command: "export", payload });
  await maker.stop();
  return readFileSync(path);
}

test("a double-click lights one lantern and leaves the other dark", async (t) => {
  const server = await serve();
  const library = (command, payload) => server.call("ar_figment_library", { command, payload });
  writeFileSync(join(server.workspace, "gift.json"), await packagedLantern());
  const { id: packageId } = await library("import", { url: "/workspace/gift.json" });
  const copies = [];
  for (const x of [0.8, 1.2]) {
    const copy = await library("place", { packageId, position: [x, 0, 1] });
    const payload = { id: copy.id, action: "resume" };
    await server.call("ar_figment_behavior", { command: "behavior", payload });
    copies.push(copy);
  }
  await server.call("ar_set_environment", { preset: "night" });
  const page = await watch(t, server, { viewport: { width: 800, height: 480 } });
  await inStep(page, server);
  await page.evaluate(() => {
    const { camera, focus } = spatial.view;
    camera.position.set(1, 0.45, 2);
    camera.lookAt(focus.set(1, 0.18, 1));
    camera.updateMatrixWorld();
  });

  const [lit, dark] = copies.map(({ definition }) => definition.parts.flame);
  const burns = (id) => spatial.things.get(id).shown;
  assert.equal(await page.evaluate(burns, lit), false);
  const { x, y } = await onScreen(page, [0.8, 0.12, 1]);
  await page.mouse.dblclick(x, y);
  await until(page, burns, lit);
  await shot(page, "lanterns");
  assert.equal(await page.evaluate(burns, dark), false);
  assert.equal((await server.entity(lit)).visible, true);
});
