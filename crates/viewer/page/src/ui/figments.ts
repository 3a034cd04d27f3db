/** A Figment as the agent sees it, and what a person can do with one, on a screen or in a headset. */

import type { ReadonlySignal } from "@preact/signals";
import type { App } from "../app";
import { command, keepReading } from "./world";

export type Property = { label: string; editable: boolean } & (
  | { type: "number"; value: number; min: number; max: number; step: number; unit?: string }
  | { type: "boolean"; value: boolean }
  | { type: "string" | "color"; value: string }
);

export interface FigmentView {
  id: string;
  definition: {
    title: string;
    version: string;
    description?: string;
    properties: Record<string, Property>;
    actions: Record<string, { label: string }>;
    grips: Record<string, { anchor: string }>;
  };
  /** In its parent's space, when its anchors were read. The rotation is Euler XYZ. */
  transform: Record<"position" | "rotation" | "scale", [number, number, number]>;
  /** In the world. */
  anchors: Record<string, { ready: boolean; position: [number, number, number] | null }>;
  behavior: { status: "starting" | "running" | "paused" | "failed"; error: string | null } | null;
}

/** Each deed tells the person if it fails, and resolves once `view` shows what came of it. */
export interface Figment {
  view: ReadonlySignal<FigmentView | undefined>;
  setProperty(name: string, value: Property["value"]): Promise<void>;
  trigger(action: string): Promise<void>;
  run(action: "resume" | "pause" | "reset"): Promise<void>;
  dispose(): void;
}

/** Gives one of the commands of the Figment tools. */
export function figmentCommand<Result>(app: App, name: string, payload = {}): Promise<Result> {
  return command(app, "figment", { command: name, ...payload });
}

export function figmentOf(app: App, id: string): Figment {
  const { value, after, dispose } = keepReading(app, async () => {
    const [view] = await figmentCommand<FigmentView[]>(app, "inspect", { id });
    return view?.definition ? view : undefined;
  });
  const change = (name: string, payload: object) =>
    after(figmentCommand(app, name, { id, ...payload }));
  return {
    view: value,
    setProperty: (name, value) => change("properties", { values: { [name]: value } }),
    trigger: (action) => change("action", { action }),
    run: (action) => change("behavior", { action }),
    dispose,
  };
}
