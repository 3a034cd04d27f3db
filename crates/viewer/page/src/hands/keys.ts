/** Looking around and handling things without a pointer. */

import { Vector3 } from "three";
import type { Thing } from "../scene/thing";
import { frame, orbit, pan, zoom } from "./camera";
import { activate, remove, useControl } from "./edits";
import type { Nudger } from "./nudge";
import { UP } from "./pointer";
import type { Reach } from "./reach";
import type { Screen } from "./screen";

const STEP = { metres: 0.05, radians: Math.PI / 24, factor: 1.1, pan: 0.05 };
/** A slider is crossed in at most this many presses. */
const SLIDER_PRESSES = 20;

const ARROWS: Record<string, [right: number, up: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
/** By the place of the key too, as Alt changes what it types on a Mac. */
const LESS_OR_MORE: Record<string, number> = { "-": -1, Minus: -1, "+": 1, "=": 1, Equal: 1 };

export function attachKeys({ app, holding }: Reach, screen: Screen, nudger: Nudger): void {
  const { view, state, things } = app;

  const use = (thing: Thing) => {
    const type = thing.facts.control?.type;
    if (type === "button" || type === "toggle") useControl(app, "pointer", thing);
    else activate(app, "pointer", thing);
  };
  const selectNext = (step: number) => {
    const wholes = [...things.all()].filter((it) => it.shown && (!it.parent || it.facts.control));
    const index = wholes.findIndex(({ id }) => id === state.selected.peek());
    app.select(wholes.at((index < 0 ? Math.min(step, 0) : index + step) % wholes.length)?.id);
  };
  const push = (thing: Thing, across: number, away: number) => {
    const { control } = thing.facts;
    if (control?.type === "slider") {
      const stride = Math.max(control.step, (control.max - control.min) / SLIDER_PRESSES);
      return useControl(app, "pointer", thing, control.value + stride * (across + away));
    }
    const right = new Vector3(STEP.metres).applyQuaternion(view.camera.quaternion);
    const ahead = UP.clone().cross(right);
    return nudger.move(thing, right.multiplyScalar(across).addScaledVector(ahead, away));
  };

  /** What a key does anywhere on the page. */
  const anywhere = ({ key, repeat, altKey }: KeyboardEvent, selected?: Thing) => {
    if (repeat || altKey) return undefined;
    const used = holding.of("pointer") ?? selected ?? screen.hovered?.thing;
    const erase = selected && (() => remove(app, selected));
    return {
      f: () => frame(app, selected?.id),
      e: used && (() => use(used)),
      delete: erase,
      backspace: erase,
    }[key.toLowerCase()];
  };

  /** What it does while the scene has the focus. */
  const inScene = ({ key, code, altKey, shiftKey }: KeyboardEvent, selected?: Thing) => {
    const [arrow, more] = [ARROWS[key], LESS_OR_MORE[key] ?? LESS_OR_MORE[code]];
    if (arrow) {
      const [right, up] = arrow;
      if (altKey) return selected && (() => push(selected, right, up));
      if (shiftKey) return () => pan(view, STEP.pan * right, STEP.pan * up);
      return () => orbit(view, STEP.radians * right, STEP.radians * up);
    }
    if (key === "[" || key === "]") return () => selectNext(key === "[" ? -1 : 1);
    if (more && !altKey) return () => zoom(view, STEP.factor ** -more);
    if (!selected) return undefined;
    if (more) return () => nudger.resize(selected, STEP.factor ** more);
    return {
      PageUp: () => nudger.move(selected, new Vector3(0, STEP.metres)),
      PageDown: () => nudger.move(selected, new Vector3(0, -STEP.metres)),
      ",": () => nudger.move(selected, new Vector3(), STEP.radians),
      ".": () => nudger.move(selected, new Vector3(), -STEP.radians),
      Enter: () => use(selected),
    }[key];
  };

  addEventListener("keydown", (event) => {
    const { target, ctrlKey, metaKey, defaultPrevented } = event;
    const isTyping = target instanceof Element && target.closest("input, textarea, select, dialog");
    if (ctrlKey || metaKey) nudger.end();
    if (ctrlKey || metaKey || defaultPrevented || isTyping) return;
    const selected = things.get(state.selected.peek());
    const deed = anywhere(event, selected);
    const sceneDeed = target === view.renderer.domElement ? inScene(event, selected) : undefined;
    if (deed) nudger.end();
    if (deed ?? sceneDeed) event.preventDefault();
    (deed ?? sceneDeed)?.();
  });
}
