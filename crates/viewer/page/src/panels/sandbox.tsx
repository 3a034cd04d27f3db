/** Runs the agent's HTML in a frame that has an origin of its own, and so no way to the page. */

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { App } from "../app";
import type { ShownPanel } from "../wire";

/** An app may say this much, this often. The rest is dropped, as each message may cost a turn. */
const MESSAGE_CHARS = 16_000;
const MESSAGES_A_SECOND = 10;

/** It keeps its first content: give it a new key for another. */
export function Sandbox({ app, title, panel }: { app: App; title: string; panel: ShownPanel }) {
  const frame = useRef<HTMLIFrameElement>(null);
  // The first load is of the empty sandbox, and the second of the content.
  const [loads, setLoads] = useState(0);
  const post = (message: unknown) => frame.current?.contentWindow?.postMessage(message, "*");
  useLayoutEffect(() => {
    if (loads === 1) post(panel.content ?? "");
  }, [loads]);
  useLayoutEffect(() => {
    if (loads > 1 && panel.data) post(panel.data);
  }, [loads, JSON.stringify(panel.data)]);

  useEffect(() => {
    if (panel.type !== "app") return;
    let recent: number[] = [];
    const pass = ({ source, data: message, timeStamp }: MessageEvent) => {
      if (source !== frame.current?.contentWindow) return;
      recent = recent.filter((time) => timeStamp - time < 1000);
      const said = recent.length < MESSAGES_A_SECOND && interaction(message);
      if (!said) return;
      recent.push(timeStamp);
      const event = { type: "event:panel_interaction", panelId: panel.id, ...said } as const;
      app.link.ask({ type: "tell", event }).catch(app.state.report);
    };
    addEventListener("message", pass);
    return () => removeEventListener("message", pass);
  }, [panel.type]);

  return (
    <iframe
      ref={frame}
      title={title}
      src="/viewer/page/sandbox.html"
      sandbox="allow-scripts allow-forms"
      onLoad={() => setLoads((count) => count + 1)}
    />
  );
}

/** An app calls `parent.postMessage({action, data}, "*")`. */
function interaction(message: unknown) {
  try {
    const json = JSON.stringify(message);
    const { action, data } = JSON.parse(json);
    return json.length <= MESSAGE_CHARS && typeof action === "string" && { action, data };
  } catch {
    return false;
  }
}
