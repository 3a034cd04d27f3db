/** The content of a panel of each type, and of the terminal. */

import { useState } from "preact/hooks";
import type { App } from "../app";
import { Problem, Snippet, useTail } from "../ui/parts";
import type { ShownPanel, TerminalEntry } from "../wire";
import { mediaSource, webAddress, whyUnloaded } from "./address";
import { WayOut } from "./browser";
import { Chart, Markdown } from "./lazy";
import { Sandbox } from "./sandbox";

export function PanelView({ app, title, panel }: { app: App; title: string; panel: ShownPanel }) {
  const { type, content = "" } = panel;
  if (type === "html" || type === "sandbox" || type === "app") {
    return <Sandbox key={content} app={app} title={title} panel={panel} />;
  }
  if (type === "image" || type === "video") {
    return <Picture key={content} title={title} address={content} isFilm={type === "video"} />;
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

function Picture({ title, address, isFilm }: { title: string; address: string; isFilm: boolean }) {
  const [hasFailed, setFailed] = useState(false);
  const [source, url] = [mediaSource(address), webAddress(address)];
  if (!source || hasFailed) {
    return (
      <div class="content">
        <Problem>{whyUnloaded(isFilm ? "film" : "picture", source)}</Problem>
        {url && <WayOut href={url.href} />}
      </div>
    );
  }
  const shared = { ...source, class: "picture", onError: () => setFailed(true) };
  if (isFilm) return <video {...shared} aria-label={title} controls playsInline />;
  return <img {...shared} alt={title} referrerpolicy="no-referrer" />;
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
