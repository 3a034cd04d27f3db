/** Whether there is a headset, and the way into it. The rest is loaded on the way in. */

import { type ReadonlySignal, signal } from "@preact/signals";
import type { App } from "../app";
import type { Shared } from "./session";

const support = signal({ ar: false, vr: false });
export const xrSupport: ReadonlySignal<{ ar: boolean; vr: boolean }> = support;

let shared: Shared | undefined;
let step: ((seconds: number, frame: XRFrame) => void) | undefined;

export function attachXr(parts: Shared): void {
  const { view } = parts.reach.app;
  shared = parts;
  const check = async () => {
    const has = (mode: XRSessionMode) => navigator.xr?.isSessionSupported(mode).catch(() => false);
    const [ar = false, vr = false] = await Promise.all([has("immersive-ar"), has("immersive-vr")]);
    support.value = { ar, vr };
    view.capabilities = { ...view.capabilities, ar };
  };
  check();
  navigator.xr?.addEventListener("devicechange", check);
  view.onFrame((seconds, frame) => {
    if (frame) step?.(seconds, frame);
    return false;
  }, "input");
}

/** Call it within a click, as the browser demands. */
export async function enterXr({ view }: App, mode: "ar" | "vr"): Promise<void> {
  if (!navigator.xr || !shared) throw new Error("This browser has no WebXR.");
  if (view.mode.peek() !== "desktop") return;
  const features = { requiredFeatures: ["local-floor"], optionalFeatures: ["hand-tracking"] };
  const session = await navigator.xr.requestSession(`immersive-${mode}`, features);
  try {
    step = undefined;
    step = await (await import("./session")).begin(session, mode, shared);
  } catch (error) {
    await session.end();
    throw error;
  }
}
