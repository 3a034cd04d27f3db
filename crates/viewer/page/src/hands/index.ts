import { Vector3 } from "three";
import type { App } from "../app";

export function attachHands(_app: App): void {}
export function frame(_app: App, _id?: string): void {}
export function pointUnder(_app: App, _clientX: number, _clientY: number): Vector3 {
  return new Vector3();
}
