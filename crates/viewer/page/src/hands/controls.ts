/** The buttons, toggles and sliders of the world. */

import { MathUtils, Matrix4, Mesh, Plane, PlaneGeometry, Vector3 } from "three";
import type { App } from "../app";
import { pick } from "../scene/pick";
import type { Thing } from "../scene/thing";
import type { Control } from "../wire";
import { useControl } from "./edits";
import { markInk, onTop } from "./marks";
import type { Gesture, Pointer, Target } from "./pointer";

/** As shares of a slider's face: the length of its track, and the height and size of its thumb. */
const TRACK = 0.8;
const THUMB = { y: -0.27, width: 0.05, height: 0.3 };
/** Each value that is sent is a step of undo, so one is sent only once the thumb has rested. */
const REST_MS = 150;

const FACE = new Plane(new Vector3(0, 0, 1));
const plane = new PlaneGeometry(THUMB.width, THUMB.height);

interface Touched {
  thing: Thing;
  isNear: boolean;
}

export function controlTarget(
  app: App,
  touched: Touched,
  control: Control,
): Pick<Target, "cursor" | "press"> {
  if (control.type === "slider") {
    return { cursor: "ew-resize", press: (pointer) => slide(app, pointer, touched, control) };
  }
  const { thing, isNear } = touched;
  const press = (pointer: Pointer): Gesture => ({
    end(meant) {
      const isOnIt = isNear || !pointer.hasStrayed || pick([thing], pointer.ray);
      if (meant && isOnIt) useControl(app, pointer.hand, thing);
    },
  });
  return { cursor: "pointer", press };
}

function slide(app: App, pointer: Pointer, { thing, isNear }: Touched, control: Control): Gesture {
  const { view } = app;
  const size = thing.figure?.bounds.getSize(new Vector3()).setZ(1) ?? new Vector3(1, 1, 1);
  const thumb = onTop(new Mesh(plane, markInk));
  thumb.matrixAutoUpdate = false;
  const { min, max, step } = control;
  let [value, sent] = [control.value, control.value];
  let rest: number | undefined;

  const send = () => {
    if (value !== sent) useControl(app, pointer.hand, thing, value);
    sent = value;
  };
  const move = () => {
    const face = thing.matrix.clone().scale(size);
    const onFace = face.clone().invert();
    const point = isNear
      ? pointer.palm?.position.clone().applyMatrix4(onFace)
      : pointer.ray.clone().applyMatrix4(onFace).intersectPlane(FACE, new Vector3());
    if (!point) return;
    const share = MathUtils.clamp(point.x / TRACK + 0.5, 0, 1);
    thumb.matrix = face.multiply(new Matrix4().makeTranslation((share - 0.5) * TRACK, THUMB.y, 0));
    view.overlay.add(thumb);
    view.invalidate();
    const next = min + step * Math.round((share * (max - min)) / step);
    if (next === value) return;
    value = next;
    clearTimeout(rest);
    rest = setTimeout(send, REST_MS);
  };
  move();
  return {
    move,
    end(meant) {
      clearTimeout(rest);
      if (meant) send();
      thumb.removeFromParent();
      view.invalidate();
    },
  };
}
