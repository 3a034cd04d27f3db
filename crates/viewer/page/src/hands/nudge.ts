/** Moves, turns and resizes by keys and the wheel. A run of them is one hold, and one undo. */

import { Quaternion, Vector3 } from "three";
import type { Thing } from "../scene/thing";
import { type Grasp, type Holding, handle } from "./holding";
import { UP, yaw } from "./pointer";

const RUN_MS = 500;

export class Nudger {
  /** One hand moves and turns. Two, above and below the thing's foot, resize. */
  #grasps: Grasp[] = [];
  #nudged?: Thing;
  #pause?: number;

  constructor(private readonly holding: Holding) {}

  move(thing: Thing, shift: Vector3, radians = 0): void {
    for (const grasp of this.#take(thing, [0])) {
      const { position, rotation } = grasp.pose;
      grasp.pose = {
        position: shift.clone().add(position),
        rotation: yaw(radians).multiply(rotation),
      };
    }
  }

  resize(thing: Thing, factor: number): void {
    const [a, b] = this.#take(thing, [-1, 1]);
    if (!a || !b) return;
    const foot = a.pose.position.clone().lerp(b.pose.position, 0.5);
    for (const grasp of [a, b]) {
      grasp.pose = { ...grasp.pose, position: foot.clone().lerp(grasp.pose.position, factor) };
    }
  }

  readonly end = (): void => {
    clearTimeout(this.#pause);
    for (const grasp of this.#grasps.splice(0)) this.holding.release(grasp);
  };

  /** Holds a thing with a hand at each of these heights above its foot. */
  #take(thing: Thing, heights: number[]): Grasp[] {
    if (thing !== this.#nudged || heights.length !== this.#grasps.length) {
      this.end();
      if (this.holding.of("pointer")) return [];
      const box = (handle(thing) ?? thing).bounds();
      if (box.isEmpty()) box.expandByPoint(new Vector3().setFromMatrixPosition(thing.matrix));
      const foot = box.getCenter(new Vector3()).setY(box.min.y);
      this.#nudged = thing;
      this.#grasps = heights.map((height, index) => {
        const position = foot.clone().addScaledVector(UP, height);
        const pose = { position, rotation: new Quaternion() };
        return this.holding.grab(index ? "touch" : "pointer", pose, thing);
      });
    }
    clearTimeout(this.#pause);
    this.#pause = setTimeout(this.end, RUN_MS);
    return this.#grasps;
  }
}
