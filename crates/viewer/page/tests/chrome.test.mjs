import assert from "node:assert/strict";
import { request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { inStep, serve, shot, until, watch } from "./harness.mjs";
import { button, field, listen, sees, windowOf } from "./ui.mjs";

const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel);

test("the page around the world", async (t) => {
  let server = await serve();
  const page = await watch(t, server);

  await t.test("with no model, it says how to connect one", async () => {
    await sees(page, "No model is connected.");
    await shot(page, "chrome-first");
    await button(page, "Connect one").click();
    for (const way of ["ngram-spatial mcp", `${server.url}/mcp`, "serve --api anthropic --model"]) {
      await sees(page.getByRole("dialog"), way);
    }
    await shot(page, "chrome-connect");
    await button(page, "Close").click();
  });

  await t.test(
    "every control is reached by keyboard, and focus returns from what closes",
    async () => {
      await page.locator("#scene").focus();
      const stops = [];
      while (stops.at(-1) !== "Stop" && stops.length < 20) {
        await page.keyboard.press("Tab");
        stops.push(await focused(page));
      }
      const named = [
        "Objects",
        "Pause the world",
        "View sharing",
        "Share view",
        "Help",
        "Message",
        "Stop",
      ];
      assert.deepEqual(
        stops.filter((stop) => named.includes(stop)),
        named,
      );

      await page.keyboard.press("?");
      await sees(page.getByRole("dialog"), "Orbit");
      await shot(page, "chrome-help");
      await page.keyboard.press("Escape");
      await page.getByRole("dialog").waitFor({ state: "detached" });
      assert.equal(await focused(page), "Stop");
      await page.keyboard.press("o");
      await page.getByRole("tab", { name: "Objects" }).press("ArrowRight");
      await sees(page, "The library is empty");
      await button(page, "Close the drawer").press("Enter");
      assert.equal(await focused(page), "Objects");
      await button(page, "Mute the voice").press("Space");
      assert(await page.evaluate(() => spatial.state.muted.value));
      await page.keyboard.press("/");
      await page.keyboard.type("/o?");
      assert.equal(await field(page, "Message").inputValue(), "/o?");
    },
  );

  await t.test("while the server is away it says so, and keeps what was typed", async () => {
    await server.stop();
    await sees(page, "Reconnecting…");
    await field(page, "Message").fill("Still there?");
    await button(page, "Send").click();
    await sees(page, "Not connected, so nothing was sent.");
    assert.equal(await field(page, "Message").inputValue(), "Still there?");
    await shot(page, "chrome-reconnecting");
    server = await serve({ data: server.data, port: server.port });
    await page.getByText("Reconnecting…").waitFor({ state: "detached" });
    await until(page, () => spatial.link.connection.value === "open");
  });

  await t.test("without its token, it says which link to open", async () => {
    await page.context().clearCookies();
    await server.stop();
    server = await serve({ data: server.data, port: server.port });
    await sees(page, "This link no longer works.");
  });

  await t.test("without WebGL, it says what to try", async () => {
    await page.addInitScript(() => {
      HTMLCanvasElement.prototype.getContext = () => null;
      console.error = () => {};
    });
    await page.goto(server.link);
    await sees(page.getByRole("alert"), "It needs WebGL 2.");
    await shot(page, "chrome-no-webgl");
  });
});

/** Stands for the server at an address that is not loopback, over plain HTTP. */
async function proxy(t, server) {
  const own = ({ headers }) => ({
    ...headers,
    host: new URL(server.url).host,
    ...(headers.origin && { origin: server.url }),
  });
  const front = await listen(t, (asked, response) => {
    const onward = request(server.url + asked.url, { method: asked.method, headers: own(asked) });
    onward.on("response", (it) => it.pipe(response.writeHead(it.statusCode, it.headers)));
    asked.pipe(onward);
  });
  front.on("upgrade", (asked, socket) => {
    const onward = connect(server.port, "127.0.0.1");
    const lines = Object.entries(own(asked)).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${asked.url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    socket.on("error", () => onward.destroy()).pipe(onward);
    onward.on("error", () => socket.destroy()).pipe(socket);
  });
  return server.link.replace(server.url, `http://studio.test:${front.port}`);
}

test("a phone, over plain HTTP at another address", async (t) => {
  const server = await serve();
  const viewport = { width: 360, height: 700 };
  const page = await watch(t, server, {
    link: await proxy(t, server),
    viewport,
    hasTouch: true,
    isMobile: true,
  });
  const assertFits = async (name) => {
    await shot(page, name);
    const astray = await page.evaluate(() =>
      [...document.querySelectorAll(".pill button, .drawer, .window:first-child")]
        .filter((element) => {
          const { left, right, top, bottom } = element.getBoundingClientRect();
          const hit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
          return left < 0 || right > innerWidth || bottom > innerHeight || !element.contains(hit);
        })
        .map((element) => element.ariaLabel),
    );
    assert.deepEqual(astray, []);
  };

  await t.test("the page says that a headset needs HTTPS, and how to have it", async () => {
    await sees(page, "A headset needs HTTPS.");
    await sees(page, "serve --lan");
    await assertFits("phone-https");
    await button(page, "Dismiss").tap();
  });

  await t.test(
    "nothing is off the screen or covered, and one drawer is open at a time",
    async () => {
      await server.world("workshop");
      await server.world("pause");
      await inStep(page, server);
      await button(page, "Objects").tap();
      await page.getByRole("treeitem").last().tap();
      await field(page, "Name").fill("Mine");
      await field(page, "Name").press("Enter");
      await page.getByRole("treeitem", { name: "Mine" }).waitFor();
      await assertFits("phone-objects");
      await button(page, "Activity").tap();
      assert.equal(await page.getByRole("complementary").count(), 1);
      await assertFits("phone-activity");
      await button(page, "Activity").tap();
      for (const title of ["Second", "First"]) {
        await server.call("ar_show_panel", { panel_id: title, title, content: "A *few* words." });
      }
      await sees(windowOf(page, "First"), "few");
      await windowOf(page, "Second").scrollIntoViewIfNeeded();
      await assertFits("phone-panels");
    },
  );
});
