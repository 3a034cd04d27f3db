/**
 * The world's lights. Each new number of them compiles every shader again, so that number changes in
 * steps, and a lamp that is hidden keeps its place.
 */

import { Group, MathUtils, PointLight } from "three";
import type { Lamp } from "../wire";
import type { Thing } from "./thing";

export class Lamps {
  readonly group = new Group();
  #lamps = new Map<Thing, Lamp>();
  #lights: PointLight[] = [];

  set(thing: Thing, lamp: Lamp | null | undefined): void {
    if (lamp) this.#lamps.set(thing, lamp);
    else this.#lamps.delete(thing);
  }

  /** Has each shine from where its thing is drawn. */
  place(): void {
    const count = MathUtils.ceilPowerOfTwo(this.#lamps.size);
    if (count !== this.#lights.length) {
      this.#lights = Array.from({ length: count }, () => new PointLight());
      this.group.clear();
      for (const light of this.#lights) this.group.add(light);
    }
    const lit = [...this.#lamps].filter(([{ shown }]) => shown);
    for (const light of this.#lights) {
      const [thing, lamp] = lit.pop() ?? [];
      light.intensity = lamp?.intensity ?? 0;
      if (!thing || !lamp) continue;
      light.position.setFromMatrixPosition(thing.matrix);
      light.color.fromArray(lamp.color);
      light.distance = lamp.range;
    }
  }
}
