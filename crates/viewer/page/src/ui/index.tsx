import type { App } from "../app";
import "./style.css";

export function mountUi(_app: App, _root: HTMLElement): void {}

/** Says why the page cannot start, as when the browser has no WebGL 2. */
export function showFault(root: HTMLElement, error: unknown): void {
  root.textContent = String(error);
}
