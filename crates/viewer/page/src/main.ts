/** Puts the page together. */

import { App } from "./app";
import { attachBody } from "./body";
import { attachHands } from "./hands";
import { attachSelection } from "./scene/selection";
import { attachSurroundings } from "./scene/surroundings";
import { attachSight } from "./sight";
import { mountUi, showFault } from "./ui";

declare global {
  /** The running page, for the console and for tests. */
  var spatial: App;
}

function start(canvas: HTMLCanvasElement, root: HTMLElement): void {
  const app = new App(canvas);
  globalThis.spatial = app;
  attachSurroundings(app);
  attachSelection(app);
  attachSight(app);
  attachBody(app);
  attachHands(app);
  mountUi(app, root);
  app.link.connect();
}

const canvas = document.querySelector("canvas");
const root = document.getElementById("ui");
if (canvas && root) {
  try {
    start(canvas, root);
  } catch (error) {
    showFault(root, error);
  }
}
