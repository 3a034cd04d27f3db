/** Everything on the page that is not the scene. */

import { effect } from "@preact/signals";
import { render } from "preact";
import type { App } from "../app";
import { Windows } from "../panels/windows";
import { reason } from "../reason";
import { Bar } from "./bar";
import { attachDrops, DropZone } from "./drops";
import { Feed } from "./feed";
import { Dialogs } from "./help";
import { attachKeys } from "./keys";
import { drawers } from "./layout";
import { announceCaptures, Notices } from "./notices";
import { Objects } from "./objects";
import { Button, Empty } from "./parts";
import { Asides, Talk } from "./talk";
import "./style.css";

export function mountUi(app: App, root: HTMLElement): void {
  attachKeys(app);
  attachDrops(app);
  announceCaptures(app);
  effect(() => {
    document.title = [app.state.world.value?.name, "ngram-spatial"].filter(Boolean).join(" · ");
  });
  render(<Chrome app={app} />, root);
}

function Chrome({ app }: { app: App }) {
  return (
    <>
      <Bar app={app} />
      <Notices app={app} />
      {drawers.value.includes("objects") && <Objects app={app} />}
      <Windows app={app} />
      <Asides app={app} />
      <Talk app={app} />
      {drawers.value.includes("activity") && <Feed app={app} />}
      <DropZone />
      <Dialogs />
    </>
  );
}

/** Says why the page cannot start, as when the browser has no WebGL 2. */
export function showFault(root: HTMLElement, error: unknown): void {
  const advice = /webgl/i.test(reason(error))
    ? "It needs WebGL 2. Turn on graphics acceleration in the browser's settings, or use another browser."
    : reason(error);
  render(
    <div class="surface fatal" role="alert">
      <Empty icon="alert" title="This browser cannot show the world">
        <p>{advice}</p>
        <p>The world is safe, and the agent can go on working in it.</p>
        <Button onClick={() => location.reload()}>Try again</Button>
      </Empty>
    </div>,
    root,
  );
}
