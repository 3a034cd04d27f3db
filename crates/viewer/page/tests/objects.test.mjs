import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { eventually, inStep, serve, shot, until, watch } from "./harness.mjs";
import { png } from "./pixels.mjs";
import { button, field, sees } from "./ui.mjs";

const at = (...position) => ({ transform: { position } });

/** A GLB of one triangle. */
function glb() {
  const corners = Buffer.from(new Float32Array([0, 0, 0, 0.5, 0, 0, 0, 0.5, 0]).buffer);
  const bounds = { min: [0, 0, 0], max: [0.5, 0.5, 0] };
  const json = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", ...bounds }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36 }],
  }).padEnd(512);
  const numbers = (...all) => Buffer.from(new Uint32Array(all).buffer);
  const parts = ["glTF", numbers(2, 576, 512), "JSON", json, numbers(36), "BIN\0", corners];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

test("the drawer of objects", async (t) => {
  const server = await serve();
  const page = await watch(t, server);
  const row = (name) => page.getByRole("treeitem", { name, exact: true });
  const tab = (name) => page.getByRole("tab", { name }).click();
  const becomes = (id, check) => eventually(async () => check(await server.entity(id)));
  const enter = async (name, text) => {
    await field(page, name).fill(text);
    await field(page, name).press("Enter");
  };
  const drop = (name, bytes) =>
    page.evaluate(
      ([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        const event = { dataTransfer, clientX: 700, clientY: 450, bubbles: true, cancelable: true };
        document.querySelector("canvas").dispatchEvent(new DragEvent("drop", event));
      },
      [name, [...bytes]],
    );
  let parcel;

  await t.test("the tree is walked by keyboard, and searched", async () => {
    await page.keyboard.press("o");
    await sees(page, "Nothing here yet");
    await shot(page, "objects-empty");
    await server.create(
      { id: "table", name: "Table", kind: "group", ...at(1, 0, 0) },
      {
        id: "top",
        name: "Top",
        parent: "table",
        geometry: { size: [0.8, 0.05, 0.5] },
        ...at(0, 0.6, 0),
      },
      { id: "ball", name: "Ball", geometry: { shape: "sphere" }, ...at(0.6, 0.1, 0.8) },
      { id: "dial", name: "Dial", kind: "control", control: { type: "slider" }, ...at(1, 1.2, 0) },
      {
        id: "lost",
        name: "Statue",
        kind: "asset",
        asset: { url: "/workspace/no.glb" },
        ...at(2, 0.5, -1),
      },
    );
    await inStep(page, server);
    const tree = page.getByRole("tree");
    for (const key of ["ArrowDown", "ArrowRight", "ArrowDown"]) await tree.press(key);
    assert.equal(await row("Top").getAttribute("aria-selected"), "true");
    for (const key of ["ArrowLeft", "ArrowLeft"]) await tree.press(key);
    await row("Top").waitFor({ state: "detached" });
    await field(page, "Search the objects").fill("TOP");
    await row("Top").waitFor();
    assert.equal(await page.getByRole("treeitem").count(), 1);
    await field(page, "Search the objects").fill("");
  });

  await t.test(
    "the inspector edits, follows the agent, and keeps what is being typed",
    async () => {
      await row("Ball").click();
      await enter("Name", "Moon");
      await enter("Position Y", "1.25");
      await becomes("ball", ({ transform }) => transform.position[1] === 1.25);
      await enter("Rotation Z", "90");
      await enter("Scale X", "2");
      await field(page, "Colour").fill("#ffc46b");
      await becomes("ball", ({ material }) => material.color === "#ffc46b");
      const { name, transform } = await server.entity("ball");
      assert.deepEqual(
        [name, transform.scale, transform.rotation[2].toFixed(3)],
        ["Moon", [2, 1, 1], "1.571"],
      );
      await shot(page, "objects-inspector");

      await field(page, "Name").fill("Half a wor");
      await server.apply({ op: "entity.patch", id: "ball", patch: at(0.5, 1, 0) });
      await eventually(async () => (await field(page, "Position X").inputValue()) === "0.5");
      assert.equal(await field(page, "Name").inputValue(), "Half a wor");
      await page.keyboard.press("Escape");
      assert.equal(await field(page, "Name").inputValue(), "Moon");

      await enter("Scale Y", "5000");
      await sees(page.locator(".notice.error"), "100");
      await eventually(async () => (await field(page, "Scale Y").inputValue()) === "1");
      await field(page, "Visible").click();
      await becomes("ball", ({ visible }) => !visible);
      assert.equal((await server.world("observe")).paused, false);
    },
  );

  await t.test("a control has its value, and a model that failed has its reason", async () => {
    await row("Dial").click();
    await page.getByRole("slider").fill("0.75");
    await becomes("dial", ({ control }) => control.value === 0.75);
    await row("Statue").click();
    await sees(field(page, "Inspector"), "no.glb");
    await shot(page, "objects-error");
  });

  await t.test("a deletion is undone and redone, which pauses the world plainly", async () => {
    await button(page, "Delete it").click();
    await row("Statue").waitFor({ state: "detached" });
    await button(page, "Undo").click();
    await row("Statue").waitFor();
    await sees(page.getByRole("banner"), "Paused");
    await page.keyboard.press("Control+Shift+Z");
    await row("Statue").waitFor({ state: "detached" });
    assert(await button(page, "Redo").isDisabled());
    await button(page, "Resume the world").click();
    await button(page, "Pause the world").click();
    await button(page, "Resume the world").click();
    await until(page, () => !spatial.state.world.value.paused);
  });

  await t.test("a Figment is run, set, used, published, placed and downloaded", async () => {
    await server.create({ id: "lamp", name: "Lamp", ...at(0.8, 0.75, 0) });
    const source = `return { event(event) {
      if (event.type === "action") api.setProperty("lit", !api.property("lit"));
    } };`;
    const properties = {
      lit: { type: "boolean", label: "Lit", value: false },
      reach: { label: "Reach", value: 2, min: 0, max: 8, step: 1, unit: "m" },
      maker: { type: "string", label: "Maker", value: "Ada", editable: false },
    };
    const actions = { flip: { label: "Switch it" } };
    const definition = { title: "Lamp", properties, actions, behavior: { source } };
    await server.call("ar_figment", { command: "attach", payload: { id: "lamp", definition } });
    await row("Lamp").click();
    const card = field(page, "Figment");
    await button(card, "Run").click();
    await sees(card, "Running");
    await button(card, "Switch it").click();
    await card.getByRole("switch", { name: "Lit", checked: true }).waitFor();
    await field(card, "Reach").fill("5");
    await becomes("lamp", ({ figment }) => figment.properties.reach.value === 5);
    assert(await field(card, "Maker").isDisabled());
    await shot(page, "objects-figment");
    await button(card, "Pause").click();
    await sees(card, "Paused");
    await button(card, "Reset").click();

    await button(card, "Publish").click();
    await tab("Library");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download").click(),
    ]);
    assert.match(download.suggestedFilename(), /\.figment\.json$/);
    parcel = readFileSync(await download.path());
    await shot(page, "objects-library");
    const [{ id: packageId }] = await server.call("ar_figment_library", { command: "library" });
    await server.call("ar_figment_library", { command: "export", payload: { packageId } });
    await button(page, "Activity").click();
    const link = page.getByRole("log").getByRole("link", { name: ".json" });
    const file = await page.request.get(server.url + (await link.getAttribute("href")));
    assert.deepEqual(await file.body(), parcel);
    await shot(page, "objects-export");
    await button(page, "Activity").click();
    await button(page, "Place").click();
    await button(card, "Run").waitFor();
    assert.equal(await row("Lamp").count(), 2);
  });

  await t.test("a model, a picture and a package are added, and a bad file is not", async () => {
    await drop("Sail.glb", glb());
    await row("Sail").waitFor();
    await drop("lamp.figment.json", parcel);
    await row("Lamp").nth(2).waitFor();
    const buffer = await png(page, 64, 48, ["#5fd4b0", "#ffc46b"]);
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      button(page, "Add a file").click(),
    ]);
    await chooser.setFiles({ name: "Flag.png", mimeType: "image/png", buffer });
    await row("Flag").waitFor();

    const { total } = await server.world("observe");
    await drop("torn.glb", glb().subarray(0, 100));
    await sees(page, "torn.glb was not added");
    await page.evaluate(() => (spatial.state.hello.value.dropBytes = 1024));
    await drop("vast.glb", Buffer.alloc(2048));
    await sees(page, "vast.glb was not added: it is 2 KB, and the limit is 1 KB.");
    assert.equal((await server.world("observe")).total, total);
    await inStep(page, server);
    await shot(page, "objects-drops");
  });

  await t.test(
    "a Blender job is stopped before its first revision, and a .blend saved",
    async () => {
      await tab("Blender");
      await sees(page, "No Blender projects");
      const project_id = "vase";
      await server.blender("create", { project_id, name: "Vase" });
      const source = "import time\ntime.sleep(600)";
      const job = server.attempt("ar_blender", {
        command: "execute",
        payload: { project_id, source },
      });
      const status = () =>
        server.call("ar_blender", { command: "status", payload: { project_id } });
      await eventually(async () => (await status()).state === "working");
      await sees(page, "Working · not in the world");
      await shot(page, "objects-blender-working");
      await button(page, "Stop the job").click();
      await job;
      await sees(page, "Not running");
      assert.equal((await status()).state, "stopped");

      await server.blender("execute", {
        project_id,
        source: "bpy.ops.mesh.primitive_cone_add(radius1=0.2, depth=0.5)",
      });
      await sees(page, "Ready · revision 1");
      const link = page.getByRole("link", { name: ".blend" });
      const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
      assert.equal(download.suggestedFilename(), "vase-1.blend");
      assert(readFileSync(await download.path()).length > 10_000);
      await shot(page, "objects-blender");
    },
  );

  await t.test("with 20,000 objects, only the rows in sight are elements", async () => {
    await server.world("clear");
    for (let first = 0; first < 20_000; first += 4000) {
      const group = (_, index) => ({ id: `g${first + index}`, kind: "group" });
      await server.create(...Array.from({ length: 4000 }, group));
    }
    await inStep(page, server);
    await tab("Objects");
    await page.getByRole("tree").press("End");
    await row("g19999").waitFor();
    assert((await page.getByRole("treeitem").count()) < 30);
    await field(page, "Search the objects").fill("g1234");
    await row("g1234").waitFor();
    await row("g12349").waitFor();
  });
});
