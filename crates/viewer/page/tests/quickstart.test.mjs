// The quickstart, from its first line to a sword in the hand.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { BINARY, drawn, folder, onScreen, placeOf, shot, until, watch } from "./harness.mjs";

const SWORD = "blender.stage.sword";

test("the quickstart ends with a link to a sword that can be picked up", async (t) => {
  const quickstart = spawn(join(dirname(BINARY), "examples", "quickstart"), {
    stdio: ["pipe", "pipe", "ignore"],
    env: { ...process.env, TMPDIR: folder() },
  });
  t.after(() => quickstart.kill());
  let link;
  for await (link of createInterface(quickstart.stdout)) if (link.startsWith("http")) break;
  assert.match(link, /^http:\/\/127\.0\.0\.1:\d+\/\?access=/);

  const page = await watch(t, { link }, { draws: true, viewport: { width: 1280, height: 760 } });
  await until(page, (id) => spatial.things.get(id)?.figure?.pieces.length > 1, SWORD);
  await drawn(page);
  await shot(page, "quickstart");
  const before = await placeOf(page, SWORD);
  const { x, y } = await onScreen(page, [before[0], before[1] + 0.6, before[2]]);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 120, y, { steps: 4 });
  await page.mouse.up();
  await until(page, () => spatial.state.world.value.canUndo);
  await page.reload();
  await drawn(page);
  const after = await placeOf(page, SWORD);
  assert(Math.hypot(after[0] - before[0], after[2] - before[2]) > 0.2);

  quickstart.stdin.end("\n");
  assert.deepEqual(await once(quickstart, "exit"), [0, null]);
});
