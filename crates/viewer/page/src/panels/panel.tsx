/** The content of a panel of each type, and of the terminal. */

import { useState } from "preact/hooks";
import type { App } from "../app";
import { Problem, Snippet, useTail } from "../ui/parts";
import type { ShownPanel, TerminalEntry } from "../wire";
import { mediaSource, whyUnloaded } from "./address";
import { Chart, Markdown } from "./lazy";
import { Sandbox } from "./sandbox";
import { MUTED, SURFACE } from "./theme";
import { WayOut } from "./way-out";

export function PanelView({ app, title, panel }: { app: App; title: string; panel: ShownPanel }) {
  const { type, content = "" } = panel;
  if (type === "html" || type === "sandbox" || type === "app") {
    return <Sandbox key={content} app={app} title={title} panel={panel} />;
  }
  if (type === "image" || type === "video") {
    return <Picture key={content} app={app} title={title} panel={panel} />;
  }
  return (
    <div class="scroll content">
      {type === "card" && <p class="verbatim">{content}</p>}
      {type === "markdown" && <Markdown text={content} />}
      {type === "code" && <Snippet text={content} />}
      {type === "chart" && <Chart content={content} />}
    </div>
  );
}

function Picture({ app, title, panel }: { app: App; title: string; panel: ShownPanel }) {
  const [hasFailed, setFailed] = useState(false);
  const source = mediaSource(panel.content ?? "");
  const [tag, noun] = panel.type === "video" ? ["video", "film"] : ["img", "picture"];
  if (source && !hasFailed) {
    const shared = { ...source, class: "picture", onError: () => setFailed(true) };
    if (tag === "video") return <video {...shared} aria-label={title} controls playsInline />;
    return <img {...shared} alt={title} referrerpolicy="no-referrer" />;
  }
  if (!source?.crossOrigin) return <Problem>{whyUnloaded(noun, source)}</Problem>;

  // Many servers allow only a plain request, and from the sandbox even that carries no token.
  const url = new URL(source.src);
  const src = url.href.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const content = `<body style="margin: 0; display: grid; place-items: center; height: 100vh;
    background: ${SURFACE}; color: ${MUTED}"><${tag} src="${src}" controls referrerpolicy="no-referrer"
    style="max-width: 100vw; max-height: 100vh" onerror="this.replaceWith('The ${noun} did not load.')">`;
  return (
    <>
      <Sandbox app={app} title={title} panel={{ ...panel, content }} />
      <WayOut url={url} note={url.host} />
    </>
  );
}

export function Terminal({ entries }: { entries: TerminalEntry[] }) {
  return (
    <div class="scroll content" ref={useTail()}>
      <div role="log">
        {entries.map(({ command, output, tool, error }, index) => (
          <pre key={index} class={error ? "failed" : ""}>
            {tool && <span class="quiet">{tool} </span>}
            {command && <b>{`$ ${command}\n`}</b>}
            {output}
          </pre>
        ))}
      </div>
    </div>
  );
}
