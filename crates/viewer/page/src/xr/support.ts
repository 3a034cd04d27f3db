import { type ReadonlySignal, signal } from "@preact/signals";
import type { App } from "../app";

export const xrSupport: ReadonlySignal<{ ar: boolean; vr: boolean; needsHttps: boolean }> = signal({ ar: false, vr: false, needsHttps: false });
export async function enterXr(_app: App, _mode: "ar" | "vr"): Promise<void> {}
