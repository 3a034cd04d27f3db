/** Hands on: looking around, and selecting, moving and using things. */

import { Plane, Vector3 } from "three";
import type { App } from "../app";
import { pick } from "../scene/pick";
import { attachXr } from "../xr/support";
import { attachCamera, rayAt } from "./camera";
import { attachGrips, selectedFigment } from "./grips";
import { attachKeys } from "./keys";
import { Nudger } from "./nudge";
import { UP } from "./pointer";
import { Reach } from "./reach";
import { Screen } from "./screen";

export { frame } from "./camera";

/** The floor counts up to this many times as far away as the focus. */
const FLOOR_REACH = 3;

export function attachHands(app: App): void {
  const reach = new Reach(app);
  const nudger = new Nudger(reach.holding);
  attachCamera(app);
  attachKeys(reach, new Screen(reach, nudger), nudger);
  const figment = selectedFigment(app);
  attachGrips(app, figment);
  attachXr({ reach, figment });
}

/** The surface at a point of the window, or else the floor there or below it. */
export function pointUnder({ view, things }: App, clientX: number, clientY: number): Vector3 {
  const ray = rayAt(view, clientX, clientY);
  const focus = ray.origin.distanceTo(view.focus);
  const floor = Math.min(ray.distanceToPlane(new Plane(UP)) ?? focus, FLOOR_REACH * focus);
  return pick(things.all(), ray)?.point ?? ray.at(floor, new Vector3()).setY(0);
}
