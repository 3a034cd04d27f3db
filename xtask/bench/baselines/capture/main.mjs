// Baseline: three.js in headless Chromium on Mesa's llvmpipe, the faster of its software drivers.
// A capture is one shadow pass and four views of 1024 pixels, each read back as a JPEG.
// Usage: node main.mjs <primitives|mesh> <captures>. Prints JSON. CHROMIUM names the browser.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [scene, captures] = process.argv.slice(2);

/**
 * The memory of all the browser's processes, counting what they share only once.
 * @param {import("playwright-core").Browser} browser
 */
async function memoryMib(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const maps = processInfo.map(({ id }) => readFileSync(`/proc/${id}/smaps_rollup`, "utf8"));
  return maps.reduce((sum, text) => sum + Number(text.match(/Pss: +(\d+)/)?.[1]) / 1024, 0);
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--use-gl=angle", "--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"],
  env: { ...process.env, LIBGL_ALWAYS_SOFTWARE: "1", EGL_PLATFORM: "surfaceless" },
});
try {
  const page = await browser.newPage();
  // Every request is answered from here, so nothing goes out.
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/") {
      const body = `<script type="importmap">{"imports": {"three": "/three.module.js"}}</script>`;
      return route.fulfill({ contentType: "text/html", body });
    }
    const beside = pathname === "/page.mjs" ? import.meta.url : import.meta.resolve("three");
    return route.fulfill({ path: fileURLToPath(new URL(`.${pathname}`, beside)) });
  });
  await page.goto("http://baseline.invalid/");
  const { driver, times } = await page.evaluate(
    async ({ scene, length }) => {
      const { driver, capture } = (await import("./page.mjs")).prepare(scene);
      capture();
      return { driver, times: Array.from({ length }, capture) };
    },
    { scene, length: Number(captures) },
  );
  if (!driver.includes("llvmpipe")) {
    throw new Error(`Chromium drew with ${driver}; install Mesa's EGL and llvmpipe`);
  }
  const captureMs = times.toSorted((a, b) => a - b)[times.length >> 1];
  console.log(JSON.stringify({ captureMs, memoryMib: await memoryMib(browser) }));
} finally {
  await browser.close();
}
