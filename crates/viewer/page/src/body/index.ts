import { signal } from "@preact/signals";
import { Vector3 } from "three";
import type { App } from "../app";

export const caption = signal("");
export const head = new Vector3(0, 0.9, 0);

export function attachBody(_: App): void {}
