/** All that the agent has put up, as one list for the screen and for the headset. */

import type { State } from "../state";
import type { Action, Audio, Browser, ShownPanel, TerminalEntry, Video } from "../wire";

export type Content =
  | { kind: "panel"; panel: ShownPanel }
  | { kind: "terminal"; entries: TerminalEntry[] }
  | { kind: "browser"; browser: Browser }
  | { kind: "video"; video: Video }
  | { kind: "audio"; audio: Audio };

export interface Shown {
  id: string;
  title: string;
  content: Content;
  /** Closes it for everyone. */
  close: Action;
}

export function allShown(state: State): Shown[] {
  const { open = [], terminal: entries = [] } = state.panels.value ?? {};
  const { browser, video, audio } = state.media.value ?? {};
  const all = open.map(
    (panel): Shown => ({
      id: `panel:${panel.id}`,
      title: panel.title ?? panel.id,
      content: { kind: "panel", panel },
      close: { type: "action:hide_panel", panelId: panel.id },
    }),
  );
  const add = (title: string, content: Content, close: Action) =>
    all.push({ id: content.kind, title, content, close });
  if (entries.length) {
    add("Terminal", { kind: "terminal", entries }, { type: "action:terminal_output", clear: true });
  }
  if (browser) {
    const close: Action = { type: "action:control_browser", command: "close" };
    add(browser.title ?? "Browser", { kind: "browser", browser }, close);
  }
  if (video) {
    const close: Action = { type: "action:control_youtube", command: "stop" };
    add(video.title ?? "YouTube", { kind: "video", video }, close);
  }
  if (audio) add(audio.title ?? "Sound", { kind: "audio", audio }, { type: "action:stop_audio" });
  return all;
}
