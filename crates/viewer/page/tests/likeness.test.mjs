// A capture shows what the page does. With NGRAM_SHOTS=<folder>, both pictures are kept there.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HANDMADE } from "./handmade.mjs";
import { drawn, inStep, serve, until, watch } from "./harness.mjs";
import { compare, frame } from "./likeness.mjs";
import { png } from "./pixels.mjs";
import { SCENES } from "./scenes.mjs";

const { CI, NGRAM_SAMPLE_MODELS, NGRAM_SHOTS } = process.env;
const SIZE = 384;
/** Where the scenes stand: away from the agent's body, which a capture leaves out. */
const SITE = [-5, 0, -6];
const STRIPES = ["#c04000", "#f0e0b0", "#2060c0", "#203020", "#60b0a0"];
/** Normals that lean right, up, left and down. */
const BUMPS = ["#e080d0", "#80e0d0", "#2080d0", "#8020d0"];
const onSite = (point) => point.map((it, axis) => it + SITE[axis]);

test("a capture and the page's frame agree", async (t) => {
  const server = await serve();
  const page = await watch(t, server, { viewport: { width: SIZE, height: SIZE } });
  writeFileSync(join(server.workspace, "white.png"), await png(page, 16, 8, ["#ffffff"]));
  writeFileSync(join(server.workspace, "stripes.png"), await png(page, 512, 256, STRIPES));
  writeFileSync(join(server.workspace, "bumps.png"), await png(page, 64, 8, BUMPS));
  writeFileSync(join(server.workspace, "handmade.gltf"), JSON.stringify(HANDMADE));
  await page.evaluate(() => {
    // Only the frames that are compared are worth drawing.
    spatial.view.renderer.setAnimationLoop(null);
    spatial.share(true);
  });
  await until(page, () => spatial.state.sharing.value.on);
  await server.world("pause");

  /** Changes the surroundings, and waits until the page has them. */
  const surround = async (tool, args) => {
    const before = await page.evaluate(() => JSON.stringify(spatial.state.surroundings.value));
    await server.call(tool, args);
    await until(page, (it) => JSON.stringify(spatial.state.surroundings.value) !== it, before);
    await drawn(page);
  };
  const configure = (payload) => surround("ar_environment", { command: "configure", payload });

  const check = async ({ name, entities, samples = [], ...scene }, t) => {
    const { preset = "default", surroundings, eye = [1.4, 2, 4], aim = [0, 0.5, 0] } = scene;
    for (const file of samples.map((it) => `${it}.glb`)) {
      copyFileSync(join(NGRAM_SAMPLE_MODELS, file), join(server.workspace, file));
    }
    await server.world("clear");
    const site = { id: "site", kind: "group", transform: { position: SITE } };
    await server.create(site, ...entities.map((it) => ({ ...it, parent: "site" })));
    await inStep(page, server);
    await until(page, () => [...spatial.things.all()].every((it) => !it.facts.loading));

    const options = { position: onSite(eye), lookAt: onSite(aim), size: SIZE };
    const [captures, frames] = [[], []];
    const shoot = async () => {
      const { result, images } = await server.attempt("ar_request_capture", { options });
      captures.unshift(`data:image/jpeg;base64,${images[0].toString("base64")}`);
      frames.unshift(await frame(page, result.cameras[0], options.lookAt));
    };
    for (const brightness of [0, 1]) {
      const sky = { type: "panorama", url: "/workspace/white.png", lighting: false };
      await configure({
        sky: { ...sky, backgroundIntensity: brightness },
        fog: null,
        ground: false,
      });
      await shoot();
    }
    await surround("ar_set_environment", { preset });
    if (surroundings) await configure(surroundings);
    await shoot();
    keep(`${name}, captured`, captures[0]);
    keep(`${name}, on the page`, frames[0]);

    const { filled, overlap, everywhere, within } = await compare(page, [captures, frames]);
    const figures = [100 * overlap, everywhere, within].map((it) => it.toFixed(1));
    t.diagnostic(`overlap ${figures[0]}%, colour ${figures[1]}, and ${figures[2]} within things`);
    assert(filled > 0.08 && filled < 0.9, "the things and the sky both show");
    assert(overlap >= 0.97, "the silhouettes overlap");
    assert(everywhere < 6, "the colours are alike");
    assert(within < 9, "and not just because the backdrops are");
  };
  for (const scene of SCENES) {
    const skip = scene.samples && !NGRAM_SAMPLE_MODELS && !CI && "NGRAM_SAMPLE_MODELS is not set";
    await t.test(scene.name, { skip }, (t) => check(scene, t));
  }
});

function keep(name, url) {
  if (!NGRAM_SHOTS) return;
  mkdirSync(NGRAM_SHOTS, { recursive: true });
  writeFileSync(join(NGRAM_SHOTS, `${name}.jpg`), url.split(",")[1], "base64");
}
