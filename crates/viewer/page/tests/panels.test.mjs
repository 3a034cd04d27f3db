import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, inStep, serve, shot, until, watch } from "./harness.mjs";
import { png } from "./pixels.mjs";
import { button, field, listen, perform, sees, windowOf } from "./ui.mjs";

const NOTES = `## A plan for the **lantern**
1. Model the frame in \`bpy\`
2. Add the [glass](https://glass.example/)

- [x] Grip

| Part | Metres |
|---|--:|
| Frame | 0.32 |`;
const CHART = { type: "bar", labels: ["Oak", "Iron", "Glass"], values: [3, 7, 2] };
const HOSTILE = `<img src=data:, onerror="top.pwned=1"><script>top.pwned=1</script>`;

/** Answers the page as YouTube's player does, and keeps what it is told. */
const PLAYER = `<body style="background:#000"><script>
  orders = [];
  onmessage = ({ data, origin }) => {
    const { event, func, args } = JSON.parse(data);
    if (event === "listening") parent.postMessage(JSON.stringify({ event: "onReady" }), origin);
    else orders.push([func, ...args].join(" "));
  };
</script>`;

/** A second of silence. */
function wav() {
  const format = "10000000" + "01000100" + "401f0000" + "401f0000" + "01000800";
  const parts = ["RIFF", "641f0000", "WAVEfmt ", format, "data", "401f0000"];
  const header = parts.map((part, index) => Buffer.from(part, index % 2 ? "hex" : "ascii"));
  return Buffer.concat([...header, Buffer.alloc(8000, 128)]);
}

test("panels and media", async (t) => {
  const server = await serve();
  // The sandbox must come from the server, as its headers and its address are part of it.
  const prepare = (page) => page.route("**/sandbox.html", (route) => route.continue());
  const page = await watch(t, server, { prepare, viewport: { width: 1100, height: 700 } });
  const picture = await png(page, 320, 140, ["#6e7dff", "#5fd4b0", "#ffc46b"]);
  writeFileSync(join(server.workspace, "stripes.png"), picture);
  writeFileSync(join(server.workspace, "hush.wav"), wav());
  const visits = [];
  const neighbour = await listen(t, ({ url, headers }, response) => {
    visits.push({ url, cookie: headers.cookie });
    if (url === "/shy") response.setHeader("X-Frame-Options", "DENY");
    if (url === "/hop")
      return response.writeHead(302, { Location: `${neighbour.url}/hop.png` }).end();
    if (url !== "/hop.png") response.setHeader("Access-Control-Allow-Origin", "*");
    if (url.endsWith(".png")) return response.end(picture);
    response.setHeader("Content-Type", "text/html");
    response.end(`<h1>Page ${url}</h1><img src="/inner.png">`);
  });
  const show = async (title, panel_type, content) => {
    await server.call("ar_show_panel", {
      panel_id: title.slice(0, 80),
      title,
      panel_type,
      content,
    });
    return windowOf(page, title);
  };
  const frameOf = (name) => windowOf(page, name).locator("iframe").contentFrame();
  const inFrame = (name, run) => frameOf(name).locator("html").evaluate(run);
  const closeAll = async () => {
    for (const window of (await page.locator(".window").all()).reverse()) {
      await window.getByRole("button", { name: /^Close/ }).press("Enter");
      await window.waitFor({ state: "detached" });
    }
  };

  await t.test("each type of panel shows its content", async () => {
    const notes = await show("Notes", "markdown", NOTES);
    await notes.getByRole("cell", { name: "0.32" }).waitFor();
    await sees(await show("Reminder", "card", "Light it **before** dusk."), "**before**");
    await sees(
      await show("lamp.py", "code", "import bpy\n\nfor x in xs:\n    add(<x>)"),
      "add(<x>)",
    );
    const chart = await show("Mass", "chart", JSON.stringify(CHART));
    await chart.getByRole("img", { name: "A bar chart: Oak 3, Iron 7, Glass 2" }).waitFor();
    const image = await show("Palette", "image", "/workspace/stripes.png");
    await eventually(() => image.locator("img").evaluate((it) => it.naturalWidth === 320));
    await show("Page", "html", "<h2>Sum</h2><script>document.write(6 * 7)</script>");
    await sees(frameOf("Page"), "42");
    await server.call("ar_terminal", { output: "built in 2 s", tool: "make" });
    await server.call("ar_terminal", { output: "<b>1 test failed</b>", error: true });
    await sees(windowOf(page, "Terminal"), "<b>1 test failed</b>");
    await shot(page, "panels");
    assert.deepEqual(page.elsewhere, []);
  });

  await t.test("a window moves by pointer and by key, and closes for everyone", async () => {
    const notes = windowOf(page, "Notes");
    const handle = notes.getByRole("button", { name: /^Move/ });
    await handle.hover();
    const before = await notes.boundingBox();
    await page.mouse.down();
    await page.mouse.move(300, 500);
    await page.mouse.up();
    const dragged = await notes.boundingBox();
    assert(dragged.x < before.x - 300 && dragged.y > before.y + 100);
    await handle.press("ArrowRight");
    assert.equal(Math.round((await notes.boundingBox()).x - dragged.x), 24);

    await server.call("ar_hide_panel", { panel_id: "Notes" });
    await notes.waitFor({ state: "detached" });
    await closeAll();
    const { error } = await server.attempt("ar_hide_panel", { panel_id: "Mass" });
    assert.match(error.message, /Open panels: none/);
  });

  await t.test("a panel has the size that it was given, as far as the screen allows", async () => {
    const sized = async (id, width, height) => {
      await perform(page, "show_panel", {
        panel: { id, type: "card", content: id, width, height },
      });
      return windowOf(page, id).boundingBox();
    };
    const [wide, vast] = [await sized("Wide", 1.2, 0.3), await sized("Vast", 100, 100)];
    assert.deepEqual([wide.width, wide.height], [680, 170]);
    assert(vast.width < 1100 && vast.height < 700);
    await closeAll();
  });

  await t.test("content that cannot be shown says why, until it is replaced", async () => {
    await sees(await show("Photo", "image", "/workspace/absent.png"), "The picture did not load.");
    await sees(await show("Link", "image", "javascript:alert(1)"), "not the address of a picture");
    for (const [content, why] of [
      ["sales went up", "it is not JSON"],
      ["null", "it has no list of values"],
      ['{"type": "gantt", "values": [1]}', "its type is not one of bar, line"],
      ['{"values": [1, "two"]}', '"two" is not a number'],
    ]) {
      await sees(await show("Sales", "chart", content), why);
    }
    await shot(page, "panels-malformed");
    const datasets = [{ label: "May", data: [1, 4, 2] }];
    for (const chart of [
      { type: "line", data: { labels: ["a", "b", "c"], datasets } },
      { type: "scatter", data: [{ x: 1, y: 2 }] },
      { type: "pie", data: [{ label: "a", value: 1 }] },
    ]) {
      const sales = await show("Sales", "chart", JSON.stringify(chart));
      await sales.getByRole("img", { name: `A ${chart.type} chart` }).waitFor();
    }
    await closeAll();
  });

  await t.test("markup in a name, a caption, a title or a panel does nothing", async () => {
    await server.create({ id: "evil", name: HOSTILE });
    await inStep(page, server);
    await button(page, "Objects").click();
    await page.getByRole("treeitem", { name: HOSTILE }).click();
    await server.call("ar_speak", { text: HOSTILE });
    await sees(page.locator(".caption"), "onerror");
    const markdown = `${HOSTILE}\n\n[link](javascript:top.pwned=1)
      <form action=/viewer/drop><input autofocus><button>Go</button></form><style>*{display:none}</style>
      <svg onload="top.pwned=1"></svg><iframe src="/"></iframe><meta http-equiv=refresh content="0;/x">
      <p id=message name=spatial class=drop-zone style="position:fixed">The end</p>`;
    const panel = await show(HOSTILE, "markdown", markdown.replace(/^ +/gm, ""));
    await sees(panel, "The end");
    const active = "script, form, input, button, style, svg, iframe, meta, a, [onerror]";
    const found = panel.locator(".prose").locator(`${active}, [id], [name], [class], [style]`);
    assert.equal(await found.count(), 0);

    await show(
      "Probe",
      "html",
      `${HOSTILE.replaceAll("top.pwned=1", "try{top.pwned=1}catch{}")}In`,
    );
    await sees(frameOf("Probe"), "In");
    const reached = await inFrame("Probe", async () => {
      const tries = {
        page: () => parent.document.title,
        cookie: () => document.cookie,
        storage: () => localStorage.length,
        top: () => top.location.assign("/away"),
        file: () => fetch("/workspace/stripes.png", { credentials: "include" }),
        picture: () => Object.assign(new Image(), { src: "/workspace/stripes.png?own" }).decode(),
      };
      const outcomes = Object.entries(tries).map(([name, run]) =>
        Promise.resolve()
          .then(run)
          .then(() => name),
      );
      return (await Promise.allSettled(outcomes)).flatMap(({ value }) => value ?? []);
    });
    assert.deepEqual(reached, []);
    assert.equal(await page.evaluate(() => globalThis.pwned), undefined);
    await shot(page, "panels-hostile");
    await button(page, "Objects").click();
    await closeAll();
  });

  await t.test("another server on this host is never sent the token", async () => {
    const { url } = neighbour;
    await show("A", "image", `${url}/panel.png`);
    await show(
      "B",
      "markdown",
      `![](${url}/md.png) <img srcset="${url}/set.png" src="${url}/tag.png"> [Go](${url}/go)`,
    );
    await show("C", "html", `<img src="${url}/html.png"><iframe src="${url}/nested"></iframe>`);
    await perform(page, "show_panel", {
      panel: { id: "D", type: "video", content: `${url}/film` },
    });
    await show("E", "html", `<script>location = "${url}/left"</script>`);
    await show("F", "image", `http://site.test:${neighbour.port}/hop`);
    await eventually(() =>
      frameOf("F")
        .locator("img")
        .evaluate((it) => it.naturalWidth === 320),
    );
    await perform(page, "play_audio", { url: `${url}/sound` });
    await server.call("ar_open_browser", { url: `${url}/site` });
    const expected =
      "panel.png md.png tag.png html.png nested left film sound site inner.png".split(" ");
    await eventually(() => expected.every((path) => visits.some(({ url }) => url === `/${path}`)));
    assert.deepEqual(
      visits.filter(({ cookie }) => cookie),
      [],
    );
    await sees(frameOf("D"), "The film did not load.");
    assert.equal(await page.locator(`a[href^="${url}"]`).count(), 0);
    await sees(windowOf(page, "Browser"), "an ordinary tab would send it this page's token");
    await shot(page, "panels-neighbour");
    await closeAll();
  });

  await t.test("the browser panel always has a way out, and never frames this server", async () => {
    const site = `http://site.test:${neighbour.port}`;
    const wayOut = () => page.getByRole("link", { name: "Open in a new tab" }).getAttribute("href");
    await server.call("ar_open_browser", { url: `${site}/shy` });
    assert.equal(await wayOut(), `${site}/shy`);
    await server.call("ar_open_browser", { url: `${site}/docs`, title: "Docs" });
    await sees(frameOf("Docs"), "Page /docs");
    await shot(page, "panels-browser");
    await button(page, "Back").click();
    await eventually(async () => (await wayOut()) === `${site}/shy`);
    await server.call("ar_open_browser", { url: server.url });
    await sees(page, "This address is not shown here");
    assert.equal(await page.locator("iframe").count(), 0);
    await closeAll();
  });

  await t.test("an app panel and the agent exchange messages", async () => {
    const content = `<button onclick="parent.postMessage({action: 'vote', data: {n: 1}}, '*')">Vote</button>
      <script>onmessage = ({ data }) => document.body.append(data.word)</script>`;
    await page.evaluate(() => {
      const ask = spatial.link.ask.bind(spatial.link);
      spatial.link.ask = async (request) => {
        const result = await ask(request);
        globalThis.told ??= request.event;
        return result;
      };
    });
    await perform(page, "show_panel", { panel: { id: "poll", type: "app", content } });
    await perform(page, "update_app_panel", { panelId: "poll", data: { word: "Counted" } });
    await sees(frameOf("poll"), "Counted");
    await button(frameOf("poll"), "Vote").press("Enter");
    assert.deepEqual(await until(page, () => globalThis.told), {
      type: "event:panel_interaction",
      panelId: "poll",
      action: "vote",
      data: { n: 1 },
    });
    await closeAll();
  });

  await t.test("YouTube's player is told to play, pause, seek and change its volume", async () => {
    await page.route("https://www.youtube-nocookie.com/embed/aqz-KE-bpKQ?*", (route) =>
      route.fulfill({ contentType: "text/html", body: PLAYER }),
    );
    const video = "https://youtu.be/aqz-KE-bpKQ";
    await server.call("ar_play_youtube", { video, title: "Film", volume: 30, start_at: 12 });
    const told = (order) =>
      eventually(async () => (await inFrame("Film", () => globalThis.orders))?.includes(order));
    for (const order of ["setVolume 30", "seekTo 12 true", "playVideo"]) await told(order);
    await button(page, "Pause").click();
    await told("pauseVideo");
    await field(page, "Volume").fill("0.8");
    await told("setVolume 80");
    await perform(page, "control_youtube", { command: "seek", seekTo: 90 });
    await told("seekTo 90 true");
    assert.deepEqual(page.elsewhere, []);
  });

  await t.test("a sound plays, pauses and stops", async () => {
    await perform(page, "play_audio", { url: "/workspace/hush.wav", title: "Hush", loop: true });
    await until(page, () => document.querySelector("audio")?.currentTime > 0);
    await perform(page, "set_audio_volume", { volume: 0.25 });
    await until(page, () => document.querySelector("audio").volume === 0.25);
    await shot(page, "panels-media");
    await button(windowOf(page, "Hush"), "Pause").click();
    await until(page, () => document.querySelector("audio").paused);
    await closeAll();
    assert.deepEqual(
      await page.evaluate(() => Object.values(spatial.state.media.value).filter(Boolean)),
      [],
    );
  });
});
