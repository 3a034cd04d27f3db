/** Tells the stage where this person looks from, and takes their view when the agent may have it. */

import type { App } from "./app";
import { takePicture } from "./scene/picture";

const REPORT_MS = 150;
/** How long a picture waits for meshes and images that are on their way. */
const LOAD_PATIENCE_MS = 10_000;

export function attachSight({ link, view, state, things }: App): void {
  let reported = "";
  const report = () => {
    const viewpoint = view.viewpoint();
    const rounded = JSON.stringify(viewpoint, (_, it) =>
      typeof it === "number" ? it.toFixed(3) : it,
    );
    if (rounded !== reported) link.send({ type: "view", viewpoint });
    reported = rounded;
  };
  const claim = () => {
    reported = "";
    report();
  };
  setInterval(report, REPORT_MS);
  // Of several people, the agent attends to the one who last moved or spoke.
  addEventListener("pointerdown", claim, { capture: true });
  addEventListener("keydown", claim, { capture: true });

  link.listen(async (news) => {
    if (news.type === "hello") claim();
    if (news.type !== "picture") return;
    await view.settled(LOAD_PATIENCE_MS);
    if (!state.sharing.peek()?.on) return;
    things.arrive();
    link.send({ type: "picture", id: news.id, picture: takePicture(view, news.size) });
  });
}
