// Runs a page's frames by hand, so that what the body does can be measured on any machine.
import { shot, until, watch } from "./harness.mjs";

/** Draws nothing unasked, and keeps every notice, as those go by themselves. */
function still() {
  globalThis.notices = new Set();
  addEventListener("DOMContentLoaded", () => {
    globalThis.spatial?.view.renderer.setAnimationLoop(null);
    globalThis.spatial?.state.notices.subscribe((all) => {
      for (const { text } of all) notices.add(text);
    });
  });
}

/**
 * Opens a page whose clock and frames stand still but for `pass(seconds)`. There, `at(name)` is
 * where a node of the body is, `face()` the visor's lit pixels, and `takes` has each new gesture or
 * feeling, sampled the moment that it arrives, as the stage soon ends it.
 */
export async function rehearse(t, server, script = () => {}) {
  const prepare = (page) => Promise.all([still, script].map((it) => page.addInitScript(it)));
  const page = await watch(t, server, { viewport: { width: 500, height: 500 }, prepare });
  await page.evaluate(() => {
    const { view, state } = spatial;
    let clock = performance.now();
    performance.now = () => clock;
    const node = (name) => view.scene.getObjectByName("body").getObjectByName(name);
    const at = (name) => node(name).getWorldPosition(view.focus.clone()).toArray();
    const face = () => {
      const canvas = node("visor")?.material.emissiveMap.image;
      if (!canvas) return "";
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Uint32Array(data.buffer).map((pixel) => (pixel >> 15) & 1).join("");
    };
    const pass = (seconds) => {
      const steps = Math.ceil(30 * seconds);
      for (let step = 0; step < steps; step++) {
        clock += (1000 * seconds) / steps;
        view.catchUp();
      }
    };
    const pose = () => {
      const places = {};
      node("body").traverse(({ name }) => {
        if (/Hand$|Foot$|^antenna$|hips$|head$/i.test(name)) places[name] = at(name);
      });
      return places;
    };
    Object.assign(globalThis, { node, at, face, pass, pose, takes: [] });
    pass(0.1);
    let seen = 0;
    state.body.subscribe(({ animation, feeling }) => {
      const cue = [animation, feeling].find((it) => it?.serial > seen);
      if (!cue || cue.type === "clip") return;
      seen = cue.serial;
      pass(Math.max(0.5 - cue.elapsed, 0.3));
      const poses = [0.1, 0.15, 0.2].map((seconds) => {
        pass(seconds);
        return pose();
      });
      takes.push({ poses, face: face(), prop: node("prop").visible });
    });
  });
  return page;
}

/** Calls a tool that starts a gesture or a feeling, and gives the page's samples of it. */
export async function take(page, server, tool, args) {
  await server.call(tool, args);
  return until(page, () => takes.pop());
}

/** Does what only a binding sends. */
export const act = (page, action) => page.evaluate((it) => spatial.link.act(it), action);

/** Draws the body as it is now, and keeps a screenshot. */
export async function portrait(page, name) {
  await page.evaluate(() => spatial.view.renderer.render(spatial.view.scene, spatial.view.camera));
  await shot(page, name);
}

/** Whether a person could tell two faces apart. The smoothing of edges varies with the canvas. */
export const unlike = (a, b) => [...a].filter((lit, index) => lit !== b[index]).length > 500;

export const distance = (a, b) => Math.hypot(...a.map((it, axis) => it - b[axis]));
