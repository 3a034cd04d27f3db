// The world on the page: every kind of entity, its surroundings, and keeping in step.
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drawn, eventually, inStep, placeOf, serve, shot, until, watch } from "./harness.mjs";
import { colorAt, coverage, png } from "./pixels.mjs";

const SMALL = { viewport: { width: 640, height: 400 } };
const at = (...position) => ({ position });
const samples = process.env.NGRAM_SAMPLE_MODELS;
const skip = !samples && !process.env.CI && "NGRAM_SAMPLE_MODELS is not set";

test("the world on a page", async (t) => {
  const server = await serve();
  await server.call("ar_move_to", { target: "away", speed: "fast" });
  const page = await watch(t, server, SMALL);
  await page.evaluate(() => {
    const { camera, focus } = spatial.view;
    camera.position.set(0, 1.4, 3.4);
    camera.lookAt(focus.set(0, 0.6, 0));
    spatial.view.invalidate();
  });
  t.beforeEach(async () => {
    await server.world("clear");
    await server.call("ar_set_environment", { preset: "default" });
    await inStep(page, server);
  });

  await t.test("every kind of entity is drawn, and nothing is asked of another host", async () => {
    const blobs = [];
    page.on("request", (request) => request.url().includes("/blobs/") && blobs.push(request.url()));
    writeFileSync(
      join(server.workspace, "flag.png"),
      await png(page, 64, 32, ["#00ff00", "#ff00ff"]),
    );
    const shapes = ["box", "sphere", "cylinder", "cone", "torus"].map((shape, index) => ({
      id: shape,
      geometry: { shape, size: [0.4, 0.4, 0.4] },
      material: { color: "#ff0000", metalness: 0, roughness: 0.8 },
      transform: at(index * 0.6 - 1.2, 0.2, 0.6),
    }));
    const corners = [-0.2, 0, 0, 0.2, 0, 0, 0, 0.4, 0];
    await server.create(
      ...shapes,
      { id: "shelf", kind: "group", transform: at(0, 0.8, 0) },
      {
        id: "mesh",
        parent: "shelf",
        geometry: { shape: "mesh", vertices: corners, indices: [0, 1, 2] },
        transform: at(-1.3, 0, 0),
      },
      {
        id: "line",
        parent: "shelf",
        geometry: { shape: "line", vertices: corners },
        material: { color: "#ffffff" },
        transform: at(-0.8, 0, 0),
      },
      {
        id: "copies",
        geometry: { size: [0.1, 0.1, 0.1], instances: [0, 1, 2].map((it) => [0.15 * it, 0, 0]) },
        transform: at(0.8, 1.5, 0),
      },
      {
        id: "flag",
        kind: "asset",
        asset: { url: "/workspace/flag.png", format: "image", fit: 0.6 },
        transform: at(1.1, 1, 0),
      },
      {
        id: "words",
        kind: "text",
        text: { content: "Héllo <b>世界</b>" },
        transform: at(-0.9, 1.6, 0),
      },
      {
        id: "slider",
        kind: "control",
        control: { type: "slider", label: "Speed", value: 0.3 },
        geometry: { size: [0.6, 0.2, 0.02] },
        transform: at(0, 1, 0.3),
      },
      {
        id: "lamp",
        kind: "light",
        material: { color: "#ffd9a0", glow: 2 },
        transform: at(0, 1, 1),
      },
      { id: "hidden", visible: false, transform: at(0, 1.7, 0) },
    );
    await until(page, () => spatial.things.get("flag")?.facts.loading === false);
    await inStep(page, server);
    await shot(page, "entities");

    for (const { id, transform } of shapes.slice(0, 4)) {
      const [red, green] = await colorAt(page, transform.position);
      assert(red > green + 60, `${id} is red`);
    }
    assert.deepEqual(await colorAt(page, [0.95, 1, 0]), [0, 255, 0]);
    assert.deepEqual(await colorAt(page, [1.25, 1, 0]), [255, 0, 255]);
    for (const id of ["torus", "mesh", "line", "copies", "words", "slider", "lamp"]) {
      assert((await coverage(page, id)) > 0, `${id} shows`);
    }
    assert.equal(await coverage(page, "hidden"), 0);
    assert.deepEqual(blobs, [...new Set(blobs)]);
    assert.deepEqual(page.elsewhere, []);
  });

  await t.test("the quick tools' objects, toys, texts and annotations show, and go", async () => {
    await server.call("ar_spawn_object", { object_id: "cube", shape: "cube", position: "left" });
    await server.call("ar_spawn_toy", { object_id: "toy", toy_type: "dice", position: "right" });
    await server.call("ar_spawn_text", { object_id: "sign", text: "A sign" });
    await server.call("ar_draw_annotation", {
      drawing_id: "note",
      text: "A note",
      x: 0,
      y: 1,
      z: 0,
    });
    await server.world("pause");
    await inStep(page, server);
    await shot(page, "spawned");
    const ids = await page.evaluate(() => [...spatial.things.all()].map(({ id }) => id));
    for (const id of ["cube", "toy", "sign", "note"]) {
      const own = ids.find((it) => it.endsWith(id));
      assert((await coverage(page, own)) > 0, `${id} shows`);
    }

    await server.call("ar_remove_object", { object_id: "cube" });
    await until(page, () => !spatial.things.get("cube"));
    await server.call("ar_clear_objects");
    await until(page, () => spatial.things.count === 0);
    await server.world("resume");
  });

  await t.test("each preset has its own look, and a sky, a panorama and fog show", async () => {
    await server.create({
      id: "ball",
      geometry: { shape: "sphere", size: [1, 1, 1] },
      material: { color: "#dddddd" },
      transform: at(0, 0.5, 0),
    });
    const looks = new Set();
    const change = async (name, tool, args) => {
      const before = await page.evaluate(() => JSON.stringify(spatial.state.surroundings.value));
      await server.call(tool, args);
      await until(page, (it) => JSON.stringify(spatial.state.surroundings.value) !== it, before);
      await drawn(page);
      await shot(page, `surroundings-${name}`);
      const colors = [await colorAt(page, [0, 0.5, 0.5]), await colorAt(page, [-2, 2, -2])];
      looks.add(colors.join());
      return colors;
    };
    const presets = ["workshop", "cozy", "nature", "space", "party", "focus", "night", "default"];
    for (const preset of presets) await change(preset, "ar_set_environment", { preset });
    assert.equal(looks.size, 8);

    const configure = (name, payload) =>
      change(name, "ar_environment", { command: "configure", payload });
    const [, [red, , blue]] = await configure("sky", { sky: { elevation: 60, turbidity: 2 } });
    assert(blue > red);
    writeFileSync(
      join(server.workspace, "sky.png"),
      await png(page, 128, 64, ["#c04000", "#0040c0"]),
    );
    const sky = { type: "panorama", url: "/workspace/sky.png" };
    const [, behind] = await configure("panorama", { sky });
    assert(Math.abs(behind[0] - 0xc0) < 6 && behind[2] < 6, `${behind} is the left half`);
    const fog = { type: "linear", color: "#00ff00", near: 0, far: 1 };
    assert.deepEqual((await configure("fog", { fog }))[0], [0, 255, 0]);
  });

  await t.test("a model that fails to load shows a frame and the reason", async () => {
    writeFileSync(join(server.workspace, "broken.glb"), "glTF, but cut short");
    const asset = { url: "/workspace/broken.glb" };
    await server.create({ id: "broken", kind: "asset", asset, transform: at(0, 0.5, 0) });
    await until(page, () => spatial.things.get("broken")?.facts.error);
    await drawn(page);
    await shot(page, "placeholder");
    const words = await page.evaluate(() => spatial.things.get("broken").figure.labels[0].words);
    assert.match(words.lines.join(" "), /^broken did not load: \S/);
    assert((await coverage(page, "broken")) > 0);
  });

  await t.test(
    "an animated model plays, and stands still while the world is paused",
    { skip },
    async () => {
      copyFileSync(join(samples, "Fox.glb"), join(server.workspace, "Fox.glb"));
      const asset = { url: "/workspace/Fox.glb", fit: 2 };
      const transform = { position: [0, 0.5, 0], rotation: [0, 1.2, 0] };
      await server.create({ id: "fox", kind: "asset", asset, transform });
      await until(page, () => spatial.things.get("fox")?.figure?.puppet !== undefined);
      const first = await coverage(page, "fox");
      assert(first > 2000);
      while ((await coverage(page, "fox")) === first);

      await server.world("pause");
      await until(page, () => spatial.state.world.value.paused);
      await shot(page, "fox");
      assert.equal(await coverage(page, "fox"), await coverage(page, "fox"));
      await server.world("resume");
    },
  );

  await t.test("5,000 like shapes of any colours take a few draw calls", async () => {
    const calls = () =>
      page.evaluate(() => {
        const { renderer, scene, camera } = spatial.view;
        // A long call puts a badge over its head.
        scene.getObjectByName("body").visible = false;
        renderer.render(scene, camera);
        return renderer.info.render.calls;
      });
    await drawn(page);
    const empty = await calls();
    const boxes = Array.from({ length: 5000 }, (_, index) => ({
      id: `box${index}`,
      geometry: { size: [0.02, 0.02 + (index % 7) * 0.01, 0.02] },
      material: { color: `#${((index * 2654435761) >>> 8).toString(16).padStart(6, "0")}` },
      transform: at((index % 100) * 0.03 - 1.5, 0.1, Math.floor(index / 100) * 0.03),
    }));
    for (const half of [boxes.slice(0, 2500), boxes.slice(2500)]) await server.create(...half);
    await inStep(page, server);
    await shot(page, "many");
    assert.equal(await page.evaluate(() => spatial.things.count), 5000);
    assert([1, 2].includes((await calls()) - empty), "one for the picture, and one for shadows");
  });

  await t.test("a falling body comes to rest where the stage has it", async () => {
    await server.create({ id: "crate", physics: {}, transform: at(0, 0.4, 0) });
    while (!(await server.entity("crate")).sleeping) await drawn(page);
    const { position } = (await server.entity("crate")).transform;
    assert(position[1] < 0.11);
    await until(
      page,
      (y) => Math.abs(spatial.things.get("crate").matrix.elements[13] - y) < 1e-4,
      position[1],
    );
  });

  await t.test("a lamp is switched off and on without compiling a shader", async () => {
    const material = { color: "#404040", metalness: 0, roughness: 1 };
    await server.create(
      { id: "wall", geometry: { size: [1, 1, 0.1] }, material, transform: at(0, 0.6, 0) },
      {
        id: "lamp",
        kind: "light",
        material: { color: "#00ff00", glow: 3 },
        transform: at(0, 0.6, 0.6),
      },
    );
    const shaders = new Set();
    for (const visible of [true, false, true]) {
      await server.apply({ op: "entity.patch", id: "lamp", patch: { visible } });
      await inStep(page, server);
      const [red, green] = await colorAt(page, [0, 0.6, 0.05]);
      assert.equal(green > red + 40, visible);
      shaders.add(await page.evaluate(() => spatial.view.renderer.info.programs.at(-1).id));
    }
    assert.equal(shaders.size, 1);
  });

  await t.test("a world that is imported, undone or loaded replaces what is drawn", async () => {
    const shows = (ids) =>
      until(
        page,
        (it) =>
          [...spatial.things.all()]
            .map(({ id }) => id)
            .sort()
            .join() === it,
        ids,
      );
    await server.create(
      { id: "a", kind: "group", transform: at(1, 0, 0) },
      { id: "b", parent: "a", transform: at(0, 1, 0) },
    );
    const { world } = await server.world("export");
    await server.world("fork", { id: "other" });
    await server.world("clear");
    await server.create(
      { id: "b", kind: "group", transform: at(2, 0, 0) },
      { id: "c", parent: "b" },
    );
    await shows("b,c");
    for (const [command, payload, ids, place] of [
      ["import", { world }, "a,b", [1, 1, 0]],
      ["undo", {}, "b,c", [2, 0, 0]],
      ["load", { id: world.id }, "a,b", [1, 1, 0]],
    ]) {
      await server.world(command, payload);
      await shows(ids);
      await eventually(async () => `${await placeOf(page, "b")}` === `${place}`);
    }
  });

  await t.test("a crowd of labels is painted only as finely as it is seen", async () => {
    const label = (it) => ({
      id: `label${it}`,
      kind: "text",
      text: { content: `Label ${it}` },
      transform: it ? at((it % 20) - 10, Math.floor(it / 20) / 4, -40) : at(0, 1, 2.5),
    });
    await server.create(...Array.from({ length: 240 }, (_, it) => label(it)));
    await inStep(page, server);
    const [near, far] = await page.evaluate(() =>
      ["label0", "label9"].map(
        (id) => spatial.things.get(id).figure.labels[0].mesh.material.map.image.height,
      ),
    );
    assert(near >= 4 * far, `${near} pixels against ${far}`);
  });

  await t.test("a look that loads is shown, though a newer one is still on its way", async () => {
    const held = [];
    await page.route("**/viewer/blobs/*", (route) => held.push(route));
    const peak = (y) => ({
      shape: "mesh",
      vertices: [-1, 0, 0, 1, 0, 0, 0, y, 0],
      indices: [0, 1, 2],
    });
    const reaches = (y) => until(page, (it) => spatial.things.get("peak").bounds().max.y === it, y);
    await server.create({ id: "peak", geometry: peak(1), transform: at(0, 0, 0) });
    await eventually(() => held.length === 1);
    const body = await (await held[0].fetch()).body();
    await server.apply({ op: "entity.patch", id: "peak", patch: { geometry: peak(2) } });
    await eventually(() => held.length === 2);
    await held[0].fulfill({ body });
    await reaches(1);
    await held[1].continue();
    await reaches(2);
    await page.unroute("**/viewer/blobs/*");
  });
});

test("a reload, and a server that is killed and started again, lose nothing", async (t) => {
  const first = await serve();
  await first.create({ id: "kept", transform: at(1, 2, 3) }, { id: "doomed" });
  await first.call("ar_show_panel", {
    panel_id: "note",
    panel_type: "card",
    content: "Still here",
  });
  const page = await watch(t, first, SMALL);
  await page.reload();
  await drawn(page);
  assert.deepEqual(await placeOf(page, "kept"), [1, 2, 3]);
  assert.equal(await page.evaluate(() => spatial.state.panels.value.open.length), 1);
  assert.equal(await page.evaluate(() => spatial.state.journal.value.length), 2);

  await first.stop("SIGKILL");
  await until(page, () => spatial.link.connection.value === "reconnecting");
  const elsewhere = await serve({ data: first.data });
  await elsewhere.apply({ op: "entity.delete", id: "doomed" });
  await elsewhere.create({ id: "new" });
  await elsewhere.stop();
  await inStep(page, await serve({ data: first.data, port: first.port }));
  const ids = await page.evaluate(() => [...spatial.things.all()].map(({ id }) => id));
  assert.deepEqual(ids, ["kept", "new"]);
});

test("the first load is under 400 KB, over HTTPS on one port with --lan, and then nothing is drawn", async (t) => {
  const { link, port } = await serve({ flags: ["--lan"] });
  assert.match(link, /^https:/);
  const own = `https://127.0.0.1:${port}/${new URL(link).search}`;
  const sizes = [];
  const prepare = async (page) => {
    // Only the server's own page comes gzipped.
    await page.context().unroute("**/viewer/page/*");
    page.on("requestfinished", (request) => sizes.push(request.sizes()));
  };
  const page = await watch(
    t,
    { link: own },
    { ...SMALL, prepare, draws: true, ignoreHTTPSErrors: true },
  );
  assert.equal(await page.evaluate(() => spatial.link.connection.value), "open");
  const bytes = (await Promise.all(sizes)).reduce((sum, it) => sum + it.responseBodySize, 0);
  assert(bytes > 100_000 && bytes < 400_000, `${bytes} bytes`);
  await until(page, async () => {
    const { frames } = spatial.view;
    for (let count = 0; count < 20; count++) await new Promise(requestAnimationFrame);
    return spatial.view.frames === frames;
  });
});
