/** What pressing a thing does, whichever pointer presses it. */

import { Vector3 } from "three";
import type { App } from "../app";
import { type Hit, pick, touch } from "../scene/pick";
import type { Thing } from "../scene/thing";
import { type Carrier, onRod, Trail, underPointer } from "./carry";
import { controlTarget } from "./controls";
import { activate } from "./edits";
import { figmentAround, Holding, handle } from "./holding";
import { clickOrDrag, type Gesture, type Pointer, type Target } from "./pointer";

/** How near a hand must be, in metres, to touch a thing, and a Figment that may have grips. */
const TOUCH = 0.04;
const FIGMENT_TOUCH = 0.15;
/** Metres across. A hand may be inside the box of anything larger without being near it. */
const HANDY = 1.5;
/** Metres across. Anything larger is a place to be in, and moves only while it is selected. */
const SCENERY = 5;
const DOUBLE_CLICK_MS = 450;

export interface ThingTarget extends Target {
  thing: Thing;
  /** Whether dragging it does what dragging nothing does. */
  isFixed: boolean;
}

/** How far it is across a thing's own meshes. */
function across({ figure, matrix }: Thing): number {
  return figure?.bounds.clone().applyMatrix4(matrix).getSize(new Vector3()).length() ?? 0;
}

export const isScenery = (thing: Thing): boolean => across(thing) > SCENERY;

export class Reach {
  readonly holding: Holding;
  #clicked?: { thing: Thing; time: number };

  constructor(readonly app: App) {
    this.holding = new Holding(app);
  }

  /** The thing at a pointer's palm, or else along its ray. A `glance` is for hovering. */
  target(pointer: Pointer, glance = false): ThingTarget | undefined {
    const { things, state } = this.app;
    const near = pointer.palm && this.#near(pointer.palm.position);
    const hit = near ?? pick(things.all(), pointer.ray, glance);
    if (!hit) return undefined;
    const { thing, point } = hit;
    const found = { thing, point, isNear: near !== undefined };
    const { control } = thing.facts;
    if (control) return { ...found, isFixed: false, ...controlTarget(this.app, found, control) };

    const isSelected = [...thing.lineage()].some(({ id }) => id === state.selected.peek());
    const isFixed = !handle(thing) || (isScenery(thing) && !isSelected);
    const press = (): Gesture => {
      const lowest = () => point.y - Math.max(0, handle(thing)?.bounds().min.y ?? 0);
      const carrier = pointer.palm
        ? onRod(pointer, near ? undefined : point)
        : underPointer(pointer, point, lowest());
      const start = carrier();
      const { asked } = pointer;
      const wantsDrag = () =>
        pointer.clasps || asked.reach !== 1 || asked.turn !== 0 || !!this.holding.around(thing);
      const drag = () => this.hold(pointer, carrier, thing, start);
      return clickOrDrag(pointer, () => this.click(pointer, thing), drag, wantsDrag);
    };
    return { ...found, isFixed, cursor: isFixed ? "default" : "grab", press };
  }

  /** Holds a thing, or without one a grip within reach, and throws it at the end. */
  hold(pointer: Pointer, carrier: Carrier, thing?: Thing, start = carrier()): Gesture {
    const [grasp, trail] = [this.holding.grab(pointer.hand, start, thing), new Trail()];
    return {
      move() {
        grasp.pose = carrier();
        trail.add(grasp.pose.position, pointer.time);
      },
      end: (meant) => this.holding.release(grasp, meant ? trail.velocity() : undefined),
    };
  }

  /** Selects the whole that a thing belongs to, or nothing. A second click uses a Figment. */
  click({ hand, time }: Pointer, thing?: Thing): void {
    const [{ app }, last] = [this, this.#clicked];
    const isSecond = last && last.thing === thing && time - last.time < DOUBLE_CLICK_MS;
    this.#clicked = thing && !isSecond ? { thing, time } : undefined;
    // The floor is what there is to click on to be rid of a selection.
    if (!thing || (isScenery(thing) && app.state.selected.peek())) app.select(undefined);
    else if (isSecond && figmentAround(thing)) activate(app, hand, thing);
    else app.select((figmentAround(thing) ?? handle(thing) ?? thing).id);
  }

  #near(palm: Vector3): Hit | undefined {
    const usable = [...this.app.things.all()].filter((it) => it.facts.control ?? handle(it));
    const within = (things: Thing[], reach: number) => {
      const hit = touch(things, palm, reach);
      const isInside = hit && hit.distance < 1e-6 && across(hit.thing) > HANDY;
      return isInside ? undefined : hit;
    };
    const parts = usable.filter((it) => !it.facts.control && figmentAround(it));
    return within(usable, TOUCH) ?? within(parts, FIGMENT_TOUCH);
  }
}
