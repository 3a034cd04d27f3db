/** The keys that work anywhere on the page. */

import type { App } from "../app";
import { dialog, showDrawer } from "./layout";
import { command } from "./world";

const TYPING = "textarea, input:not([type=checkbox], [type=range], [type=color])";

export function attachKeys(app: App): void {
  const travel = (way: "undo" | "redo") => () => command(app, way).catch(app.state.report);
  const deeds = new Map<string, () => unknown>([
    ["/", () => document.getElementById("message")?.focus()],
    ["?", () => (dialog.value = "help")],
    ["o", () => showDrawer("objects")],
    ["ctrl z", travel("undo")],
    ["ctrl shift z", travel("redo")],
    ["ctrl y", travel("redo")],
  ]);
  addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, shiftKey, altKey } = event;
    if (event.defaultPrevented || event.isComposing || altKey) return;
    if (document.querySelector("dialog[open]")) return;
    if (key === "Escape") return event.repeat || app.stop();
    if (target instanceof Element && target.matches(TYPING)) return;
    const held = ctrlKey || metaKey ? `ctrl ${shiftKey ? "shift " : ""}` : "";
    const deed = deeds.get(held + key.toLowerCase());
    if (deed) event.preventDefault();
    deed?.();
  });
}
