/** Moves the camera on a screen. It keeps no pose of its own, so others may move it too. */

import { Box3, MathUtils, Matrix4, Ray, Spherical, Vector3 } from "three";
import type { App } from "../app";
import { head } from "../body";
import type { Thing } from "../scene/thing";
import type { View } from "../scene/view";
import { UP } from "./pointer";
import { isScenery } from "./reach";

/** From the focus, in metres. */
const NEAREST = 0.08;
const FURTHEST = 1000;
/** How near the camera comes to looking straight up or down, in radians. */
const POLE = 0.02;
/** What is framed fills this share of the view, which leaves room for the bars around it. */
const FILL = { across: 0.8, up: 0.66 };
const LEAST_METRES = 0.1;
const BODY_RADIUS = 0.3;
const GLIDE_SECONDS = 0.45;
const STORED = "camera";

/** The camera's position and its focus. */
type Stance = readonly [Vector3, Vector3];

export const stanceOf = ({ camera, focus }: View): Stance => [
  camera.position.clone(),
  focus.clone(),
];

export function stand(view: View, [position, focus]: Stance): void {
  view.camera.position.copy(position);
  view.camera.lookAt(view.focus.copy(focus));
  view.camera.updateMatrixWorld();
  view.invalidate();
}

const isAt = ({ camera, focus }: View, stance: Stance) =>
  camera.position.equals(stance[0]) && focus.equals(stance[1]);

/** Takes the camera to its right and upwards around the focus, by angles in radians. */
export function orbit(view: View, right: number, up: number): void {
  const [position, focus] = stanceOf(view);
  const around = new Spherical().setFromVector3(position.sub(focus));
  around.theta += right;
  around.phi = MathUtils.clamp(around.phi - up, POLE, Math.PI - POLE);
  stand(view, [position.setFromSpherical(around).add(focus), focus]);
}

/** Slides the camera and its focus, by shares of the view's height. */
export function pan(view: View, right: number, up: number): void {
  const [position, focus] = stanceOf(view);
  const metres = 2 * slope(view) * position.distanceTo(focus);
  const shift = new Vector3(right, up)
    .multiplyScalar(metres)
    .applyQuaternion(view.camera.quaternion);
  stand(view, [position.add(shift), focus.add(shift)]);
}

/** Multiplies the distance to the focus. What lies along `ray` stays where it is on the screen. */
export function zoom(view: View, factor: number, ray?: Ray): void {
  const [position, focus] = stanceOf(view);
  const distance = position.distanceTo(focus);
  const pivot = ray?.at(distance, new Vector3()) ?? focus;
  const share = MathUtils.clamp(distance * factor, NEAREST, FURTHEST) / distance;
  stand(view, [pivot.clone().lerp(position, share), pivot.clone().lerp(focus, share)]);
}

/** The ray through a point of the window. */
export function rayAt({ camera, renderer }: View, clientX: number, clientY: number): Ray {
  const { left, top, width, height } = renderer.domElement.getBoundingClientRect();
  const at = new Vector3((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
  camera.updateMatrixWorld();
  return new Ray(camera.position.clone(), at.unproject(camera).sub(camera.position).normalize());
}

/** The box around the body and what there is to look at. A floor counts only if it is bare. */
export function everything({ things, state }: App): Box3 {
  const shown = [...things.all()].filter((it) => it.shown);
  const props = shown.filter((it) => it.figure?.bounds.isEmpty() === false && !isScenery(it));
  const feet = new Vector3().fromArray(state.body.peek()?.position ?? [0, 0, 0]);
  const box = new Box3().setFromPoints([feet, feet.clone().setY(head.y)]);
  box.expandByScalar(BODY_RADIUS).min.setY(feet.y);
  const isSight = (it: Thing) => !props.length || !isScenery(it) || isTall(it);
  for (const thing of shown.filter(isSight)) box.union(ownBox(thing));
  return box;
}

/** Whether it is more of a building than a floor or a landscape. */
function isTall(thing: Thing): boolean {
  const { x, y, z } = ownBox(thing).getSize(new Vector3());
  return y > Math.max(x, z) / 4;
}

function ownBox({ figure, matrix }: Thing): Box3 {
  const box = figure?.bounds.clone() ?? new Box3();
  if (box.isEmpty() && figure?.labels.length) box.expandByPoint(new Vector3());
  return box.applyMatrix4(matrix);
}

const slope = ({ camera }: View) => Math.tan(MathUtils.degToRad(camera.fov / 2));

/** Where the camera sees all of `box` from the side that it is on. */
function framing(view: View, box: Box3): Stance {
  const [middle, half] = [box.getCenter(new Vector3()), box.getSize(new Vector3())];
  half.max(new Vector3().setScalar(LEAST_METRES)).divideScalar(2);
  const back = view.camera.position.clone().sub(view.focus).normalize();
  const seen = new Matrix4().lookAt(back, new Vector3(), UP).invert();
  const [wide, up] = [FILL.across * slope(view) * view.camera.aspect, FILL.up * slope(view)];
  const distances = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => {
    const corner = new Vector3(bits & 1, (bits >> 1) & 1, bits >> 2).multiplyScalar(2).subScalar(1);
    const { x, y, z } = corner.multiply(half).applyMatrix4(seen);
    return z + Math.max(Math.abs(x) / wide, Math.abs(y) / up);
  });
  return [back.multiplyScalar(Math.min(Math.max(...distances), FURTHEST)).add(middle), middle];
}

/** It ends if the camera is not where it was `left`. */
let glide: { from: Stance; to: Stance; left: Stance; seconds: number } | undefined;

/** Glides to show a thing, or everything. */
export function frame(app: App, id?: string): void {
  const { view, things } = app;
  if (view.mode.peek() !== "desktop") return;
  const thing = things.get(id);
  const box = thing?.bounds() ?? everything(app);
  if (thing && box.isEmpty()) {
    const origin = new Vector3().setFromMatrixPosition(thing.matrix);
    box.expandByPoint(origin).expandByScalar(BODY_RADIUS);
  }
  const [from, to] = [stanceOf(view), framing(view, box)];
  if (view.calm.matches) stand(view, to);
  else glide = { from, to, left: from, seconds: 0 };
}

export function attachCamera(app: App): void {
  const { view, state, things } = app;
  view.onFrame((seconds) => {
    if (glide && !isAt(view, glide.left)) glide = undefined;
    if (!glide) return false;
    glide.seconds += seconds;
    const [{ from, to }, share] = [glide, MathUtils.smootherstep(glide.seconds, 0, GLIDE_SECONDS)];
    const left: Stance = [from[0].clone().lerp(to[0], share), from[1].clone().lerp(to[1], share)];
    stand(view, left);
    glide = share < 1 ? { ...glide, left } : undefined;
    return true;
  }, "input");

  addEventListener("pagehide", () => {
    if (view.mode.peek() !== "desktop" || !state.world.peek()) return;
    sessionStorage.setItem(
      STORED,
      stanceOf(view)
        .flatMap((it) => it.toArray())
        .join(),
    );
  });
  const stored = sessionStorage.getItem(STORED)?.split(",").map(Number);
  if (stored?.length === 6 && stored.every(Number.isFinite)) {
    stand(view, [new Vector3().fromArray(stored), new Vector3().fromArray(stored, 3)]);
    return;
  }

  // A first visit is shown what there is, unless the camera is moved while that loads.
  const untouched = stanceOf(view);
  let isFirst = true;
  view.onFrame(() => {
    if (!isFirst || !state.world.peek() || view.loading.peek()) return false;
    isFirst = false;
    if (things.count && isAt(view, untouched)) stand(view, framing(view, everything(app)));
    return false;
  }, "late");
}
