/** What the agent has put up, as windows that gather at the side until a person moves them. */

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { MathUtils } from "three";
import type { App } from "../app";
import { Icon, type IconName } from "../ui/icons";
import { IconButton } from "../ui/parts";
import { act } from "../ui/world";
import { BrowserView } from "./browser";
import { PanelView, Terminal } from "./panel";
import { allShown, type Content, type Shown } from "./shown";
import { Sound } from "./sound";
import { YouTube } from "./youtube";

const KEY_PIXELS = 24;
/** A panel of the usual width in a headset, 0.6 m, has the usual width on a screen. */
const PIXELS_A_METRE = 340 / 0.6;
/** How much of a window's top stays on the screen. */
const GRIP_PIXELS = 44;
const ICONS: Record<string, IconName> = {
  audio: "sound",
  browser: "globe",
  chart: "chart",
  code: "code",
  image: "image",
  terminal: "terminal",
  video: "video",
};

let highest = 0;

export function Windows({ app }: { app: App }) {
  return (
    <div class="windows">
      {allShown(app.state).map((shown) => (
        <Window key={shown.id} app={app} shown={shown} />
      ))}
    </div>
  );
}

function Window({ app, shown: { title, content, close } }: { app: App; shown: Shown }) {
  const frame = useRef<HTMLElement>(null);
  const [place, layer] = [useSignal<Record<string, string>>(), useSignal(0)];
  const held = useRef({ x: 0, y: 0 });
  useEffect(() => frame.current?.scrollIntoView({ block: "nearest", inline: "nearest" }), []);

  const corner = () => frame.current?.getBoundingClientRect() ?? new DOMRect();
  const moveTo = (x: number, y: number) => {
    const { width } = corner();
    // `min` keeps it in reach when the browser's window shrinks.
    place.value = {
      position: "fixed",
      left: `min(${MathUtils.clamp(x, 0, innerWidth - width)}px, 100vw - ${width}px)`,
      top: `min(${Math.max(y, 0)}px, 100vh - ${GRIP_PIXELS}px)`,
    };
  };
  const nudge = (event: KeyboardEvent) => {
    const is = (arrow: string) => (event.key === `Arrow${arrow}` ? KEY_PIXELS : 0);
    const [right, down] = [is("Right") - is("Left"), is("Down") - is("Up")];
    if (!right && !down) return;
    event.preventDefault();
    moveTo(corner().x + right, corner().y + down);
  };
  const kind = content.kind === "panel" ? content.panel.type : content.kind;
  const raise = () => (layer.value = ++highest);
  return (
    <section
      ref={frame}
      class={`surface window is-${kind}`}
      aria-label={title}
      style={{ ...sizeOf(content), ...place.value, zIndex: layer.value }}
      onPointerDown={raise}
      onFocusIn={raise}
    >
      <header class="heading">
        <button
          type="button"
          class="handle grow"
          aria-label={`Move ${title} with the arrow keys`}
          onKeyDown={nudge}
          onPointerDown={({ currentTarget, pointerId, clientX, clientY }) => {
            currentTarget.setPointerCapture(pointerId);
            held.current = { x: clientX - corner().x, y: clientY - corner().y };
          }}
          onPointerMove={({ currentTarget, pointerId, clientX, clientY }) =>
            currentTarget.hasPointerCapture(pointerId) &&
            moveTo(clientX - held.current.x, clientY - held.current.y)
          }
        >
          <Icon name={ICONS[kind] ?? "text"} />
          <span class="clip">{title}</span>
        </button>
        <IconButton icon="close" label={`Close ${title}`} onClick={() => act(app, close)} />
      </header>
      <Body app={app} title={title} content={content} />
    </section>
  );
}

/** The size that was asked for, which the style sheet keeps within the screen. */
function sizeOf(content: Content) {
  if (content.kind !== "panel") return {};
  const pixels = (metres?: number | null) => metres && `${Math.round(metres * PIXELS_A_METRE)}px`;
  return { "--width": pixels(content.panel.width), "--height": pixels(content.panel.height) };
}

function Body({ app, title, content }: { app: App; title: string; content: Content }) {
  switch (content.kind) {
    case "panel":
      return <PanelView app={app} title={title} panel={content.panel} />;
    case "terminal":
      return <Terminal entries={content.entries} />;
    case "browser":
      return <BrowserView app={app} title={title} browser={content.browser} />;
    case "video":
      return <YouTube key={content.video.id} app={app} title={title} video={content.video} />;
    case "audio":
      return <Sound key={content.audio.serial} app={app} audio={content.audio} />;
  }
}
